// Random faults, drawn before the run as ordinary steps so that a repro file can list them.
#pragma once

#include <cstdint>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

// The scenario's Plan with this seed, with what `vary` draws from it and, after its own steps,
// those that `chaos` draws: about one for each 15 s of the duration, and at least one.
Plan PlanFor(const Scenario& scenario, uint64_t seed);

}  // namespace hotfire::scenarios
