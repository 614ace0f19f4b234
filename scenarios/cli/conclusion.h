// How run, merge and shrink begin and end their reports.
#pragma once

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// Catches signals, and calls PublishUnfinished.
sim::Status Begin(const Arguments& arguments);

// Adds one of `total` scenarios to the report, and prints it.
void Present(const Arguments& arguments, reports::ScenarioReport scenario, size_t total,
             reports::Report& report);

// Writes the report's files, and prints its end. `status` is that of the work.
ExitStatus Conclude(const Arguments& arguments, reports::Report report, size_t total,
                    sim::Status status);

}  // namespace hotfire::cli
