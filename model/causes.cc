// Traces a lost or garbled copy back to the fault behind it, and holds that against the contract.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hotfire/model/copies.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

constexpr uint64_t kPageSize = 4096;
constexpr Duration kSlack = std::chrono::seconds(2);
// In a record.
constexpr uint64_t kQueueNumberAt = 12;
constexpr uint64_t kQueueOffsetAt = 20;
constexpr uint64_t kRetriesAt = 72;
constexpr const char* kAckedIsDurable = ", but SYNC_FLUSH acknowledges only what is durable";
constexpr const char* kServedIsDurable =
    ", but under SYNC_FLUSH a master serves only what is durable";

bool Touches(const Damage& damage, const Copy& copy) {
  return damage.at >= copy.at && damage.begin < copy.log_end() && copy.log_offset < damage.end;
}

}  // namespace

// When enough pages lay behind the copy that no flush could skip it.
Duration Copies::FilledAt(const Copy& copy) const {
  const uint64_t full = copy.log_offset / kPageSize + ContractOf(copy).full_flush_pages;
  for (const Copy* later = &copy; later != all_.data() + all_.size(); ++later) {
    if (later->node != copy.node) continue;
    if (later->log_offset < copy.log_offset) break;
    if (later->log_end() / kPageSize >= full) return later->at;
  }
  return kForever;
}

bool Copies::HeldAsWriter(const Damage& damage, const Copy& copy) const {
  return damage.node == copy.node && WrittenBy(copy, damage.node, damage.at) == copy.at;
}

Reason Copies::Blame(const Damage& damage, const Copy& copy, Excuse if_power_loss) const {
  const std::string& node = history_.nodes[damage.node];
  if (damage.kind == Damage::Kind::kBitFlip) {
    return {Excuse::kBitFlip, fmt::format("a bit flipped at log offset {} of {} at {}",
                                          damage.begin, node, Time(damage.at))};
  }
  const Contract& contract = ContractOf(copy);
  const std::string fact =
      fmt::format("{} lost power at {}, {} after log offset {} was appended", node, Time(damage.at),
                  Time(damage.at - copy.at), copy.log_offset);
  // Nothing shows when a slave appended its copy, so only a master is held to the window.
  if (HeldAsWriter(damage, copy) &&
      (timeline_.LongestQuiet(damage.node, copy.at, damage.at) > contract.flush ||
       timeline_.LongestQuiet(damage.node, FilledAt(copy), damage.at) > contract.full_flush)) {
    return {std::nullopt, fact + ", by when it was due to be flushed"};
  }
  return {if_power_loss, fact + (contract.sync_flush ? "" : ", inside ASYNC_FLUSH's window")};
}

Reason Copies::WhyCut(const Cut& cut, size_t first) const {
  const std::vector<const Copy*>& log = LogOf(cut.shard);
  const NodeId master = history_.shards[cut.shard].master().node;
  if (const Damage* wipe = timeline_.FirstWipe(master, log.back()->at, cut.noticed)) {
    return {Excuse::kWipedDisk,
            fmt::format("{} lost its disk at {}", history_.nodes[master], Time(wipe->at))};
  }
  Reason reason{std::nullopt,
                fmt::format("{} dropped its log from offset {}, which no fault damaged",
                            history_.nodes[master], cut.begin)};
  if (timeline_.FirstDown(master, log.back()->at, cut.noticed) == nullptr) return reason;
  for (const Damage* damage : timeline_.DamageTo(master)) {
    if (damage->at > cut.noticed || damage->kind == Damage::Kind::kWipe) continue;
    if (Touches(*damage, *log[first])) reason = Blame(*damage, *log[first], Excuse::kUnflushedTail);
    if (reason.excuse) return reason;
  }
  // Recovery stops at a sound record if a garbled one before it has upset its queue's sequence.
  const Copy& stop = *log[first];
  for (size_t index = first; index-- > 0;) {
    if (log[index]->offset != stop.offset - 1 && log[index]->offset != stop.offset) continue;
    if (Reason garbled = WhyDamaged(*log[index], {}, true); garbled.excuse) return garbled;
  }
  return reason;
}

Reason Copies::WhyDamaged(const Copy& copy, Sight sight, bool outside_body) const {
  const uint64_t body = copy.log_offset + kBodyAt;
  Reason reason;
  Reason torn;
  const Shard& shard = history_.shards[copy.shard];
  for (const Replica& replica : shard.replicas) {
    const bool is_master = replica.node == copy.node;
    if (!is_master && replica.node != sight.slave && !HasLed(copy.shard, replica.node)) continue;
    for (const Damage* damage : timeline_.DamageTo(replica.node)) {
      if (damage->kind == Damage::Kind::kWipe || damage->at > sight.by || !Touches(*damage, copy))
        continue;
      if (outside_body && damage->begin >= body && damage->end <= body + copy.body_size) continue;
      if (is_master && !shard.has_controller && copy.cut != nullptr &&
          damage->at > copy.cut->noticed)
        continue;
      reason = Blame(*damage, copy, Excuse::kTornRecord);
      // A master may serve a torn record after its restart, but must not have acknowledged it.
      if (reason.excuse == Excuse::kTornRecord && HeldAsWriter(*damage, copy) &&
          ContractOf(copy).sync_flush && copy.acked) {
        reason = {std::nullopt, reason.text + kAckedIsDurable};
      }
      // A flip explains more, since recovery checks what a power loss has torn.
      if (reason.excuse == Excuse::kBitFlip) return reason;
      if (reason.excuse) torn = reason;
    }
  }
  return torn.excuse ? torn : reason;
}

Reason Copies::WhyCountFlipped(const Copy& copy) const {
  for (const Damage& damage : history_.damages) {
    if (damage.kind == Damage::Kind::kBitFlip && history_.shards[copy.shard].Has(damage.node) &&
        Touches(damage, copy) && damage.begin == copy.log_offset + kRetriesAt)
      return Blame(damage, copy, Excuse::kBitFlip);
  }
  return {};
}

// Once cleanup has taken a record, only its queue's entry shows that its offset was used.
Reason Copies::WhyNeverListed(QueueId queue, int64_t offset) const {
  const auto had_no_space = [&](NodeId node, Duration at) {
    return timeline_.UsageIn(node, at - kSlack, at + kSlack).most > 100;
  };
  for (const Copy* copy = At(queue, offset); copy != nullptr; copy = copy->same_offset()) {
    const Removal* file = copy->cleaned;
    if (file == nullptr || copy->delivered || !had_no_space(file->node, copy->at) ||
        !had_no_space(file->node, file->at))
      continue;
    if (const Disturbance* down =
            timeline_.FirstDown(file->node, file->at, At(queue, offset)->at)) {
      return {Excuse::kCleanup,
              fmt::format("cleanup took it at {} from a disk with no space for its entry, and {} "
                          "went down at {}",
                          Time(file->at), history_.nodes[file->node], Time(down->from))};
    }
  }
  return {};
}

Reason Copies::WhyLost(const Copy& copy) const {
  if (copy.cut == nullptr) {
    if (copy.cleaned == nullptr || copy.queue == kNone) return WhyGarbled(copy);
    Reason again = WhyRestarted(copy.queue, copy.offset);
    if (!again.excuse) again = WhyNeverListed(copy.queue, copy.offset);
    return again.excuse ? again : WhyGarbled(copy);
  }
  if (history_.shards[copy.shard].has_controller) return WhyAbandoned(copy);
  const Reason& reason = copy.cut->reason;
  if (reason.excuse != Excuse::kUnflushedTail || !ContractOf(copy).sync_flush) return reason;
  if (copy.acked) return {std::nullopt, reason.text + kAckedIsDurable};
  if (copy.served_by_master && ContractOf(copy).hides_unflushed) {
    return {std::nullopt, reason.text + kServedIsDurable};
  }
  return reason;
}

Reason Copies::WhyLostAt(QueueId queue, int64_t offset) const {
  for (const Copy* copy = At(queue, offset); copy != nullptr; copy = copy->same_offset()) {
    if (copy->cut == nullptr) continue;
    // A write that failed is cut too, but nobody has seen that one.
    if (Reason lost = WhyLost(*copy); lost.excuse || copy->acked || copy->delivered) return lost;
  }
  Reason reason = WhyMisfiled(kNone, queue, offset);
  for (const Replica& replica : history_.shards[history_.queues[queue].shard].replicas) {
    if (!reason.excuse) reason = WhyMisfiled(kNone, queue, offset, {replica.node});
  }
  return reason;
}

// A replica whose log begins late believes the offset of each queue's first record.
Reason Copies::WhyShifted(QueueId queue, int64_t offset, Sight sight) const {
  const uint32_t shard = history_.queues[queue].shard;
  for (const Damage& damage : history_.damages) {
    if (damage.kind != Damage::Kind::kBitFlip || damage.at > sight.by ||
        !history_.shards[shard].Has(damage.node) || history_.removals.empty() ||
        history_.removals.front().at > sight.by)
      continue;
    for (const Copy* copy : appends_[queue]) {
      const uint64_t byte = damage.begin - copy->log_offset - kQueueOffsetAt;
      if (byte < sizeof(copy->offset) && copy->at <= damage.at && copy->offset < offset)
        return Blame(damage, *copy, Excuse::kBitFlip);
    }
  }
  return {};
}

// A queue's first record whose number is flipped goes to the end of the queue that it then names.
Reason Copies::WhyStrayedIn(QueueId queue, int64_t offset, Sight sight) const {
  const Queue& into = history_.queues[queue];
  const Copy* own = At(queue, offset);
  for (const Damage& damage : history_.damages) {
    if (damage.kind != Damage::Kind::kBitFlip || damage.at > sight.by ||
        !history_.shards[into.shard].Has(damage.node))
      continue;
    for (QueueId id = 0; id < history_.queues.size(); ++id) {
      const Queue& from = history_.queues[id];
      const bool is_one_bit_off =
          std::has_single_bit(static_cast<uint32_t>(from.number ^ into.number));
      if (from.shard != into.shard || !is_one_bit_off || from.topic != into.topic) continue;
      for (const Copy* copy = At(id, 0); copy != nullptr; copy = copy->same_offset()) {
        if (damage.begin - copy->log_offset - kQueueNumberAt < sizeof(from.number) &&
            copy->at <= damage.at && (own == nullptr || own->at >= copy->at))
          return Blame(damage, *copy, Excuse::kBitFlip);
      }
    }
  }
  return {};
}

// A slave that has half of a record which its master loses takes the rest from what replaces that.
Reason Copies::WhySpliced(MessageId message, QueueId queue, int64_t offset, Sight sight) const {
  if (history_.shards[history_.queues[queue].shard].has_controller) return {};
  for (const Copy* lost = At(queue, offset); lost != nullptr; lost = lost->same_offset()) {
    if (lost->cut == nullptr || sight.slave == kNone || sight.slave == lost->node) continue;
    for (const Copy* later = Of(message); later != nullptr; later = later->same_message()) {
      if (later->shard == lost->shard && later->at > lost->at &&
          later->log_offset < lost->log_end() && lost->log_offset < later->log_end() &&
          lost->cut->reason.excuse)
        return lost->cut->reason;
    }
  }
  return {};
}

Reason Copies::WhyMisfiled(MessageId message, QueueId queue, int64_t offset, Sight sight) const {
  for (const Copy* copy = Of(message); copy != nullptr; copy = copy->same_message()) {
    if (Reason reason = WhyGarbled(*copy, sight); reason.excuse) return reason;
  }
  for (QueueId other = 0; other < history_.queues.size(); ++other) {
    if (history_.queues[other].shard != history_.queues[queue].shard) continue;
    for (const Copy* copy = At(other, offset); copy != nullptr; copy = copy->same_offset()) {
      if (Reason reason = WhyDamaged(*copy, sight, other != queue); reason.excuse) return reason;
    }
  }
  if (Reason shifted = WhyShifted(queue, offset, sight); shifted.excuse) return shifted;
  if (Reason stray = WhyStrayedIn(queue, offset, sight); stray.excuse) return stray;
  if (Reason spliced = WhySpliced(message, queue, offset, sight); spliced.excuse) return spliced;
  // A record that went to 0 again lies at the old end, on a replica that knows that end.
  for (const Copy* copy = At(queue, 0); copy != nullptr && offset > 0; copy = copy->same_offset()) {
    // Without controllers, a slave knows an end that its master has lost.
    if (sight.slave != kNone && sight.slave != copy->node && copy->same_offset() != nullptr) {
      const Copy* last = At(queue, offset - 1);
      while (last != nullptr && (last->cut == nullptr || last->at > copy->at))
        last = last->same_offset();
      if (last != nullptr && !history_.shards[copy->shard].has_controller &&
          last->cut->reason.excuse)
        return last->cut->reason;
    }
    if (copy->expected_offset() != offset) continue;
    if (Reason reason = WhyMisfiled(kNone, queue, 0, sight); reason.excuse) return reason;
  }
  if (Reason unlisted = WhyNeverListed(queue, offset); unlisted.excuse) return unlisted;
  return WhyRestarted(queue, offset);
}

Reason Copies::WhyUnlisted(const Append& record, const Replica& slave) const {
  const uint32_t shard = record.shard;
  if (!history_.shards[shard].has_controller) return {};
  Reason again = WhyRestarted(record.queue, record.offset);
  if (again.excuse || history_.damages.empty()) return again;
  SegmentReader theirs = ReadLog(slave);
  for (const Copy* copy : LogOf(shard)) {
    Reason reason = WhyDamaged(*copy, {slave.node}, true);
    if (!reason.excuse) continue;
    if (copy->altered || (theirs.Reaches(copy->log_end()) &&
                          Hash(theirs.At(copy->log_offset, copy->size)) != copy->hash)) {
      return reason;
    }
  }
  return {};
}

Reason Copies::WhyMistaken(uint32_t shard, MessageId message, Duration by) const {
  if (cuts_.empty()) return {};
  if (!doubles_) {
    doubles_.emplace();
    absl::btree_multimap<std::pair<uint32_t, uint64_t>, const Copy*> delivered;
    for (const Copy& copy : all_) {
      if (copy.delivered) delivered.insert({{copy.shard, copy.log_offset}, &copy});
    }
    // A pop's dead letter is sent back with no listener's call.
    for (const Handout& handout : history_.handouts) {
      const Tenure& tenure = history_.tenures[handout.tenure];
      for (const auto& [offset, popped] : handout.messages) {
        for (const Copy* copy = At(tenure.queue, offset); copy; copy = copy->same_offset()) {
          if (copy->message == popped && !copy->delivered && copy->at <= tenure.answered &&
              WrittenBy(*copy, tenure.broker, tenure.answered))
            delivered.insert({{copy->shard, copy->log_offset}, copy});
        }
      }
    }
    for (const Copy& copy : all_) {
      for (auto [at, end] = delivered.equal_range({copy.shard, copy.log_offset}); at != end; ++at) {
        if (at->second != &copy)
          doubles_->insert({{copy.shard, copy.message}, {&copy, at->second}});
      }
    }
  }
  for (auto [at, end] = doubles_->equal_range({shard, message}); at != end; ++at) {
    const auto [taken, meant] = at->second;
    if (taken->at > by || meant->at > by) continue;
    Reason lost = WhyLost(meant->cut != nullptr ? *meant : *taken);
    lost.text = fmt::format("a send-back can have named its log offset {} for another record: {}",
                            taken->log_offset, lost.text);
    if (lost.excuse) return lost;
  }
  return {};
}

// The last master's disk does not show what became of a record that has gone, or of another's. But
// the node's next append shows which records its recovery had kept.
Reason Copies::WhyTornUnseen(uint32_t shard, const Damage& damage) const {
  if (damage.kind != Damage::Kind::kPowerLoss) return {};
  const auto next = std::ranges::find_if(
      all_, [&](const Copy& copy) { return copy.node == damage.node && copy.at > damage.at; });
  if (next == all_.end()) return {};
  const bool is_last_master = history_.shards[shard].master().node == damage.node;
  for (const Copy* kept = next->previous(); kept != nullptr && kept->log_end() > damage.begin;
       kept = kept->previous()) {
    if (!Touches(damage, *kept) || (kept->is_retained() && is_last_master) ||
        WrittenBy(*kept, damage.node, next->at) > damage.at)
      continue;
    if (Reason garbled = WhyGarbled(*kept); garbled.excuse) return garbled;
  }
  return {};
}

Reason Copies::WhyMiscopied(uint32_t shard, Duration by) const {
  bool copies_records = false;
  for (QueueId id = 0; id < history_.queues.size(); ++id) {
    const Queue& queue = history_.queues[id];
    if (queue.shard != shard || queue.role == Queue::Role::kPlain ||
        queue.role == Queue::Role::kOther)
      continue;
    copies_records |= !appends_[id].empty() && appends_[id].front()->at <= by;
  }
  if (!copies_records) return {};
  for (const Damage& damage : history_.damages) {
    if (damage.at > by || !HasLed(shard, damage.node)) continue;
    for (const Copy& copy : all_) {
      if (copy.shard != shard || !Touches(damage, copy)) continue;
      if (damage.kind != Damage::Kind::kBitFlip && !copy.altered) continue;
      if (Reason garbled = WhyGarbled(copy); garbled.excuse) return garbled;
    }
    if (Reason torn = WhyTornUnseen(shard, damage); torn.excuse) return torn;
  }
  return {};
}

}  // namespace hotfire::model
