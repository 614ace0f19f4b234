// Serves an operator: changes to topics and groups, offset resets, and look-ups.
#pragma once

#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/broker/server/metadata.h"
#include "hotfire/broker/store/store.h"

namespace hotfire::broker {

class AdminProcessor {
 public:
  AdminProcessor(sim::Host& host, const BrokerOptions& options, Store& store, Metadata& metadata,
                 const ConsumerGroups& consumers)
      : host_(host),
        options_(options),
        store_(store),
        metadata_(metadata),
        consumers_(consumers),
        tasks_(host) {}

  // Refuses a request that is not its own as unsupported.
  void OnRequest(const PeerPtr& peer, Frame request) {
    tasks_.Spawn(Answer(peer, std::move(request)));
  }

 private:
  // Each of these answers the request, unless it fails.
  using Answered = sim::Task<sim::Status>;

  sim::Task<> Answer(PeerPtr peer, Frame request);
  Answered Dispatch(Peer& peer, Frame& request);
  Answered CreateTopic(Peer& peer, const Frame& request);
  Answered DeleteTopic(Peer& peer, const Frame& request);
  Answered DescribeTopic(Peer& peer, const Frame& request);
  Answered SetGroup(Peer& peer, Frame& request);
  Answered ResetOffsets(Peer& peer, const Frame& request);
  Answered QueryByKey(Peer& peer, const Frame& request);
  Answered ViewById(Peer& peer, const Frame& request);
  Answered SearchByTime(Peer& peer, const Frame& request);

  sim::Task<sim::StatusOr<QueueOffsets>> OffsetsAt(ResetOffsetsHeader header, int32_t queues);
  // Both yield the response code.
  int32_t ResetHere(const ResetOffsetsHeader& header, const QueueOffsets& offsets);
  int32_t ResetInConsumers(const ResetOffsetsHeader& header, QueueOffsets& offsets);

  sim::Host& host_;
  const BrokerOptions& options_;
  Store& store_;
  Metadata& metadata_;
  const ConsumerGroups& consumers_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
