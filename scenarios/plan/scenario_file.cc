#include "hotfire/scenarios/plan/scenario_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/choices.h"
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/read_start.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/slips.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"
#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::scenarios {
namespace {

namespace fs = std::filesystem;
using Settings = std::span<const std::string>;

// Comes before any other check, since a newer format may have keys that this one lacks.
void CheckFormat(const Value& root) {
  const Value* format = root.Find("format");
  if (format == nullptr || Parsed(*format, ParseCount) == kScenarioFormat) return;
  format->Refuse(fmt::format("this version of Hotfire reads format {}, not {}", kScenarioFormat,
                             Quote(format->text)));
}

std::string ScenarioNameOf(const Value& value) {
  const std::string& name = TextOf(value);
  if (name.empty() || name.size() > 255 ||
      name.find_first_of(std::string("/\0", 2)) < name.size()) {
    value.Refuse("the scenario's name " + Quote(name) + " must be fit to name a file");
  }
  return name;
}

uint64_t DigestOf(const Value& value) {
  const std::string& text = TextOf(value);
  uint64_t digest = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), digest, 16);
  if (error != std::errc() || end != text.data() + text.size()) {
    value.Refuse("digest takes up to 16 hexadecimal digits, not " + Quote(text));
  }
  return digest;
}

// The line of the deepest part of the path that the file spells out; the rest came from defaults.
int Locate(const Value& value, std::span<const std::string> path) {
  if (path.empty()) return value.line;
  if (const Value* entry = value.Find(path[0])) return Locate(*entry, path.subspan(1));
  if (const Value* conf = value.Find("conf"); conf != nullptr && path[0] == "brokers") {
    return conf->line;
  }
  const std::span<const Value> items = ItemsOf(value);
  for (size_t index = 0; index < items.size(); ++index) {
    const Value& item = items[index];
    if (item.Find(path[0]) != nullptr) return Locate(item, path);
    const bool is_numbered =
        (value.key == "steps" || value.key == "brokers") && path[0] == std::to_string(index);
    if (is_numbered || item.text == path[0]) return Locate(item, path.subspan(1));
  }
  return value.line;
}

Plan ReadPlan(const Value& root, const Fields& fields, ConfContext& context) {
  Plan plan;
  fields.Read("seed", plan.seed, ParseCount);
  if (const Value* value = fields.Find("cluster")) plan.cluster = ReadCluster(*value, context);
  fields.Read("topics", plan.topics, ReadTopics);
  plan.producers = ReadProducers(fields.Find("producers"), plan.topics);
  plan.consumers = ReadConsumers(fields.Find("consumers"), plan.topics);
  fields.Read("duration", plan.duration, ParseDuration);
  fields.Read("steps", plan.steps, ReadSteps);
  fields.Read("require", plan.require, ReadRequirements);
  fields.Choose("final-heal", plan.final_heal, kFinalHeals);
  if (const std::optional<Flaw> flaw = FindFlaw(plan)) {
    // Groups that the file leaves out are there because of its topics.
    const bool implied = root.Find(flaw->path[0]) == nullptr && root.Find("topics") != nullptr;
    throw Mistake{implied ? root.Find("topics")->line : Locate(root, flaw->path), flaw->cause};
  }
  return plan;
}

Scenario ReadScenario(Value root, std::string_view file_name, Settings settings) {
  // Such keys only hold anchors, as in a Compose file.
  if (root.kind == Value::Kind::kMap) {
    std::erase_if(root.items, [](const Value& entry) { return entry.key.starts_with("x-"); });
  }
  CheckFormat(root);
  RefuseMisplaced(root, Words(kClusterKeys), "cluster");
  const Fields fields(root, "at the top level",
                      Words("about cluster topics producers consumers duration steps chaos require "
                            "expect final-heal format scenario seed digest"));
  Scenario scenario{.name = fs::path(file_name).stem().string()};
  fields.Read("scenario", scenario.name, ScenarioNameOf);
  if (const Value* about = fields.Find("about"); about != nullptr && !ItemsOf(*about).empty()) {
    scenario.about = TextOf(*about);
  }
  ConfContext context{fs::path(file_name).parent_path()};
  for (const std::string_view setting : settings) {
    context.overridden.emplace_back(Trim(setting.substr(0, setting.find('='))));
  }
  scenario.plan = ReadPlan(root, fields, context);
  scenario.notes = std::move(context.notes);
  scenario.conf_names = std::move(context.names);
  scenario.vary = ReadVariation(root, scenario.plan);
  fields.Read("chaos", scenario.chaos, ReadChaos);
  fields.Read("expect", scenario.expect, ReadExpectations);
  fields.Read("digest", scenario.digest, DigestOf);
  scenario.is_repro = fields.Find("seed") != nullptr;
  if (scenario.is_repro) {
    scenario.plan = PlanFor(scenario, scenario.plan.seed);
    scenario.chaos.clear();
    scenario.vary.reset();
  } else if (scenario.digest) {
    fields.Find("digest")->Refuse("a digest belongs to one run, so it needs a 'seed'");
  }
  return scenario;
}

sim::StatusOr<Scenario> LoadFile(const fs::path& path, Settings settings) {
  const sim::StatusOr<std::string> text = ReadStart(path, limits::kFileBytes + 1);
  if (text.ok()) return ParseScenario(*text, path.string(), settings);
  return absl::InvalidArgumentError(
      fmt::format("{}: {}", path.string(), sim::MessageOf(text.status())));
}

sim::StatusOr<std::vector<fs::path>> FilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string extension = Fold(entry->path().extension().string());
    // Editors and macOS leave hidden companions beside a file.
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (!hidden && (extension == ".yaml" || extension == ".yml")) files.push_back(entry->path());
  }
  if (error || files.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("{}: {}", folder.string(),
                    error ? error.message() : "the folder has no .yaml or .yml file"));
  }
  std::ranges::sort(files);
  return files;
}

sim::StatusOr<std::vector<Scenario>> LoadFiles(const std::vector<fs::path>& files,
                                               Settings settings) {
  std::vector<Scenario> scenarios;
  for (const fs::path& file : files) {
    sim::StatusOr<Scenario> scenario = LoadFile(file, settings);
    if (!scenario.ok()) return scenario.status();
    scenario->file = file.string();
    scenarios.push_back(*std::move(scenario));
  }
  return scenarios;
}

}  // namespace

sim::StatusOr<Scenario> ParseScenario(std::string_view yaml, std::string_view file_name,
                                      Settings settings) try {
  return ReadScenario(ReadDocument(yaml), file_name, settings);
} catch (const Mistake& mistake) {
  return absl::InvalidArgumentError(fmt::format("{}:{}: {}{}", file_name, mistake.line,
                                                mistake.cause, SlipOn(yaml, mistake.line)));
}

sim::StatusOr<std::vector<Scenario>> LoadScenarios(std::string_view argument, Settings settings) {
  std::error_code error;
  const fs::file_status status = fs::status(argument, error);
  if (fs::is_directory(status)) {
    const sim::StatusOr<std::vector<fs::path>> files = FilesIn(argument);
    return files.ok() ? LoadFiles(*files, settings) : files.status();
  }
  if (status.type() != fs::file_type::not_found) return LoadFiles({argument}, settings);
  for (const auto& [name, text] : Library()) {
    if (name != argument) continue;
    sim::StatusOr<Scenario> scenario = ParseScenario(text, fmt::format("{}.yaml", name));
    if (!scenario.ok()) return scenario.status();
    return std::vector{*std::move(scenario)};
  }
  const bool is_path = argument.find('/') != std::string_view::npos;
  std::string hint = is_path ? "" : Hint(argument, NamesOf(Library()));
  if (const std::string file = fmt::format("{}.yaml", argument); fs::exists(file, error)) {
    hint = fmt::format("; did you mean '{}'?", file);
  }
  return absl::NotFoundError(
      fmt::format("{}: no such file, folder or library scenario{}", argument, hint));
}

sim::Status ApplySetting(Scenario& scenario, std::string_view key_equals_value) {
  const size_t equals = key_equals_value.find('=');
  if (equals == std::string_view::npos) {
    return absl::InvalidArgumentError("expected KEY=VALUE, not " + Quote(key_equals_value));
  }
  Plan plan = scenario.plan;
  Override(plan.cluster.config, Trim(key_equals_value.substr(0, equals)),
           Trim(key_equals_value.substr(equals + 1)));
  if (const std::optional<Flaw> flaw = FindFlaw(plan)) {
    return absl::InvalidArgumentError(flaw->cause);
  }
  scenario.plan = std::move(plan);
  scenario.digest.reset();
  return absl::OkStatus();
}

sim::Status ApplyRequirement(Scenario& scenario, std::string_view invariant) try {
  const Value value{.kind = Value::Kind::kText, .text = std::string(Trim(invariant))};
  const model::Invariant required = ReadRequirements(value).front();
  std::vector<model::Invariant>& require = scenario.plan.require;
  if (std::ranges::count(require, required) == 0) require.push_back(required);
  return absl::OkStatus();
} catch (const Mistake& mistake) {
  return absl::InvalidArgumentError(mistake.cause);
}

}  // namespace hotfire::scenarios
