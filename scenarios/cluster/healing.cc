#include "hotfire/scenarios/cluster/healing.h"

#include <algorithm>

#include "hotfire/model/timeline.h"

namespace hotfire::scenarios {
namespace {

using model::NodeId;

void HealAtLeast(size_t needed, const std::vector<NodeId>& nodes, std::vector<bool>& healed) {
  size_t count = std::ranges::count_if(nodes, [&](NodeId node) { return healed[node]; });
  for (const NodeId node : nodes) {
    if (count >= needed || healed[node]) continue;
    healed[node] = true;
    ++count;
  }
}

}  // namespace

std::vector<bool> ChooseQuorum(std::span<const PlannedNode> nodes, const model::History& history,
                               std::span<const Condition> conditions) {
  std::vector<bool> healed(nodes.size());
  std::vector<NodeId> controllers;
  for (NodeId node = 0; node < nodes.size(); ++node) {
    const NodeKind kind = nodes[node].kind;
    if (kind == NodeKind::kController) controllers.push_back(node);
    healed[node] = conditions[node] == Condition::kSound ||
                   (kind != NodeKind::kController && kind != NodeKind::kBroker);
  }
  // A flipped bit takes a vote only as its controller next starts.
  const size_t voteless = std::ranges::count_if(controllers, [&](NodeId node) {
    return std::ranges::count(history.damages, node, &model::Damage::node) > 0 ||
           !model::HasVote(history, node, model::kForever);
  });
  HealAtLeast(controllers.size() / 2 + 1 + voteless, controllers, healed);
  for (uint32_t index = 0; index < history.shards.size(); ++index) {
    const model::Shard& shard = history.shards[index];
    const model::Replica& master = shard.master();
    const model::SyncSet* set = model::LatestSetOf(history, index);
    const auto electable = set != nullptr ? ElectableIn(history, *set) : std::vector<NodeId>();
    // A controller replaces only a master that falls silent, and only from the set.
    if (conditions[master.node] != Condition::kGone || electable.empty())
      healed[master.node] = true;
    HealAtLeast(1, electable, healed);
    std::vector<NodeId> members;
    members.reserve(shard.replicas.size());
    for (const model::Replica& replica : shard.replicas) members.push_back(replica.node);
    HealAtLeast(std::max(master.contract.copies_needed, master.contract.min_in_sync), members,
                healed);
  }
  return healed;
}

}  // namespace hotfire::scenarios
