#include "hotfire/scenarios/cli/nearby.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/interruption.h"
#include "hotfire/scenarios/cli/program.h"

namespace hotfire::cli {
namespace {

// The first run that fails, or else the last.
sim::StatusOr<sim::SeedResult> SweepToFailure(const scenarios::Scenario& scenario,
                                              sim::SweepOptions options) {
  sim::SeedResult last;
  options.stop_after_failures = 1;
  options.on_result = [&](const sim::SeedResult& result) { last = result; };
  options.cancelled = [] { return interrupted != 0; };
  const sim::StatusOr<sim::SweepSummary> swept = Sweep(options, ProgramOf(scenario));
  if (!swept.ok()) return swept.status();
  if (swept->cancelled) return absl::CancelledError("interrupted");
  return last;
}

}  // namespace

sim::Status TryNearbySeeds(const Arguments& arguments, const scenarios::Scenario& scenario,
                           sim::SeedResult& result, Totals& totals) {
  const uint64_t own = result.seed;
  const uint64_t seeds = std::min(arguments.nearby.value_or(kNearbySeeds), UINT64_MAX - own);
  if (!result.passed() || scenario.digest.value_or(result.digest) == result.digest || seeds == 0) {
    return {};
  }
  sim::StatusOr<sim::SeedResult> last = SweepToFailure(
      scenario,
      {.first_seed = own + 1, .seeds = seeds, .jobs = arguments.jobs.value_or(0), .repeated = {}});
  if (!last.ok()) return last.status();
  totals.nearby_seeds = last->seed - own;
  if (last->passed()) {
    totals.notes.push_back(
        fmt::format("as the digest has changed, the same Plan was tried on {}, "
                    "and none failed",
                    reports::Counted(seeds, "nearby seed")));
    return {};
  }
  totals.notes.push_back(
      fmt::format("the file's own seed, {}, now passes, but the same Plan fails on nearby seed {}",
                  own, last->seed));
  result = *std::move(last);
  return {};
}

sim::StatusOr<sim::SeedResult> RunRepro(const Arguments& arguments,
                                        const scenarios::Scenario& repro, Totals& totals) {
  auto result = SweepToFailure(repro, {.first_seed = repro.plan.seed, .seeds = 1});
  if (!result.ok()) return result;
  if (sim::Status status = TryNearbySeeds(arguments, repro, *result, totals); !status.ok()) {
    return status;
  }
  return result;
}

}  // namespace hotfire::cli
