// lookups: what a master answers by id, key and time is what its log holds.
#include <fmt/core.h>

#include "hotfire/model/checks.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

constexpr size_t kMostFound = 64;  // Apache's maxMsgsNumBatch.

// A power loss undoes a removal that the folder's sync had yet to cover.
bool HasComeBack(const Evidence& evidence, const Copy& copy, const Lookup& lookup) {
  const Replica& master = evidence.history.shards[copy.shard].On(lookup.master);
  const auto removes_it_later = [&](const Removal& file) {
    return file.node == master.node && file.at >= lookup.at &&
           file.log_offset == copy.cleaned->log_offset;
  };
  return evidence.timeline.FirstDown(master.node, copy.cleaned->at, lookup.at) != nullptr &&
         (ReadLog(master).HasSegmentOf(copy.log_offset) ||
          std::ranges::any_of(evidence.history.removals, removes_it_later));
}

// Cleanup may strike as the question is on its way. Where masters change, each cleans for itself.
bool MayShow(const Evidence& evidence, const Copy& copy, const Lookup& lookup) {
  if (copy.cut != nullptr) return false;
  return copy.cleaned == nullptr || copy.cleaned->at >= lookup.at ||
         HasComeBack(evidence, copy, lookup) ||
         (evidence.history.shards[copy.shard].has_controller &&
          evidence.copies.IsHeldBy(copy, lookup.master, lookup.at));
}

bool AgreesOnRecords(const Evidence& evidence, const Lookup& lookup, const Copy& asked) {
  size_t explained = 0;
  const bool is_cut_short = lookup.found.size() == kMostFound;
  for (const Copy* copy = evidence.copies.Of(asked.message); copy; copy = copy->same_message()) {
    const bool fits =
        lookup.by == Lookup::By::kId
            ? copy->shard == asked.shard && copy->log_offset == asked.log_offset
            : copy->shard == asked.shard && evidence.QueueOf(*copy).role == Queue::Role::kPlain;
    if (!fits || !MayShow(evidence, *copy, lookup)) continue;
    const auto times = std::ranges::count(lookup.found, static_cast<int64_t>(copy->log_offset));
    const bool is_due = copy->is_retained() && copy->at < lookup.at && !is_cut_short;
    if (times > 1 || (times == 0 && is_due)) return false;
    explained += times;
  }
  return explained == lookup.found.size();
}

bool AgreesOnTime(const Evidence& evidence, const Lookup& lookup, const Copy& asked) {
  const int64_t answer = lookup.found.at(0);
  int64_t end = 0;
  for (const Copy* copy : evidence.copies.AppendsTo(asked.queue)) {
    if (copy->cut != nullptr) continue;
    if (copy->at >= lookup.at && answer == copy->offset) return true;
    end = copy->offset + 1;
    if (!MayShow(evidence, *copy, lookup) || copy->store_time < asked.store_time) continue;
    if (answer == copy->offset || copy->is_retained()) return answer == copy->offset;
  }
  return answer == end;
}

Reason WhyWrong(const Evidence& evidence, const Lookup& lookup, const Copy& asked) {
  // The queue itself may have gone with the disk.
  if (asked.cut != nullptr && lookup.found == std::vector<int64_t>{-1})
    return evidence.copies.WhyLost(asked);
  Reason reason = evidence.copies.WhyMisfiled(asked.message, asked.queue, asked.offset);
  // The record may have lain past the end at which its queue began again.
  if (!reason.excuse && asked.cut != nullptr && lookup.found == std::vector<int64_t>{0})
    reason = evidence.copies.WhyMisfiled(kNone, asked.queue, 0);
  // A damaged record may have come to the end of this queue from another, or have left it.
  for (const int64_t back : {1, 0}) {
    if (reason.excuse || lookup.by != Lookup::By::kTime || lookup.found[0] < back) continue;
    Reason stray = evidence.copies.WhyMisfiled(kNone, asked.queue, lookup.found[0] - back);
    if (stray.excuse != Excuse::kCleanup) reason = stray;
  }
  // A queue that has begun again upsets only a search in that queue.
  if (reason.excuse == Excuse::kCleanup && lookup.by != Lookup::By::kTime) reason = {};
  // The search passes through other records of the queue, even those that another master deleted.
  for (const Copy* copy : evidence.copies.AppendsTo(asked.queue)) {
    const bool is_kept_here = copy->cleaned != nullptr && MayShow(evidence, *copy, lookup);
    if (!reason.excuse && (copy->altered || is_kept_here) && lookup.by == Lookup::By::kTime)
      reason = evidence.copies.WhyGarbled(*copy);
  }
  return FirstExcuse(
      [&] { return reason; },
      [&] {
        return lookup.by == Lookup::By::kTime
                   ? evidence.WhyMastersClockWrong(asked.shard, lookup.at)
                   : Reason();
      },
      [&] { return evidence.WhyOutOfService(asked.shard); },
      [&] { return evidence.WhyTopicMissing(asked.queue); },
      [&] {
        const Duration skew = evidence.SkewAt(asked);
        if (lookup.by != Lookup::By::kTime || skew == Duration(0) ||
            evidence.timeline.FailoverIn(asked.shard, asked.at - skew, asked.at) == nullptr)
          return Reason();
        return Reason{Excuse::kClockStep, "the new master's clock was behind the old one's"};
      },
      [&] { return evidence.WhyOutOfSpace(evidence.history.MasterOf(asked.queue)); },
      [&] { return evidence.WhyShrunk(asked.queue, lookup.at); });
}

}  // namespace

void CheckLookups(const Evidence& evidence, Findings& findings) {
  for (const WrongAnswer& answer : evidence.history.wrong_answers) {
    findings.Add(Invariant::kLookups, {.at = answer.at}, {}, [&] { return answer.what; });
  }
  for (const Lookup& lookup : evidence.history.lookups) {
    const Copy& asked = evidence.copies.all()[lookup.append];
    // One that the healing left broken can have been elected since.
    if (!evidence.history.shards[asked.shard].On(lookup.master).healed) continue;
    // One that was still shutting down may have cut its log since.
    if (asked.cut != nullptr &&
        evidence.timeline.FirstAbsence(lookup.master, lookup.at, kForever) != nullptr)
      continue;
    const bool by_time = lookup.by == Lookup::By::kTime;
    if (by_time ? AgreesOnTime(evidence, lookup, asked) : AgreesOnRecords(evidence, lookup, asked))
      continue;
    findings.Add(
        Invariant::kLookups, {asked.message, asked.queue}, WhyWrong(evidence, lookup, asked), [&] {
          const std::string answer = by_time ? fmt::format("offset {}", lookup.found[0])
                                             : fmt::format("{} records", lookup.found.size());
          return fmt::format("the query by {} for {}, at offset {} of {}, gave {}",
                             by_time                        ? "time"
                             : lookup.by == Lookup::By::kId ? "id"
                                                            : "key",
                             NameOfMessage(evidence.history, asked.message), asked.offset,
                             NameOfQueue(evidence.history, asked.queue), answer);
        });
  }
}

}  // namespace hotfire::model
