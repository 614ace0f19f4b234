#include "hotfire/sim/testing/generators.h"

#include <algorithm>

namespace hotfire::sim {

rc::Gen<FaultSchedule> FaultSchedules(FaultSpace space) {
  DrawFaults(space, 0);  // So that a bad space throws here, and not as a counterexample.
  return [space = std::move(space)](rc::Random random, int size) {
    constexpr size_t kFull = rc::kNominalSize;
    constexpr uint64_t kSeeds = 1'000'000'000;  // Short enough to type.
    FaultSpace scaled = space;
    scaled.most = 1 + (space.most - 1) * std::min<size_t>(size + 1, kFull) / kFull;
    return rc::shrinkable::shrinkRecur(
        DrawFaults(scaled, random.next() % kSeeds),
        [](const FaultSchedule& schedule) { return rc::seq::fromContainer(Simplify(schedule)); });
  };
}

}  // namespace hotfire::sim
