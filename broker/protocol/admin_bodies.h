// The JSON bodies that only Apache's tools read: statistics, connections and lists of names.
#pragma once

#include <absl/container/btree_set.h>

#include <span>

#include "hotfire/broker/protocol/bodies.h"

namespace hotfire::broker {

using Names = absl::btree_set<std::string, NameLess>;

// `broker_address` may be empty.
sim::Buffer EncodeTopicList(const Names& topics, std::string_view broker_address = {});
sim::Buffer EncodeGroupList(const Names& groups);
sim::Buffer EncodeValues(const ByName<std::string>& values);

// `groups` is by broker name.
sim::Buffer EncodeClusters(const ByName<BrokerGroup>& groups);
sim::Buffer EncodeGroupMembers(std::string_view name, const BrokerGroup& group);

struct QueueStats {
  QueueName queue;
  int64_t min = 0;
  int64_t max = 0;
  int64_t last_stored = 0;  // In milliseconds.
};

sim::Buffer EncodeTopicStats(std::span<const QueueStats> queues);

// How far one group has come in a queue.
struct QueueProgress {
  QueueName queue;
  int64_t max = 0;
  int64_t committed = 0;
  int64_t pulled = 0;
  int64_t last_stored = 0;  // The store time of the last message that it has committed.
};

sim::Buffer EncodeConsumeStats(std::span<const QueueProgress> queues);

// By client id.
sim::Buffer EncodeMemberOffsets(const ByName<QueueOffsets>& members);

struct ClientInfo {
  std::string id;
  sim::Address address;
  std::string language;
  int32_t version = 0;
};

// `consumer` is null for a group of producers.
sim::Buffer EncodeConnections(std::span<const ClientInfo> clients,
                              const Heartbeat::Consumer* consumer);

}  // namespace hotfire::broker
