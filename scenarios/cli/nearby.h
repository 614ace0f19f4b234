// Keeps a repro file's power after the code has changed. Its seed then gives another run, which may
// pass by luck, so its Plan is tried under the seeds that follow.
#pragma once

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/totals.h"

namespace hotfire::cli {

inline constexpr uint64_t kNearbySeeds = 50;

// `result` is the run of a scenario's own seed, not yet added to `totals`. If it has passed with
// another digest than the file's, the first nearby run that fails takes its place, and `totals`
// tells what was tried.
sim::Status TryNearbySeeds(const Arguments& arguments, const scenarios::Scenario& scenario,
                           sim::SeedResult& result, Totals& totals);

// Runs a repro file's own seed in a worker, twice, and then the nearby ones if need be.
sim::StatusOr<sim::SeedResult> RunRepro(const Arguments& arguments,
                                        const scenarios::Scenario& repro, Totals& totals);

}  // namespace hotfire::cli
