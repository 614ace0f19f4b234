// The memory that a sweep shares with its workers. What a worker notes here survives its death.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/search/sweep.h"

namespace hotfire::sim::internal {

enum class Activity : uint8_t { kBetweenSeeds, kRunning, kRepeating, kRetired };

// One worker's notes, on a cache line of their own.
struct alignas(64) Slot {
  std::atomic<Activity> activity;
  std::atomic<uint64_t> seed;
  std::atomic<uint64_t> runs;  // Begun, repeats included.
  std::atomic<uint64_t> heartbeat;
};

struct Board {
  static constexpr unsigned kSlots = SweepOptions::kMostJobs;

  std::atomic<uint64_t> next;       // How many seeds workers have taken.
  std::atomic<uint64_t> delivered;  // How many results the caller has had.
  std::atomic<bool> closed;         // No further seed is to start.
  std::array<Slot, kSlots> slots;
};

static_assert(std::atomic<uint64_t>::is_always_lock_free, "a lock would not span processes");

using SharedBoard = std::unique_ptr<Board, void (*)(Board*)>;

StatusOr<SharedBoard> MapBoard();

}  // namespace hotfire::sim::internal
