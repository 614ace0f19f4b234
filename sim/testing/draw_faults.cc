#include <algorithm>
#include <bit>
#include <stdexcept>

#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/testing/fault_schedule.h"

namespace hotfire::sim {
namespace {

using std::chrono::milliseconds;

// In [low, high]. Each order of magnitude is as likely as the next, and the top more so.
int64_t DrawScale(Random& random, int64_t low, int64_t high) {
  if (random.Happens(Chance::OneIn(4))) return high;
  const uint64_t halvings = random.Below(1 + std::bit_width(static_cast<uint64_t>(high - low)));
  return low + random.Between(0, (high - low) >> halvings);
}

// A run that mixes few kinds goes deeper into each than one that mixes all.
std::vector<FaultKind> DrawKinds(const FaultSpace& space, Random& random) {
  std::vector<FaultKind> possible = space.kinds;
  if (space.nodes.size() < 2) {
    std::erase_if(possible, [](FaultKind kind) { return TraitsOf(kind).two_sided; });
  }
  if (space.nodes.empty() || possible.empty() || space.most == 0 ||
      space.calm_from < milliseconds(1) || space.longest < Duration(0)) {
    throw std::invalid_argument(
        "a fault space needs a node (two for faults of links), a kind, and room for a fault");
  }
  std::vector<FaultKind> kinds(1 + random.Below(possible.size()));
  for (FaultKind& kind : kinds) kind = random.Pick(possible);
  return kinds;
}

void DrawNodes(const FaultSpace& space, Random& random, Fault& fault) {
  std::vector<std::string> rest = space.nodes;
  const auto take_one = [&](std::vector<std::string>& side) {
    const auto chosen = rest.begin() + static_cast<ptrdiff_t>(random.Below(rest.size()));
    side.push_back(std::move(*chosen));
    rest.erase(chosen);
  };
  take_one(fault.nodes);
  if (TraitsOf(fault.kind).two_sided) {
    take_one(fault.others);
    // Nodes that are left out of a partition reach both sides.
    const bool partial = random.Happens(Chance::OneIn(3));
    for (size_t more = partial ? random.Below(rest.size()) : rest.size(); more > 0; --more) {
      take_one(random.Happens(Chance::OneIn(2)) ? fault.nodes : fault.others);
    }
  } else if (random.Happens(Chance::OneIn(8))) {  // As when a rack goes.
    for (size_t more = random.Below(rest.size() + 1); more > 0; --more) take_one(fault.nodes);
  }
}

Fault DrawFault(const FaultSpace& space, FaultKind kind, Random& random) {
  const FaultTraits& traits = TraitsOf(kind);
  Fault fault{.kind = kind};
  DrawNodes(space, random, fault);
  fault.at = milliseconds(random.Below(ToMillis(space.calm_from)));
  if (traits.lasts) fault.lasts = milliseconds(DrawScale(random, 0, ToMillis(space.longest)));
  fault.amount = DrawScale(random, traits.mildest, traits.worst);
  if (traits.either_way && random.Happens(Chance::OneIn(2))) fault.amount = -fault.amount;
  if (!space.points.empty() && random.Happens(Chance::OneIn(2))) {
    fault.point = random.Pick(space.points);
    fault.nth = 1 + random.Below(3);
    // Some points are passed only as a process starts.
    if (random.Happens(Chance::OneIn(4))) fault.at = Duration(0);
  }
  return fault;
}

}  // namespace

FaultSchedule DrawFaults(const FaultSpace& space, uint64_t seed) {
  Random random = Random(seed).Fork("fault-schedule");
  const std::vector<FaultKind> kinds = DrawKinds(space, random);
  FaultSchedule schedule{.seed = seed, .calm_from = space.calm_from};
  schedule.faults.resize(1 + random.Below(space.most));
  for (Fault& fault : schedule.faults) fault = DrawFault(space, random.Pick(kinds), random);
  SortByTime(schedule.faults);
  return schedule;
}

}  // namespace hotfire::sim
