// The check of determinism: runs one seed twice, and finds the first event that differs.
#pragma once

#include <functional>

#include "hotfire/sim/search/seed_run.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::sim::internal {

// The first run's result, which becomes kNondeterministic if the second's digest or failure is not
// the same. Memory stays small however long the runs are, so a late difference takes further runs.
SeedResult RunAndRepeat(const std::function<SeedResult(TraceSink)>& run);

}  // namespace hotfire::sim::internal
