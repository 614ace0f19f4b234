// A repro file for people to read.
#pragma once

#include <cstdint>
#include <string>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

// As WriteRepro, less the keys that say "one", "none" or "the usual", such as `replicas: 1`. The
// file's `format` fixes what those default to, so it keeps its meaning in later versions.
std::string WriteBriefRepro(const Scenario& scenario, const Plan& plan, uint64_t digest);

}  // namespace hotfire::scenarios
