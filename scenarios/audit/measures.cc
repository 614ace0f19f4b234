#include "hotfire/scenarios/audit/measures.h"

#include <algorithm>

#include "hotfire/model/findings.h"
#include "hotfire/scenarios/audit/faults.h"

namespace hotfire::audit {

void Note(const model::Anomaly& anomaly, Measures& measures) {
  const auto* counted = std::ranges::find(kCounted, anomaly.invariant);
  if (counted == kCounted.end()) return;
  std::optional<model::Excuse>& cause = measures.causes[counted - kCounted.begin()];
  // An offset beyond the log only follows from whatever shortened it.
  if (!cause || cause == model::Excuse::kOffsetBeyondLog) cause = anomaly.reason.excuse;
}

void Measure(const model::History& history, Measures& measures) {
  std::vector<sim::Duration> acks = {kWarmUp, history.healed};
  for (const model::Send& send : history.sends) {
    if (send.queue == model::kNone) continue;
    measures.latency += send.acked - send.began;
    if (history.queues[send.queue].shard != 0) continue;
    acks.push_back(std::clamp(send.acked, kWarmUp, history.healed));
  }
  std::ranges::sort(acks);
  for (size_t index = 1; index < acks.size(); ++index) {
    measures.silence = std::max(measures.silence, acks[index] - acks[index - 1]);
  }
}

}  // namespace hotfire::audit
