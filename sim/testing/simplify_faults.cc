#include <algorithm>

#include "hotfire/sim/testing/fault_schedule.h"

namespace hotfire::sim {
namespace {

using std::chrono::milliseconds;

constexpr uint64_t kOtherSeeds = 16;

// `target` first, then values that are ever closer to `value`.
std::vector<int64_t> Towards(int64_t value, int64_t target) {
  std::vector<int64_t> steps;
  for (int64_t gap = value - target; gap != 0; gap /= 2) steps.push_back(value - gap);
  return steps;
}

// A kind never changes: a milder one may lie outside the space that the schedule came from.
std::vector<Fault> Simplify(const Fault& fault) {
  std::vector<Fault> simpler;
  const auto variant = [&]() -> Fault& { return simpler.emplace_back(fault); };
  for (const auto side : {&Fault::nodes, &Fault::others}) {
    const auto count = std::ssize(fault.*side);
    for (ptrdiff_t index = 0; count > 1 && index < count; ++index) {
      std::vector<std::string>& names = variant().*side;
      names.erase(names.begin() + index);
    }
  }
  if (!fault.point.empty()) {
    Fault& timed = variant();
    timed.point.clear();
    timed.nth = 1;
    for (const int64_t nth : Towards(static_cast<int64_t>(fault.nth), 1)) variant().nth = nth;
  }
  const int64_t mildest = TraitsOf(fault.kind).mildest;
  for (const int64_t amount : Towards(fault.amount, std::clamp(fault.amount, -mildest, mildest))) {
    variant().amount = amount;
  }
  for (const int64_t ms : Towards(ToMillis(fault.lasts), 0)) variant().lasts = milliseconds(ms);
  for (const int64_t ms : Towards(ToMillis(fault.at), 0)) variant().at = milliseconds(ms);
  return simpler;
}

}  // namespace

std::vector<FaultSchedule> Simplify(const FaultSchedule& schedule) {
  std::vector<FaultSchedule> simpler;
  const auto variant = [&]() -> std::vector<Fault>& {
    return simpler.emplace_back(schedule).faults;
  };
  const ptrdiff_t count = std::ssize(schedule.faults);
  for (ptrdiff_t run = count; run > 0; run /= 2) {
    for (ptrdiff_t first = 0; first + run <= count; first += run) {
      std::vector<Fault>& faults = variant();
      faults.erase(faults.begin() + first, faults.begin() + first + run);
    }
  }
  // Faults that must strike close together can come earlier only together.
  if (count > 1) {
    const Duration first = std::ranges::min(schedule.faults, {}, &Fault::at).at;
    for (const int64_t ms : Towards(ToMillis(first), 0)) {
      for (Fault& fault : variant()) fault.at -= first - milliseconds(ms);
    }
  }
  for (ptrdiff_t index = 0; index < count; ++index) {
    for (Fault& fault : Simplify(schedule.faults[index])) {
      std::vector<Fault>& faults = variant();
      faults[index] = std::move(fault);
      SortByTime(faults);
    }
  }
  // A fault may be needed only because it moves the world's later random draws.
  for (uint64_t seed = 1; seed <= kOtherSeeds; ++seed) {
    for (ptrdiff_t index = 0; index < count; ++index) {
      std::vector<Fault>& faults = variant();
      faults.erase(faults.begin() + index);
      simpler.back().seed = seed;
    }
  }
  return simpler;
}

}  // namespace hotfire::sim
