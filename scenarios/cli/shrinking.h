// Shrinks failing runs, and writes the smaller repro files.
#pragma once

#include <cstdint>
#include <optional>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// Shrinks `repro` within so many runs. `result` is its failure, and becomes that of the small run.
// If it is interrupted, `shrunk` still gets the smallest so far.
sim::Status ShrinkRepro(const Arguments& arguments, const scenarios::Scenario& repro, uint64_t runs,
                        sim::SeedResult& result, std::optional<reports::Shrunk>& shrunk);

// Shrinks the example of each of the first few findings, from its repro file, unless --no-shrink.
sim::Status ShrinkFindings(const Arguments& arguments, reports::ScenarioReport& report);

}  // namespace hotfire::cli
