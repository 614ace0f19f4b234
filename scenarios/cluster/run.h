// The one runner: builds a Plan's cluster in a world, injects its faults, heals, and judges.
#pragma once

#include <cstdint>
#include <vector>

#include "hotfire/model/verdict.h"
#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/world/options.h"

namespace hotfire::scenarios {

class Onlooker;

struct RunOptions {
  sim::Observers observers;
  // Stops there, with no healing and no judging: the verdict then holds only counts.
  std::optional<Duration> until;
  Onlooker* onlooker = nullptr;
};

struct RunResult {
  uint64_t digest = 0;
  uint64_t events = 0;
  Duration simulated{0};
  model::Verdict verdict;
  std::vector<uint64_t> site_hits;    // By position in sim::AllSites().
  std::vector<size_t> unfired_steps;  // Indexes of the steps whose fault point was not reached.
  std::vector<uint32_t> faults;       // How many struck, by StepKind.
};

// `plan` must be valid. Throws what sim::World throws.
RunResult RunPlan(const Plan& plan, const RunOptions& options = {});

}  // namespace hotfire::scenarios
