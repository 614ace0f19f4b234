#include "hotfire/sim/search/sweep.h"

#include <absl/container/btree_map.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "hotfire/sim/search/board.h"
#include "hotfire/sim/search/memory.h"
#include "hotfire/sim/search/worker.h"
#include "hotfire/sim/search/worker_process.h"

namespace hotfire::sim {
namespace {

using internal::Board;
using internal::WorkerProcess;
using Clock = std::chrono::steady_clock;

// Those that this process may use, which a batch system may have narrowed.
unsigned CountCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return Board::kSlots;  // Too many for it.
  return std::min<unsigned>(CPU_COUNT(&cores), Board::kSlots);
}

// Hands seeds to workers, replaces those that die, and puts their results in order.
class Sweeper {
 public:
  Sweeper(const SweepOptions& options, const SeedProgram& program, uint64_t count, Board& board)
      : job_{.options = options,
             .program = program,
             .count = count,
             .board = board,
             .memory = options.memory.value_or(UsableMemory()),
             .workers = std::min<uint64_t>(options.jobs == 0 ? CountCores() : options.jobs, count)},
        workers_(job_.workers) {}

  StatusOr<SweepSummary> Run() {
    const SweepOptions& options = job_.options;
    const Clock::time_point start = Clock::now();
    do {
      for (size_t slot = 0; slot < workers_.size(); ++slot) {
        if (Status status = Tend(slot); !status.ok()) return status;
      }
      Deliver();
      if (Status status = CheckMemory(); !status.ok()) return status;
      summary_.cancelled = options.cancelled && options.cancelled();
      const auto elapsed = std::chrono::duration_cast<Duration>(Clock::now() - start);
      if (options.time_limit && elapsed >= *options.time_limit) job_.board.closed = true;
    } while (!summary_.cancelled && !HasEnoughFailures() && Wait());
    return std::move(summary_);
  }

 private:
  Status Tend(size_t slot) {
    std::unique_ptr<WorkerProcess>& worker = workers_[slot];
    if (worker != nullptr) {
      auto results = worker->Collect();
      if (!results.ok()) return results.status();
      for (SeedResult& result : *results) waiting_.emplace(result.seed, std::move(result));
      if (worker->ended()) worker.reset();
    }
    if (worker != nullptr || !job_.IsOpen(job_.board.next)) return {};
    auto started = WorkerProcess::Start(job_, job_.board.slots.at(slot));
    if (!started.ok()) return started.status();
    worker = *std::move(started);
    return {};
  }

  // No one seed is to blame for this, and with fewer jobs all might pass.
  Status CheckMemory() const {
    uint64_t held = 0;
    for (const auto& worker : workers_) held += worker == nullptr ? 0 : worker->memory();
    if (held <= job_.memory / 4 * 3) return {};
    return absl::ResourceExhaustedError(
        fmt::format("out of memory: {} jobs took over three quarters of {}, so use fewer",
                    workers_.size(), InMebibytes(job_.memory)));
  }

  void Deliver() {
    while (!waiting_.empty() && waiting_.begin()->first == job_.SeedAt(summary_.runs) &&
           !HasEnoughFailures()) {
      const SeedResult& result = waiting_.begin()->second;
      Add(result);
      if (job_.options.on_result) job_.options.on_result(result);
      waiting_.erase(waiting_.begin());
    }
    job_.board.delivered = summary_.runs;
  }

  void Add(const SeedResult& result) {
    summary_.digest += ShareOfDigest(job_.options, result);
    summary_.cpu += result.cpu;
    if (result.returned() && IsRepeated(job_.options, result.seed)) ++summary_.repeated;
    ++summary_.runs;
    if (result.passed()) return;
    if (++summary_.failed <= SweepSummary::kMostFailuresKept) summary_.failures.push_back(result);
  }

  bool HasEnoughFailures() const {
    const std::optional<uint64_t>& enough = job_.options.stop_after_failures;
    return enough && summary_.failed >= *enough;
  }

  // Sleeps until a worker ends or for a moment. False if none is left. Results do not end the
  // sleep, since waking for each would cost a short run a good part of its time.
  bool Wait() const {
    std::vector<pollfd> pipes;
    int millis = 10;
    for (const auto& worker : workers_) {
      if (worker == nullptr) continue;
      pipes.push_back({.fd = worker->pipe(), .events = 0, .revents = 0});
      if (worker->talkative()) millis = 1;
    }
    if (pipes.empty()) return false;
    poll(pipes.data(), pipes.size(), millis);
    return true;
  }

  internal::Job job_;
  std::vector<std::unique_ptr<WorkerProcess>> workers_;
  absl::btree_map<uint64_t, SeedResult> waiting_;  // For earlier seeds to finish.
  SweepSummary summary_;
};

}  // namespace

StatusOr<uint64_t> CountSeeds(const SweepOptions& options) {
  const auto [index, count] = options.shard;
  uint64_t seeds = options.seeds;
  if (seeds == 0) return absl::InvalidArgumentError("a sweep needs at least one seed");
  if (const uint64_t later = SweepOptions::kEverySeed - options.first_seed; seeds - 1 > later) {
    if (seeds != SweepOptions::kEverySeed) {
      return absl::InvalidArgumentError(
          fmt::format("the seeds go past the largest, which is {}", SweepOptions::kEverySeed));
    }
    seeds = later + 1;
  }
  if (index >= count) {
    return absl::InvalidArgumentError(
        fmt::format("there is no shard {}/{}: shards count from 0 to N-1", index, count));
  }
  if (index >= seeds) {
    return absl::InvalidArgumentError(
        fmt::format("shard {}/{} is empty: there are more shards than seeds", index, count));
  }
  if (options.jobs > SweepOptions::kMostJobs) {
    return absl::InvalidArgumentError(
        fmt::format("a sweep takes at most {} jobs", SweepOptions::kMostJobs));
  }
  return (seeds - 1 - index) / count + 1;
}

bool IsRepeated(const SweepOptions& options, uint64_t seed) {
  if (seed == options.first_seed) return options.repeated.per_million > 0;
  return Random(seed).Fork("repeated").Happens(options.repeated);
}

uint64_t ShareOfDigest(const SweepOptions& options, const SeedResult& result) {
  const uint64_t place = result.seed - options.first_seed;
  return result.digest * (place == 0 ? 1 : Random(place).Next() | 1);
}

StatusOr<SweepSummary> Sweep(const SweepOptions& options, const SeedProgram& program) {
  const StatusOr<uint64_t> count = CountSeeds(options);
  if (!count.ok()) return count.status();
  const StatusOr<internal::SharedBoard> board = internal::MapBoard();
  if (!board.ok()) return board.status();
  return Sweeper(options, program, *count - std::min(*count, options.done), **board).Run();
}

std::string ToString(const SweepSummary& summary) {
  constexpr size_t kMostShown = 5;
  std::string text = fmt::format("{}{} of {} seeds failed", summary.cancelled ? "cancelled; " : "",
                                 summary.failed, summary.runs);
  if (summary.passed()) text = fmt::format("{0} of {0} seeds passed", summary.runs);
  const size_t shown = std::min(summary.failures.size(), kMostShown);
  for (const SeedResult& failure : std::span(summary.failures).first(shown)) {
    text += fmt::format("\n  seed {}: {}", failure.seed, failure.message);
  }
  if (summary.failed > shown) text += fmt::format("\n  and {} more", summary.failed - shown);
  return text;
}

}  // namespace hotfire::sim
