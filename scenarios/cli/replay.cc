// hotfire replay: one run, in this process.
#include <fmt/core.h>

#include <filesystem>

#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/inspection.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/tally.h"
#include "hotfire/scenarios/plan/chaos.h"

namespace hotfire::cli {
namespace {

using scenarios::Scenario;

sim::StatusOr<uint64_t> ChooseSeed(const Arguments& arguments,
                                   const std::vector<Scenario>& inputs) {
  if (inputs.size() > 1) {
    return absl::InvalidArgumentError(
        fmt::format("replay takes one scenario, not {}; run takes several", inputs.size()));
  }
  const Scenario& scenario = inputs.front();
  const std::string& argument = arguments.scenarios.front();
  if (!scenario.is_repro) {
    if (arguments.seed) return *arguments.seed;
    return absl::InvalidArgumentError(
        fmt::format("{} is a scenario, not a repro file: choose a run with --seed N", argument));
  }
  if (arguments.seed.value_or(scenario.plan.seed) == scenario.plan.seed) return scenario.plan.seed;
  return absl::InvalidArgumentError(fmt::format("{} is the repro file of seed {}: leave out --seed",
                                                argument, scenario.plan.seed));
}

// A repro file that is replayed as it stands needs no copy.
sim::Status ProvideRepro(const Arguments& arguments, const Scenario& scenario,
                         reports::Failure& failure) {
  const std::string& path = arguments.scenarios.front();
  const bool unchanged = arguments.settings.empty() && arguments.requirements.empty();
  std::error_code error;
  if (!scenario.is_repro || !unchanged || !std::filesystem::is_regular_file(path, error)) {
    return SaveRepro(arguments, scenario, failure);
  }
  PointAtRepro(arguments, path, failure);
  return {};
}

}  // namespace

ExitStatus Replay(const Arguments& arguments) {
  const sim::StatusOr<std::vector<Scenario>> inputs = LoadInputs(arguments);
  if (!inputs.ok()) return BadInput(inputs.status());
  const sim::StatusOr<uint64_t> seed = ChooseSeed(arguments, *inputs);
  if (!seed.ok()) return BadInput(seed.status());
  const Scenario& scenario = inputs->front();

  const std::string title = TitleOfRun(scenario.name, *seed);
  Inspection inspection(arguments);
  if (const sim::Status status = inspection.Prepare(PlanFor(scenario, *seed), title);
      !status.ok()) {
    return BadInput(status);
  }
  // Unless it is given a folder, a replay leaves the reports of the sweep that led to it.
  reports::Report report;
  const auto save = [&](Extras extras) {
    if (!arguments.out) return sim::Status();
    sim::Status status = OutFolder(arguments).WriteSummary(report);
    return status.ok() ? Publish(arguments, report, std::move(extras)) : status;
  };
  if (const sim::Status status = save({}); !status.ok()) return BadInput(status);

  const sim::SeedResult result =
      RunSeed(ProgramOf(scenario, arguments.until, inspection.onlooker()), *seed);
  Tally tally(scenario);
  reports::Failure* failure = tally.Add(result);
  sim::Status status =
      failure == nullptr ? sim::Status() : ProvideRepro(arguments, scenario, *failure);
  Extras extras;
  if (std::string packed = inspection.TakePackedRun(); !packed.empty()) {
    extras.recorded = {title, failure == nullptr ? "" : failure->repro, std::move(packed)};
  }
  reports::ScenarioReport& run =
      report.scenarios.emplace_back(std::move(tally).Finish(result.digest, false));
  if (arguments.until && !inspection.judged()) {
    run.stopped_at = arguments.until;
    run.repro_digest.reset();
    run.unfired_steps.clear();
  }
  std::FILE* prose = ProseStream(arguments);
  Print(prose, ToText(run, reports::ColourFor(prose), reports::Silent::kCounted));
  status.Update(inspection.status());
  report.finished = status.ok();
  status.Update(save(std::move(extras)));
  report.finished = status.ok();
  if (arguments.json) Print(stdout, ToJson(report));
  if (status.ok()) return ExitStatusOf(report);
  return absl::IsInvalidArgument(status) ? BadInput(status) : Unfinished(status);
}

}  // namespace hotfire::cli
