// no-duplicates: each further success needs a second copy, a rewound offset or a handover.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using Role = Queue::Role;

// One call of a listener.
struct Call {
  MessageId message;
  Duration ended;  // kForever if it never did.
  bool succeeded;
  const Tenure* tenure;
  const Delivery* delivery;
  mutable std::optional<const Copy*> copy;  // Once it has been looked up.
};

class Duplicates {
 public:
  Duplicates(const Evidence& evidence, const Rewinds& rewinds)
      : evidence_(evidence),
        history_(evidence.history),
        copies_(evidence.copies),
        rewinds_(rewinds) {}

  // `calls` are one group's for one message, and `repeat` is one of them but not the first success.
  Reason Why(std::span<const Call> calls, const Call& repeat) {
    const Copy* copy = CopyOf(repeat);
    const Call* same = nullptr;
    for (const Call& call : std::span(calls.data(), &repeat)) {
      if (!call.succeeded) continue;
      const Copy* other = CopyOf(call);
      if (copy == nullptr || other == nullptr) {
        const Call& odd = copy == nullptr ? repeat : call;
        return copies_.WhyMisfiled(odd.message, odd.tenure->queue, odd.delivery->offset,
                                   SightOf(*odd.tenure, *odd.delivery));
      }
      if (other != copy) continue;
      if (call.tenure == repeat.tenure) {
        return {std::nullopt, "one member consumed it twice while it held the queue"};
      }
      same = &call;
    }
    if (same != nullptr) return WhyReadAgain(*same, repeat);
    if (stored_again_.first != repeat.message)
      stored_again_ = {repeat.message, WhyStoredAgain(repeat.message)};
    return FirstExcuse([&] { return stored_again_.second; }, [&] { return WhyRetriedAgain(calls); },
                       [&] { return copies_.WhyMiscopied(copy->shard, repeat.ended); },
                       [&] { return WhyHandedBackUnasked(calls); });
  }

  // Why the message's own topic holds it more than once.
  Reason WhyStoredAgain(MessageId message) const {
    const Send& send = history_.sends[message];
    const auto stored = std::ssize(CopiesOf(
        message, [&](const Copy& copy) { return evidence_.QueueOf(copy).role == Role::kPlain; }));
    if (stored < 2) return {};
    if (send.is_transaction()) {
      const std::string fact =
          fmt::format("brokers read {} commits, and stored it {} times", send.commits_read, stored);
      if (stored <= send.commits_read) return WhyCheckedAgain(message, fact);
      return FirstExcuse([&] { return Reason{std::nullopt, fact}; },
                         [&] { return evidence_.WhyHalfReused(message); });
    }
    const std::string fact = fmt::format("it was sent {} of at most {} times, and stored {} times",
                                         send.attempts, send.attempts_allowed, stored);
    if (stored <= send.attempts - send.rejections && send.attempts <= send.attempts_allowed) {
      return {Excuse::kSendRetry, fact};
    }
    return send.is_staged() ? WhyFiredAgain(message, kNone) : Reason{std::nullopt, fact};
  }

 private:
  const Copy* CopyOf(const Call& call) const {
    if (!call.copy) call.copy = copies_.Delivered(*call.tenure, *call.delivery);
    return *call.copy;
  }

  // Newest first.
  template <typename Fits>
  std::vector<const Copy*> CopiesOf(MessageId message, Fits fits) const {
    std::vector<const Copy*> found;
    for (const Copy* copy = copies_.Of(message); copy != nullptr; copy = copy->same_message()) {
      if (fits(*copy)) found.push_back(copy);
    }
    return found;
  }

  // A scan leaves a half alone once its commit has had time to be noted, unless a fault lost that.
  Reason WhyCheckedAgain(MessageId message, const std::string& fact) const {
    const auto in_role = [&](Role role) {
      return CopiesOf(message,
                      [&](const Copy& copy) { return evidence_.QueueOf(copy).role == role; });
    };
    const Copy& committed = *in_role(Role::kPlain).back();
    const std::vector<const Copy*> halves = in_role(Role::kHalf);
    const Replica& master = history_.WriterOf(committed);
    const Send& send = history_.sends[message];
    if (halves.size() > 1 && send.attempts - send.rejections == 1) {
      const Duration again = halves.end()[-2]->at;
      if (again > committed.at + master.contract.note_commit &&
          !evidence_.WasHindered(master, committed.at, again) &&
          halves.end()[-2]->node == committed.node &&
          evidence_.timeline.FailoverIn(committed.shard, committed.at, again) == nullptr) {
        return {std::nullopt, fact + ", after a check that came long after the first"};
      }
    }
    return {Excuse::kRepeatedCommit, fact};
  }

  // Why a delay of the message, or of one of this group's retries of it, fired twice.
  Reason WhyFiredAgain(MessageId message, uint32_t group) const {
    const std::vector<const Copy*> fired = CopiesOf(message, [&](const Copy& copy) {
      return copy.group == group && evidence_.QueueOf(copy).is_consumed();
    });
    Reason reason{std::nullopt, "its delay fired twice, with no crash between"};
    for (auto later = fired.begin(); later != fired.end(); ++later) {
      const Replica& master = history_.WriterOf(**later);
      const auto earlier = std::find_if(later + 1, fired.end(), [&](const Copy* copy) {
        return copy->shard == (*later)->shard && copy->retries == (*later)->retries;
      });
      if (earlier == fired.end()) continue;
      const Duration at = (*earlier)->at;
      const bool by_timer = group == kNone && history_.sends[message].delay_level == 0;
      const Duration bound = by_timer ? master.contract.save_timers : master.contract.save_delays;
      // A deposed master fires what its successor does.
      const bool is_rival = (*earlier)->node != master.node && ((*earlier)->cut || (*later)->cut);
      Reason handover = evidence_.WhyNotHandedOver((*later)->shard, at, (*later)->at, bound);
      if (is_rival) handover.text = "both an old master and a new one fired its delay";
      if (is_rival || handover.excuse) return {Excuse::kUnsavedDelays, handover.text};
      const Disturbance* down = evidence_.timeline.FirstDown(master.node, at, (*later)->at);
      if (down == nullptr) continue;
      reason.text =
          fmt::format("{} went down at {}, {} after its delay fired", history_.nodes[master.node],
                      Time(down->from), Time(down->from - at));
      if (down->kind == Disturbance::Kind::kCrashed &&
          !evidence_.timeline.HadTimeToSave(master.node, at, down->from, bound)) {
        return {Excuse::kUnsavedDelays, reason.text};
      }
    }
    return reason;
  }

  // Why a message was both handed back and consumed, or was handed back twice.
  Reason WhyRetriedAgain(std::span<const Call> calls) {
    const uint32_t group = calls.front().tenure->group;
    Reason reason;
    for (const Call& call : calls) {
      const Duration ended = evidence_.timeline.ResumedAt(call.tenure->member, call.ended);
      const Duration took = std::min(ended, history_.ended) - call.delivery->at;
      if (call.ended != kForever && took >= history_.groups[group].consume_timeout) {
        return {
            Excuse::kConsumeTimeout,
            fmt::format("{} worked on it for {}", history_.nodes[call.tenure->member], Time(took))};
      }
      for (const Call& earlier : std::span(calls.data(), &call)) {
        if (earlier.tenure == call.tenure || CopyOf(earlier) != CopyOf(call)) continue;
        if (reason = WhyReadAgain(earlier, call); reason.excuse) return reason;
      }
    }
    if (Reason fired = WhyFiredAgain(calls.front().message, group); fired.excuse) return fired;
    for (const Call& call : calls) {
      if (call.succeeded || call.ended == kForever) continue;
      Reason unsure = evidence_.WhyNotTakenBack(call.message, call.ended);
      if (unsure.excuse) return unsure;
    }
    return reason;
  }

  Reason WhyHandedBackUnasked(std::span<const Call> calls) const {
    for (const Call& call : calls) {
      const Queue& queue = history_.queues[call.tenure->queue];
      if (queue.role != Role::kRetry) continue;
      Reason reason = copies_.WhyMistaken(queue.shard, call.message, call.delivery->at);
      if (reason.excuse) return reason;
    }
    return {};
  }

  Reason WhyReadAgain(const Call& one, const Call& other) {
    const bool in_order = one.tenure->turn < other.tenure->turn;
    const Call& older = in_order ? one : other;
    const Call& newer = in_order ? other : one;
    const Tenure& successor = *newer.tenure;
    const int64_t offset = older.delivery->offset;
    if (offset < successor.start) {
      return {std::nullopt, fmt::format("{} was told to start at {}",
                                        history_.nodes[successor.member], successor.start)};
    }
    if (history_.groups[successor.group].broadcasting)
      return WhyNotSaved(*older.tenure, offset, successor);
    if (older.delivery->at > successor.answered)
      return evidence_.WhyBothHeld(*older.tenure, successor, older.delivery->at);
    const std::vector<Rewind>& rewinds = rewinds_.at({successor.group, successor.queue});
    const auto rewind = std::find_if(rewinds.rbegin(), rewinds.rend(), [&](const Rewind& back) {
      return older.tenure->turn < back.turn && back.turn <= successor.turn && back.to <= offset &&
             offset < back.from;
    });
    if (rewind != rewinds.rend()) return rewind->reason;
    return WhyNotCommitted(*older.tenure, offset, successor);
  }

  // Whether the member sat on everything in [from, offset] for too long before `by`.
  bool SatOn(const Tenure& tenure, int64_t from, int64_t offset, Duration by) {
    const Group& group = history_.groups[tenure.group];
    const Completions& done = completions_.try_emplace(tenure.turn, group, tenure).first->second;
    uint32_t last = 0;
    for (int64_t at = std::clamp(from, tenure.start, offset); at <= offset && last != kNone; ++at) {
      last = std::max(last, done.FinishOf(at));
    }
    return last != kNone && evidence_.timeline.LongestQuiet(tenure.member, tenure.finishes[last].at,
                                                            by) > group.commit;
  }

  Reason WhyNotSaved(const Tenure& tenure, int64_t offset, const Tenure& successor) {
    const std::string& member = history_.nodes[tenure.member];
    for (const Tenure* between : evidence_.SuccessionOf(tenure.group, tenure.queue)) {
      if (between->turn <= tenure.turn || between->turn >= successor.turn || !between->moved_to ||
          *between->moved_to > offset)
        continue;
      if (Reason moved = evidence_.WhyMovedBack(*between); moved.excuse) return moved;
    }
    const Disturbance* down =
        evidence_.timeline.FirstDown(tenure.member, tenure.answered, successor.answered);
    if (down == nullptr) {
      if (!evidence_.timeline.IsUnsettled(successor.answered)) return {};
      return {Excuse::kRebalance,
              fmt::format("{} took the queue afresh at {}", member, Time(successor.answered))};
    }
    const std::string fact = fmt::format("{} went down at {}", member, Time(down->from));
    // Only its pulls show that it still held the queue.
    if (SatOn(tenure, successor.start, offset, std::min(down->from, tenure.last_pull)) &&
        !tenure.moved_to &&
        evidence_.timeline.FirstWipe(tenure.member, tenure.answered, successor.answered) ==
            nullptr) {
      return {std::nullopt, fact + ", by when it was due to have saved that offset"};
    }
    return {Excuse::kUnsavedOffsets, fact};
  }

  // A member commits as it drops a queue, unless a fault has left it no broker to tell.
  bool LeftWithoutCommit(const Tenure& tenure) const {
    const Duration called = tenure.deliveries.back().at;
    const auto came_after = [&](const Commit& commit) { return commit.sent >= called; };
    // Until it has finished a message, it may have no offset to commit.
    if (std::ranges::any_of(tenure.commits, came_after) || tenure.finishes.empty() ||
        tenure.finishes.front().at > std::max(called, tenure.last_pull))
      return false;
    const std::vector<Member>& members = history_.groups[tenure.group].members;
    return std::ranges::none_of(history_.disturbances, [&](const Disturbance& span) {
      const bool is_fellows = span.kind != Disturbance::Kind::kNetwork &&
                              span.node != tenure.member &&
                              std::ranges::count(members, span.node, &Member::node) > 0;
      return !is_fellows &&
             span.from <= called + history_.groups[tenure.group].commit + history_.handover;
    });
  }

  Reason WhyNotCommitted(const Tenure& tenure, int64_t offset, const Tenure& successor) {
    const std::string& member = history_.nodes[tenure.member];
    if (tenure.moved_to && *tenure.moved_to <= offset) {
      Reason reset =
          evidence_.WhyReset(tenure.group, tenure.queue, *tenure.moved_to, successor.answered);
      if (reset.excuse) return reset;
      if (Reason moved = evidence_.WhyMovedBack(tenure); moved.excuse) return moved;
    }
    const auto covering = std::ranges::find_if(
        tenure.commits, [&](const Commit& sent) { return sent.offset > offset; });
    if (covering != tenure.commits.end() && covering->broker != successor.broker) {
      return {Excuse::kUnsyncedOffsets,
              fmt::format("{} committed it to {}, and {} asked {}", member,
                          history_.nodes[covering->broker], history_.nodes[successor.member],
                          history_.nodes[successor.broker])};
    }
    if (covering != tenure.commits.begin() &&
        SatOn(tenure, covering[-1].offset, offset, covering[-1].sent)) {
      Reason late{std::nullopt, fmt::format("{} had long finished it at {}, and did not commit it",
                                            member, Time(covering[-1].sent))};
      return FirstExcuse([&] { return late; },
                         [&] {
                           return evidence_.WhyReset(tenure.group, tenure.queue,
                                                     covering[-1].offset, covering[-1].sent);
                         });
    }
    if (LeftWithoutCommit(tenure))
      return {std::nullopt, member + " gave the queue up with no last commit"};
    return {Excuse::kRebalance,
            fmt::format("{} took the queue at {}, before a commit from {} had covered it",
                        history_.nodes[successor.member], Time(successor.answered), member)};
  }

  const Evidence& evidence_;
  const History& history_;
  const Copies& copies_;
  const Rewinds& rewinds_;
  std::pair<MessageId, Reason> stored_again_{kNone, {}};  // Of the latest message.
  absl::btree_map<uint64_t, Completions> completions_;    // By the tenure's turn.
};

// The group's calls for the messages that it consumed more than once, by message and then by time.
std::vector<Call> RepeatedCalls(const Evidence& evidence, uint32_t group,
                                std::vector<uint32_t>& tally) {
  std::vector<Call> all;
  for (const Succession* succession : evidence.SuccessionsOf(group)) {
    for (const Tenure* tenure : *succession) {
      const size_t first = all.size();
      for (const Delivery& delivery : tenure->deliveries) {
        all.push_back({delivery.message, kForever, false, tenure, &delivery});
      }
      for (const Finish& finish : tenure->finishes) {
        Call& call = all[first + finish.delivery];
        call.ended = finish.at;
        call.succeeded = !finish.failed;
        if (call.succeeded && call.message != kNone) ++tally[call.message];
      }
    }
  }
  std::erase_if(all, [](const Call& call) { return call.message == kNone; });
  std::vector<Call> repeated;
  std::ranges::copy_if(all, std::back_inserter(repeated),
                       [&](const Call& call) { return tally[call.message] > 1; });
  for (const Call& call : all) tally[call.message] = 0;
  std::ranges::sort(repeated, {}, [](const Call& call) {
    return std::tuple(call.message, call.ended, call.tenure->turn,
                      call.delivery - call.tenure->deliveries.data());
  });
  return repeated;
}

}  // namespace

Reason WhyStoredAgain(const Evidence& evidence, MessageId message) {
  return Duplicates(evidence, {}).WhyStoredAgain(message);
}

void CheckNoDuplicates(const Evidence& evidence, const Rewinds& rewinds, Findings& findings) {
  const History& history = evidence.history;
  Duplicates duplicates(evidence, rewinds);
  std::vector<uint32_t> tally(history.sends.size());
  for (uint32_t group = 0; group < history.groups.size(); ++group) {
    if (history.groups[group].pops) continue;
    const std::vector<Call> repeated = RepeatedCalls(evidence, group, tally);
    for (auto begin = repeated.begin(), end = begin; begin != repeated.end(); begin = end) {
      end = std::ranges::upper_bound(begin, repeated.end(), begin->message, {}, &Call::message);
      const Call* before = nullptr;
      for (const Call& call : std::span(begin, end)) {
        if (!call.succeeded) continue;
        if (before != nullptr) {
          const Subject subject{call.message, call.tenure->queue, group, call.ended};
          findings.Add(Invariant::kNoDuplicates, subject, duplicates.Why({begin, end}, call), [&] {
            return fmt::format("{} consumed {} at {}, and {} again at {}",
                               history.nodes[before->tenure->member],
                               NameOfMessage(history, call.message), Time(before->ended),
                               history.nodes[call.tenure->member], Time(call.ended));
          });
        }
        before = &call;
      }
    }
  }
}

}  // namespace hotfire::model
