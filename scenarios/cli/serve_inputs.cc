#include "hotfire/scenarios/cli/serve_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;
using scenarios::Scenario;
using scenarios::Value;

// Any file but a YAML one, and a missing one that is named as conf files are.
bool IsConf(const std::string& argument) {
  const std::string extension = scenarios::Fold(fs::path(argument).extension().string());
  if (extension == ".conf" || extension == ".properties") return true;
  std::error_code error;
  return extension != ".yaml" && extension != ".yml" && fs::exists(argument, error) &&
         !fs::is_directory(argument, error);
}

sim::StatusOr<Scenario> LoadConfs(const Arguments& arguments) try {
  Value files{.kind = Value::Kind::kList, .key = "conf"};
  for (const std::string& path : arguments.scenarios) {
    files.items.push_back({.kind = Value::Kind::kText, .key = "conf", .text = path});
  }
  const Value version{
      .kind = Value::Kind::kText, .key = "rocketmq", .text = arguments.rocketmq.value_or("5")};
  scenarios::ConfContext context;
  for (const std::string_view setting : arguments.settings) {
    context.overridden.emplace_back(scenarios::Trim(setting.substr(0, setting.find('='))));
  }
  Scenario scenario{.name = "serve"};
  scenario.plan.cluster =
      ReadCluster({.kind = Value::Kind::kMap, .items = {files, version}}, context);
  scenario.notes = std::move(context.notes);
  scenario.conf_names = std::move(context.names);
  scenario.plan.topics = {{.name = "any"}};  // A Plan is checked only with one.
  if (sim::Status status = ApplyOptions(arguments, scenario); !status.ok()) return status;
  if (const auto flaw = FindFlaw(scenario.plan)) return absl::InvalidArgumentError(flaw->cause);
  scenario.plan.topics.clear();
  return scenario;
} catch (const scenarios::Mistake& mistake) {
  return absl::InvalidArgumentError(mistake.cause);
}

}  // namespace

sim::StatusOr<Scenario> LoadServed(const Arguments& arguments) {
  if (std::ranges::all_of(arguments.scenarios, IsConf)) return LoadConfs(arguments);
  if (arguments.scenarios.size() > 1) {
    return absl::InvalidArgumentError(
        fmt::format("serve takes conf files or one scenario, and {} is no conf file; a command "
                    "goes after --",
                    scenarios::Quote(*std::ranges::find_if_not(arguments.scenarios, IsConf))));
  }
  if (arguments.rocketmq) {
    return absl::InvalidArgumentError(
        "--rocketmq: a scenario names its own version, under 'cluster'");
  }
  sim::StatusOr<std::vector<Scenario>> inputs = LoadInputs(arguments);
  if (!inputs.ok()) return inputs.status();
  if (inputs->size() == 1) return std::move(inputs->front());
  return absl::InvalidArgumentError(
      fmt::format("serve takes one scenario, not {}", inputs->size()));
}

}  // namespace hotfire::cli
