#include "hotfire/scenarios/cli/inputs.h"

#include <fmt/core.h>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/scenario_file.h"

namespace hotfire::cli {
namespace {

using scenarios::Scenario;

sim::Status Blame(const std::string& option, const sim::Status& status) {
  return absl::InvalidArgumentError(option + ": " + std::string(status.message()));
}

}  // namespace

sim::Status ApplyOptions(const Arguments& arguments, Scenario& scenario) {
  for (const std::string& setting : arguments.settings) {
    const sim::Status status = ApplySetting(scenario, setting);
    if (!status.ok()) return Blame("--set", status);
  }
  for (const std::string& invariant : arguments.requirements) {
    const sim::Status status = ApplyRequirement(scenario, invariant);
    if (!status.ok()) return Blame("--require", status);
  }
  return {};
}

sim::StatusOr<std::vector<Scenario>> LoadInputs(const Arguments& arguments) {
  std::vector<Scenario> inputs;
  for (const std::string& argument : arguments.scenarios) {
    sim::StatusOr<std::vector<Scenario>> loaded =
        scenarios::LoadScenarios(argument, arguments.settings);
    if (!loaded.ok()) return loaded.status();
    for (Scenario& scenario : *loaded) {
      if (sim::Status status = ApplyOptions(arguments, scenario); !status.ok()) return status;
      inputs.push_back(std::move(scenario));
    }
  }
  return inputs;
}

sim::StatusOr<Scenario> LoadOneRun(const Arguments& arguments, std::string_view command) {
  sim::StatusOr<std::vector<Scenario>> inputs = LoadInputs(arguments);
  if (!inputs.ok()) return inputs.status();
  if (inputs->size() > 1) {
    return absl::InvalidArgumentError(
        fmt::format("{} takes one scenario, not {}; run takes several", command, inputs->size()));
  }
  Scenario& scenario = inputs->front();
  const std::string& argument = arguments.scenarios.front();
  if (scenario.is_repro) {
    if (arguments.seed.value_or(scenario.plan.seed) == scenario.plan.seed) return scenario;
    return absl::InvalidArgumentError(fmt::format(
        "{} is the repro file of seed {}: leave out --seed", argument, scenario.plan.seed));
  }
  if (!arguments.seed) {
    return absl::InvalidArgumentError(
        fmt::format("{} is a scenario, not a repro file: choose a run with --seed N", argument));
  }
  scenario.plan = PlanFor(scenario, *arguments.seed);
  scenario.chaos.clear();
  scenario.vary.reset();
  scenario.is_repro = true;
  return scenario;
}

}  // namespace hotfire::cli
