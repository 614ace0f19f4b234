// replicas-agree: compares each slave's files with its master's, up to their first difference.
#include <absl/container/btree_map.h>
#include <fmt/core.h>

#include "hotfire/model/checks.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

// A record that is appended as a run ends need not have reached a slave's queue.
constexpr Duration kCopying = std::chrono::seconds(1);

// A slave keeps what its master lost, and its queues stop at the first record that it cannot read.
Reason WhyDiffers(const Evidence& evidence, uint32_t shard, NodeId slave, size_t index,
                  bool in_queue) {
  const std::vector<const Copy*>& log = evidence.copies.LogOf(shard);
  const Copy& copy = *log[index];
  const Replica& master = evidence.history.shards[shard].master();
  for (size_t earlier = in_queue ? 0 : index; earlier <= index; ++earlier) {
    if (Reason reason = evidence.copies.WhyGarbled(*log[earlier], {slave}); reason.excuse)
      return reason;
  }
  // Epochs tell a slave where to truncate.
  if (evidence.history.shards[shard].has_controller) {
    return in_queue ? evidence.copies.WhyUnlisted(copy, evidence.history.shards[shard].On(slave))
                    : Reason();
  }
  const uint64_t before = index == 0 ? 0 : log[index - 1]->log_offset;
  for (const Cut& cut : evidence.copies.cuts()) {
    if (cut.shard != shard || !cut.reason.excuse || cut.begin >= copy.log_end()) continue;
    // Or the logs part in a file that either has since deleted, and the slave's queues stop there.
    const bool is_hidden =
        in_queue && std::ranges::any_of(evidence.history.removals, [&](const Removal& file) {
          return (file.node == slave || file.node == master.node) &&
                 file.log_offset + master.contract.log_segment > cut.begin;
        });
    if (cut.end > before || is_hidden) return {Excuse::kDivergedSlave, cut.reason.text};
  }
  return {};
}

void Compare(const Evidence& evidence, uint32_t shard, const Replica& slave, Findings& findings) {
  const History& history = evidence.history;
  const Replica& master = history.shards[shard].master();
  SegmentReader ours = ReadLog(master);
  SegmentReader theirs = ReadLog(slave);
  absl::btree_map<QueueId, QueueReader*> by_queue;
  std::deque<QueueReader> queues;
  const auto lists = [&](const Copy& copy) {
    QueueReader*& queue = by_queue[copy.queue];
    if (queue == nullptr) queue = &queues.emplace_back(history, slave, copy.queue);
    return queue->Lists(copy);
  };

  const std::vector<const Copy*>& log = evidence.copies.LogOf(shard);
  const uint64_t dispatched = evidence.DispatchedBy(slave);
  size_t index = 0;
  // Each cleans up for itself, and a slave that joined late starts at a later segment.
  for (uint64_t absent_until = 0; index < log.size(); ++index) {
    const uint64_t offset = log[index]->log_offset;
    if (offset < absent_until || log[index]->cleaned != nullptr) continue;
    if (theirs.HasSegmentOf(offset)) break;
    absent_until = (offset / master.contract.log_segment + 1) * master.contract.log_segment;
  }
  for (; index < log.size(); ++index) {
    const Copy& copy = *log[index];
    const bool same = ours.At(copy.log_offset, copy.size) == theirs.At(copy.log_offset, copy.size);
    const bool has_queue = copy.queue != kNone && !history.queues[copy.queue].deleted;
    if (same && (!has_queue || copy.log_end() > dispatched || lists(copy))) continue;
    if (!theirs.Reaches(copy.log_end()) || copy.at >= history.ended - kCopying) return;
    const Reason reason =
        FirstExcuse([&] { return WhyDiffers(evidence, shard, slave.node, index, same); },
                    [&] { return same ? evidence.WhyOutOfSpace(slave) : Reason(); });
    return findings.Add(Invariant::kReplicasAgree, {copy.message, copy.queue}, reason, [&] {
      return fmt::format("the {} of {} and {} differ at log offset {}", same ? "queues" : "logs",
                         history.nodes[master.node], history.nodes[slave.node], copy.log_offset);
    });
  }
}

// A member that reaches no master has had no word on where to truncate.
bool IsLed(const Evidence& evidence, uint32_t shard, NodeId slave) {
  const History& history = evidence.history;
  if (!history.shards[shard].has_controller) return true;
  const std::vector<const Election*>& elections = evidence.timeline.ElectionsOf(shard);
  if (history.expects_progress) {
    const std::optional<Excuse> idle = evidence.WhyOutOfService(shard).excuse;
    return !idle || idle == Excuse::kDiskFull;
  }
  // With faults left, only its copy of what the last master wrote shows that it has.
  const auto last = std::ranges::find(history.replications.rbegin(), history.replications.rend(),
                                      slave, &Replication::node);
  if (last == history.replications.rend()) return false;
  const Copy& copy = evidence.copies.all()[last->append];
  const Election& election = *elections.back();
  return copy.node == election.node && copy.at >= election.at && copy.cut == nullptr;
}

}  // namespace

void CheckReplicasAgree(const Evidence& evidence, Findings& findings) {
  for (uint32_t shard = 0; shard < evidence.history.shards.size(); ++shard) {
    const Shard& group = evidence.history.shards[shard];
    for (const Replica& slave : group.replicas) {
      // One that is left broken has not recovered its files.
      if (&slave == &group.master() || !slave.healed || !group.master().healed) continue;
      if (IsLed(evidence, shard, slave.node)) Compare(evidence, shard, slave, findings);
    }
  }
}

}  // namespace hotfire::model
