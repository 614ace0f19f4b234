// One node's monotonic and wall clocks, which can be off, drift and step.
#pragma once

#include <cstdint>

#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/world/options.h"
#include "hotfire/sim/world/scheduler.h"

namespace hotfire::sim {

class VirtualClock {
 public:
  VirtualClock(Scheduler& scheduler, uint32_t node, const ClockOptions& options, Random random);

  // Moves the wall clock, and leaves the monotonic one alone.
  void Step(Duration by);

  // Has both clocks gain this many microseconds a second, or lose them. Timers that are already
  // set keep their time.
  void SetDrift(int64_t per_million);

  Instant Now() const {
    const Duration elapsed = scheduler_.now() - drifting_since_;
    return reading_then_ + (drift_ == 0 ? elapsed : Drifted(elapsed));
  }
  WallTime ReadWall();
  // Draws nothing, and so is safe for observers.
  WallTime PeekWall() const { return wall_at_zero_ + Now().time_since_epoch(); }

  // The world's time in which this clock advances by at least `local`.
  Duration ToWorld(Duration local) const { return drift_ == 0 ? local : Undrifted(local); }

 private:
  Duration Drifted(Duration elapsed) const;
  Duration Undrifted(Duration local) const;

  int64_t drift_ = 0;
  Scheduler& scheduler_;
  Duration drifting_since_{0};
  Instant reading_then_;
  uint32_t node_;
  Chance tick_;
  Random random_;
  WallTime wall_at_zero_;
  WallTime last_read_ = WallTime::min();
};

}  // namespace hotfire::sim
