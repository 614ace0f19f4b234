// The scenarios that a command line names.
#pragma once

#include <string_view>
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

// The one run that `command` is to make, as a repro: that of a repro file, or a scenario's --seed.
sim::StatusOr<scenarios::Scenario> LoadOneRun(const Arguments& arguments, std::string_view command);

}  // namespace hotfire::cli
