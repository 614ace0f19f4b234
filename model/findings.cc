#include "hotfire/model/findings.h"

#include <fmt/core.h>

namespace hotfire::model {

Violation* Findings::Count(Invariant invariant, Subject subject, const Reason& reason) {
  if (IsExcused(invariant, reason)) {
    ++verdict_.excused[static_cast<size_t>(*reason.excuse)];
    return nullptr;
  }
  std::vector<Violation>& violations = verdict_.violations;
  const auto at = std::ranges::lower_bound(violations, invariant, {}, &Violation::invariant);
  if (at != violations.end() && at->invariant == invariant) {
    ++at->count;
    return nullptr;
  }
  std::string cause = reason.text;
  if (reason.excuse) cause += fmt::format(" ({}, which require rules out)", NameOf(*reason.excuse));
  return &*violations.insert(at, {.invariant = invariant,
                                  .cause = std::move(cause),
                                  .excuse = reason.excuse,
                                  .subject = subject});
}

std::string Time(Duration time) {
  using std::chrono::milliseconds;
  return sim::ToString(time < milliseconds(1) ? time : std::chrono::floor<milliseconds>(time));
}

std::string NameOfMessage(const History& history, MessageId message) {
  if (message == kNone) return "a message that nobody sent";
  return fmt::format("message {} from {}", message, history.nodes[history.sends[message].producer]);
}

std::string NameOfQueue(const History& history, QueueId queue) {
  const Queue& which = history.queues[queue];
  return fmt::format("{}/{} on {}", which.topic, which.number, history.shards[which.shard].name);
}

}  // namespace hotfire::model
