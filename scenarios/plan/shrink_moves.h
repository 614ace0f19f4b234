// The ways in which a Plan can be made smaller. Every move leaves a Plan that has no flaw.
#pragma once

#include <vector>

#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/search/shrink.h"

namespace hotfire::scenarios {

// All of the moves, in the order that gains the most from the fewest runs.
std::vector<sim::Stage<Plan>> ShrinkStages();

namespace internal {

// An edit need not check its work: it counts as a move only where it yields another valid Plan.
using Edit = std::function<void(Plan&)>;
using Edits = std::vector<Edit>;

std::vector<Step> InTimeOrder(const std::vector<Step>& steps);

// Of shrink_parts.cc: these take things away.
Edits DropSteps(const Plan& plan);
Edits DropClients(const Plan& plan);
Edits DropNodes(const Plan& plan);
Edits DropSettings(const Plan& plan);

// Of shrink_amounts.cc: these make what is left shorter, milder and plainer.
Edits EndEarly(const Plan& plan);
Edits ThinHeavyLoad(const Plan& plan);
Edits Shorten(const Plan& plan);
Edits SimplifyWorkload(const Plan& plan);
Edits SimplifySteps(const Plan& plan);

}  // namespace internal
}  // namespace hotfire::scenarios
