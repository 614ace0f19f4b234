#include "hotfire/scenarios/plan/sites.h"

#include <algorithm>

namespace hotfire::scenarios {

std::vector<std::string_view> SiteNames(sim::SiteKind kind) {
  std::vector<std::string_view> names;
  for (const sim::Site& site : sim::AllSites()) {
    if (site.kind == kind) names.push_back(site.name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<NodeKind> WhoReaches(std::string_view fault_point) {
  if (fault_point.starts_with("store.")) return NodeKind::kBroker;
  if (fault_point.starts_with("broker.")) return NodeKind::kBroker;
  if (fault_point.starts_with("controller.") || fault_point.starts_with("raft.")) {
    return NodeKind::kController;
  }
  if (fault_point.starts_with("client.")) return NodeKind::kConsumer;
  return std::nullopt;
}

bool Reaches(const Plan& plan, const PlannedNode& node, std::string_view fault_point) {
  const std::optional<NodeKind> who = WhoReaches(fault_point);
  if (who != NodeKind::kConsumer) return who == node.kind;
  return std::ranges::any_of(node.residents, [&](const Resident& resident) {
    return resident.kind == NodeKind::kConsumer && !plan.consumers[resident.group].pulls;
  });
}

}  // namespace hotfire::scenarios
