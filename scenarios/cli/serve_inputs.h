// What the command line of `hotfire serve` asks to have served.
#pragma once

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// The scenario that it names or, with no topics and no clients, the cluster of its conf files.
sim::StatusOr<scenarios::Scenario> LoadServed(const Arguments& arguments);

}  // namespace hotfire::cli
