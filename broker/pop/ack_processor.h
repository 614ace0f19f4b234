// Serves acks, batch acks, and changes of a message's invisible time.
#pragma once

#include "hotfire/broker/pop/lanes.h"
#include "hotfire/broker/pop/revive_log.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class AckProcessor {
 public:
  AckProcessor(ReviveLog& log, const BrokerOptions& options, Metadata& metadata, Lanes& lanes)
      : host_(log.host()),
        log_(log),
        options_(options),
        metadata_(metadata),
        lanes_(lanes),
        tasks_(host_) {}

  void OnRequest(const PeerPtr& peer, Frame request);
  // The caller holds the log's lock.
  void Stop() { tasks_.Cancel(); }

 private:
  // Refuses the request if it yields none.
  std::optional<Popped> Identify(Peer& peer, const Frame& request, const AckHeader& header);
  // Null if there is no such queue, or no such revive queue.
  const ConsumeQueue* QueueOf(const Popped& popped);
  Lane& LaneOf(const Popped& popped);

  void OnBatchAck(const PeerPtr& peer, Frame request);
  void OnChange(const PeerPtr& peer, Frame request);
  sim::Task<> Ack(PeerPtr peer, Frame request, std::vector<Popped> acks);
  sim::Task<> Change(PeerPtr peer, Frame request, Popped old, int64_t invisible_time);

  sim::Host& host_;
  ReviveLog& log_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  Lanes& lanes_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
