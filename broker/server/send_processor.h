// Takes messages from producers, and answers once the flush and replication policies are met.
#pragma once

#include <array>

#include "hotfire/broker/remoting/peer.h"
#include "hotfire/broker/replication/replicas.h"
#include "hotfire/broker/server/retries.h"

namespace hotfire::broker {

// What a client needs to see, in replies and in messages, before it writes traces.
inline constexpr std::string_view kRegion = "DefaultRegion";
inline constexpr std::array<property::Pair, 2> kTraceStamp = {
    {{"MSG_REGION", kRegion}, {"TRACE_ON", "true"}}};

class SendProcessor {
 public:
  SendProcessor(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
                Retries& retries, Replicas& replication)
      : host_(courier.host()),
        courier_(courier),
        options_(options),
        metadata_(metadata),
        retries_(retries),
        replication_(replication),
        threads_(host_, kThreads),
        tasks_(host_) {}

  void OnSend(const PeerPtr& peer, Frame request);
  // The header of a send or a reply, once its topic exists and its queue is chosen. If the request
  // cannot be taken, refuses it and yields none.
  std::optional<SendHeader> Admit(Peer& peer, const Frame& request);

 private:
  // As many sends as Apache's pool has threads may wait for the log. The rest queue behind them.
  static constexpr size_t kThreads = 4;

  // The messages of one request.
  using Drafts = std::vector<Draft, sim::PoolAllocator<Draft>>;

  // The changes to the properties of every message.
  static std::vector<property::Pair> StampOf(const BrokerOptions& options);

  // These refuse the request if they yield false.
  bool Unpack(Peer& peer, const Frame& request, const SendHeader& header, Drafts& drafts) const;
  bool Route(Peer& peer, const Frame& request, const SendHeader& header, Draft& draft);

  const TopicConfig* FindOrCreateTopic(const SendHeader& header);
  void Acknowledge(Peer& peer, const Frame& request, int32_t code, const SendHeader& header,
                   Drafts& drafts, Store::Placement placement) const;
  sim::Task<> Process(PeerPtr peer, Frame request, SendHeader header, Drafts drafts);
  sim::Task<sim::StatusOr<Store::Placement>> Put(Drafts& drafts);
  sim::Task<int32_t> AwaitPolicies(Store::Placement placement);
  std::string IdsOf(Drafts& drafts, uint64_t log_offset) const;

  sim::Host& host_;
  const Courier& courier_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  Retries& retries_;
  Replicas& replication_;
  std::vector<property::Pair> stamp_ = StampOf(options_);
  sim::Semaphore threads_;
  size_t putting_ = 0;  // Sends that hold a thread or wait for one.
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
