// hotfire merge: joins the shards of one sweep into what a single machine would have found.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "hotfire/scenarios/cli/checkpoint.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/conclusion.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/shrinking.h"
#include "hotfire/scenarios/cli/tally.h"

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;

struct Shard {
  fs::path file;
  Checkpoint checkpoint;
};

using Shards = std::map<uint64_t, Shard>;  // By index.

template <typename... Values>
sim::Status Refusal(fmt::format_string<Values...> format, Values&&... values) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Values>(values)...));
}

sim::StatusOr<std::vector<fs::path>> ShardFilesIn(const std::string& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (IsShardFile(entry->path())) files.push_back(entry->path());
  }
  if (error) return Refusal("{}: {}", folder, error.message());
  if (files.empty()) {
    return Refusal("{} holds no shard; merge takes the --out folders of 'run --shard I/N'", folder);
  }
  std::ranges::sort(files);
  return files;
}

sim::Status AddShard(const fs::path& file, Shards& shards) {
  sim::StatusOr<Checkpoint> checkpoint = ReadCheckpoint(file);
  if (!checkpoint.ok()) return checkpoint.status();
  if (!checkpoint->shard) return Refusal("{} is not of a shard", file.string());
  const auto [index, count] = *checkpoint->shard;
  if (!shards.empty()) {
    const Shard& first = shards.begin()->second;
    if (const auto difference = DifferenceOf(first.checkpoint, *checkpoint)) {
      return Refusal("{} and {} are not of the same sweep: {}", first.file.string(), file.string(),
                     *difference);
    }
  }
  if (const auto twin = shards.find(index); twin != shards.end()) {
    return Refusal("shard {}/{} is given twice: {} and {}", index, count,
                   twin->second.file.string(), file.string());
  }
  if (!checkpoint->finished) {
    return Refusal("shard {}/{} in {} is unfinished; running its command again resumes it", index,
                   count, file.parent_path().string());
  }
  for (ScenarioProgress& scenario : checkpoint->scenarios) {
    for (reports::Failure& failure : scenario.totals.failures) {
      // The folder may have come from another machine.
      failure.repro = file.parent_path() / fs::path(failure.repro).filename();
      std::error_code error;
      if (fs::is_regular_file(failure.repro, error)) continue;
      return Refusal("{} is missing, the repro file of seed {}", failure.repro, failure.seed);
    }
  }
  shards.emplace(index, Shard{file, *std::move(checkpoint)});
  return {};
}

sim::StatusOr<Shards> ReadShards(const std::vector<std::string>& folders) {
  Shards shards;
  for (const std::string& folder : folders) {
    const sim::StatusOr<std::vector<fs::path>> files = ShardFilesIn(folder);
    if (!files.ok()) return files.status();
    for (const fs::path& file : *files) {
      if (sim::Status status = AddShard(file, shards); !status.ok()) return status;
    }
  }
  const uint64_t count = shards.begin()->second.checkpoint.shard.value().count;
  const uint64_t missing = count - shards.size();
  if (missing == 0) return shards;
  constexpr uint64_t kMostNamed = 20;
  std::string names;
  for (uint64_t index = 0, named = 0; named < std::min(missing, kMostNamed); ++index) {
    if (!shards.contains(index)) names += fmt::format("{}{}/{}", named++ ? ", " : "", index, count);
  }
  return Refusal("{} of {} shards {} missing: {}{}", missing, count, missing == 1 ? "is" : "are",
                 names, missing > kMostNamed ? ", ..." : "");
}

Checkpoint Join(Shards shards) {
  Checkpoint whole = std::move(shards.extract(shards.begin()).mapped().checkpoint);
  whole.shard.reset();
  for (auto& [index, shard] : shards) {
    whole.no_shrink = whole.no_shrink && shard.checkpoint.no_shrink;
    for (size_t place = 0; place < whole.scenarios.size(); ++place) {
      ScenarioProgress& all = whole.scenarios[place];
      ScenarioProgress& part = shard.checkpoint.scenarios[place];
      // Each shard has run a repro file, and it counts once.
      if (all.is_repro) continue;
      all.digest += part.digest;
      all.repeated += part.repeated;
      AddTotals(std::move(part.totals), all.totals);
    }
  }
  return whole;
}

sim::Status CopyRepros(const Arguments& arguments, reports::ScenarioReport& scenario) {
  for (reports::Failure& failure : scenario.failures) {
    const sim::StatusOr<std::string> text = ReadFile(failure.repro);
    sim::Status status =
        text.ok() ? SaveRepro(arguments, scenario.name, *text, failure) : text.status();
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace

ExitStatus Merge(const Arguments& arguments) {
  sim::StatusOr<Shards> shards = ReadShards(arguments.scenarios);
  if (!shards.ok()) return BadInput(shards.status());
  if (const sim::Status status = Begin(arguments); !status.ok()) return CannotBegin(status);
  Checkpoint whole = Join(*std::move(shards));
  reports::Report report;
  sim::Status status;
  for (ScenarioProgress& progress : whole.scenarios) {
    const bool is_repro = progress.is_repro;
    reports::ScenarioReport scenario = ReportOf(whole, std::move(progress));
    const bool stopped = whole.fail_fast && !scenario.failures.empty();
    if ((whole.time || stopped) && !is_repro) {
      scenario.notes.emplace_back(
          "each shard stopped by itself, so the seeds that were run may have gaps between them");
    }
    status = CopyRepros(arguments, scenario);
    if (status.ok() && !whole.no_shrink) status = ShrinkFindings(arguments, scenario);
    Present(arguments, std::move(scenario), whole.scenarios.size(), report);
    if (!status.ok() || stopped) break;
  }
  return Conclude(arguments, std::move(report), whole.scenarios.size(), status);
}

}  // namespace hotfire::cli
