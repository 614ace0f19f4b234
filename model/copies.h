// What became of each record that a master appended. A message has one such copy for each attempt
// that reached a log.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <deque>
#include <vector>

#include "hotfire/model/findings.h"
#include "hotfire/model/timeline.h"

namespace hotfire::model {

// A master came back, or was elected, without the log from `begin` to `end`.
struct Cut {
  uint32_t shard = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  Duration noticed{0};
  const Copy* first = nullptr;
  Reason reason;
};

// Bytes were seen on this slave, or else on the master, no later than `by`.
struct Sight {
  NodeId slave = kNone;
  Duration by = kForever;
};

Sight SightOf(const Tenure& tenure, const Delivery& delivery);

class Copies {
 public:
  // Fills in the history's copies, so a history can have only one of these at a time.
  Copies(const History& history, const Timeline& timeline);

  const std::vector<Copy>& all() const { return all_; }
  const std::deque<Cut>& cuts() const { return cuts_; }
  // What the master's log holds at the end, in order.
  const std::vector<const Copy*>& LogOf(uint32_t shard) const {
    return logs_[history_.shards[shard].master().node].records;
  }
  // Each in the order of time.
  const std::vector<const Copy*>& AppendsTo(QueueId queue) const { return appends_[queue]; }

  // The latest copy of each, or null.
  const Copy* Of(MessageId message) const {
    return message == kNone ? nullptr : Numbered(latest_[message]);
  }
  const Copy* At(QueueId queue, int64_t offset) const;
  const Copy* Find(MessageId message, QueueId queue, int64_t offset, Duration by) const;
  const Copy* Delivered(const Tenure& tenure, const Delivery& delivery) const;
  // The copy that the message's acknowledgement names.
  const Copy* Acked(MessageId message) const;

  // In controller mode: whether the node had written the copy by `at`, and still had its file.
  bool IsHeldBy(const Copy& copy, NodeId node, Duration at) const;

  // Why a copy is no longer in the log as it was written.
  Reason WhyLost(const Copy& copy) const;
  // In controller mode: why a member that had written the copy no longer had it at `at`.
  Reason WhyLostBy(const Copy& copy, NodeId node, Duration at) const;
  // Why an earlier copy left this queue offset, or why it holds other bytes on some replica.
  Reason WhyLostAt(QueueId queue, int64_t offset) const;
  // Damage to this copy's bytes, as they were seen, that recovery may have let through.
  Reason WhyGarbled(const Copy& copy, Sight sight = {}) const {
    return WhyDamaged(copy, sight, false);
  }
  // A flip, on any replica, in the byte that has the sign of its count of retries.
  Reason WhyCountFlipped(const Copy& copy) const;
  // Such damage to a copy of the message, or to one at this offset in any queue of the shard:
  // a garbled record can end up under another queue or offset. Or the queue has begun again.
  Reason WhyMisfiled(MessageId message, QueueId queue, int64_t offset, Sight sight = {}) const;
  // In controller mode: why a slave's queue lacks a record of its log. Its queues stop at damage
  // outside a body, on whichever replica that struck. Or only the master has begun the queue again.
  Reason WhyUnlisted(const Append& record, const Replica& slave) const;
  // Why a send-back, which names only a log offset, can have taken this message for another. kNone
  // stands for any record that is no message.
  Reason WhyMistaken(uint32_t shard, MessageId message, Duration by) const;
  // Why a master can have had another record at this copy's log offset by then.
  Reason WhyDisplaced(const Copy& copy, Duration by) const;
  // A flipped bit in a record that the shard's master may have copied, or acted on, by `by`.
  Reason WhyMiscopied(uint32_t shard, Duration by) const;

 private:
  // What one replica's log holds, as the replay goes on.
  struct Log {
    void Push(const Copy& copy);
    void Pop();
    // Makes it the log that ends with this copy.
    void Follow(const Copy& copy);

    std::vector<const Copy*> records;
    absl::flat_hash_map<QueueId, const Copy*> last_of_queue;
  };

  const Copy* Numbered(uint32_t index) const { return index == kNone ? nullptr : &all_[index]; }
  uint32_t IndexOf(const Copy& copy) const { return &copy - all_.data(); }
  Copy& Edit(const Copy& copy) { return all_[IndexOf(copy)]; }

  void Add(Copy& copy);
  void CutLog(uint32_t shard, NodeId node, uint64_t offset, Duration at);
  void CutAbandoned(uint32_t shard);
  void Clean(const Removal& removal);
  void CompareWithDisk(uint32_t shard);
  void MarkSeen();
  Reason WhyCut(const Cut& cut, size_t first) const;
  // Whether the damage struck the copy's own writer, which had not since taken it back as a slave.
  bool HeldAsWriter(const Damage& damage, const Copy& copy) const;
  Reason Blame(const Damage& damage, const Copy& copy, Excuse if_power_loss) const;
  Reason WhyDamaged(const Copy& copy, Sight sight, bool outside_body) const;
  Reason WhyShifted(QueueId queue, int64_t offset, Sight sight) const;
  Reason WhyStrayedIn(QueueId queue, int64_t offset, Sight sight) const;
  Reason WhySpliced(MessageId message, QueueId queue, int64_t offset, Sight sight) const;
  Reason WhyNeverListed(QueueId queue, int64_t offset) const;
  Reason WhyTornUnseen(uint32_t shard, const Damage& damage) const;
  Duration FilledAt(const Copy& copy) const;

  // These are for controller mode.
  Reason WhyRestarted(QueueId queue, int64_t offset) const;
  // What left its queue, up to this copy, with no record whose header is sound. Or null.
  const Removal* CleanupBefore(const Copy& last) const;
  Reason WhyAbandoned(const Copy& copy) const;
  std::optional<Reason> WhyLacking(const Copy& copy, const Election& election,
                                   Duration until) const;
  Reason WhyNotCopied(const Copy& copy, const Election& election) const;
  std::optional<Reason> WhyDropped(const Copy& copy, NodeId node, Duration written,
                                   Duration by) const;
  std::optional<Reason> WhyTooFewHeld(const Copy& copy, const std::string& fact) const;
  // The last time, up to `by`, that the node wrote the copy.
  std::optional<Duration> WrittenBy(const Copy& copy, NodeId node, Duration by) const;
  // When the node started, if it can still be in its recovery at `at`. Otherwise `at`.
  Duration RecoveringSince(NodeId node, Duration at) const;
  size_t CountHolders(const Copy& copy, Duration by) const;

  bool HasLed(uint32_t shard, NodeId node) const {
    return history_.shards[shard].master().node == node ||
           std::ranges::count(timeline_.ElectionsOf(shard), node, &Election::node) > 0;
  }
  const Contract& ContractOf(const Copy& copy) const { return history_.WriterOf(copy).contract; }

  const History& history_;
  const Timeline& timeline_;
  std::vector<Copy>& all_;
  std::deque<Cut> cuts_;
  std::vector<Log> logs_;  // By node.
  // These are filled as they are needed, and are only for look-up.
  mutable std::vector<const Replication*> by_append_;
  // By shard and message: each record that shares its log offset with a delivered one, and that
  // one.
  mutable std::optional<
      absl::btree_multimap<std::pair<uint32_t, MessageId>, std::pair<const Copy*, const Copy*>>>
      doubles_;
  mutable absl::flat_hash_map<std::pair<const Damage*, const Cut*>, const Copy*> first_damaged_;
  // By queue: each cleaned record that was its last, and until when.
  mutable absl::flat_hash_map<QueueId, std::vector<std::pair<const Copy*, Duration>>> cleaned_ends_;
  std::vector<std::vector<const Copy*>> appends_;
  // Positions in `all_`, or kNone.
  std::vector<std::vector<uint32_t>> by_offset_;
  std::vector<uint32_t> latest_;
};

// The reply in which a member received this offset, or null.
const Fetch* FetchOf(const Tenure& tenure, int64_t offset);

}  // namespace hotfire::model
