// What a worker process does: it takes seeds from the board and writes their results to a pipe.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "hotfire/sim/search/board.h"
#include "hotfire/sim/search/sweep.h"

namespace hotfire::sim::internal {

// One sweep. An index counts from 0 the seeds that its shard has yet to run.
struct Job {
  uint64_t SeedAt(uint64_t index) const {
    return options.first_seed + options.shard.index + (options.done + index) * options.shard.count;
  }
  bool IsOpen(uint64_t index) const { return index < count && (index == 0 || !board.closed); }

  const SweepOptions& options;
  const SeedProgram& program;
  uint64_t count;
  Board& board;
  uint64_t memory;
  uint64_t workers;
};

// To be called in a process that `parent` has just forked.
[[noreturn]] void BecomeWorker(const Job& job, Slot& slot, pid_t parent, int pipe) noexcept;

}  // namespace hotfire::sim::internal
