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
  const bool of_pop = fault_point.find(".pop-") != std::string_view::npos;
  if (of_pop && std::ranges::none_of(plan.consumers, &ConsumerPlan::pops)) return false;
  if (who != NodeKind::kConsumer) return who == node.kind;
  return std::ranges::any_of(node.residents, [&](const Resident& resident) {
    if (resident.kind != NodeKind::kConsumer) return false;
    const ConsumerPlan& group = plan.consumers[resident.group];
    return !group.pulls && group.pops == of_pop;
  });
}

}  // namespace hotfire::scenarios
