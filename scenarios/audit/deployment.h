// The cluster that conf files describe, with what must be assumed to complete it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/files.h"
#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::audit {

using scenarios::ClusterPlan;
using scenarios::Overrides;

struct Deployment {
  ClusterPlan cluster;  // Its `brokers` are in the order of `groups`.
  std::vector<reports::AuditGroup> groups;
  std::vector<std::string> assumptions;
  std::vector<std::string> notes;  // On settings that do less than they seem to.
};

// `changes` override every file, and each must be a valid setting. Fails with kInvalidArgument,
// naming each line that cannot be simulated, or what else keeps the cluster from running.
sim::StatusOr<Deployment> Assemble(const Files& files, broker::Version version,
                                   const Overrides& changes);

bool AnyBroker(const ClusterPlan& cluster,
               const std::function<bool(const broker::BrokerSettings&)>& test);

// Gives each group that has fewer members slaves with its master's settings.
void AddReplicas(ClusterPlan& cluster, int replicas, std::string_view only_group = "");

}  // namespace hotfire::audit
