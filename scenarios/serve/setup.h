// A scenario as it is served: real clients, as the node `app`, in place of its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/cluster/cluster.h"

namespace hotfire::serve {

// A Plan names each node GROUP-N, so `app` is short for this.
inline constexpr std::string_view kApp = "app";
inline constexpr std::string_view kAppNode = "app-0";

struct Setup {
  scenarios::Plan plan;                               // With no steps.
  std::vector<scenarios::Step> steps;                 // In the order of their times.
  std::vector<std::string> consumer_groups;           // That brokers have from the start.
  std::map<std::string, scenarios::ConfNames> names;  // By broker group.
  std::vector<std::string> notes;                     // For the user.
};

Setup SetupOf(const scenarios::Scenario& scenario, uint64_t seed);

// Spells `app` out in the step, and says what is wrong with it in a Setup's Plan, if anything.
std::optional<std::string> Prepare(scenarios::Step& step, const scenarios::Plan& plan);

// It comes after all servers.
inline scenarios::NodeId AppOf(const scenarios::Cluster& cluster) {
  return static_cast<scenarios::NodeId>(cluster.planned().size() - 1);
}

// Where the server takes requests inside the world.
sim::Address AddressOf(const scenarios::Cluster& cluster, scenarios::NodeId server);

}  // namespace hotfire::serve
