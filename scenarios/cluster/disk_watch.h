// Records what happens on the brokers' disks: appends, removals, usage and damage.
#pragma once

#include "hotfire/scenarios/cluster/recorder.h"

namespace hotfire::scenarios {

class DiskWatch {
 public:
  DiskWatch(Recorder& recorder, bool notes_appends)
      : recorder_(recorder), history_(recorder.history()), notes_appends_(notes_appends) {}

  // Makes the broker a replica of its shard. Masters come first.
  void Watch(NodeId id, sim::Node& node, model::Contract contract);

  void NoteDamage(model::Damage::Kind kind, NodeId id, const std::vector<sim::DiskDamage>& damage);
  // Call it after anything but node code has changed how full the node's disk is.
  void NoteUsage(NodeId id);

  // To any broker's log or queues.
  uint64_t writes() const { return writes_; }

 private:
  struct Watched {
    sim::Node* node = nullptr;
    uint64_t used = 0;
    model::Usage usage;
    std::optional<size_t> full;  // The disturbance, for as long as it is.
    uint64_t furthest_write = 0;
  };

  void OnWrite(NodeId id, std::string_view path, uint64_t offset, std::string_view bytes);
  void OnRemoval(NodeId id, std::string_view path, sim::WallTime modified);
  void NoteAppends(uint32_t shard, uint64_t log_offset, std::string_view bytes);

  Recorder& recorder_;
  model::History& history_;
  bool notes_appends_;
  std::vector<Watched> watched_;  // By node.
  uint64_t writes_ = 0;
};

}  // namespace hotfire::scenarios
