// What an audit measures of a run beyond its verdict.
#pragma once

#include <array>
#include <optional>

#include "hotfire/model/verdict.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::model {
struct Anomaly;
struct History;
}  // namespace hotfire::model

namespace hotfire::audit {

// What a loss, a duplicate and a reordering break, in the order of reports::Harm.
inline constexpr std::array kCounted = {model::Invariant::kNoLoss, model::Invariant::kNoDuplicates,
                                        model::Invariant::kOrder};

struct Measures {
  sim::Duration latency{0};  // The sum over the acknowledged sends.
  // The longest time in which the first broker group acknowledged nothing, from kWarmUp until the
  // producers stopped.
  sim::Duration silence{0};
  // The excuse of the first anomaly of each.
  std::array<std::optional<model::Excuse>, kCounted.size()> causes;
};

// For each anomaly of a run, and then for its history.
void Note(const model::Anomaly& anomaly, Measures& measures);
void Measure(const model::History& history, Measures& measures);

}  // namespace hotfire::audit
