// What the parts of FindFlaw share. Each check throws the first Flaw that it finds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::scenarios::internal {

using Path = std::vector<std::string>;

[[noreturn]] void Refuse(Path path, std::string cause);
Path Below(Path path, std::string_view key);

// In these the last key of `path` names the value, or is the name.
void CheckCount(const Path& path, int count, int least, int most);
void CheckShortTime(const Path& path, Duration time);
void CheckGroupName(const Path& path);

void CheckClientSettings(const Path& path, const Overrides& overrides);

// The settings of each broker group's master.
using Masters = std::vector<broker::BrokerSettings>;

// Whether the group's keys go together, and with its topic and the brokers.
void CheckKeys(const ProducerPlan& producer, const TopicPlan& topic, const Masters& masters);
void CheckKeys(const ConsumerPlan& consumer, const Masters& masters);

// Each of these takes a Plan that has passed those before it.
Masters CheckCluster(const Plan& plan);
void CheckWorkload(const Plan& plan, const Masters& masters);
void CheckSteps(const Plan& plan);

}  // namespace hotfire::scenarios::internal
