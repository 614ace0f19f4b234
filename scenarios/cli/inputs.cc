#include "hotfire/scenarios/cli/inputs.h"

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

}  // namespace hotfire::cli
