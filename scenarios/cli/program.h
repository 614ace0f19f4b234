// A scenario as the program that a sweep runs, and its results on the way back from a worker.
#pragma once

#include <optional>
#include <string_view>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::cli {

// `scenario` must outlive the program.
sim::SeedProgram ProgramOf(const scenarios::Scenario& scenario,
                           std::optional<sim::Duration> until = std::nullopt,
                           scenarios::Onlooker* onlooker = nullptr);

// `payload` must come from that program.
scenarios::RunResult DecodeResult(std::string_view payload);

}  // namespace hotfire::cli
