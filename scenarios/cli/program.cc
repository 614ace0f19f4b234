#include "hotfire/scenarios/cli/program.h"

#include <string>

#include "hotfire/scenarios/cli/transfer.h"
#include "hotfire/scenarios/plan/chaos.h"

namespace hotfire::cli {

using scenarios::RunResult;

sim::Outcome OutcomeOf(const scenarios::Plan& plan, const scenarios::RunOptions& options) {
  const RunResult result = RunPlan(plan, options);
  std::string failure;
  for (const model::Violation& violation : result.verdict.violations) {
    failure.append(failure.empty() ? "" : "; ").append(NameOf(violation.invariant));
    failure.append(": ").append(violation.what);
  }
  return {result.digest, std::move(failure), Encode(result)};
}

sim::SeedProgram ProgramOf(const scenarios::Scenario& scenario, std::optional<sim::Duration> until,
                           scenarios::Onlooker* onlooker) {
  return [&scenario, until, onlooker](uint64_t seed, const sim::Observers& observers) {
    return OutcomeOf(PlanFor(scenario, seed),
                     {.observers = observers, .until = until, .onlooker = onlooker});
  };
}

RunResult DecodeResult(std::string_view payload) { return Decode<RunResult>(payload); }

}  // namespace hotfire::cli
