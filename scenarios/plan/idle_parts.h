// Parts of a scenario that are valid but can have no effect, so that its runs pass more easily than
// its author thinks.
#pragma once

#include <string>
#include <vector>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

// A sentence on each.
std::vector<std::string> IdlePartsOf(const Scenario& scenario);

}  // namespace hotfire::scenarios
