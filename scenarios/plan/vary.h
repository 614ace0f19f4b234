// `vary: true`: each seed draws what the scenario's file leaves out.
#pragma once

#include <cstdint>

#include "hotfire/scenarios/plan/dice.h"
#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

// `written` must be valid, and so is the result.
Plan Vary(const Plan& written, Variation open, uint64_t seed);

// Its parts, in the order that they are drawn. They may leave a flaw, where the file rules out what
// they drew.
void VaryBrokerSettings(Dice& dice, Variation open, Plan& plan);
void VaryWorkload(Dice& dice, Variation open, Plan& plan);
void VaryScans(Dice& dice, Variation open, Plan& plan);
void VaryClientSettings(Dice& dice, Plan& plan);

}  // namespace hotfire::scenarios
