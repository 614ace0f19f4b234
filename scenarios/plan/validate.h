// Whether a Plan can be run, whoever made it: a file, a generator or the shrinker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

struct Flaw {
  std::vector<std::string> path;  // The keys, and positions in lists, that lead to it in a file.
  std::string cause;
};

// The first thing that is wrong with the Plan or past a limit. RunPlan accepts a Plan with none.
std::optional<Flaw> FindFlaw(const Plan& plan);

}  // namespace hotfire::scenarios
