// What the tests of scenario files share.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/sim/runtime/site.h"

namespace hotfire::scenarios {

// Sites of the tests' own, so that they do not follow the broker's names.
inline const sim::Site& kBrokerPoint =
    sim::internal::kSite<"store.sample", sim::SiteKind::kFaultPoint>;
inline const sim::Site& kConsumerPoint =
    sim::internal::kSite<"client.sample", sim::SiteKind::kFaultPoint>;
inline const sim::Site& kProbe = sim::internal::kSite<"store.sampled", sim::SiteKind::kProbe>;

// Throws the message if the file is refused, which fails a test or a property.
inline Scenario Read(std::string_view yaml) {
  sim::StatusOr<Scenario> scenario = ParseScenario(yaml, "sample.yaml");
  if (!scenario.ok()) throw std::runtime_error(scenario.status().ToString());
  return *std::move(scenario);
}

inline broker::BrokerSettings SettingsOf(const Plan& plan, std::string_view broker = "broker-a-0") {
  const std::vector<PlannedNode> nodes = NodesOf(plan);
  return BrokerSettingsOf(plan, nodes[Candidates(nodes, broker).at(0)]);
}

// `rest` starts on line 2.
inline std::string WithTopic(std::string_view rest) {
  return std::string("topics: [orders]\n").append(rest).append("\n");
}

}  // namespace hotfire::scenarios
