// Carries out one `errand` step, on connections of its own, and notes an answer that is wrong.
#pragma once

#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::scenarios {

// It gives up at the first request that has no answer, or that may fail and does.
sim::Task<> RunErrand(sim::Host& host, const Plan& plan, Recorder& recorder, const Step& step);

}  // namespace hotfire::scenarios
