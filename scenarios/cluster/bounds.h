// The bounds that a Plan's settings imply. Each adds up Apache's timers, and then a little slack.
#pragma once

#include "hotfire/model/history.h"
#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

model::Contract ContractOf(const Plan& plan);

// The longest that a member of this group may sit on a finished offset.
Duration CommitBound(const Plan& plan, const ConsumerPlan& group);

// How long a disk call or a packet that a fault slowed can still be on its way after the healing.
Duration Aftermath(const Plan& plan);

// How long after the healing the cluster has to settle, with this many messages sent.
Duration DrainLimit(const Plan& plan, uint64_t messages);

}  // namespace hotfire::scenarios
