// The invariants on messages that wait before they reach their topic: transactions and delays.
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <ranges>

#include "hotfire/model/checks.h"
#include "hotfire/model/judge.h"

namespace hotfire::model {
namespace {

using Role = Queue::Role;

// A broker's times are whole milliseconds, and two reads of its clock may differ by one.
constexpr Duration kRounding = std::chrono::milliseconds(5);
constexpr Duration kRestart = std::chrono::seconds(2);

Reason WhyGivenUp(const Evidence& evidence, const Copy& copy) {
  const Replica& master = evidence.history.WriterOf(copy);
  const Send& send = evidence.history.sends[copy.message];
  // Each check appends the half again.
  int64_t checks = -1;
  for (const Copy* earlier = &copy; earlier != nullptr; earlier = earlier->same_message()) {
    checks += evidence.QueueOf(*earlier).role == Role::kHalf ? 1 : 0;
  }
  const std::string fact =
      fmt::format("{} gave it up at {}, after {} of {} checks", evidence.history.nodes[master.node],
                  Time(copy.at), checks, master.contract.check_limit);
  if (checks >= master.contract.check_limit ||
      copy.at - send.began + kRounding * 10 >= master.contract.reserved) {
    return {Excuse::kCheckLimit, fact};
  }
  return FirstExcuse([&] { return Reason{std::nullopt, fact}; },
                     [&] { return evidence.WhyMastersClockWrong(copy.shard, copy.at); },
                     [&] { return evidence.WhyClockWrong(send.producer, copy.at); },
                     [&] { return evidence.copies.WhyMiscopied(copy.shard, copy.at); });
}

// Whether the rival's writer was master again, in another's place, after the copy was appended.
bool LeadsLater(const Timeline& timeline, const Copy& rival, const Copy& copy) {
  return rival.node != copy.node &&
         (timeline.MasterAt(copy.shard, copy.at) == rival.node ||
          std::ranges::any_of(timeline.ElectionsOf(copy.shard), [&](const Election* election) {
            return election->node == rival.node && election->at > copy.at;
          }));
}

// The last removal from a disk that was pressed for space. A broker that refuses puts releases
// nothing until cleanup has made room.
Duration RoomMadeAt(const History& history) {
  std::vector<Duration> pressed_until(history.nodes.size());
  for (const Usage& usage : history.usages) {
    const auto has_it = [&](const Shard& shard) { return shard.Has(usage.node); };
    const auto shard = std::ranges::find_if(history.shards, has_it);
    if (shard == history.shards.end()) continue;
    const Contract& contract = shard->On(usage.node).contract;
    Duration& until = pressed_until[usage.node];
    const bool is_pressed = usage.most > std::min(contract.force_mark, contract.refuse_mark);
    until = is_pressed ? kForever : std::min(until, usage.at);
  }
  for (const Removal& removal : history.removals | std::views::reverse) {
    if (removal.at <= pressed_until[removal.node]) return removal.at;
  }
  return Duration(0);
}

// By node: the log before this offset has been cleaned up.
std::vector<uint64_t> CleanedUpTo(const History& history) {
  std::vector<uint64_t> begins(history.nodes.size());
  for (const Removal& file : history.removals) {
    if (!file.was_newest) begins[file.node] = file.log_offset;
  }
  return begins;
}

// How long the record is to wait in its staging queue.
Duration WaitOf(const History& history, const Append& staged) {
  const Queue& queue = history.queues[staged.queue];
  const Contract& contract = history.MasterOf(staged.queue).contract;
  if (queue.role == Role::kSchedule) return contract.DelayOf(queue.number + 1);
  if (queue.role == Role::kTimer)
    return history.sends[staged.message].delay + contract.timer_precision;
  return std::max(contract.transaction_timeout, history.longest_immunity) +
         2 * contract.check_interval;
}

}  // namespace

Reason Evidence::WhyHalfReused(MessageId message) const {
  for (const Copy* copy = copies.Of(message); copy != nullptr; copy = copy->same_message()) {
    if (QueueOf(*copy).role != Role::kHalf) continue;
    // Where masters change, either of the two can be on the branch that is given up.
    const bool has_branches = history.shards[copy->shard].has_controller;
    const Copy* rival = has_branches ? copies.At(copy->queue, copy->offset) : copy->same_offset();
    for (; rival != nullptr; rival = has_branches ? rival->same_offset() : nullptr) {
      const Copy& gone =
          rival->cut == nullptr && copy->cut != nullptr && has_branches ? *copy : *rival;
      const Reason lost = rival != copy ? copies.WhyLost(gone) : Reason();
      if (!lost.excuse) continue;
      return {Excuse::kHalfReused,
              fmt::format("its half took offset {} again after {}", copy->offset, lost.text)};
    }
  }
  return {};
}

Reason Evidence::WhyNotReleased(const Copy& copy) const {
  const Queue& queue = QueueOf(copy);
  if (queue.role == Role::kAbandoned) return WhyGivenUp(*this, copy);
  if (copy.is_lost()) return copies.WhyLost(copy);
  const bool is_half = queue.role == Role::kHalf;
  if (copy.cleaned != nullptr) {
    const Replica& master = history.WriterOf(copy);
    const Duration due = copy.at + WaitOf(history, copy);
    const bool overdue = !is_half && copy.cleaned->at > due + kRestart &&
                         !WasHindered(master, copy.at, due + kRestart) &&
                         timeline.FailoverIn(copy.shard, copy.at, due + kRestart) == nullptr &&
                         timeline.FirstClockFault(master.node, copy.at) == nullptr;
    if (!overdue) return WhyRemoved(*copy.cleaned);
  }
  const NodeId producer = history.sends[copy.message].producer;
  const bool outlasts = history.clock_offsets >= kLongestClockWait;
  return FirstExcuse(
      [&] {
        const bool vetoed = is_half && history.sends[copy.message].rollback_read;
        return Reason{std::nullopt,
                      vetoed ? "a checker rolled it back" : "it still waits in " + queue.topic};
      },
      [&] { return is_half ? WhyHalfReused(copy.message) : Reason(); },
      [&] {
        // The scan's saved position may lie beyond a shortened queue.
        Reason lost = is_half && copy.same_offset() != nullptr ? copies.WhyLost(*copy.same_offset())
                                                               : Reason();
        if (lost.excuse) lost.excuse = Excuse::kOffsetBeyondLog;
        return lost;
      },
      [&] {
        // A slave copies its master's progress even while it has yet to follow that log.
        const Copy* rival = copies.At(copy.queue, copy.offset);
        if (rival == &copy) rival = copy.same_offset();
        const bool is_ahead = rival != nullptr && rival->cut != nullptr &&
                              (rival->at > copy.at || LeadsLater(timeline, *rival, copy));
        Reason lost = is_ahead ? copies.WhyLost(*rival) : Reason();
        if (lost.excuse) lost.excuse = Excuse::kOffsetBeyondLog;
        return lost;
      },
      [&] { return copies.WhyMiscopied(copy.shard, history.ended); },
      [&] { return WhyOutOfService(copy.shard); },
      [&] {
        return outlasts && queue.role != Role::kSchedule
                   ? WhyMastersClockWrong(copy.shard, history.ended)
                   : Reason();
      },
      [&] { return outlasts && is_half ? WhyClockWrong(producer, copy.at) : Reason(); });
}

Duration StagedUntil(const History& history) {
  const Duration room_made = RoomMadeAt(history);
  Duration until = InvisibleUntil(history, room_made);
  if (std::ranges::none_of(history.queues, &Queue::is_staging)) return until;
  const std::vector<uint64_t> cleaned = CleanedUpTo(history);
  absl::flat_hash_set<std::pair<MessageId, uint32_t>> seen;  // By message and group.
  for (const Append& append : history.appends | std::views::reverse) {
    if (append.message == kNone) continue;
    const Send& send = history.sends[append.message];
    if (append.group == kNone && !send.is_staged()) continue;
    const bool is_latest = seen.emplace(append.message, append.group).second;
    if (!history.queues[append.queue].is_staging()) continue;
    // Even one that was released may be released again, by the next scan or after a restart.
    const Duration wait = WaitOf(history, append);
    const bool is_half = history.queues[append.queue].role == Role::kHalf;
    until = std::max({until, append.at + wait, history.healed + (is_half ? wait : kRestart)});
    if (!is_latest || (append.group == kNone && send.rollback_read)) continue;
    // A delay level is never more than one delay ahead, whatever the clock does.
    const bool by_level = history.queues[append.queue].role == Role::kSchedule;
    const Duration clocks =
        by_level ? std::min(wait, history.clock_offsets) : history.clock_offsets;
    until =
        std::max(until, std::max(append.at + wait + clocks, history.healed) + history.convergence);
    // Probes can keep cleanup going for ever, long after it has taken this record.
    if (append.log_offset >= cleaned[history.shards[append.shard].master().node])
      until = std::max(until, room_made + wait + history.convergence);
  }
  return until;
}

void CheckTransactionsResolve(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    const Copy* copy = send.is_transaction() ? LeadingCopy(evidence, message, kNone) : nullptr;
    if (copy == nullptr) continue;
    const Queue& queue = evidence.QueueOf(*copy);
    for (const Copy* other = evidence.copies.Of(message); other; other = other->same_message()) {
      if (evidence.QueueOf(*other).role != Role::kAbandoned) continue;
      ++findings.counts().transactions_abandoned;
      break;
    }
    if (send.outcome != Send::Outcome::kCommitted) continue;
    if (queue.is_consumed() && (!copy->is_lost() || copy->delivered)) continue;
    if (!history.expects_progress && queue.is_staging() && !copy->is_lost()) continue;
    const Reason reason =
        queue.is_consumed() ? evidence.copies.WhyLost(*copy) : evidence.WhyNotReleased(*copy);
    findings.Add(Invariant::kTransactionsResolve, {message, copy->queue}, reason, [&] {
      return fmt::format("{} committed locally, and is not in {}", NameOfMessage(history, message),
                         history.topics[send.topic]);
    });
  }
}

void CheckTransactionIsolation(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Copy& copy : evidence.copies.all()) {
    if (copy.message == kNone || evidence.QueueOf(copy).role != Role::kPlain) continue;
    const Send& send = history.sends[copy.message];
    if (!send.is_transaction() || send.committed <= copy.at) continue;
    const Reason reason =
        FirstExcuse([&] { return evidence.WhyHalfReused(copy.message); },
                    [&] { return evidence.copies.WhyMiscopied(copy.shard, copy.at); });
    findings.Add(Invariant::kTransactionIsolation, {copy.message, copy.queue, kNone, copy.at},
                 reason, [&] {
                   return fmt::format("at {} {} reached {}, and nobody had committed it",
                                      Time(copy.at), NameOfMessage(history, copy.message),
                                      NameOfQueue(history, copy.queue));
                 });
  }
}

void CheckNotEarly(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Copy& copy : evidence.copies.all()) {
    if (copy.message == kNone || evidence.QueueOf(copy).role != Role::kPlain) continue;
    const Send& send = history.sends[copy.message];
    if (send.delay == Duration(0) && send.delay_level == 0) continue;
    const Replica& master = history.WriterOf(copy);
    const Duration delay =
        send.delay_level > 0 ? master.contract.DelayOf(send.delay_level) : send.delay;
    const Duration precision = send.delay_level > 0 ? Duration(0) : master.contract.timer_precision;
    if (copy.at >= send.began + delay - precision - kRounding - evidence.SkewAt(copy)) continue;
    const Reason reason =
        FirstExcuse([&] { return evidence.WhyMastersClockWrong(copy.shard, copy.at); },
                    [&] { return evidence.copies.WhyMiscopied(copy.shard, copy.at); });
    findings.Add(Invariant::kNotEarly, {copy.message, copy.queue, kNone, copy.at}, reason, [&] {
      return fmt::format("{} was sent at {} with a delay of {}, and reached {} at {}",
                         NameOfMessage(history, copy.message), Time(send.began), Time(delay),
                         NameOfQueue(history, copy.queue), Time(copy.at));
    });
  }
}

}  // namespace hotfire::model
