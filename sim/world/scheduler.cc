#include "hotfire/sim/world/scheduler.h"

#include <stdexcept>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::sim {
namespace {

constexpr uint64_t kMostEventsInOneInstant = 50'000'000;

}  // namespace

void Scheduler::Unpause(Lane& lane) {
  lane.paused = false;
  while (!lane.parked.empty()) Wake(lane.parked.PopFront(), lane, Duration(0));
}

void Scheduler::RunTo(Duration time) {
  HOTFIRE_ASSERT(running_ == nullptr);
  time = std::clamp(time, now(), Duration(Calendar::kEnd));
  while (Step(time)) {
  }
  calendar_.SkipTo(time.count());
}

void Scheduler::RunInterrupts() {
  while (!interrupts_.empty()) {
    const std::function<void()> action = std::move(interrupts_.front());
    interrupts_.erase(interrupts_.begin());
    action();
  }
}

void Scheduler::Beat() {
  if (heartbeat_ != nullptr) heartbeat_->fetch_add(1, std::memory_order_relaxed);
  const bool time_moved = std::exchange(last_beat_, now()) != now();
  events_in_one_instant_ = time_moved ? 0 : events_in_one_instant_ + kEventsPerBeat;
  if (events_in_one_instant_ > kMostEventsInOneInstant) {
    throw std::runtime_error("endless loop: tasks keep running while time stands at " +
                             ToString(now()));
  }
}

}  // namespace hotfire::sim
