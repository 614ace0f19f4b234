// The scenarios that a command line names.
#pragma once

#include <vector>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// --set and --require.
sim::Status ApplyOptions(const Arguments& arguments, scenarios::Scenario& scenario);

// All of them, with --set and --require applied, so that a mistake in the last shows before the
// first is run.
sim::StatusOr<std::vector<scenarios::Scenario>> LoadInputs(const Arguments& arguments);

}  // namespace hotfire::cli
