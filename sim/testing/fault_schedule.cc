// The kinds of fault, and how a schedule reads.
#include "hotfire/sim/testing/fault_schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::sim {
namespace {

using enum FaultKind;

constexpr auto kTraits = std::to_array<FaultTraits>({
    // Kind, name, lasts, two-sided, then the amount.
    {kKill, "kill"},
    {kPowerLoss, "power-loss"},
    {kWipeDisk, "wipe-disk"},
    {kStop, "stop"},
    {kPause, "pause"},
    {kIsolate, "isolate"},
    {kPartition, "partition", true, true},
    {kPartitionOneWay, "partition-one-way", true, true},
    {kSlowLink, "slow-link", true, true, "by", "ms", 1, 5'000},
    {kThrottleLink, "throttle-link", true, true, "to", "ms/KiB", 1, 1'000},
    {kLossyLink, "lossy-link", true, true, "at", "%", 1, 50},
    {kResetConnections, "reset-connections", false},
    {kSlowDisk, "slow-disk", true, false, "by", "ms", 1, 2'000},
    {kReadErrors, "read-errors", true, false, "in", "%", 1, 100},
    {kWriteErrors, "write-errors", true, false, "in", "%", 1, 100},
    {kSyncErrors, "sync-errors", true, false, "in", "%", 1, 100},
    {kFillDisk, "fill-disk", true, false, "to", "%", 75, 100},
    {kFlipBit, "flip-bit", false},
    {kClockStep, "clock-step", false, false, "by", "ms", 1, 3'600'000, true},
    {kClockDrift, "clock-drift", true, false, "by", "ppm", 1, 100'000, true},
});

}  // namespace

const FaultTraits& TraitsOf(FaultKind kind) {
  const FaultTraits& traits = kTraits.at(static_cast<size_t>(kind));
  HOTFIRE_ASSERT(traits.kind == kind);
  return traits;
}

std::vector<FaultKind> AllFaultKinds() {
  std::vector<FaultKind> kinds;
  kinds.reserve(kTraits.size());
  for (const FaultTraits& traits : kTraits) kinds.push_back(traits.kind);
  return kinds;
}

// By insertion, since std::stable_sort draws a deprecation warning from Clang with libstdc++ 12.
void SortByTime(std::vector<Fault>& faults) {
  for (auto next = faults.begin(); next != faults.end(); ++next) {
    std::rotate(std::ranges::upper_bound(faults.begin(), next, next->at, {}, &Fault::at), next,
                next + 1);
  }
}

std::string ToString(const Fault& fault) {
  const FaultTraits& traits = TraitsOf(fault.kind);
  std::string text = fault.point.empty() ? fmt::format("at {}", ToString(fault.at))
                                         : fmt::format("at {} #{} from {}", fault.point, fault.nth,
                                                       ToString(fault.at));
  text += fmt::format(": {} {}", traits.name, fmt::join(fault.nodes, ", "));
  if (traits.two_sided) {
    const char* const divide = fault.kind == kPartitionOneWay ? "->" : "|";
    text += fmt::format(" {} {}", divide, fmt::join(fault.others, ", "));
  }
  if (!traits.unit.empty()) {
    text += fmt::format(" {} {}{}", traits.preposition, fault.amount, traits.unit);
  }
  if (traits.lasts) text += " for " + ToString(fault.lasts);
  return text;
}

std::string ToString(const FaultSchedule& schedule) {
  std::string text = fmt::format("seed {}", schedule.seed);
  if (schedule.faults.empty()) return text + ", no faults";
  if (schedule.calm_from != Duration::max()) text += ", calm from " + ToString(schedule.calm_from);
  for (const Fault& fault : schedule.faults) text += "\n  " + ToString(fault);
  return text;
}

std::ostream& operator<<(std::ostream& out, const Fault& fault) { return out << ToString(fault); }

std::ostream& operator<<(std::ostream& out, const FaultSchedule& schedule) {
  return out << ToString(schedule);
}

}  // namespace hotfire::sim
