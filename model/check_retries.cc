// bounded-retries: a message comes back only after a failure, on schedule, and only so often.
#include <absl/container/btree_set.h>
#include <fmt/core.h>

#include <ranges>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using Role = Queue::Role;

constexpr int32_t kFirstRetryLevel = 3;
constexpr Duration kRounding = std::chrono::milliseconds(5);
constexpr Duration kRequestTimeout = std::chrono::seconds(3);

struct Failure {
  Duration since = kForever;  // From when a member had cause to hand the message back.
  bool timed_out = false;
  Duration began = kForever;  // The first call that failed, and had no other within the timeout.
  int64_t causes = 0;         // How often members had cause.
};
using Failures = absl::btree_map<std::pair<uint32_t, MessageId>, Failure>;  // By group and message.

// With no master in the route, a member sends no request at all.
Reason WhyNoMasterAnywhere(const Evidence& evidence) {
  Reason reason;
  for (uint32_t shard = 0; shard < evidence.history.shards.size(); ++shard) {
    reason = evidence.WhyOutOfService(shard);
    if (reason.excuse != Excuse::kNoElectableReplica) return {};
  }
  return reason;
}

// Each call starts the timeout afresh, so only a failed one with none soon after can time out.
void NoteLastCalls(const Group& group, const Tenure& tenure, Failures& failures) {
  if (std::ranges::none_of(tenure.finishes, &Finish::failed)) return;
  absl::flat_hash_map<int64_t, Duration> next_call;  // By offset.
  for (const Finish& finish : tenure.finishes | std::views::reverse) {
    const Delivery& call = tenure.deliveries[finish.delivery];
    const auto [next, is_last] = next_call.try_emplace(call.offset, call.at);
    const Duration gap = std::exchange(next->second, call.at) - call.at;
    if (!finish.failed || (!is_last && gap < group.consume_timeout - kRounding)) continue;
    Duration& began = failures[{tenure.group, call.message}].began;
    began = std::min(began, call.at);
  }
}

// Whether the member had long since handed the message back, as its call timed out.
bool WasTakenBack(const Evidence& evidence, const Tenure& tenure, const Finish& finish) {
  const Delivery& call = tenure.deliveries[finish.delivery];
  const Duration timeout = evidence.history.groups[tenure.group].consume_timeout;
  if (finish.at - call.at < timeout) return false;
  const Copy* first = nullptr;
  for (const Copy* copy = evidence.copies.Of(call.message); copy; copy = copy->same_message()) {
    if (copy->group != tenure.group || copy->at < call.at || copy->at > finish.at) continue;
    first = copy;
  }
  return first != nullptr && first->at - call.at + kRounding >= timeout &&
         evidence.timeline.QuietBefore(finish.at) > finish.at - call.at &&
         finish.at - first->at > kRequestTimeout;
}

// A concurrent member calls its listener once for a copy. An orderly one retries it in place.
void CheckCalls(const Evidence& evidence, const Tenure& tenure, Failures& failures,
                Findings& findings) {
  const History& history = evidence.history;
  const Group& group = history.groups[tenure.group];
  const auto note = [&](MessageId message, Duration at, bool timed_out = false) {
    Failure& failure = failures[{tenure.group, message}];
    failure.since = std::min(failure.since, at);
    failure.timed_out |= timed_out;
    ++failure.causes;
  };
  absl::btree_map<int64_t, std::pair<int64_t, Duration>>
      failed;  // How often and when last, by offset.
  std::vector<bool> finished(tenure.deliveries.size());
  for (const Finish& finish : tenure.finishes) {
    const Delivery& delivery = tenure.deliveries[finish.delivery];
    const Duration ended = evidence.timeline.ResumedAt(tenure.member, finish.at);
    finished[finish.delivery] = ended - delivery.at < group.consume_timeout;
    if (finish.failed && !WasTakenBack(evidence, tenure, finish)) note(delivery.message, finish.at);
    const auto before = failed.find(delivery.offset);
    const auto [retry, since] =
        before == failed.end() ? std::pair(int64_t{0}, finish.at) : before->second;
    if (finish.failed) failed[delivery.offset] = {retry + 1, finish.at};
    if (retry <= (group.orderly ? group.max_retries.value_or(INT32_MAX) : 0)) continue;
    Reason reason = evidence.WhyNotTakenBack(delivery.message, since);
    if (!reason.excuse) reason = WhyNoMasterAnywhere(evidence);
    if (!reason.excuse && group.orderly) reason = evidence.WhyMiscounted(tenure, delivery);
    findings.Add(Invariant::kBoundedRetries,
                 {delivery.message, tenure.queue, tenure.group, delivery.at}, reason, [&] {
                   return fmt::format("at {} {} tried offset {} of {} again, after {} failures",
                                      Time(delivery.at), history.nodes[tenure.member],
                                      delivery.offset, NameOfQueue(history, tenure.queue), retry);
                 });
  }
  for (size_t index = 0; index < finished.size() && group.consume_timeout != kForever; ++index) {
    const Delivery& delivery = tenure.deliveries[index];
    if (!finished[index])
      note(delivery.message, delivery.at + group.consume_timeout - kRounding, true);
  }
}

// What is wrong with a retry or a dead letter, if anything.
std::string FaultOf(const Evidence& evidence, const Copy& copy, Failures& failures) {
  const Group& group = evidence.history.groups[copy.group];
  const Queue& queue = evidence.QueueOf(copy);
  const Contract& contract = evidence.history.MasterOf(copy.queue).contract;
  const auto failure = failures.find({copy.group, copy.message});
  if (failure == failures.end() || failure->second.since > copy.at)
    return "although no listener had failed it";
  // A request that had no success may have been carried out all the same.
  if (queue.role != Role::kRetry &&
      --failure->second.causes + evidence.history.sends[copy.message].open_hand_backs < 0)
    return "once more than listeners had failed it";
  const int32_t limit = group.max_retries.value_or(INT32_MAX);
  if (queue.role == Role::kDeadLetter) {
    // A dead letter counts the last attempt too, except that 4.9 takes one early from a fall-back.
    const bool fell_back = group.orderly || evidence.WhyNotTakenBack(copy.message, copy.at).excuse;
    return copy.retries > limit || (fell_back && copy.retries == limit)
               ? ""
               : fmt::format("after {} of {} retries", copy.retries, limit);
  }
  if (group.orderly) return "although an orderly group only ever gives a message up";
  if (copy.retries > limit) return fmt::format("as retry {} of at most {}", copy.retries, limit);
  const int64_t level =
      std::min<int64_t>(kFirstRetryLevel + copy.retries - 1, std::ssize(contract.delay_levels));
  // A call that times out is handed back at the first level, whichever retry it is.
  // So is one that failed, could not be handed back, and has waited that long for another call.
  const bool timed_out = failure->second.timed_out ||
                         (copy.at - failure->second.began >= group.consume_timeout - kRounding &&
                          evidence.WhyNotTakenBack(copy.message, copy.at).excuse);
  const int64_t least = timed_out ? std::min<int64_t>(level, kFirstRetryLevel) : level;
  if (queue.role == Role::kSchedule) {
    return queue.number + 1 == level || queue.number + 1 == least
               ? ""
               : fmt::format("where retry {} has level {}", copy.retries, level);
  }
  const Duration due = failure->second.since +
                       std::min(contract.DelayOf(least), contract.DelayOf(level)) - kRounding -
                       evidence.SkewAt(copy);
  return copy.at >= due ? ""
                        : fmt::format("before retry {} was due at {}", copy.retries, Time(due));
}

// Timeouts and delays go by wall clocks.
Reason WhyOffSchedule(const Evidence& evidence, const Copy& copy) {
  for (const Member& member : evidence.history.groups[copy.group].members) {
    if (Reason clock = evidence.WhyClockWrong(member.node, copy.at); clock.excuse) return clock;
  }
  return FirstExcuse(
      [&] { return evidence.WhyMastersClockWrong(copy.shard, copy.at); },
      [&] { return evidence.copies.WhyMiscopied(copy.shard, copy.at); },
      [&] { return evidence.copies.WhyMistaken(copy.shard, copy.message, copy.at); });
}

}  // namespace

void CheckBoundedRetries(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  Failures failures;
  for (const Tenure& tenure : history.tenures) {
    if (history.groups[tenure.group].pops) continue;
    CheckCalls(evidence, tenure, failures, findings);
    NoteLastCalls(history.groups[tenure.group], tenure, failures);
  }
  absl::btree_set<std::pair<uint32_t, MessageId>> dead;
  for (const Copy& copy : evidence.copies.all()) {
    if (copy.group == kNone || copy.message == kNone) continue;
    if (evidence.QueueOf(copy).role == Role::kDeadLetter) dead.emplace(copy.group, copy.message);
    if (history.groups[copy.group].pops) continue;
    const std::string fault = FaultOf(evidence, copy, failures);
    if (fault.empty()) continue;
    const Subject subject{copy.message, copy.queue, copy.group, copy.at};
    findings.Add(Invariant::kBoundedRetries, subject, WhyOffSchedule(evidence, copy), [&] {
      return fmt::format("at {} {} went to {}, {}", Time(copy.at),
                         NameOfMessage(history, copy.message), NameOfQueue(history, copy.queue),
                         fault);
    });
  }
  findings.counts().dead_lettered = dead.size();
}

}  // namespace hotfire::model
