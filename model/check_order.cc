// order: an orderly group consumes one key's messages as they were sent, and one at a time.
#include <fmt/core.h>

#include <tuple>

#include "hotfire/model/checks.h"
#include "hotfire/model/happens_before.h"

namespace hotfire::model {
namespace {

struct Call {
  Duration began;
  Duration ended;
  const Tenure* tenure;
};

// For each message, its first success, and when a listener first failed it.
struct Firsts {
  absl::btree_map<MessageId, Call> successes;
  absl::btree_map<MessageId, Duration> failures;
};

// An unlock names no hold, so one that the network has kept back frees its member's next.
bool MayBeUnlockedLate(const Evidence& evidence, const Tenure& tenure) {
  for (const Tenure* earlier : evidence.SuccessionOf(tenure.group, tenure.queue)) {
    if (earlier == &tenure) break;
    const auto came_between = [&](const Disturbance& span) {
      return span.kind == Disturbance::Kind::kNetwork && span.from <= tenure.answered &&
             span.to >= std::max(earlier->answered, tenure.answered - evidence.history.convergence);
    };
    if (earlier->member == tenure.member &&
        std::ranges::any_of(evidence.history.disturbances, came_between))
      return true;
  }
  return false;
}

// A call begins within kLockTrust of a grant, which its broker honours for twice as long.
bool MayHaveLostLock(const Evidence& evidence, const Call& one, const Call& other) {
  if (other.began - one.began >= kLockTrust || MayBeUnlockedLate(evidence, *one.tenure) ||
      MayBeUnlockedLate(evidence, *other.tenure))
    return true;
  using enum Disturbance::Kind;
  const History& history = evidence.history;
  const uint32_t shard = history.queues[one.tenure->queue].shard;
  // A deposed master grants locks too, until the routes have dropped it.
  if (evidence.timeline.FailoverIn(shard, one.began - history.convergence, other.began))
    return true;
  return std::ranges::any_of(history.disturbances, [&](const Disturbance& span) {
    if (span.from > other.began || span.to < one.began - kLockTrust) return false;
    if (span.node == one.tenure->member || span.node == other.tenure->member)
      return span.kind == kPaused || span.kind == kClock;
    return history.shards[shard].Has(span.node) &&
           (span.kind == kCrashed || span.kind == kStopped || span.kind == kClock);
  });
}

void CheckOneAtATime(const Evidence& evidence, const Succession& succession, Firsts& firsts,
                     Findings& findings) {
  const History& history = evidence.history;
  std::vector<Call> calls;
  for (const Tenure* tenure : succession) {
    for (const Finish& finish : tenure->finishes) {
      const Delivery& delivery = tenure->deliveries[finish.delivery];
      const Call& call = calls.emplace_back(Call{delivery.at, finish.at, tenure});
      if (finish.failed) {
        Duration& first = firsts.failures.try_emplace(delivery.message, finish.at).first->second;
        first = std::min(first, finish.at);
      } else {
        Call& first = firsts.successes.try_emplace(delivery.message, call).first->second;
        if (call.ended < first.ended) first = call;
      }
    }
  }
  std::ranges::sort(calls, {}, [](const Call& call) {
    return std::tuple(call.began, call.ended, call.tenure->turn);
  });
  for (size_t index = 1; index < calls.size(); ++index) {
    const Call& one = calls[index - 1];
    const Call& other = calls[index];
    if (other.began >= one.ended) continue;
    Reason reason;
    if (one.tenure != other.tenure && history.groups[one.tenure->group].has_equal_ids) {
      reason = {Excuse::kEqualClientIds, "a lock is held by a client id"};
    } else if (one.tenure != other.tenure && MayHaveLostLock(evidence, one, other)) {
      reason = {Excuse::kLockExpired, "a lock lives in the broker's memory, and for a minute"};
    }
    findings.Add(Invariant::kOrder, {kNone, one.tenure->queue, one.tenure->group, other.began},
                 reason, [&] {
                   return fmt::format("at {} {} began a message of {}, while {} was at work on one",
                                      Time(other.began), history.nodes[other.tenure->member],
                                      NameOfQueue(history, one.tenure->queue),
                                      history.nodes[one.tenure->member]);
                 });
  }
}

// The routes that have the send's queue, and that its producer can have held as it chose that.
std::vector<const Route*> RoutesOf(const Evidence& evidence, const Send& send) {
  const std::vector<Route>& all = evidence.history.routes;
  const Queue& queue = evidence.history.queues[send.queue];
  std::vector<const Route*> own;
  std::vector<const Route*> borrowed;
  for (auto route = std::ranges::upper_bound(all, send.acked, {}, &Route::at);
       route != all.begin();) {
    if ((--route)->client != send.producer) continue;
    if (route->topic != send.topic && route->topic != kNone) continue;
    if (evidence.timeline.FirstDown(send.producer, route->at, send.began) != nullptr) break;
    if (queue.number < route->writable[queue.shard])
      (route->topic == kNone ? borrowed : own).push_back(&*route);
    // Once it has the topic's own route, it forgets those before and borrows none.
    if (route->topic == send.topic && route->at < send.began && !route->was_late) return own;
  }
  own.insert(own.end(), borrowed.begin(), borrowed.end());
  return own;
}

// A key's queue depends on nothing but the set of queues that its producer may write to.
Reason WhyKeyMoved(const Evidence& evidence, const Send& earlier, const Send& later) {
  const std::string fact =
      fmt::format("the key moved from {} to {}", NameOfQueue(evidence.history, earlier.queue),
                  NameOfQueue(evidence.history, later.queue));
  const std::vector<const Route*> afterwards = RoutesOf(evidence, later);
  for (const Route* before : RoutesOf(evidence, earlier)) {
    for (const Route* after : afterwards) {
      // Each producer cuts a borrowed route to its own defaultTopicQueueNums.
      const bool is_cut_apart = before->topic == kNone && earlier.workload != later.workload;
      if (before->writable == after->writable && before->topic == after->topic && !is_cut_apart)
        continue;
      return {Excuse::kQueuesChanged,
              fmt::format("{}, as the routes read at {} and {} had different queues", fact,
                          Time(before->at), Time(after->at))};
    }
  }
  return {std::nullopt, fact + ", although the producers' routes had the same queues"};
}

// `first` was sent before `second`, and consumed after it.
Reason WhyOvertaken(const Evidence& evidence, uint32_t group, const Firsts& firsts, MessageId first,
                    MessageId second) {
  const History& history = evidence.history;
  const Send& earlier = history.sends[first];
  const Send& later = history.sends[second];
  if (earlier.queue != later.queue) return WhyKeyMoved(evidence, earlier, later);
  if (evidence.MayBeFilteredOut(group, first)) {
    return {Excuse::kMixedSubscriptions, "an earlier owner's filter passed it over"};
  }
  const auto failure = firsts.failures.find(first);
  if (history.groups[group].max_retries && failure != firsts.failures.end() &&
      failure->second <= firsts.successes.at(second).ended) {
    return {Excuse::kRebalance, "it had been given up, and was then read again"};
  }
  const Copy* copy = evidence.copies.Acked(first);
  if (copy == nullptr) return {};
  // The later one may have come from a master that lacked the earlier, and whose log was given up.
  for (const Copy* other = evidence.copies.Of(second); other; other = other->same_message()) {
    if (other->delivered && other->cut != nullptr && history.shards[other->shard].has_controller &&
        !evidence.copies.IsHeldBy(*copy, other->node, other->at))
      return evidence.copies.WhyLost(*other);
  }
  for (const Tenure* tenure : evidence.SuccessionOf(group, copy->queue)) {
    if (!tenure->answer && tenure->start > copy->offset) {
      return {Excuse::kRebalance,
              history.nodes[tenure->member] + " had started at the queue's end"};
    }
  }
  return WhyNotConsumed(evidence, group, *copy);
}

void CheckKeys(const Evidence& evidence, uint32_t group, const Firsts& firsts, Findings& findings) {
  const History& history = evidence.history;
  absl::btree_map<uint32_t, std::vector<MessageId>> by_key;
  for (const auto& [message, call] : firsts.successes) {
    if (message == kNone) continue;
    const Send& send = history.sends[message];
    if (send.key != kNone && send.queue != kNone && !send.is_staged())
      by_key[send.key].push_back(message);
  }
  for (auto& [key, messages] : by_key) {
    std::ranges::sort(messages, {}, [&](MessageId message) {
      return std::tuple(firsts.successes.at(message).ended, history.sends[message].acked, message);
    });
    for (const std::vector<MessageId>& cycle : FindCycles(history, messages)) {
      MessageId oldest = cycle.back();  // Of those that were consumed later.
      for (size_t index = cycle.size(); index-- > 0;) {
        const MessageId message = cycle[index];
        const Send& send = history.sends[message];
        if (history.sends[oldest].acked > send.began) {
          if (send.acked < history.sends[oldest].acked) oldest = message;
          continue;
        }
        ++findings.counts().reordered;
        const Subject subject{oldest, history.sends[oldest].queue, group,
                              firsts.successes.at(oldest).ended};
        findings.Add(Invariant::kOrder, subject,
                     WhyOvertaken(evidence, group, firsts, oldest, message), [&] {
                       return fmt::format(
                           "{} consumed {} before {}, which has the same key and was sent first",
                           history.groups[group].name, NameOfMessage(history, message),
                           NameOfMessage(history, oldest));
                     });
      }
    }
  }
}

// A key that moves with no cause puts its order at risk, even if consumers happen to keep it.
void CheckKeysStay(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  // By topic and key: its first send to each queue that it has used, and then its latest send.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::vector<const Send*>> earlier;
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    if (send.key == kNone || send.queue == kNone) continue;
    std::vector<const Send*>& sends = earlier[{send.topic, send.key}];
    const bool moved = !sends.empty() && sends.back()->queue != send.queue;
    for (size_t index = 0; moved && index < sends.size(); ++index) {
      if (sends[index]->queue == send.queue) continue;
      const Reason reason = WhyKeyMoved(evidence, *sends[index], send);
      if (reason.excuse) continue;
      findings.Add(Invariant::kOrder, {message, send.queue, kNone, send.acked}, reason, [&] {
        return NameOfMessage(history, message) + " went to another queue than one with its key";
      });
    }
    if (!sends.empty()) sends.pop_back();
    if (std::ranges::count(sends, send.queue, &Send::queue) == 0) sends.push_back(&send);
    sends.push_back(&send);
  }
}

}  // namespace

void CheckOrder(const Evidence& evidence, Findings& findings) {
  if (!evidence.history.routes.empty()) CheckKeysStay(evidence, findings);
  for (uint32_t group = 0; group < evidence.history.groups.size(); ++group) {
    if (!evidence.history.groups[group].orderly) continue;
    Firsts firsts;
    for (const Succession* succession : evidence.SuccessionsOf(group)) {
      CheckOneAtATime(evidence, *succession, firsts, findings);
    }
    CheckKeys(evidence, group, firsts, findings);
  }
}

}  // namespace hotfire::model
