// The probes and fault points that a scenario can name, and the nodes that reach them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/sim/runtime/site.h"

namespace hotfire::scenarios {

// Sorted, so that nothing depends on the order in which the program was linked.
std::vector<std::string_view> SiteNames(sim::SiteKind kind);

// Brokers for store.* and broker.*, controllers for controller.* and raft.*, and consumers for
// client.*. Empty for any other name.
std::optional<NodeKind> WhoReaches(std::string_view fault_point);

// Of consumers only those that push do, on whichever node they run.
bool Reaches(const Plan& plan, const PlannedNode& node, std::string_view fault_point);

}  // namespace hotfire::scenarios
