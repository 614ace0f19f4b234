// The faults of an audit, and the run that puts a cluster under one.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::audit {

enum class Fault : uint8_t {
  kNone,
  kKill,
  kPowerLoss,
  kWipeDisk,
  kPartition,
  kFillDisk,
  kClock,
  kPowerLossAfterRead,  // This one and the rest run only if asked for.
  kBriefPowerLoss,
  kSlaveDown,  // This one and the rest need slaves.
  kLonePowerLoss,
  kGroupPowerLoss,
};

// In the order of Fault.
inline constexpr auto kFaults = std::to_array<model::Term>({
    {"none", "no fault"},
    {"kill", "a master's process is killed, and restarts 30 s later"},
    {"power-loss", "a master loses power for 30 s"},
    {"wipe-disk", "a master loses its disk, and restarts empty 30 s later"},
    {"partition", "a master is cut off for 30 s, from every node or from the other servers"},
    {"fill-disk", "another program fills a master's disk to between 88% and 100%, for 30 s"},
    {"clock", "a master's clock is a week or 8 hours ahead, or an hour behind, for 30 s"},
    {"power-loss-after-read", "a master loses power for 30 s, just as a consumer gets a message"},
    {"brief-power-loss", "a master loses power, and is back in 3 s, before any is elected"},
    {"slave-down", "a slave loses power for 30 s"},
    {"lone-power-loss", "a master loses power for 30 s, when its slaves have been down for 30 s"},
    {"group-power-loss", "all members of a group lose power, and return in either order"},
});

constexpr std::string_view NameOf(Fault fault) { return kFaults[static_cast<size_t>(fault)].name; }
constexpr bool IsOptional(Fault fault) { return fault >= Fault::kPowerLossAfterRead; }
constexpr bool NeedsSlaves(Fault fault) { return fault >= Fault::kSlaveDown; }
constexpr bool ActsThroughCleanup(Fault fault) {
  return fault == Fault::kFillDisk || fault == Fault::kClock;
}

// Each fault has this many forms, which the seeds take in turn.
inline constexpr uint64_t kForms = 4;
// The clock's longest step is shorter than this.
inline constexpr int kSafeRetentionHours = 8 * 24;
// The steps of each run that are no fault: they keep two consumers away.
inline constexpr uint64_t kAbsences = 2;
// By then the cluster is up, and no fault has struck.
inline constexpr sim::Duration kWarmUp = std::chrono::seconds(10);

// Broker groups share nothing but their clients, so a run needs only the group that is struck,
// which comes first, and one other for the clients to turn to. There is one such cluster for each
// group whose settings are unlike those before it.
std::vector<scenarios::ClusterPlan> StagesOf(const scenarios::ClusterPlan& cluster, Fault fault);

// The seeds take the stages in turn.
scenarios::Plan PlanOf(std::span<const scenarios::ClusterPlan> stages, Fault fault, uint64_t seed);

}  // namespace hotfire::audit
