// hotfire replay: one run, in this process.
#include <fmt/core.h>

#include <filesystem>

#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/tally.h"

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

  // Unless it is given a folder, a replay leaves the summary of the sweep that led to it.
  reports::Report report;
  const auto save_summary = [&] {
    return arguments.out ? OutFolder(arguments).WriteSummary(report) : sim::Status();
  };
  if (const sim::Status status = save_summary(); !status.ok()) return BadInput(status);

  std::FILE* prose = ProseStream(arguments);
  sim::Observers observers;
  if (arguments.trace) {
    observers.log = [prose](const sim::LogRecord& record) {
      Print(prose, ToString(record) + '\n');
    };
  }
  const sim::SeedResult result = RunSeed(ProgramOf(scenario, arguments.until), *seed, observers);

  Tally tally(scenario);
  reports::Failure* failure = tally.Add(result);
  sim::Status status =
      failure == nullptr ? sim::Status() : ProvideRepro(arguments, scenario, *failure);
  reports::ScenarioReport& run =
      report.scenarios.emplace_back(std::move(tally).Finish(result.digest, false));
  if (arguments.until) {
    run.stopped_at = arguments.until;
    run.repro_digest.reset();
    run.unfired_steps.clear();
  }
  report.finished = status.ok();
  status.Update(save_summary());
  report.finished = status.ok();
  Print(prose, ToText(run, reports::ColourFor(prose), reports::Silent::kCounted));
  if (arguments.json) Print(stdout, ToJson(report));
  return status.ok() ? ExitStatusOf(report) : Unfinished(status);
}

}  // namespace hotfire::cli
