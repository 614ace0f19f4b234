// hotfire replay: one run, in this process.
#include <filesystem>

#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/inspection.h"
#include "hotfire/scenarios/cli/nearby.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/tally.h"

namespace hotfire::cli {
namespace {

using scenarios::Scenario;

// A repro file that is replayed as it stands needs no copy.
sim::Status ProvideRepro(const Arguments& arguments, const Scenario& repro,
                         reports::Failure& failure) {
  const std::string& path = arguments.scenarios.front();
  const bool unchanged = arguments.settings.empty() && arguments.requirements.empty() &&
                         failure.seed == repro.plan.seed && (repro.digest || !arguments.seed);
  std::error_code error;
  if (!unchanged || !std::filesystem::is_regular_file(path, error)) {
    return SaveRepro(arguments, repro, failure);
  }
  PointAtRepro(arguments, path, failure);
  return {};
}

}  // namespace

ExitStatus Replay(const Arguments& arguments) {
  const sim::StatusOr<Scenario> repro = LoadOneRun(arguments, "replay");
  if (!repro.ok()) return BadInput(repro.status());
  const uint64_t seed = repro->plan.seed;
  Inspection inspection(arguments);
  sim::Status status = inspection.Prepare(*repro);
  // Unless it is given a folder, a replay leaves the reports of the sweep that led to it.
  if (status.ok() && arguments.out) status = PublishUnfinished(arguments);
  if (!status.ok()) return CannotBegin(status);

  sim::SeedResult result = RunSeed(ProgramOf(*repro, arguments.until, inspection.onlooker()), seed);
  Tally tally(*repro);
  if (!arguments.until) status = TryNearbySeeds(arguments, *repro, result, tally.totals());
  reports::Failure* failure = tally.Add(result);
  if (failure != nullptr) status.Update(ProvideRepro(arguments, *repro, *failure));
  // If a nearby seed has taken this run's place, the page gets that one, as any finding's.
  Extras extras;
  if (std::string packed = inspection.TakePackedRun(); !packed.empty() && result.seed == seed) {
    extras.recorded = {TitleOfRun(repro->name, seed), failure == nullptr ? "" : failure->repro,
                       std::move(packed)};
  }

  reports::Report report{.scenarios = {std::move(tally).Finish(result.digest, false)}};
  reports::ScenarioReport& run = report.scenarios.front();
  if (arguments.until && !inspection.judged()) {
    run.stopped_at = arguments.until;
    run.repro_digest.reset();
    run.unfired_steps.clear();
  }
  std::FILE* prose = ProseStream(arguments);
  Print(prose, ToText(run, reports::ColourFor(prose), reports::Silent::kCounted));
  status.Update(inspection.status());
  report.finished = status.ok();
  if (arguments.out) status.Update(Publish(arguments, report, std::move(extras)));
  report.finished = status.ok();
  if (arguments.json) Print(stdout, ToJson(report));
  if (status.ok()) return ExitStatusOf(report);
  return absl::IsInvalidArgument(status) ? BadInput(status) : Unfinished(status);
}

}  // namespace hotfire::cli
