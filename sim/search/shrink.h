// Makes a failing case smaller for as long as it fails in the same way. Candidates run in worker
// processes, so one that crashes or hangs is only a result. The outcome does not depend on `jobs`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::sim {

// Makes a case simpler, or returns false if it cannot. One that succeeds is tried again, on the new
// case, so no move may undo another.
template <typename Case>
using Move = std::function<bool(Case&)>;

template <typename Case>
struct Pass {
  // Called as the pass begins. Each move must bear with what those before it have done.
  std::function<std::vector<Move<Case>>(const Case&)> moves;
  // How many each candidate gets. A move shifts the timing, and another seed may restore it.
  uint64_t seeds = 1;
};

// Its passes take turns until none of them gains anything.
template <typename Case>
using Stage = std::vector<Pass<Case>>;

template <typename Case>
using CaseProgram = std::function<Outcome(const Case&, uint64_t seed, const Observers&)>;

struct ShrinkOptions {
  // Whether a candidate that failed did so as the original.
  std::function<bool(const SeedResult&)> is_same;
  // The search ends when it has used up either: runs, or the events that `events_of` finds in them.
  uint64_t runs = 2'000;
  uint64_t events = UINT64_MAX;
  std::function<uint64_t(const SeedResult&)> events_of;  // Called only for a run that returned.
  unsigned jobs = 0;
  std::function<bool()> cancelled;
};

template <typename Case>
struct Shrunk {
  Case smallest;
  SeedResult result;  // Its run, with the seed under which it fails.
  uint64_t runs = 0;
  Duration cpu{0};
  Status status;  // Not OK if it was cancelled or a worker could not be made. The rest still holds.
};

namespace internal {

// Runs candidates, and keeps the budget.
class Trials {
 public:
  Trials(const ShrinkOptions& options, const SeedResult& original)
      : options_(options), ending_(original.ending), original_cpu_(original.cpu) {}

  // The first of the program's "seeds" from 0 to `count` - 1 that fails as the original.
  std::optional<SeedResult> FirstSame(uint64_t count, const SeedProgram& program);

  bool ended() const {
    return !status_.ok() || spent_ >= options_.runs || events_ >= options_.events;
  }
  uint64_t runs() const { return runs_; }
  Duration cpu() const { return cpu_; }
  const Status& status() const { return status_; }

 private:
  void Charge(const SeedResult& result);

  const ShrinkOptions& options_;
  Ending ending_;
  Duration original_cpu_;
  uint64_t runs_ = 0;
  uint64_t spent_ = 0;  // Runs, of which one that hung counts as many.
  uint64_t events_ = 0;
  uint64_t last_events_ = 0;
  Duration cpu_{0};
  Status status_;
};

template <typename Case>
class Shrinker {
 public:
  Shrinker(Case failing, const SeedResult& result, const CaseProgram<Case>& program,
           const ShrinkOptions& options)
      : best_{std::move(failing), result},
        program_(program),
        trials_(options, result),
        used_seed_(result.seed) {}

  Shrunk<Case> Run(std::span<const Stage<Case>> stages) && {
    for (const Stage<Case>& stage : stages) {
      for (size_t turn = 0, idle = 0; idle < stage.size() && !trials_.ended(); ++turn) {
        idle = Make(stage[turn % stage.size()]) ? 0 : idle + 1;
      }
    }
    best_.runs = trials_.runs();
    best_.cpu = trials_.cpu();
    best_.status = trials_.status();
    return std::move(best_);
  }

 private:
  static constexpr size_t kBatch = 16;  // Candidates for which workers are forked at once.

  // Returns whether it gained anything.
  bool Make(const Pass<Case>& pass) {
    const std::vector<Move<Case>> moves = pass.moves(best_.smallest);
    // The seed that fails now comes first, and then some that no earlier pass has had.
    const auto seed_at = [&](uint64_t trial) {
      return trial % pass.seeds == 0 ? best_.result.seed : used_seed_ + trial % pass.seeds;
    };
    bool gained = false;
    for (size_t next = 0; next < moves.size() && !trials_.ended();) {
      std::vector<std::pair<size_t, Case>> batch;
      for (; next < moves.size() && batch.size() < kBatch; ++next) {
        Case candidate = best_.smallest;
        if (moves[next](candidate)) batch.emplace_back(next, std::move(candidate));
      }
      std::optional<SeedResult> same = trials_.FirstSame(
          batch.size() * pass.seeds, [&](uint64_t trial, const Observers& observers) {
            return program_(batch[trial / pass.seeds].second, seed_at(trial), observers);
          });
      if (!same) continue;
      std::tie(next, best_.smallest) = std::move(batch[same->seed / pass.seeds]);
      same->seed = seed_at(same->seed);
      best_.result = *std::move(same);
      gained = true;
    }
    used_seed_ += pass.seeds - 1;
    return gained;
  }

  Shrunk<Case> best_;
  const CaseProgram<Case>& program_;
  Trials trials_;
  uint64_t used_seed_;
};

}  // namespace internal

// `result` is the failure of `failing`, and has its seed.
template <typename Case>
Shrunk<Case> Shrink(Case failing, const SeedResult& result, const CaseProgram<Case>& program,
                    const std::vector<Stage<Case>>& stages, const ShrinkOptions& options) {
  return internal::Shrinker<Case>(std::move(failing), result, program, options).Run(stages);
}

}  // namespace hotfire::sim
