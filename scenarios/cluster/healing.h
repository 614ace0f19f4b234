// Chooses the nodes that `final-heal: quorum` heals.
#pragma once

#include <span>
#include <vector>

#include "hotfire/model/history.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {

// How the faults that still hold bear on a node, from the least to the worst.
enum class Condition : uint8_t { kSound, kImpaired, kGone };

// By node, whether it is to be healed: the fewest controllers and brokers with which the settings
// promise progress, and every nameserver and client. A node that is sound always is.
std::vector<bool> ChooseQuorum(std::span<const PlannedNode> nodes, const model::History& history,
                               std::span<const Condition> conditions);

}  // namespace hotfire::scenarios
