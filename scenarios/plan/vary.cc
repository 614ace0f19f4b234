#include "hotfire/scenarios/plan/vary.h"

#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

constexpr int kAttempts = 100;

// Most runs are short, since many small runs find more than a few large ones. The long ones
// outlast RocketMQ's two-minute expiries.
constexpr auto kDurations =
    std::to_array<TimeSpan>({{10s, 25s}, {15s, 40s}, {20s, 50s}, {30s, 60s}, {70s, 110s}});
constexpr auto kLongDurations = std::to_array<TimeSpan>({{130s, 4min}});

void VaryTopology(Dice& dice, Variation open, ClusterPlan& cluster) {
  if (open.controllers && dice.Percent(35)) cluster.controllers = dice.OneOf({1, 1, 1, 3, 3, 3, 5});
  const bool controlled = ControllersOf(cluster) > 0;
  if (open.rocketmq && !controlled && dice.OneIn(4)) cluster.rocketmq = broker::Version::k4_9;
  if (open.nameservers) cluster.nameservers = dice.OneOf({1, 1, 2});
  if (open.groups) cluster.groups = dice.OneIn(4) ? dice.OneOf({2, 2, 2, 2, 3}) : 1;
  if (open.replicas) {
    cluster.replicas = controlled ? dice.OneOf({2, 2, 3}) : dice.OneOf({1, 1, 1, 2, 2, 2, 3});
  }
}

}  // namespace

Plan Vary(const Plan& written, Variation open, uint64_t seed) {
  Dice dice(sim::Random(seed).Fork("vary"));
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Plan plan = written;
    VaryTopology(dice, open, plan.cluster);
    if (open.duration) {
      const Duration drawn = dice.OneIn(10) ? dice.TimeIn(kLongDurations) : dice.TimeIn(kDurations);
      plan.duration = std::chrono::floor<std::chrono::seconds>(drawn);
    }
    if (open.final_heal && dice.OneIn(12)) plan.final_heal = FinalHeal::kQuorum;
    VaryBrokerSettings(dice, open, plan);
    VaryWorkload(dice, open, plan);
    VaryScans(dice, open, plan);
    VaryClientSettings(dice, plan);
    if (!FindFlaw(plan)) return plan;
  }
  return written;
}

}  // namespace hotfire::scenarios
