// Explains why a reader was given a message more than once.
#include <fmt/core.h>

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

// A member went back to the copy, by its own choice or because it was told to start there.
Reason WhySought(const Trial& trial, Step earlier, Step again) {
  const Evidence& evidence = trial.evidence;
  const Step step = evidence.links[again].seek;
  if (step == kNone) return {};
  const Event& seek = evidence[step];
  const bool same_client = evidence[earlier].client == seek.client;
  const int64_t offset = evidence[again].offset;
  if ((same_client && step < earlier) || (offset >= 0 && seek.offset > offset)) return {};
  const Step answer = evidence.links[step].answer;
  if (const auto rewind = trial.rewinds.find(answer); rewind != trial.rewinds.end()) {
    return rewind->second;
  }
  const bool chosen = same_client && answer == kNone;
  return trial.causes.Blame(seek, chosen ? Excuse::kReset : Excuse::kRebalance);
}

// The fault explains it unless a commit had covered the delivery at least `grace` before.
Reason WhyForgotten(const Trial& trial, Step delivery, const Event* fault, Duration grace,
                    Excuse excuse) {
  if (fault == nullptr) return {};
  const Evidence& evidence = trial.evidence;
  Reason reason = trial.causes.Blame(*fault, excuse);
  const Step struck = evidence.StepOf(*fault);
  const Step placed = evidence.links[delivery].queue != kNone
                          ? delivery
                          : evidence.messages[evidence[delivery].id].acked;
  if (placed == kNone || trial.causes.Unsettling(delivery, struck) != nullptr) return reason;
  const auto commits =
      trial.commits.find(std::pair(evidence.links[delivery].reader, evidence.links[placed].queue));
  if (commits == trial.commits.end()) return reason;
  const auto late = std::ranges::partition_point(commits->second, [&](Step commit) {
    return commit < struck && evidence[commit].at <= fault->at - grace;
  });
  if (late == commits->second.begin() || evidence[late[-1]].offset <= evidence[placed].offset) {
    return reason;
  }
  return {std::nullopt, reason.text + ", by when a commit had covered it"};
}

Reason WhyReadAgain(const Trial& trial, Step earlier, Step again) {
  const Causes& causes = trial.causes;
  const Event& first = trial.evidence[earlier];
  const Event& second = trial.evidence[again];
  if (const Event* reset = causes.First(Effect::kResets, second.group, earlier, again)) {
    return causes.Blame(*reset, Excuse::kReset);
  }
  if (Reason sought = WhySought(trial, earlier, again); sought.excuse) return sought;
  if (const Event* wipe = causes.First(Effect::kWipes, second.broker, earlier, again)) {
    return causes.Blame(*wipe, Excuse::kWipedDisk);
  }
  const Event* crash = causes.First(Effect::kCrashes, second.broker, earlier, again);
  const Event* end =
      first.client == 0 ? nullptr : causes.First(Effect::kEnds, first.client, earlier, again);
  const Duration save = trial.evidence.history.BrokerOf(second.broker).contract.save_offsets;
  return FirstExcuse({WhyForgotten(trial, earlier, crash, save, Excuse::kUnsavedOffsets),
                      WhyForgotten(trial, earlier, end, Duration(0), Excuse::kRebalance)});
}

Reason WhyPoppedAgain(const Trial& trial, const Receipt& receipt) {
  if (receipt.acked_in_time + 1 < receipt.deliveries || receipt.hand_backs > 0 ||
      receipt.deliveries > 2) {
    return {Excuse::kInvisibleTimeout, "an earlier pop was not acknowledged in its invisible time"};
  }
  // The broker's note of an ack is a record like any other, and waits for no flush.
  const Name broker = trial.evidence[receipt.latest].broker;
  const Event* fault = trial.causes.Disturbing(broker, receipt.first, receipt.latest);
  return fault == nullptr ? Reason() : trial.causes.Blame(*fault, Excuse::kUnsavedOffsets);
}

Reason WhyStoredAgain(const Trial& trial, const Receipt& receipt) {
  const Evidence& evidence = trial.evidence;
  const Event& event = evidence[receipt.latest];
  const Message& message = evidence.messages[event.id];
  if (receipt.retries > 0 && receipt.retries <= receipt.hand_backs &&
      (event.retries > 0 || receipt.copies == 1)) {
    return {Excuse::kFailedSendBack, "it was both consumed and sent back"};
  }
  if (event.retries == 0 && receipt.copies > 1) {
    if (message.transaction && receipt.copies <= message.commits) {
      return {Excuse::kRepeatedCommit, fmt::format("it was committed {} times", message.commits)};
    }
    if (receipt.copies <= message.attempts) {
      return {Excuse::kSendRetry, fmt::format("it was sent {} times", message.attempts)};
    }
  }
  if (!message.staged && event.retries == 0) return {};
  const bool fails_over = evidence.history.BrokerOf(event.broker).fails_over;
  const Event* fault =
      fails_over
          ? trial.causes.Disturbing(event.broker, message.first, receipt.latest)
          : trial.causes.First(Effect::kCrashes, event.broker, message.first, receipt.latest);
  if (fault != nullptr && (event.retries > 0 || message.due > Duration::min())) {
    return trial.causes.Blame(*fault, Excuse::kUnsavedDelays);
  }
  // A commit or a send-back names its record by offsets, which log loss can give to another.
  Reason lost = trial.causes.WhyAnyLost(event.broker, receipt.latest);
  if (lost.excuse && event.retries == 0) lost.excuse = Excuse::kHalfReused;
  return lost;
}

}  // namespace

Reason WhyRepeated(const Trial& trial, const Receipt& receipt) {
  const Evidence& evidence = trial.evidence;
  const Event& event = evidence[receipt.latest];
  const Links& link = evidence.links[receipt.latest];
  // Without its place, the copy may be the same or another.
  const bool placed = link.queue != kNone;
  const Step earlier = placed ? receipt.repeats : receipt.previous;
  return FirstExcuse({
      receipt.repeats == kNone ? WhyStoredAgain(trial, receipt) : Reason(),
      earlier != kNone ? WhyReadAgain(trial, earlier, receipt.latest) : Reason(),
      evidence.readers[link.reader].pops ? WhyPoppedAgain(trial, receipt) : Reason(),
      trial.causes.WhyDamaged(event.broker, receipt.latest),
  });
}

}  // namespace hotfire::model::observed
