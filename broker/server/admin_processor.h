// Serves an operator: changes to topics and groups, and offset resets.
#pragma once

#include "hotfire/broker/server/query_processor.h"

namespace hotfire::broker {

class AdminProcessor {
 public:
  AdminProcessor(const Courier& courier, Metadata& metadata, const ConsumerGroups& consumers)
      : host_(courier.host()),
        options_(metadata.options()),
        store_(courier.store()),
        metadata_(metadata),
        consumers_(consumers),
        queries_(courier, metadata, consumers),
        tasks_(host_) {}

  // Takes queries too, and refuses any other request as unsupported.
  void OnRequest(const PeerPtr& peer, Frame request) {
    tasks_.Spawn(Answer(peer, std::move(request)));
  }

 private:
  sim::Task<> Answer(PeerPtr peer, Frame request);
  Answered Dispatch(Peer& peer, Frame& request);
  Answered CreateTopic(Peer& peer, const Frame& request);
  Answered DeleteTopic(Peer& peer, const Frame& request);
  sim::Status DescribeTopic(Peer& peer, const Frame& request);
  Answered SetGroup(Peer& peer, Frame& request);
  Answered DeleteGroup(Peer& peer, const Frame& request);
  sim::Status DescribeGroup(Peer& peer, const Frame& request);
  Answered ResetOffsets(Peer& peer, const Frame& request);

  bool IsReserved(std::string_view topic) const;
  sim::Status RefuseAsInvalid(Peer& peer, const Frame& request, std::string_view why) const;

  sim::Task<sim::StatusOr<int64_t>> TargetOf(ResetOffsetsHeader header, int32_t queue_id);
  // Yields the response code.
  int32_t ResetInConsumers(const ResetOffsetsHeader& header, QueueOffsets& offsets);

  sim::Host& host_;
  const BrokerOptions& options_;
  Store& store_;
  Metadata& metadata_;
  const ConsumerGroups& consumers_;
  QueryProcessor queries_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
