#include "hotfire/scenarios/cli/tally.h"

#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/scenario_file.h"

namespace hotfire::cli {

sim::Status SaveRepro(const Arguments& arguments, const scenarios::Scenario& scenario,
                      reports::Failure& failure) {
  // With a digest of zero, a run that once died and now ends is seen to have changed.
  const std::string text =
      WriteRepro(scenario, PlanFor(scenario, failure.seed), failure.digest.value_or(0));
  return SaveRepro(arguments, scenario.name, text, failure);
}

sim::Status SaveRepro(const Arguments& arguments, const std::string& name, std::string_view text,
                      reports::Failure& failure) {
  const auto path = OutFolder(arguments).WriteRepro(name, failure.seed, text);
  if (path.ok()) PointAtRepro(arguments, *path, failure);
  return path.status();
}

void PointAtRepro(const Arguments& arguments, const std::string& path, reports::Failure& failure) {
  failure.repro = path;
  // It takes two runs to see this again, and `run` makes both.
  const bool twice = failure.problems.at(0).invariant == NameOf(sim::Ending::kNondeterministic);
  failure.replay = {arguments.program, twice ? "run" : "replay",
                    path.starts_with('-') ? "./" + path : path};
}

}  // namespace hotfire::cli
