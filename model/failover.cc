// Why a record did not outlive a change of master, and whether the settings promised that it would.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/model/copies.h"

namespace hotfire::model {
namespace {

// A connected slave has a record this soon, unless a fault is in the way.
constexpr Duration kCopying = std::chrono::seconds(2);
// From a master's reading of a new SyncStateSet to its last append under the old one.
constexpr Duration kAdmission = std::chrono::seconds(1);
constexpr Duration kRecovery = std::chrono::seconds(1);

// Whether, by then, the last that the node had written at the copy's place or before it was
// another.
bool HasWrittenOver(const History& history, const Copy& copy, NodeId node, Duration by) {
  std::pair<Duration, const Copy*> last{Duration(0), nullptr};
  const auto note = [&](const Copy& record, NodeId writer, Duration at) {
    if (writer == node && at <= by && at >= last.first && record.log_offset < copy.log_end())
      last = {at, &record};
  };
  for (const Copy& record : history.appends) note(record, record.node, record.at);
  for (const Replication& each : history.replications)
    note(history.appends[each.append], each.node, each.at);
  return last.second != &copy;
}

// A slave cannot copy what cleanup has taken, and one that is left behind by it starts afresh.
Reason WhyCopiedTooLate(const History& history, const Copy& copy, const Election& election,
                        std::optional<Duration> written, Duration until) {
  if (copy.cleaned == nullptr || copy.cleaned->at > election.at) return {};
  // It may be doing so as it is elected, or have gone down part of the way.
  const auto emptied_log = [&](const Removal& file) {
    return file.node == election.node && file.was_newest &&
           (file.was_oldest || file.at > copy.cleaned->at) && *written < file.at && file.at < until;
  };
  const auto wiped_it = [&](const Damage& damage) {
    return damage.kind == Damage::Kind::kWipe && damage.node == election.node &&
           *written < damage.at && damage.at < election.at;
  };
  if (written && std::ranges::none_of(history.removals, emptied_log) &&
      std::ranges::none_of(history.damages, wiped_it))
    return {};
  return {Excuse::kCleanup,
          fmt::format("cleanup had taken it by {}, and {} was then master without it",
                      Time(copy.cleaned->at), history.nodes[election.node])};
}

}  // namespace

std::optional<Duration> Copies::WrittenBy(const Copy& copy, NodeId node, Duration by) const {
  if (by_append_.size() < history_.replications.size()) {
    for (const Replication& each : history_.replications) by_append_.push_back(&each);
    std::ranges::sort(by_append_, {},
                      [](const Replication* each) { return std::pair(each->append, each); });
  }
  std::optional<Duration> written;
  if (node == copy.node) written = copy.at;
  for (const Replication* each :
       std::ranges::equal_range(by_append_, IndexOf(copy), {}, &Replication::append)) {
    if (each->node == node && each->at <= by) written = each->at;
  }
  return written;
}

bool Copies::IsHeldBy(const Copy& copy, NodeId node, Duration at) const {
  const std::optional<Duration> written = WrittenBy(copy, node, at);
  return written && timeline_.FirstWipe(node, *written, at) == nullptr &&
         std::ranges::none_of(history_.removals, [&](const Removal& file) {
           return file.node == node && *written < file.at && file.at < at &&
                  copy.log_offset - file.log_offset < ContractOf(copy).log_segment;
         });
}

size_t Copies::CountHolders(const Copy& copy, Duration by) const {
  return std::ranges::count_if(history_.shards[copy.shard].replicas, [&](const Replica& replica) {
    return WrittenBy(copy, replica.node, by).has_value();
  });
}

Duration Copies::RecoveringSince(NodeId node, Duration at) const {
  const Disturbance* down = timeline_.FirstAbsence(node, {}, at);
  while (down != nullptr && down->to < at &&
         timeline_.LongestQuiet(node, down->to, at) > kRecovery) {
    down = timeline_.FirstAbsence(node, down->to + Duration(1), at);
  }
  return down == nullptr ? at : std::min(down->to, at);
}

// None if the copy was not acknowledged, or had by then the replicas that the settings ask for.
std::optional<Reason> Copies::WhyTooFewHeld(const Copy& copy, const std::string& fact) const {
  if (!copy.acked) return std::nullopt;
  const Contract& contract = ContractOf(copy);
  const Duration acked = history_.sends[copy.message].acked;
  const size_t holders = CountHolders(copy, acked);
  const size_t needed = contract.all_ack ? contract.min_in_sync : contract.copies_needed;
  if (holders >= needed) return std::nullopt;
  const std::string shortage =
      fmt::format("{}; it was acknowledged with {} of {} copies", fact, holders, needed);
  for (const SyncSet& set : history_.sync_sets) {
    if (contract.all_ack && set.shard == copy.shard && set.members.size() <= holders &&
        set.learned <= acked &&
        timeline_.LongestQuiet(copy.node, set.learned, copy.at) <= kAdmission) {
      return Reason{Excuse::kSetShrank,
                    fmt::format("{}, as the SyncStateSet shrank at {}", shortage, Time(set.at))};
    }
  }
  return Reason{std::nullopt, shortage};
}

Reason Copies::WhyNotCopied(const Copy& copy, const Election& election) const {
  const Contract& contract = ContractOf(copy);
  const std::string fact = fmt::format(
      "{} was elected at {} without log offset {}, which {} appended at {}{}",
      history_.nodes[election.node], Time(election.at), copy.log_offset, history_.nodes[copy.node],
      Time(copy.at), copy.at > election.at ? ", unaware that it was deposed" : "");
  if (!timeline_.IsUnsettled(election.at)) {
    return {std::nullopt, fact + ", and no fault called for an election"};
  }
  if (std::optional<Reason> too_few = WhyTooFewHeld(copy, fact)) return *too_few;
  if (!election.was_in_sync && contract.elects_unclean) {
    return {Excuse::kUncleanElection, fact + "; it was not in the SyncStateSet"};
  }
  if (contract.all_ack && (copy.acked || copy.delivered)) {
    return {std::nullopt, fmt::format("{}, but it was {} under allAckInSyncStateSet", fact,
                                      copy.acked ? "acknowledged" : "delivered")};
  }
  // A deposed master stays in its role for as long as no successor can be named.
  const bool has_no_successor = &election == timeline_.ElectionsOf(copy.shard).back() &&
                                timeline_.FirstWipe(election.node, {}, copy.at) != nullptr &&
                                copy.at > election.at;
  if (!timeline_.IsUnsettled(copy.at + kCopying) && !timeline_.IsUnsettled(copy.at) &&
      !has_no_successor) {
    return {std::nullopt, fact + ", when no fault kept it from copying"};
  }
  if (!copy.acked && copy.message != kNone &&
      (copy.group != kNone || history_.sends[copy.message].is_staged())) {
    return {Excuse::kUnawaitedCopy, fact + "; the broker's own copies wait for no slave"};
  }
  if (!copy.acked) return {Excuse::kUnreplicatedTail, fact};
  return {
      Excuse::kUnreplicatedTail,
      fmt::format("{}; without allAckInSyncStateSet, a send needs only inSyncReplicas={} copies",
                  fact, contract.copies_needed)};
}

// The node wrote the copy, and is master until `by`. None unless damage took the copy from it.
std::optional<Reason> Copies::WhyDropped(const Copy& copy, NodeId node, Duration written,
                                         Duration by) const {
  const Contract& contract = history_.shards[copy.shard].On(node).contract;
  std::optional<Reason> reason;
  for (const Damage& damage : history_.damages) {
    if (damage.kind == Damage::Kind::kWipe || damage.at > by || damage.begin >= copy.log_end() ||
        (damage.node != node && !HasLed(copy.shard, damage.node))) {
      continue;
    }
    const Copy*& first = first_damaged_[{&damage, copy.cut}];
    if (first == nullptr) first = &copy;
    while (first->previous() != nullptr && first->previous()->log_end() > damage.begin) {
      first = first->previous();
    }
    // A bit can also flip as recovery is about to read it.
    const Duration since =
        damage.kind == Damage::Kind::kBitFlip ? RecoveringSince(node, damage.at) : damage.at;
    const Disturbance* down = timeline_.FirstAbsence(node, std::max(since, written), by);
    const bool came_back = down != nullptr && (down->to < by || by == kForever);
    if (damage.kind == Damage::Kind::kBitFlip) {
      // A slave copies a flipped bit, and cuts its log there as it becomes master.
      if (damage.at < first->at || (node == copy.node && !came_back)) continue;
      reason = Blame(damage, *first, Excuse::kBitFlip);
    } else if (damage.node != node || damage.at < written || !came_back) {
      continue;
    } else if (HeldAsWriter(damage, *first)) {
      reason = Blame(damage, *first, Excuse::kUnflushedTail);
    } else {
      const Duration copied = WrittenBy(*first, node, damage.at).value_or(written);
      reason = {
          Excuse::kUnflushedReplica,
          fmt::format("{} lost power at {}, {} after it copied log offset {}, and was then master",
                      history_.nodes[node], Time(damage.at), Time(damage.at - copied),
                      first->log_offset)};
      if (timeline_.LongestQuiet(node, copied, damage.at) > contract.flush) {
        reason = {std::nullopt, reason->text + ", but that was due to be flushed"};
      }
    }
    if (damage.kind == Damage::Kind::kPowerLoss && node == copy.node && written == copy.at &&
        contract.sync_flush && (copy.acked || copy.served_by_master)) {
      reason = {std::nullopt, reason->text + ", but SYNC_FLUSH shows only what is durable"};
    }
    if (reason->excuse && node == copy.node && CountHolders(copy, down->from) > 1) {
      reason = {Excuse::kShortMaster,
                reason->text + "; it came back as master, so its slaves dropped their copies"};
    }
    if (reason->excuse) break;
  }
  return reason;
}

Reason Copies::WhyLostBy(const Copy& copy, NodeId node, Duration at) const {
  for (const Election* election : timeline_.ElectionsOf(copy.shard) | std::views::reverse) {
    if (election->node != node || election->at > at || copy.at > at) continue;
    if (std::optional<Reason> lacking = WhyLacking(copy, *election, at)) return *lacking;
    // It may have truncated for an earlier master.
    const Election* earlier = timeline_.FailoverIn(copy.shard, copy.at, election->at);
    const bool truncated = earlier != nullptr && earlier->node != node &&
                           WhyLacking(copy, *earlier, election->at).has_value() &&
                           HasWrittenOver(history_, copy, node, at);
    return truncated ? WhyNotCopied(copy, *election) : Reason();
  }
  const std::optional<Duration> written = WrittenBy(copy, node, at);
  return written ? WhyDropped(copy, node, *written, at).value_or(Reason()) : Reason();
}

Reason Copies::WhyDisplaced(const Copy& copy, Duration by) const {
  if (copy.cut != nullptr) return WhyLost(copy);
  if (cuts_.empty() || !history_.shards[copy.shard].has_controller) return {};
  for (const Copy& other : all_) {
    if (other.at > by) break;
    if (other.shard != copy.shard || other.log_offset != copy.log_offset || other.cut == nullptr)
      continue;
    if (Reason lost = WhyLost(other); lost.excuse) return lost;
  }
  return {};
}

const Removal* Copies::CleanupBefore(const Copy& last) const {
  const Copy* copy = &last;
  while (copy != nullptr && WhyDamaged(*copy, {}, true).excuse) copy = copy->same_queue();
  return copy == nullptr || copy->cleaned == nullptr ? last.cleaned : copy->cleaned;
}

// A member that copies a log after cleanup has taken all of a queue starts that queue at 0.
Reason Copies::WhyRestarted(QueueId queue, int64_t offset) const {
  const uint32_t shard = history_.queues[queue].shard;
  if (!history_.shards[shard].has_controller || history_.removals.empty()) return {};
  const auto [known, added] = cleaned_ends_.try_emplace(queue);
  if (added) {
    absl::flat_hash_map<const Copy*, const Copy*> next_of;
    for (const Copy* copy : appends_[queue]) {
      // What a deposed master added to the queue is gone with its branch.
      if (copy->cut != nullptr && copy->offset != 0) continue;
      const Copy*& next = next_of[copy->same_queue()];
      if (next == nullptr || (copy->offset == 0 && next->offset != 0)) next = copy;
    }
    for (const Copy* last : appends_[queue]) {
      const Copy* next = next_of[last];
      if (CleanupBefore(*last) == nullptr || (next != nullptr && next->offset != 0)) continue;
      known->second.emplace_back(last, next == nullptr ? history_.ended : next->at);
    }
  }
  for (const auto& [last, by] : known->second) {
    const Duration cleaned = CleanupBefore(*last)->at;
    if (last->offset + 1 < offset || timeline_.FailoverIn(shard, cleaned, by) == nullptr) continue;
    return {
        Excuse::kCleanup,
        fmt::format("cleanup had taken the whole queue by {}, and {} was then master without it",
                    Time(cleaned), history_.nodes[timeline_.MasterAt(shard, by)])};
  }
  return {};
}

// None if the elected member had the copy for as long as it was master.
std::optional<Reason> Copies::WhyLacking(const Copy& copy, const Election& election,
                                         Duration until) const {
  const std::optional<Duration> written = WrittenBy(copy, election.node, until);
  if (Reason late = WhyCopiedTooLate(history_, copy, election, written, until); late.excuse)
    return late;
  if (!written) return WhyNotCopied(copy, election);
  // A controller may elect a member whose disk has just gone, but that one never takes office.
  const auto set = std::ranges::find_if(history_.sync_sets, [&](const SyncSet& each) {
    return each.shard == copy.shard && each.at >= election.at;
  });
  const Damage* wipe = timeline_.FirstWipe(election.node, *written, until);
  if (wipe != nullptr && set != history_.sync_sets.end() && set->at == election.at &&
      std::ranges::any_of(set->members, [&](const SyncSet::Identity& member) {
        return member.node == election.node && member.since > wipe->at;
      })) {
    return WhyNotCopied(copy, election);
  }
  if (std::optional<Reason> dropped = WhyDropped(copy, election.node, *written, until))
    return dropped;
  // A slave's write may have failed.
  if ((election.node != copy.node || *written != copy.at) &&
      timeline_.LongestQuiet(election.node, *written, *written + Duration(1)) == Duration(0)) {
    if (Reason late = WhyCopiedTooLate(history_, copy, election, {}, until); late.excuse)
      return late;
    if (Reason reason = WhyNotCopied(copy, election); reason.excuse) return reason;
  }
  if (wipe == nullptr || until != kForever) return std::nullopt;
  const std::string fact = fmt::format("{} lost its disk at {}, and nobody was elected after it",
                                       history_.nodes[election.node], Time(wipe->at));
  return WhyTooFewHeld(copy, fact).value_or(Reason{Excuse::kWipedDisk, fact});
}

// Follows the masters from the copy's own on, to the first that went on without it.
Reason Copies::WhyAbandoned(const Copy& copy) const {
  const std::vector<const Election*>& elections = timeline_.ElectionsOf(copy.shard);
  size_t own = elections.size();
  for (size_t index = 0; index < elections.size() && elections[index]->at <= copy.at; ++index) {
    if (elections[index]->node == copy.node) own = index;
  }
  std::optional<Reason> first;
  for (size_t index = own; index < elections.size(); ++index) {
    const Duration until = index + 1 < elections.size() ? elections[index + 1]->at : kForever;
    std::optional<Reason> reason = WhyLacking(copy, *elections[index], until);
    // It may have truncated for the master that lacked it.
    if (!reason && first && HasWrittenOver(history_, copy, elections[index]->node, until))
      reason = WhyNotCopied(copy, *elections[index]);
    if (!reason) continue;
    if (reason->excuse) return *reason;
    if (!first) first = reason;
    if (elections[index]->learned >= until && until != kForever) continue;  // It never took office.
    // A later master that still has it undoes this one's loss.
    const bool may_return = std::ranges::any_of(
        std::span(elections).subspan(index + 1),
        [&](const Election* later) { return WrittenBy(copy, later->node, later->at).has_value(); });
    if (!may_return) break;
  }
  if (first) return *first;
  const Reason unexplained{
      std::nullopt, fmt::format("{} appended it at log offset {}, and no failover or fault took it",
                                history_.nodes[copy.node], copy.log_offset)};
  const Reason garbled = WhyGarbled(copy);
  return garbled.excuse == Excuse::kBitFlip ? garbled : unexplained;
}

}  // namespace hotfire::model
