// How far `run` has come, as a file in --out. A later `run` resumes from it, and `merge` joins
// those of a sweep's shards. Only the build that wrote one can read it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/totals.h"

namespace hotfire::cli {

struct ScenarioProgress {
  uint64_t fingerprint = 0;  // Of all that decides its runs, with --set and --require.
  bool is_repro = false;
  bool swept = false;
  uint64_t digest = 0;
  uint64_t repeated = 0;
  Totals totals;
};

struct Checkpoint {
  uint64_t first_seed = 0;
  uint64_t seeds = 0;
  std::optional<sim::Duration> time;
  bool fail_fast = false;
  std::optional<uint64_t> nearby;
  std::optional<sim::Shard> shard;
  std::vector<ScenarioProgress> scenarios;

  bool no_shrink = false;
  sim::Duration elapsed{0};  // Real time spent on seeds.
  bool finished = false;
};

// Of a sweep that has yet to begin.
Checkpoint CheckpointFor(const Arguments& arguments, const sim::SweepOptions& options,
                         std::span<const scenarios::Scenario> inputs);

// What makes them checkpoints of different sweeps, if anything does. The shard's index does not.
std::optional<std::string> DifferenceOf(const Checkpoint& one, const Checkpoint& other);

// A shard's is named by its index. Any other is named by its sweep, so that a different command in
// the same folder leaves it alone.
std::string FileNameOf(const Checkpoint& checkpoint);
bool IsShardFile(const std::filesystem::path& file);

sim::Status WriteCheckpoint(const Arguments& arguments, const Checkpoint& checkpoint);
// A failure's message names the file and the cause. It is kNotFound if there is no such file.
sim::StatusOr<Checkpoint> ReadCheckpoint(const std::filesystem::path& file);

// `scenario` is one of the checkpoint's.
reports::ScenarioReport ReportOf(const Checkpoint& checkpoint, ScenarioProgress scenario);

}  // namespace hotfire::cli
