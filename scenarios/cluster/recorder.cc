#include "hotfire/scenarios/cluster/recorder.h"

#include "hotfire/scenarios/cluster/bounds.h"

namespace hotfire::scenarios {

Recorder::Recorder(const Plan& plan, const std::vector<PlannedNode>& nodes, const sim::World& world)
    : nodes_(nodes),
      world_(world),
      catalog_(plan, nodes, history_),
      tenures_(nodes.size()),
      ends_(nodes.size()),
      downtimes_(nodes.size()),
      mishaps_(nodes.size()) {
  SetClusterBounds(plan, history_);
}

uint32_t Recorder::FindTenure(NodeId member, uint32_t group, QueueId queue) const {
  const auto found = tenures_[member].find({group, queue});
  return found == tenures_[member].end() ? model::kNone : found->second;
}

uint32_t Recorder::BeginTenure(model::Tenure tenure) {
  const auto index = static_cast<uint32_t>(history_.tenures.size());
  tenures_[tenure.member][{tenure.group, tenure.queue}] = index;
  history_.tenures.push_back(std::move(tenure));
  return index;
}

size_t Recorder::BeginDisturbance(model::Disturbance::Kind kind, NodeId node) {
  history_.disturbances.push_back({.kind = kind, .node = node, .from = now()});
  return history_.disturbances.size() - 1;
}

void Recorder::EndDisturbance(size_t position, Duration lingers) {
  history_.disturbances[position].to = now() + lingers;
}

void Recorder::NoteMishap(NodeId node) {
  // A run of them makes one span, which keeps the list short.
  std::optional<size_t>& latest = mishaps_[node];
  if (!latest || history_.disturbances[*latest].to < now() - std::chrono::seconds(10)) {
    latest = BeginDisturbance(model::Disturbance::Kind::kNetwork, node);
  }
  EndDisturbance(*latest);
}

Recorder::Uptime::Uptime(Recorder& recorder, NodeId node) : recorder_(recorder), node_(node) {
  recorder.tenures_[node].clear();
  if (const std::optional<size_t> downtime = recorder.downtimes_[node]) {
    recorder.EndDisturbance(*downtime);
  } else if (recorder.now() > Duration(0)) {
    recorder.NoteMishap(node);  // It was struck before it first ran.
    // The others cannot tell such a controller from one that has lost its log.
    if (recorder.node(node).kind == NodeKind::kController)
      recorder.history_.damages.push_back({model::Damage::Kind::kWipe, node, recorder.now()});
  }
}

}  // namespace hotfire::scenarios
