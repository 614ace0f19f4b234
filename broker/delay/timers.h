// Delivers the messages that wait in rmq_sys_wheel_timer. The wheel is in memory, and a start
// rebuilds it from that topic's queue and a checkpoint.
#pragma once

#include <absl/container/btree_set.h>

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/delay/timer_progress.h"
#include "hotfire/broker/protocol/config_file.h"

namespace hotfire::broker {

class Timers {
 public:
  explicit Timers(const Courier& courier);

  // Once, before the first Start.
  sim::Task<sim::Status> Load();
  // A slave in controller mode replaces it with its master's.
  ConfigFile<TimerProgress>& progress() { return progress_; }

  // Whether it has released each message below `offset` that was due by `millis`.
  bool HasFired(int64_t offset, int64_t millis) const {
    return known_ >= offset && (wheel_.empty() || wheel_.begin()->slot >= millis);
  }

  // To be awaited before the broker takes any message.
  sim::Task<sim::Status> Start();
  // Saves its progress.
  sim::Task<sim::Status> Stop();

 private:
  bool enabled() const {
    return courier_.settings().version.has_timers && courier_.settings().timer_wheel_enable;
  }
  int64_t precision() const { return courier_.settings().timer_precision_ms.count(); }
  int64_t SlotOf(const Record& record) const;

  sim::Task<> KeepFiring();
  sim::Task<sim::Status> ReadNew();
  sim::Task<sim::Status> FireDue();
  sim::Task<sim::Status> Fire(Timer timer);

  sim::Host& host_;
  const Courier& courier_;
  ConsumeQueue& queue_;
  ConfigFile<TimerProgress> progress_;
  int64_t known_ = 0;  // The messages before this offset are in the wheel, or have fired.
  absl::btree_set<Timer> wheel_;
  absl::btree_set<int64_t> offsets_;                           // Of those in the wheel.
  absl::btree_set<std::pair<int64_t, std::string>> recalled_;  // By slot and key.
  sim::Mutex firing_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
