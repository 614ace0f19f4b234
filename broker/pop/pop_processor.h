// Serves pops, and holds one that finds nothing until a message arrives.
#pragma once

#include <deque>
#include <list>

#include "hotfire/broker/pop/haul.h"
#include "hotfire/broker/pop/revive_log.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class PopProcessor {
 public:
  PopProcessor(ReviveLog& log, const BrokerOptions& options, Metadata& metadata, Lanes& lanes)
      : host_(log.host()),
        log_(log),
        options_(options),
        metadata_(metadata),
        lanes_(lanes),
        tasks_(host_) {}

  void OnPop(const PeerPtr& peer, Frame request);
  void OnClose(const Peer& peer);
  // The caller holds the log's lock.
  void Stop();

 private:
  struct Request {
    PeerPtr peer;
    Frame frame;
    PopHeader header;
    Filter filter;
    sim::Instant deadline;
    bool abandoned = false;
    Audience* woken_in = nullptr;  // Until it has looked.
    // Those whose checkpoints are stored, while it waits for the policies.
    std::vector<Haul::Claim> stored;
  };
  using Requests = std::list<Request>;

  // Yields how many queues the topic has, or refuses the request.
  std::optional<int32_t> Admit(const Request& request);
  sim::Task<> Serve(Requests::iterator request);
  sim::Task<> Answer(Request& request);
  sim::Task<> Gather(Haul& haul, const PopHeader& header, Audience& audience, int32_t queues);
  sim::Task<> Checkpoint(Request& request, std::vector<Haul::Claim> claims);
  sim::Task<> KeepStoring();

  sim::Host& host_;
  ReviveLog& log_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  Lanes& lanes_;
  uint64_t turn_ = 0;  // Chooses the revive queue.
  Requests open_;
  // As in Apache, their messages are out although the store refused their checkpoints.
  std::deque<Haul::Claim> unstored_;
  bool first_is_stored_ = false;  // Of those, and waits for the policies.
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
