// no-loss and safe-commits: no message is passed over.
#include <fmt/core.h>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using Role = Queue::Role;

// Whether the tenure had gone past this offset in another log than the one that holds `copy`.
bool PassedInOldLog(const Copies& copies, const Tenure& tenure, const Copy& copy) {
  const auto in_old_log = [&](NodeId broker, Duration at) {
    // Its writer may have lost it and written another there, before a successor brought it back.
    const Copy* rival = copies.At(copy.queue, copy.offset);
    while (rival != &copy && rival != nullptr && (rival->node != broker || rival->at > at))
      rival = rival->same_offset();
    return broker != copy.node || at < copy.at || (rival != nullptr && rival != &copy);
  };
  const Fetch* fetch = FetchOf(tenure, copy.offset);
  if (fetch == nullptr)
    return tenure.start > copy.offset && in_old_log(tenure.broker, tenure.answered);
  return in_old_log(fetch->broker, fetch->served);
}

Reason WhyPassedOver(const Evidence& evidence, const Tenure& tenure, const Copy& copy) {
  const History& history = evidence.history;
  if (PassedInOldLog(evidence.copies, tenure, copy)) {
    if (const Reason lost = evidence.copies.WhyLostAt(copy.queue, copy.offset); lost.excuse) {
      return {Excuse::kOffsetBeyondLog, "the group had passed its offset before " + lost.text};
    }
  }
  if (tenure.start > copy.offset && !history.resets.empty()) {
    return evidence.WhyReset(tenure.group, tenure.queue, tenure.start, tenure.answered);
  }
  Reason reason = evidence.WhySkipped(tenure, copy.offset);
  // A member that resets its own offset commits that as it gives the queue up.
  if (reason.excuse || tenure.commits.empty() || tenure.commits.back().offset <= copy.offset)
    return reason;
  const Commit& last = tenure.commits.back();
  return evidence.WhyReset(tenure.group, tenure.queue, last.offset, last.sent);
}

// A group that starts at a queue's end has no claim to what came before.
bool IsBeforeStart(const Evidence& evidence, uint32_t group, const Copy& copy) {
  return std::ranges::any_of(evidence.SuccessionOf(group, copy.queue), [&](const Tenure* tenure) {
    return !tenure->answer && copy.offset < tenure->start;
  });
}

// Whether a member may commit past this offset without having consumed it.
bool NeedsNoSuccess(const Evidence& evidence, const Tenure& tenure, int64_t offset, Duration by) {
  for (const Copy* copy = evidence.copies.At(tenure.queue, offset); copy;
       copy = copy->same_offset()) {
    if (copy->message == kNone) continue;
    if (copy->group == kNone && evidence.MayBeFilteredOut(tenure.group, copy->message)) return true;
    for (const Copy* other = evidence.copies.Of(copy->message); other;
         other = other->same_message()) {
      const bool is_later =
          other->retries > copy->retries || evidence.QueueOf(*other).role == Role::kDeadLetter;
      if (other->group == tenure.group && is_later && other->at <= by) return true;
    }
  }
  return false;
}

// The first offset from `from` that the commit passes over although it is unfinished, if any.
std::optional<int64_t> FirstUnfinished(const Evidence& evidence, const Tenure& tenure,
                                       const Completions& done, const Commit& commit,
                                       int64_t from) {
  for (int64_t offset = from; offset < std::min(commit.offset, done.received_end()); ++offset) {
    if (done.FinishOf(offset) >= commit.finishes &&
        !NeedsNoSuccess(evidence, tenure, offset, commit.sent)) {
      return offset;
    }
  }
  const int64_t unreceived = std::max(from, done.received_end());
  if (commit.offset > unreceived && commit.offset != tenure.moved_to) return unreceived;
  return std::nullopt;
}

// A send-back names a log offset, so after log loss the broker may take another message for it.
Reason WhyHandedBackAnother(const Evidence& evidence, const Tenure& tenure, int64_t offset,
                            Duration by) {
  const Duration timeout = evidence.history.groups[tenure.group].consume_timeout;
  for (uint32_t index = 0; index < tenure.deliveries.size(); ++index) {
    const Delivery& delivery = tenure.deliveries[index];
    if (delivery.offset != offset) continue;
    const auto finish = std::ranges::find(tenure.finishes, index, &Finish::delivery);
    const bool has_failed = finish != tenure.finishes.end() && finish->failed;
    if (!has_failed && by - delivery.at + kSkew < timeout) continue;
    const Copy* copy = evidence.copies.Delivered(tenure, delivery);
    if (copy != nullptr) {
      Reason displaced = evidence.copies.WhyDisplaced(*copy, by);
      if (displaced.excuse || copy->cut != nullptr) return displaced;
    }
    if (delivery.message != kNone) continue;
    // What it took may be no message, whose own retries cannot be followed.
    const uint32_t shard = evidence.history.queues[tenure.queue].shard;
    return FirstExcuse([&] { return evidence.copies.WhyMistaken(shard, kNone, by); },
                       [&] { return WhyResentGarbled(evidence, tenure, delivery); });
  }
  return {};
}

// For each message, how it went for the latest group that was looked at.
struct Fate {
  uint32_t consumed_by = kNone;
  uint32_t failed_by = kNone;
};

void NoteFates(const Evidence& evidence, uint32_t group, std::vector<Fate>& fates) {
  for (const Succession* succession : evidence.SuccessionsOf(group)) {
    for (const Tenure* tenure : *succession) {
      for (const Finish& finish : tenure->finishes) {
        const MessageId message = tenure->deliveries[finish.delivery].message;
        if (message != kNone)
          (finish.failed ? fates[message].failed_by : fates[message].consumed_by) = group;
      }
    }
  }
}

// Whether the copy is still on its way: in the log, and ahead of every commit of the group.
bool MayYetArrive(const Evidence& evidence, uint32_t group, const Copy& copy) {
  if (copy.is_lost() || copy.cleaned != nullptr ||
      evidence.QueueOf(copy).role == Role::kAbandoned) {
    return false;
  }
  return std::ranges::none_of(evidence.SuccessionOf(group, copy.queue), [&](const Tenure* tenure) {
    return std::ranges::any_of(tenure->commits,
                               [&](const Commit& commit) { return commit.offset > copy.offset; });
  });
}

// None if the group has no claim to the message after all, or dead-lettered it.
std::optional<Reason> WhyMissing(const Evidence& evidence, uint32_t group, MessageId message,
                                 bool failed) {
  const Group& which = evidence.history.groups[group];
  if (evidence.CountTakers(group, message) == 0 && !which.members.empty()) return std::nullopt;
  const Copy* copy = LeadingCopy(evidence, message, group);
  if (copy == nullptr) return Reason{std::nullopt, "it was never written"};
  const Queue& queue = evidence.QueueOf(*copy);
  if (queue.role == Role::kDeadLetter) {
    return copy->is_lost() ? std::optional(evidence.copies.WhyLost(*copy)) : std::nullopt;
  }
  if (!evidence.history.expects_progress && MayYetArrive(evidence, group, *copy))
    return std::nullopt;
  if (!queue.is_consumed()) return evidence.WhyNotReleased(*copy);
  if (which.pops) return WhyNotPopped(evidence, group, *copy);
  if (!failed && IsBeforeStart(evidence, group, *copy)) return std::nullopt;
  if (failed && which.broadcasting && (!which.orderly || which.max_retries))
    return Reason{Excuse::kBroadcastDrop, "its listener failed it"};
  // A member that went down at a failed message may start again at the queue's end.
  if (failed && IsBeforeStart(evidence, group, *copy)) return std::nullopt;
  if (copy->group == kNone && evidence.MayBeFilteredOut(group, message)) {
    return Reason{Excuse::kMixedSubscriptions, "another member's filter passes it over"};
  }
  return WhyNotConsumed(evidence, group, *copy);
}

}  // namespace

const Copy* LeadingCopy(const Evidence& evidence, MessageId message, uint32_t group) {
  const auto rank = [&](const Copy& copy) {
    const Queue& queue = evidence.QueueOf(copy);
    return std::tuple(queue.role == Role::kDeadLetter, copy.retries, queue.is_consumed(),
                      !queue.is_staging(), queue.is_consumed() && copy.acked);
  };
  const Copy* leading = nullptr;
  for (const Copy* copy = evidence.copies.Of(message); copy != nullptr;
       copy = copy->same_message()) {
    if ((copy->group != kNone && copy->group != group) ||
        evidence.QueueOf(*copy).role == Role::kOther)
      continue;
    if (leading == nullptr || rank(*copy) > rank(*leading)) leading = copy;
  }
  return leading;
}

Reason WhyNotConsumed(const Evidence& evidence, uint32_t group, const Copy& copy) {
  if (copy.is_lost()) return evidence.copies.WhyLost(copy);
  for (const Tenure* tenure : evidence.SuccessionOf(group, copy.queue)) {
    if (Reason passed = WhyPassedOver(evidence, *tenure, copy); passed.excuse) return passed;
    const auto passes = [&](const Commit& commit) { return commit.offset > copy.offset; };
    const auto commit = std::ranges::find_if(tenure->commits, passes);
    if (commit == tenure->commits.end()) continue;
    if (Reason mistaken = WhyHandedBackAnother(evidence, *tenure, copy.offset, commit->sent);
        mistaken.excuse)
      return mistaken;
  }
  if (copy.cleaned != nullptr) return evidence.WhyRemoved(*copy.cleaned);
  if (!evidence.history.MasterOf(copy.queue).contract.readable)
    return evidence.WhyUndrained(group, copy.queue);
  return FirstExcuse(
      [] { return Reason{std::nullopt, "it is still in the log, and no fault explains it"}; },
      [&] { return evidence.WhyUndrained(group, copy.queue); },
      [&] { return evidence.copies.WhyMisfiled(copy.message, copy.queue, copy.offset); });
}

void CheckSafeCommits(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Tenure& tenure : history.tenures) {
    const Completions done(history.groups[tenure.group], tenure);
    int64_t settled = tenure.start;
    for (const Commit& commit : tenure.commits) {
      if (commit.offset <= settled) continue;
      const std::optional<int64_t> offset =
          FirstUnfinished(evidence, tenure, done, commit, settled);
      settled = commit.offset;
      if (!offset) continue;
      const Reason reason = FirstExcuse(
          [&] { return evidence.WhySkipped(tenure, *offset); },
          [&] { return WhyHandedBackAnother(evidence, tenure, *offset, commit.sent); },
          [&] { return evidence.WhyReset(tenure.group, tenure.queue, commit.offset, commit.sent); },
          [&] {
            return evidence.copies.WhyMiscopied(history.queues[tenure.queue].shard, commit.sent);
          });
      const Copy* copy = evidence.copies.At(tenure.queue, *offset);
      const Subject subject{copy != nullptr ? copy->message : kNone, tenure.queue, tenure.group,
                            commit.sent};
      findings.Add(Invariant::kSafeCommits, subject, reason, [&] {
        return fmt::format("at {} {} committed {} for {}, with offset {} unfinished",
                           Time(commit.sent), history.nodes[tenure.member], commit.offset,
                           NameOfQueue(history, tenure.queue), *offset);
      });
    }
  }
}

void CheckNoLoss(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  std::vector<std::vector<MessageId>> promised(history.topics.size());
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    if (send.queue != kNone && (!send.is_transaction() || send.committed != kForever)) {
      promised[send.topic].push_back(message);
    }
  }
  std::vector<Fate> fates(history.sends.size());
  for (uint32_t group = 0; group < history.groups.size(); ++group) {
    NoteFates(evidence, group, fates);
    for (const MessageId message : promised[history.groups[group].topic]) {
      if (fates[message].consumed_by == group) continue;
      const auto reason = WhyMissing(evidence, group, message, fates[message].failed_by == group);
      if (!reason) continue;
      ++findings.counts().lost;
      const Send& send = history.sends[message];
      findings.Add(Invariant::kNoLoss, {message, send.queue, group}, *reason, [&] {
        return fmt::format("{} never consumed {}, acknowledged at {} for {}",
                           history.groups[group].name, NameOfMessage(history, message),
                           Time(send.acked), NameOfQueue(history, send.queue));
      });
    }
  }
}

}  // namespace hotfire::model
