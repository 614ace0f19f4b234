// Holds a run's History, into which the world's observers and the workloads write.
#pragma once

#include "hotfire/scenarios/cluster/catalog.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::scenarios {

// What a broker last told a client of a queue's end.
struct EndTold {
  int64_t offset = 0;
  Duration at{0};
};

class Recorder {
 public:
  // Node ids are positions in `nodes`. All three must outlive the recorder's use.
  Recorder(const Plan& plan, const std::vector<PlannedNode>& nodes, const sim::World& world);

  model::History& history() { return history_; }
  Catalog& catalog() { return catalog_; }
  Duration now() const { return world_.now(); }
  uint64_t events() const { return world_.events(); }
  const PlannedNode& node(NodeId id) const { return nodes_[id]; }

  // The latest of the node's present process, or model::kNone.
  uint32_t FindTenure(NodeId member, uint32_t group, QueueId queue) const;
  uint32_t BeginTenure(model::Tenure tenure);
  // Where brokers last told the node that queues end.
  absl::flat_hash_map<QueueId, EndTold>& EndsToldTo(NodeId node) { return ends_[node]; }
  uint64_t NextTurn() { return ++turns_; }

  // Yields its position, at which to end it.
  size_t BeginDisturbance(model::Disturbance::Kind kind, NodeId node);
  void EndDisturbance(size_t position, Duration lingers = {});
  // A frame was lost or refused, or something else went wrong that takes no time.
  void NoteMishap(NodeId node);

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
  const std::vector<PlannedNode>& nodes_;
  const sim::World& world_;
  model::History history_;
  Catalog catalog_;
  // By node, and then by group and queue.
  std::vector<absl::flat_hash_map<std::pair<uint32_t, QueueId>, uint32_t>> tenures_;
  std::vector<absl::flat_hash_map<QueueId, EndTold>> ends_;
  std::vector<std::optional<size_t>> downtimes_;
  std::vector<std::optional<size_t>> mishaps_;
  uint64_t turns_ = 0;
};

}  // namespace hotfire::scenarios
