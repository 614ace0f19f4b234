#include "hotfire/scenarios/cli/serve_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "hotfire/model/observed/judge.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/node_conf.h"
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/read_start.h"
#include "hotfire/scenarios/plan/scenario_file.h"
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

sim::StatusOr<Scenario> Load(const Arguments& arguments) {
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

// A Plan keeps no setting that has no bearing on delivery, so the files are read once more. They
// have been loaded, so a failure can only be that of a library name, which has no such setting.
scenarios::Overrides WrittenSettings(const Arguments& arguments) {
  scenarios::Overrides settings;
  const auto text_of = [](const fs::path& path) {
    return scenarios::ReadStart(path, scenarios::limits::kFileBytes).value_or("");
  };
  const auto add_conf = [&](const fs::path& path) {
    const auto file = broker::ReadConfFile(text_of(path), broker::Version::k5);
    if (!file.ok()) return;
    for (const broker::ConfLine& line : file->lines) settings.emplace_back(line.key, line.written);
  };
  for (const std::string& path : arguments.scenarios) {
    if (IsConf(path)) {
      add_conf(path);
      continue;
    }
    const std::string text = text_of(path);
    if (text.empty()) continue;
    const Value document = scenarios::ReadDocument(text);
    const Value* cluster = document.Find("cluster");
    if (cluster == nullptr) continue;
    if (const Value* confs = cluster->Find("conf")) {
      for (const Value& conf : ItemsOf(*confs)) add_conf(fs::path(path).parent_path() / conf.text);
    }
    if (const Value* config = cluster->Find("config")) {
      for (const Value& entry : config->items) settings.emplace_back(entry.key, entry.text);
    }
  }
  return settings;
}

// Real clients could take a served cluster for a protected one.
void NoteProtections(const Arguments& arguments, Scenario& scenario) {
  scenarios::Overrides settings = WrittenSettings(arguments);
  for (const std::string_view setting : arguments.settings) {
    const std::string_view key = scenarios::Trim(setting.substr(0, setting.find('=')));
    std::erase_if(settings, [&](const auto& written) { return written.first == key; });
    settings.emplace_back(key, setting.substr(setting.find('=') + 1));
  }
  for (const auto& [key, written] : settings) {
    const std::string value = scenarios::Fold(scenarios::Trim(written));
    if (!AsksForProtection(key, value) && (!key.starts_with("tls") || value == "false")) continue;
    std::string note = fmt::format("{} is not enforced: {}", scenarios::Escape(key), kNoProtection);
    if (std::ranges::count(scenario.notes, note) == 0) scenario.notes.push_back(std::move(note));
  }
}

// A scenario's own requirements are for `run` too, and so only get a note.
sim::Status CheckRequirements(const Arguments& arguments) {
  Scenario asked;
  for (const std::string& name : arguments.requirements)
    ApplyRequirement(asked, name).IgnoreError();
  for (const auto& unjudged : model::observed::NeverJudgedWhenServed()) {
    if (std::ranges::count(asked.plan.require, unjudged.invariant) == 0) continue;
    return absl::InvalidArgumentError(fmt::format("--require: serve cannot judge {}: {}",
                                                  NameOf(unjudged.invariant), unjudged.why));
  }
  return {};
}

}  // namespace

sim::StatusOr<Scenario> LoadServed(const Arguments& arguments) try {
  sim::StatusOr<Scenario> scenario = Load(arguments);
  if (!scenario.ok()) return scenario;
  if (sim::Status status = CheckRequirements(arguments); !status.ok()) return status;
  NoteProtections(arguments, *scenario);
  return scenario;
} catch (const scenarios::Mistake& mistake) {
  return absl::InvalidArgumentError(mistake.cause);
}

}  // namespace hotfire::cli
