#include "hotfire/scenarios/cli/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/transfer.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::cli {
namespace {

using scenarios::Scenario;

constexpr std::string_view kTitle = "hotfire checkpoint\n";
constexpr std::string_view kExtension = ".checkpoint";
constexpr std::string_view kShardPrefix = "shard-";

std::string LineOfHash(std::string_view label, std::string_view bytes) {
  return fmt::format("{} {:016x}\n", label, sim::HashBytes(bytes));
}

const sim::StatusOr<std::string>& BuildLine() {
  static const auto line = []() -> sim::StatusOr<std::string> {
    const sim::StatusOr<std::string> program = ReadFile("/proc/self/exe");
    return program.ok() ? sim::StatusOr<std::string>(LineOfHash("build", *program)) : program;
  }();
  return line;
}

uint64_t FingerprintOf(const Scenario& scenario) {
  std::string text = WriteRepro(scenario, scenario.plan, scenario.digest);
  text += Encode(scenario.chaos) + Encode(scenario.is_repro);
  if (scenario.vary) text += Encode(*scenario.vary);
  for (const auto& [quantity, comparison, value] : scenario.expect) {
    text += fmt::format("{}{}{}\n", quantity, comparison, value);
  }
  return sim::HashBytes(text);
}

// One line for each thing that decides the result.
std::vector<std::string> TermsOf(const Checkpoint& checkpoint) {
  const bool counted = checkpoint.seeds != sim::SweepOptions::kEverySeed;
  std::vector<std::string> terms = {
      checkpoint.shard ? fmt::format("--shard I/{}", checkpoint.shard->count) : "no --shard",
      fmt::format("--seed {}", checkpoint.first_seed),
      counted ? fmt::format("--seeds {}", checkpoint.seeds) : "no --seeds",
      checkpoint.time ? "--for " + sim::ToString(*checkpoint.time) : "no --for",
      checkpoint.fail_fast ? "--fail-fast" : "no --fail-fast",
      checkpoint.nearby ? fmt::format("--nearby {}", *checkpoint.nearby) : "no --nearby",
      reports::Counted(checkpoint.scenarios.size(), "scenario")};
  for (const ScenarioProgress& scenario : checkpoint.scenarios) {
    terms.push_back(fmt::format("the scenario '{}'", scenario.totals.name));
  }
  return terms;
}

}  // namespace

Checkpoint CheckpointFor(const Arguments& arguments, const sim::SweepOptions& options,
                         std::span<const Scenario> inputs) {
  Checkpoint checkpoint{.first_seed = options.first_seed,
                        .seeds = options.seeds,
                        .time = arguments.time,
                        .fail_fast = arguments.fail_fast,
                        .nearby = arguments.nearby,
                        .shard = arguments.shard};
  for (const Scenario& scenario : inputs) {
    checkpoint.scenarios.push_back({.fingerprint = FingerprintOf(scenario),
                                    .is_repro = scenario.is_repro,
                                    .totals = TotalsFor(scenario)});
    // A repro file has the name of the scenario that it came from.
    const bool is_ambiguous = (scenario.is_repro && inputs.size() > 1) ||
                              std::ranges::count(inputs, scenario.name, &Scenario::name) > 1;
    if (is_ambiguous) checkpoint.scenarios.back().totals.file = scenario.file;
  }
  return checkpoint;
}

std::optional<std::string> DifferenceOf(const Checkpoint& one, const Checkpoint& other) {
  const std::vector<std::string> ones = TermsOf(one);
  const std::vector<std::string> others = TermsOf(other);
  if (const auto [a, b] = std::ranges::mismatch(ones, others); a != ones.end()) {
    return fmt::format("one has {} and the other {}", *a, *b);
  }
  for (size_t index = 0; index < one.scenarios.size(); ++index) {
    if (one.scenarios[index].fingerprint == other.scenarios[index].fingerprint) continue;
    return fmt::format("the scenario '{}' differs, in its file or by --set or --require",
                       one.scenarios[index].totals.name);
  }
  return std::nullopt;
}

std::string FileNameOf(const Checkpoint& checkpoint) {
  if (checkpoint.shard) {
    return fmt::format("{}{}{}", kShardPrefix, checkpoint.shard->index, kExtension);
  }
  std::string sweep = Encode(TermsOf(checkpoint));
  for (const ScenarioProgress& scenario : checkpoint.scenarios) {
    sweep += Encode(scenario.fingerprint);
  }
  return fmt::format("sweep-{:08x}{}", sim::HashBytes(sweep) >> 32, kExtension);
}

bool IsShardFile(const std::filesystem::path& file) {
  return file.extension() == kExtension && file.filename().string().starts_with(kShardPrefix);
}

sim::Status WriteCheckpoint(const Arguments& arguments, const Checkpoint& checkpoint) {
  if (!BuildLine().ok()) return BuildLine().status();
  const std::string body = Encode(checkpoint);
  const auto content = [&](const OutFolder::Sink& sink) {
    sink(std::string(kTitle) + *BuildLine() + LineOfHash("content", body));
    sink(body);
  };
  return OutFolder(arguments).WriteFile(FileNameOf(checkpoint), content).status();
}

sim::StatusOr<Checkpoint> ReadCheckpoint(const std::filesystem::path& file) {
  if (!BuildLine().ok()) return BuildLine().status();
  const sim::StatusOr<std::string> bytes = ReadFile(file);
  if (!bytes.ok()) return bytes.status();
  std::string_view rest = *bytes;
  const auto take_line = [&] {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    return line;
  };
  const std::string_view title = take_line();
  const std::string_view build = take_line();
  const std::string_view content = take_line();
  if (title != kTitle || content != LineOfHash("content", rest)) {
    return absl::DataLossError(fmt::format("{} is damaged or cut short", file.string()));
  }
  if (build != *BuildLine()) {
    return absl::FailedPreconditionError(
        fmt::format("{} was written by another build of hotfire", file.string()));
  }
  return Decode<Checkpoint>(rest);
}

reports::ScenarioReport ReportOf(const Checkpoint& checkpoint, ScenarioProgress scenario) {
  const bool stopped = checkpoint.fail_fast && !scenario.totals.failures.empty();
  reports::ScenarioReport report = ReportOf(std::move(scenario.totals), scenario.digest,
                                            scenario.swept && !checkpoint.shard && !stopped);
  report.repeated = scenario.repeated;
  report.finished = scenario.swept;
  return report;
}

}  // namespace hotfire::cli
