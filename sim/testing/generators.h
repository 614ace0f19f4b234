// RapidCheck generators of fault schedules. A failure shrinks to the few faults that cause it.
//
//   RC_GTEST_PROP(Store, KeepsItsKeys, ()) {
//     const FaultSchedule schedule = *FaultSchedules({.nodes = {"a", "b"}});
//     World world({.seed = schedule.seed});
//     ...
//     Apply(schedule, world);
//   }
#pragma once

#include <rapidcheck.h>

#include "hotfire/sim/testing/fault_schedule.h"

namespace hotfire::sim {

// RapidCheck's size scales the number of faults, up to `space.most`. Throws as DrawFaults does.
rc::Gen<FaultSchedule> FaultSchedules(FaultSpace space);

}  // namespace hotfire::sim
