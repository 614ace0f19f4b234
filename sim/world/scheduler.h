// Runs a world's wakeups in time order, breaks ties by the seed, and keeps the digest.
#pragma once

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/runtime/wakeup.h"
#include "hotfire/sim/world/calendar.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::sim {

// Whose wakeups these are: one node's process, or the world's own machinery.
struct Lane {
  uint32_t node = 0;  // Zero for the world's.
  Random order{0};    // Ranks its wakeups, so that no other node's doings reorder them.
  bool paused = false;
  List<Wakeup> parked;  // Fell due during the pause.
  // If set, is given a wakeup's target one event early, to fetch what it will touch.
  void (*prefetch)(const void* target) = nullptr;
};

class Scheduler {
 public:
  Scheduler(TraceSink trace, std::atomic<uint64_t>* heartbeat)
      : trace_(std::move(trace)), heartbeat_(heartbeat) {}

  Duration now() const { return Duration(calendar_.now()); }
  Duration QuietUntil() const { return Duration(calendar_.QuietUntil()); }
  uint64_t digest() const { return digest_; }
  uint64_t events() const { return events_; }
  bool IsRunning(const Lane& lane) const { return running_ == &lane; }

  void Wake(Wakeup& wakeup, Lane& lane, Duration after) { Wake(wakeup, lane, after, lane.order); }
  void Wake(Wakeup& wakeup, Lane& lane, Duration after, Random& order) {
    Add(wakeup, lane, after, DrawRank(order));
  }
  // For the world's own machinery: ahead of all tasks and packets that are due with it.
  void WakeWorldFirst(Wakeup& wakeup, Duration after) { Add(wakeup, world_lane_, after, 0); }

  // Runs `wakeup` as the last act of the current event, which saves a trip through the calendar.
  void HandOver(Wakeup& wakeup, Lane& lane) {
    if (wakeup.pending()) wakeup.Cancel();
    if (lane.paused) return lane.parked.PushBack(wakeup);
    running_ = &lane;
    wakeup.Run();
  }

  void Unpause(Lane& lane);

  // Calls `action` as soon as the running task has suspended, before any other event.
  void Interrupt(std::function<void()> action) { interrupts_.push_back(std::move(action)); }

  // Runs one event that is due by `limit`, if there is one. Throws what a task left uncaught.
  bool Step(Duration limit) {
    Wakeup* wakeup = calendar_.Take(limit.count());
    if (wakeup == nullptr) return false;
    if (const Wakeup* next = calendar_.Guess()) {
      if (const auto prefetch = LaneOf(*next).prefetch) prefetch(next->target());
    }
    Lane& lane = LaneOf(*wakeup);
    if (lane.node != 0 && !lane.paused) Record(lane.node, EventKind::kWake, 0);
    {
      const absl::Cleanup finish = [this] { running_ = nullptr; };  // Even if an action throws.
      HandOver(*wakeup, lane);
    }
    if (!interrupts_.empty()) RunInterrupts();
    if (++events_ % kEventsPerBeat == 0) Beat();
    return true;
  }

  // Runs every event that is due by `time`, and leaves the clock there.
  void RunTo(Duration time);

  void Record(uint32_t node, EventKind kind, uint64_t detail) {
    const uint64_t stamp = FoldDigest(calendar_.now(), node << 8 | static_cast<uint8_t>(kind));
    digest_ = FoldDigest(digest_, stamp + detail);
    if (trace_) [[unlikely]]
      trace_({now(), detail, node, kind});
  }

 private:
  static constexpr uint64_t kEventsPerBeat = 4096;

  static Lane& LaneOf(const Wakeup& wakeup) { return *static_cast<Lane*>(wakeup.owner); }
  static uint32_t DrawRank(Random& order) { return 1 + order.Below(Calendar::kRanks - 1); }

  void Add(Wakeup& wakeup, Lane& lane, Duration after, uint32_t rank) {
    if (wakeup.pending()) wakeup.Cancel();
    const int64_t now = calendar_.now();
    wakeup.due = now + std::clamp<int64_t>(after.count(), 0, Calendar::kEnd - now);
    wakeup.owner = &lane;
    wakeup.rank = rank;
    calendar_.Add(wakeup);
  }

  void RunInterrupts();
  void Beat();

  uint64_t digest_ = 0;
  uint64_t events_ = 0;
  const Lane* running_ = nullptr;
  std::vector<std::function<void()>> interrupts_;
  TraceSink trace_;
  std::atomic<uint64_t>* heartbeat_;
  Duration last_beat_{-1};
  uint64_t events_in_one_instant_ = 0;
  Lane world_lane_;
  Calendar calendar_;
};

}  // namespace hotfire::sim
