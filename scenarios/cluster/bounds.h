// The bounds that a Plan's settings imply. Each adds up Apache's timers, and then a little slack.
#pragma once

#include "hotfire/model/history.h"
#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

// A broker that fails to start is started again after this long, as a supervisor would.
inline constexpr Duration kRestartDelay = std::chrono::seconds(5);

model::Contract ContractOf(const broker::BrokerSettings& settings);

// Sets those of the history's bounds that hold for the whole cluster.
void SetClusterBounds(const Plan& plan, model::History& history);

// The longest that a member of this group may sit on a finished offset.
Duration CommitBound(const Plan& plan, const ConsumerPlan& group);
std::optional<int32_t> RetryLimitOf(const ConsumerPlan& group);

// How long a disk call or a packet that a fault slowed can still be on its way after the healing.
Duration Aftermath(const Plan& plan);

// How long a cluster that has settled must stand still, to show that nothing more is coming.
Duration Stillness(const Plan& plan);

// After the healing: how long the cluster may go without consuming anything more, while nothing
// waits for its time, and how long it has to settle in all.
Duration Patience(const Plan& plan, const model::History& history);
Duration DrainLimit(const Plan& plan, const model::History& history);

}  // namespace hotfire::scenarios
