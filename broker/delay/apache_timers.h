// Hands the timers' progress over between this broker and Apache's, through config/timercheck, so
// that either can open the other's store and not fire everything again.
#pragma once

#include "hotfire/broker/delay/timer_progress.h"
#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {

// Adds what Apache has fired, if it has run on this store.
sim::Task<sim::Status> AdoptApacheProgress(sim::Disk& disk, TimerProgress& progress);

// Has Apache build a new wheel from the timer topic's offset `first` on.
sim::Task<sim::Status> LeaveProgressForApache(sim::Disk& disk, int64_t first, int64_t now_millis);

}  // namespace hotfire::broker
