// Turns the names that frames and records carry into the History's ids.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <string_view>

#include "hotfire/model/history.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {

using model::MessageId;
using model::NodeId;
using model::QueueId;

// Once faults have healed, producers show on this topic that sends succeed.
inline constexpr std::string_view kProbeTopic = "hotfire-probe";

// A message's UNIQ_KEY is its number, in hex.
std::string KeyOf(MessageId message);

// The group's filter, or this member's own.
const FilterPlan& FilterOf(const ConsumerPlan& group, int member);

class Catalog {
 public:
  // Fills in the history's nodes, shards, topics and groups. All three arguments must outlive it.
  Catalog(const Plan& plan, const std::vector<PlannedNode>& nodes, model::History& history);

  // Each yields model::kNone for what the run does not have.
  uint32_t FindTopic(std::string_view name) const;
  uint32_t FindShard(std::string_view name) const;
  MessageId FindMessage(std::string_view key) const;
  // The group, of the model, in which this node consumes.
  uint32_t FindGroup(std::string_view name, NodeId node) const;
  // The group whose retry or dead-letter topic this is.
  uint32_t FindRetrier(std::string_view topic) const;

  bool IsAutoCreated(uint32_t topic) const { return plan_.topics[topic].auto_created; }

  // Adds the queue if it is new.
  QueueId QueueOf(uint32_t shard, std::string_view topic, int32_t number);

 private:
  void AddGroup(size_t index);
  std::function<bool(MessageId)> Predicate(const FilterPlan& filter, bool by_hash = false) const;
  model::Queue Describe(uint32_t shard, std::string_view topic, int32_t number) const;

  const Plan& plan_;
  const std::vector<PlannedNode>& nodes_;
  model::History& history_;
  broker::ByName<uint32_t> topics_;
  broker::ByName<uint32_t> shards_;
  broker::ByName<absl::flat_hash_map<NodeId, uint32_t>> groups_;
  broker::ByName<absl::flat_hash_map<std::pair<uint32_t, int32_t>, QueueId>> queues_;
};

}  // namespace hotfire::scenarios
