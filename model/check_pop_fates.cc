// A simple consumer's group: that each message comes back in time, ends as a dead letter by the
// rule, and is otherwise passed over only for a cause.
#include <fmt/core.h>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;
using Role = Queue::Role;

// A dead letter's send-back and its ack have both timed out by then.
constexpr Duration kSendBack = 10s;

// Each pop and retry waits for the slaves that a send needs, and a master turns away one with a
// longer log.
Reason WhySlavesHoldUp(const Evidence& evidence, const Lease& lease) {
  const uint32_t shard = lease.copy->shard;
  const Shard& group = evidence.history.shards[shard];
  const Contract& contract = group.master().contract;
  if (contract.copies_needed == 1 && !contract.all_ack) return {};
  if (group.has_controller) {
    // A deposed master that has no successor goes on, with no slave.
    Reason idle = evidence.WhyOutOfService(shard);
    const bool is_deposed = evidence.timeline.MasterAt(shard, lease.seen) != lease.broker;
    return is_deposed && idle.excuse == Excuse::kNoElectableReplica ? idle : Reason();
  }
  return FirstExcuse([&] { return evidence.WhySlavesAhead(shard, lease.seen); },
                     [&] { return evidence.WhySendsStall(shard); },
                     [&] { return evidence.WhySlavesLag(shard); });
}

// Revives take turns, and each waits for the slaves that a send does, behind all that those have
// yet to copy. Puts `due` off by those waits.
Duration AfterWaitsForSlaves(const Evidence& evidence, const Lease& lease, Duration due) {
  const Shard& shard = evidence.history.shards[lease.copy->shard];
  const Duration most = shard.master().contract.put_wait;
  const std::vector<const Copy*>& log = evidence.copies.LogOf(lease.copy->shard);
  Duration counted = lease.latest_end();
  for (auto next = std::ranges::lower_bound(log, counted - most, {}, &Copy::at);
       next != log.end() && (*next)->at <= due; ++next) {
    const Copy& retry = **next;
    if (retry.group == kNone || !evidence.history.groups[retry.group].pops) continue;
    for (const Replica& slave : shard.replicas) {
      const auto copied =
          std::ranges::lower_bound(slave.extents, retry.log_end(), {}, &Extent::end);
      if (copied == slave.extents.end()) continue;
      const Duration from = std::max(counted, retry.at);
      counted = std::max(from, std::min(copied->at, retry.at + most));
      due += counted - from;
    }
  }
  return due;
}

// Whether the lease had made no retry by then, although nothing had been in its way.
bool IsOverdue(const Evidence& evidence, const Lease& lease, Duration due) {
  const History& history = evidence.history;
  const Replica& master = history.shards[lease.copy->shard].On(lease.broker);
  if (due > history.ended || evidence.timeline.IsUnsettled(lease.seen) ||
      evidence.timeline.IsUnsettled(due) || evidence.timeline.QuietBefore(due) < due - lease.seen ||
      evidence.WasHindered(master, lease.seen - history.convergence, due) ||
      (master.contract.min_in_sync > 1 && lease.checkpoints.empty())) {
    return false;
  }
  for (const Copy* copy = evidence.copies.Of(lease.copy->message); copy;
       copy = copy->same_message()) {
    if (copy->group == lease.claim.group && copy->retries == lease.copy->retries + 1 &&
        copy->at > lease.seen && copy->at <= due) {
      return false;
    }
  }
  return true;
}

// A message with no ack is back in the retry topic soon after its time has run out.
void CheckRevived(const Evidence& evidence, const Lease& lease, Findings& findings) {
  const History& history = evidence.history;
  if (lease.ack_read != kForever) return;
  const Replica& master = history.shards[lease.copy->shard].On(lease.broker);
  const Duration due =
      lease.checkpoints.empty() ? lease.seen : lease.latest_end() + master.contract.revive;
  if (!IsOverdue(evidence, lease, due) ||
      !IsOverdue(evidence, lease, AfterWaitsForSlaves(evidence, lease, due))) {
    return;
  }
  const Copy* cleaned = lease.copy->cleaned != nullptr ? lease.copy : nullptr;
  const Reason reason =
      FirstExcuse([&] { return cleaned ? evidence.WhyRemoved(*cleaned->cleaned) : Reason(); },
                  [&] { return WhySlavesHoldUp(evidence, lease); },
                  [&] { return evidence.WhyMastersClockWrong(lease.copy->shard, due); },
                  [&] { return evidence.copies.WhyMiscopied(lease.copy->shard, due); });
  const Subject subject{lease.copy->message, lease.claim.queue, lease.claim.group, due};
  findings.Add(Invariant::kBoundedRetries, subject, reason, [&] {
    return fmt::format("{} was popped at {} and not acknowledged, and by {} had no {}",
                       NameOfMessage(history, lease.copy->message), Time(lease.seen), Time(due),
                       lease.checkpoints.empty() ? "checkpoint" : "retry");
  });
}

// The pop after the last retry makes a dead letter of it, and no listener sees that one.
void CheckLimit(const Evidence& evidence, const Copy& copy, Findings& findings) {
  const History& history = evidence.history;
  const int64_t limit = history.groups[copy.group].max_retries.value_or(INT32_MAX);
  const bool dead = evidence.QueueOf(copy).role == Role::kDeadLetter;
  Reason reason;
  const char* fault = "before its retries were used up";
  if (dead) {
    if (copy.retries > limit + 1) return;
    reason = evidence.copies.WhyMistaken(copy.shard, copy.message, copy.at);
  } else if (copy.retries > limit && copy.delivered) {
    fault = "and a listener saw it, although its retries were used up";
  } else if (copy.retries > limit + 1) {
    fault = "although it was due to be a dead letter";
    for (const Lease* lease : evidence.leases.Of(copy.group, copy.message)) {
      if (lease->copy->retries + 1 != copy.retries || lease->seen > copy.at) continue;
      const Duration until = std::max(lease->seen + kSendBack, copy.at);
      if (evidence.timeline.IsUnsettled(lease->seen) ||
          evidence.timeline.QuietBefore(until) < until - lease->seen ||
          evidence.WasHindered(history.WriterOf(copy), lease->seen, until)) {
        reason = {Excuse::kFailedSendBack, "faults may have kept a member from giving it up"};
      }
      if (!reason.excuse) reason = WhySlavesHoldUp(evidence, *lease);
    }
    if (!reason.excuse) reason = evidence.WhyMastersClockWrong(copy.shard, copy.at);
  } else {
    return;
  }
  if (!reason.excuse) reason = evidence.copies.WhyMiscopied(copy.shard, history.ended);
  findings.Add(Invariant::kBoundedRetries, {copy.message, copy.queue, copy.group, copy.at}, reason,
               [&] {
                 return fmt::format("at {} {} went to {} as retry {} of at most {}, {}",
                                    Time(copy.at), NameOfMessage(history, copy.message),
                                    NameOfQueue(history, copy.queue), copy.retries, limit, fault);
               });
}

// Why a lease that had no ack made no retry.
Reason WhyNotRevived(const Evidence& evidence, const Lease& lease) {
  for (const Copy* record : lease.checkpoints) {
    if (record->is_lost()) {
      Reason reason = evidence.copies.WhyLost(*record);
      reason.text = "its checkpoint was lost: " + reason.text;
      // The offset passes a message only once its checkpoint is flushed. Its release from the timer
      // waits for nothing.
      if (reason.excuse == Excuse::kUnflushedTail && record == lease.checkpoints.front() &&
          evidence.history.WriterOf(*record).contract.sync_flush &&
          !evidence.WasHindered(evidence.history.WriterOf(*record), record->at, record->at + 1ms)) {
        continue;
      }
      return reason;
    }
    if (record->cleaned != nullptr) return evidence.WhyRemoved(*record->cleaned);
    if (!evidence.history.shards[record->shard].has_controller) continue;
    if (Reason passed = WhyPassedInLostLog(evidence, *record); passed.excuse) return passed;
  }
  return {};
}

// Why the group's offset passed a copy that no pop took.
Reason WhyNeverPopped(const Evidence& evidence, uint32_t group, const Copy& copy) {
  if (Reason passed = WhyPassedInLostLog(evidence, copy); passed.excuse) return passed;
  if (evidence.history.resets.empty()) return {};
  const Leases::List& pops = evidence.leases.In(group, copy.queue);
  for (const Lease* pop : pops) {
    if (pop->claim.start <= copy.offset) continue;
    Reason reset = WhyPoppedFrom(evidence, pop->claim, pop->seen);
    if (reset.excuse) return reset;
  }
  const int64_t end = evidence.copies.AppendsTo(copy.queue).back()->offset + 1;
  return WhyPoppedFrom(evidence, {group, copy.queue, end}, evidence.history.ended);
}

// By group and then message: whether a simple consumer has consumed it, or it is a dead letter.
std::vector<bool> FindDone(const History& history) {
  std::vector<bool> done(history.groups.size() * history.sends.size());
  const auto note = [&](uint32_t group, MessageId message) {
    if (message != kNone) done[group * history.sends.size() + message] = true;
  };
  for (const Append& append : history.appends) {
    if (append.group != kNone && history.queues[append.queue].role == Role::kDeadLetter)
      note(append.group, append.message);
  }
  for (const Handout& handout : history.handouts) {
    const Tenure& tenure = history.tenures[handout.tenure];
    for (const Finish& finish : tenure.finishes) {
      if (!finish.failed) note(tenure.group, tenure.deliveries[finish.delivery].message);
    }
  }
  return done;
}

}  // namespace

// A master's progress may be of a log that it has since given up, or that only another had.
Reason WhyPassedInLostLog(const Evidence& evidence, const Copy& copy) {
  for (const Copy* rival = evidence.copies.At(copy.queue, copy.offset); rival;
       rival = rival->same_offset()) {
    const Reason lost = rival->cut != nullptr ? evidence.copies.WhyLost(*rival) : Reason();
    if (!lost.excuse) continue;
    return {Excuse::kOffsetBeyondLog,
            fmt::format("offset {} of {} had been passed before {}", copy.offset,
                        NameOfQueue(evidence.history, copy.queue), lost.text)};
  }
  return {};
}

// The broker may first have passed over messages that a filter does not take.
Reason WhyPoppedFrom(const Evidence& evidence, const Claim& claim, Duration at) {
  for (int64_t offset = claim.start;; --offset) {
    Reason reset = evidence.WhyReset(claim.group, claim.queue, offset, at);
    const Copy* before = evidence.copies.At(claim.queue, offset - 1);
    if (reset.excuse || before == nullptr || before->message == kNone ||
        !evidence.MayBeFilteredOut(claim.group, before->message))
      return reset;
  }
}

void CheckPopFates(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  if (std::ranges::none_of(history.groups, &Group::pops)) return;
  for (const auto& [key, leases] : evidence.leases.by_message()) {
    for (const Lease* lease : leases) CheckRevived(evidence, *lease, findings);
  }
  for (const Copy& copy : evidence.copies.all()) {
    if (copy.group == kNone || copy.message == kNone || !history.groups[copy.group].pops) continue;
    CheckLimit(evidence, copy, findings);
  }
}

std::optional<Reason> WhyNotPopped(const Evidence& evidence, uint32_t group, const Copy& copy) {
  const History& history = evidence.history;
  if (copy.is_lost()) return evidence.copies.WhyLost(copy);
  const Lease* last = nullptr;
  for (const Lease* lease : evidence.leases.Of(group, copy.message)) {
    if (lease->copy != &copy) continue;
    last = lease;
    if (lease->ack_read != kForever && evidence.Refuses(group, lease->member, copy.message)) {
      return Reason{Excuse::kMixedSubscriptions,
                    history.nodes[lease->member] +
                        " popped it, and acknowledged it as one that its filter does not take"};
    }
    if (lease->acked != kForever) continue;
    if (Reason reason = WhyNotRevived(evidence, *lease); reason.excuse) return reason;
  }
  // With no stored offset, such a group starts at the end of a queue that cleanup has shortened.
  if (last == nullptr && history.groups[group].from_last && copy.group == kNone &&
      evidence.copies.AppendsTo(copy.queue).front()->cleaned != nullptr) {
    const Leases::List& pops = evidence.leases.In(group, copy.queue);
    if (pops.empty() || pops.front()->offset > copy.offset) return std::nullopt;
  }
  if (copy.cleaned != nullptr) return evidence.WhyRemoved(*copy.cleaned);
  // With its checkpoint forgotten, only the group's offset could have brought it again.
  const auto is_gone = [&](const Copy* checkpoint) {
    return checkpoint->is_lost() && evidence.copies.WhyLost(*checkpoint).excuse;
  };
  const bool is_unnoted =
      last == nullptr || (std::ranges::all_of(last->checkpoints, is_gone) &&
                          evidence.timeline.LeftOffice(copy.shard, last->broker, last->seen));
  const bool outlasts = (last != nullptr || history.MasterOf(copy.queue).contract.limits_pops) &&
                        history.clock_offsets >= kLongestClockWait;
  return FirstExcuse(
      [&] {
        return Reason{std::nullopt, last == nullptr ? "it is still in the log, and no pop took it"
                                                    : "it was popped at " + Time(last->seen) +
                                                          ", and never came again"};
      },
      [&] { return is_unnoted ? WhyNeverPopped(evidence, group, copy) : Reason(); },
      [&] {
        return is_unnoted && evidence.MayBeFilteredOut(group, copy.message)
                   ? Reason{Excuse::kMixedSubscriptions, "another member's filter passes it over"}
                   : Reason();
      },
      [&] { return evidence.WhyUndrained(group, copy.queue); },
      [&] { return evidence.copies.WhyMisfiled(copy.message, copy.queue, copy.offset); },
      [&] { return evidence.copies.WhyMiscopied(copy.shard, history.ended); },
      [&] {
        return outlasts ? evidence.WhyMastersClockWrong(copy.shard, history.ended) : Reason();
      });
}

Duration InvisibleUntil(const History& history, Duration room_made) {
  if (history.handouts.empty() && history.revive_notes.empty()) return Duration(0);
  const std::vector<bool> done = FindDone(history);
  Duration until{0};
  const auto wait_for = [&](uint32_t group, MessageId message, Duration end) {
    if (message == kNone || done[group * history.sends.size() + message]) return;
    until = std::max(until, std::max({end + history.clock_offsets, history.healed, room_made}) +
                                history.convergence);
  };
  absl::flat_hash_map<std::pair<QueueId, int64_t>, MessageId> stored;
  stored.reserve(history.sends.size());
  auto unread = history.appends.begin();
  for (const ReviveNote& note : history.revive_notes) {
    if (!note.invisible) continue;
    const Append& append = history.appends[note.append];
    for (; &*unread != &append; ++unread) {
      if (unread->message != kNone) stored[{unread->queue, unread->offset}] = unread->message;
    }
    // Even a message with an ack might wrongly come again.
    const Duration left =
        history.queues[append.queue].is_staging()
            ? std::min(*note.invisible, history.groups[note.claim.group].invisible)
            : Duration(0);
    const Duration revive = history.WriterOf(append).contract.revive;
    until = std::max(until, std::max(append.at + left, history.healed) + revive);
    for (const int64_t offset : note.offsets) {
      const auto message = stored.find({note.claim.queue, offset});
      if (message != stored.end()) wait_for(note.claim.group, message->second, append.at + left);
    }
  }
  for (const Handout& handout : history.handouts) {
    const Tenure& tenure = history.tenures[handout.tenure];
    // Even with no checkpoint it counts as in flight, and so may keep later messages from pops.
    const bool may_be_ahead =
        history.MasterOf(tenure.queue).contract.limits_pops && tenure.answered <= history.healed;
    until = std::max(until, tenure.answered + handout.invisible + 1s +
                                (may_be_ahead ? history.clock_offsets : 0s));
    for (const auto& [offset, message] : handout.messages) {
      wait_for(tenure.group, message, tenure.answered + handout.invisible);
    }
  }
  return until;
}

bool HasPoppedAll(const History& history, uint32_t group, QueueId queue) {
  const uint32_t shard = history.queues[queue].shard;
  const auto empty = history.empty_pops.find({group, history.shards[shard].master().node});
  if (empty == history.empty_pops.end() || empty->second < history.healed) return false;
  // What was appended just before may not have been dispatched.
  for (auto last = history.appends.rbegin();
       last != history.appends.rend() && last->at > empty->second - 1s; ++last) {
    if (last->queue == queue) return false;
  }
  return true;
}

}  // namespace hotfire::model
