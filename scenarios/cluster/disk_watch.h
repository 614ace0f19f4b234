// Records what happens on the brokers' disks: appends, their copies, removals, usage and damage.
#pragma once

#include <absl/container/btree_map.h>

#include "hotfire/scenarios/cluster/recorder.h"

namespace hotfire::scenarios {

class DiskWatch {
 public:
  DiskWatch(Recorder& recorder, bool notes_appends)
      : recorder_(recorder), history_(recorder.history()), notes_appends_(notes_appends) {}

  // Makes the broker a replica of its shard. First masters come first.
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

  struct Flip {
    Duration at;
    uint64_t log_offset;
    char before;
    char after;
  };

  // The appends of a shard whose masters change.
  struct Written {
    absl::btree_multimap<uint64_t, uint32_t> by_end;
    uint64_t forked_until = 0;  // Beyond this, one log offset has had only one record.
    std::vector<Flip> flips;    // On any replica.
  };

  void OnWrite(NodeId id, std::string_view path, uint64_t offset, std::string_view bytes);
  void OnRemoval(NodeId id, std::string_view path, sim::WallTime modified);
  bool IsOriginal(NodeId id, uint64_t log_offset, std::string_view bytes) const;
  bool IsTornCopy(const model::Append& append, std::string_view bytes) const;
  bool IsFlippedCopy(const model::Append& append, std::string_view bytes) const;
  void NoteAppends(NodeId id, uint64_t log_offset, std::string_view bytes);
  void NoteReplications(NodeId id, uint64_t log_offset, std::string_view bytes);

  Recorder& recorder_;
  model::History& history_;
  bool notes_appends_;
  std::vector<Watched> watched_;  // By node.
  std::vector<Written> written_;  // By shard.
  uint64_t writes_ = 0;
};

}  // namespace hotfire::scenarios
