// Writes a run's History, in the model's terms, as the world and the workloads report to it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <string_view>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/model/history.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::scenarios {

using model::MessageId;
using model::NodeId;
using model::QueueId;

// Once faults have healed, producers show on this topic that sends succeed.
inline constexpr std::string_view kProbeTopic = "hotfire-probe";

// A message's UNIQ_KEY is its number, in hex.
using UniqueKey = std::array<char, 32>;
UniqueKey KeyOf(MessageId message);

class Recorder {
 public:
  // Node ids are positions in `nodes`. `plan` and `nodes` must outlive the recorder.
  Recorder(const Plan& plan, const std::vector<PlannedNode>& nodes);

  // Once the world has its nodes, and before it runs.
  void Attach(sim::World& world);

  model::History& history() { return history_; }
  Duration now() const { return world_->now(); }
  // To any broker's log or queues.
  uint64_t writes() const { return writes_; }
  const PlannedNode& node(NodeId id) const { return nodes_[id]; }

  // Each yields model::kNone for what the run does not have.
  uint32_t FindTopic(std::string_view name) const;
  uint32_t FindShard(std::string_view name) const;
  QueueId FindQueue(uint32_t shard, std::string_view topic, int32_t number) const;
  MessageId FindMessage(std::string_view key) const;
  uint32_t FindTenure(NodeId member, QueueId queue) const;

  void BeginTenure(model::Tenure tenure);
  uint64_t NextTurn() { return ++turns_; }

  // Yields its position, at which to end it.
  size_t BeginDisturbance(model::Disturbance::Kind kind, NodeId node);
  void EndDisturbance(size_t position, Duration lingers = {});
  void NoteMishap(NodeId node) { EndDisturbance(BeginDisturbance(kNetwork, node)); }
  void NoteDamage(model::Damage::Kind kind, NodeId node,
                  const std::vector<sim::DiskDamage>& damage);

  // Lives as long as a node's process does, however that ends.
  class Uptime {
   public:
    Uptime(Recorder& recorder, NodeId node);
    Uptime(const Uptime&) = delete;
    Uptime& operator=(const Uptime&) = delete;
    ~Uptime() { recorder_.downtimes_[node_] = recorder_.BeginDisturbance(ending_, node_); }

    void EndsCleanly() { ending_ = model::Disturbance::Kind::kStopped; }

   private:
    Recorder& recorder_;
    NodeId node_;
    model::Disturbance::Kind ending_ = model::Disturbance::Kind::kCrashed;
  };

 private:
  static constexpr auto kNetwork = model::Disturbance::Kind::kNetwork;

  struct TopicQueues {
    uint32_t topic;
    QueueId first;
    int32_t per_shard;
  };

  void AddTopic(std::string_view name, int32_t queues);
  void OnMasterWrite(uint32_t shard, std::string_view path, uint64_t offset,
                     std::string_view bytes);

  const std::vector<PlannedNode>& nodes_;
  sim::World* world_ = nullptr;
  model::History history_;
  broker::ByName<TopicQueues> topics_;
  broker::ByName<uint32_t> shards_;
  absl::flat_hash_map<std::pair<NodeId, QueueId>, uint32_t> tenures_;
  std::vector<std::optional<size_t>> downtimes_;
  std::vector<uint64_t> furthest_writes_;  // By shard.
  uint64_t writes_ = 0;
  uint64_t turns_ = 0;
};

}  // namespace hotfire::scenarios
