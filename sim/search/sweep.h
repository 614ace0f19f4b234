// Runs a program under many seeds in forked worker processes. A crash, a failed assertion, an
// uncaught exception, an endless loop or endless growth is the failure of that seed, and the sweep
// goes on.
//
//   const auto summary = Sweep({.seeds = 1000}, [](uint64_t seed, const Observers& observers) {
//     World world({.seed = seed, .observers = observers});
//     ...
//     return Outcome{.digest = world.digest(), .failure = lost ? "a write was lost" : ""};
//   });
//   std::puts(ToString(summary.value()).c_str());
//   return summary->passed() ? 0 : 1;
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::sim {

// Of a sweep's seeds, every `count`th, after the first `index`.
struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;
};

// When a run that does not return has hung.
struct HangLimits {
  // CPU time with no heartbeat, so a loaded machine raises no alarm. A run gets as much again as
  // it had used before, since a long one may take long over its final checks.
  Duration stall = std::chrono::seconds(10);
  // Real time in which the run uses no CPU at all, as in a deadlock.
  Duration blocked = std::chrono::seconds(60);
  // CPU time in all. Only this ends a run whose events go on for ever.
  std::optional<Duration> run;
};

struct SweepOptions {
  static constexpr uint64_t kEverySeed = std::numeric_limits<uint64_t>::max();
  static constexpr unsigned kMostJobs = 512;

  uint64_t first_seed = 1;
  uint64_t seeds = 100;  // Over all shards. kEverySeed leaves the end to `time_limit`.
  unsigned jobs = 0;     // Worker processes. Zero is one for each core.
  Shard shard;
  uint64_t done = 0;  // So many of the shard's seeds were run before, and are left out.
  // No seed but the first starts after this much real time. Those that have started finish.
  std::optional<Duration> time_limit;
  std::optional<uint64_t> stop_after_failures;
  // The share of seeds that run twice and must do the same. Unless it is zero, `first_seed` does.
  Chance repeated = Chance::Percent(2);
  HangLimits hang;
  // In bytes; by default all that is usable. A run that takes over half of it fails, and workers
  // that together take over three quarters end the sweep.
  std::optional<uint64_t> memory;

  // These are called in the calling process: the first for each seed, in seed order, and the
  // second many times a second. A sweep that it cancels ends at once and has not passed.
  std::function<void(const SeedResult&)> on_result;
  std::function<bool()> cancelled;
};

struct SweepSummary {
  static constexpr size_t kMostFailuresKept = 100;

  bool passed() const { return runs > 0 && failed == 0 && !cancelled; }

  uint64_t runs = 0;
  uint64_t failed = 0;
  uint64_t repeated = 0;
  // Of each run's digest and place in the sweep. That of a lone seed is the run's own, and those
  // of the shards add up to that of the whole.
  uint64_t digest = 0;
  Duration cpu{0};
  bool cancelled = false;
  std::vector<SeedResult> failures;  // The first of them.
};

// Fails with kInvalidArgument for options that name no seed or are out of range, and otherwise
// only if workers cannot be started, are killed between seeds or exhaust the memory. No worker
// outlives the call or the calling thread. As with any fork, no other thread may hold a lock that
// the program needs.
StatusOr<SweepSummary> Sweep(const SweepOptions& options, const SeedProgram& program);

// How many seeds fall to the shard, done or not. Fails as Sweep does for bad options.
StatusOr<uint64_t> CountSeeds(const SweepOptions& options);

// Whether a sweep runs that seed twice.
bool IsRepeated(const SweepOptions& options, uint64_t seed);

// What the run adds to its sweep's digest.
uint64_t ShareOfDigest(const SweepOptions& options, const SeedResult& result);

// A line of totals, then the first few failures with their seeds.
std::string ToString(const SweepSummary& summary);

}  // namespace hotfire::sim
