// What each node holds at the moment that a run stops.
#pragma once

#include <string>

#include "hotfire/scenarios/trace/tracer.h"

namespace hotfire::scenarios {

// A few lines for each node, from its disk and from what its frames have shown.
std::string DescribeNodes(const TracedRun& run);

}  // namespace hotfire::scenarios
