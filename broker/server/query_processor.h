// Answers questions about what a broker holds: look-ups of messages, and statistics.
#pragma once

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

// It answers its request, unless it fails.
using Answered = sim::Task<sim::Status>;

sim::Status Succeed(Peer& peer, const Frame& request, std::string_view body = {});
sim::Status RefuseAsNoTopic(Peer& peer, const Frame& request);
sim::Status MalformedRequest();

class QueryProcessor {
 public:
  QueryProcessor(const Courier& courier, Metadata& metadata, const ConsumerGroups& consumers)
      : courier_(courier),
        options_(metadata.options()),
        store_(courier.store()),
        metadata_(metadata),
        consumers_(consumers) {}

  // Refuses a request that is not its own as unsupported.
  Answered Dispatch(Peer& peer, const Frame& request);

 private:
  Answered QueryByKey(Peer& peer, const Frame& request);
  Answered ViewById(Peer& peer, const Frame& request);
  Answered SearchByTime(Peer& peer, const Frame& request);
  Answered EarliestTime(Peer& peer, const Frame& request);
  Answered TopicStats(Peer& peer, const Frame& request);
  Answered ConsumeStats(Peer& peer, const Frame& request);
  Answered RuntimeInfo(Peer& peer, const Frame& request);
  sim::Status GroupsOfTopic(Peer& peer, const Frame& request);
  sim::Status TopicsOfGroup(Peer& peer, const Frame& request);

  Names TopicsToReport(const ConsumeStatsHeader& header) const;
  // None if the queue has no readable message there.
  sim::Task<std::optional<int64_t>> StoreTime(const ConsumeQueue& queue, int64_t offset) const;

  const Courier& courier_;
  const BrokerOptions& options_;
  Store& store_;
  Metadata& metadata_;
  const ConsumerGroups& consumers_;
};

}  // namespace hotfire::broker
