// A scenario as the program that a sweep runs, and its results on the way back from a worker.
#pragma once

#include <optional>
#include <string_view>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::cli {

// One run, as a worker sends it back.
sim::Outcome OutcomeOf(const scenarios::Plan& plan, const scenarios::RunOptions& options);

// `scenario` must outlive the program.
sim::SeedProgram ProgramOf(const scenarios::Scenario& scenario,
                           std::optional<sim::Duration> until = std::nullopt,
                           scenarios::Onlooker* onlooker = nullptr);

// `payload` must come from one of those.
scenarios::RunResult DecodeResult(std::string_view payload);

}  // namespace hotfire::cli
