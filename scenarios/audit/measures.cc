#include "hotfire/scenarios/audit/measures.h"

#include <algorithm>

#include "hotfire/model/judge.h"
#include "hotfire/scenarios/audit/faults.h"

namespace hotfire::audit {

Measures Measure(const model::History& history, const model::Counts& counts) {
  Measures measures;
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
  if (counts.lost + counts.duplicated + counts.reordered == 0) return measures;
  for (const model::Violation& violation : Judge(history, kCounted).violations) {
    const auto* counted = std::ranges::find(kCounted, violation.invariant);
    if (counted != kCounted.end()) measures.causes[counted - kCounted.begin()] = violation.excuse;
  }
  return measures;
}

}  // namespace hotfire::audit
