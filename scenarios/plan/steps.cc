#include "hotfire/scenarios/plan/steps.h"

#include <algorithm>

#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {

static_assert(std::ranges::all_of(kSteps,
                                  [](const StepInfo& info) { return &InfoOf(info.kind) == &info; }),
              "kSteps must be in the order of StepKind");

bool Takes(StepKind kind, std::string_view key) {
  return std::ranges::count(Words(InfoOf(kind).keys), key) > 0;
}

}  // namespace hotfire::scenarios
