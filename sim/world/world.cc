#include "hotfire/sim/world/world.h"

namespace hotfire::sim {

World::World(WorldOptions options)
    : options_(std::move(options)),
      scheduler_(std::make_unique<Scheduler>(Fork("schedule"), options_.observers.trace,
                                             options_.observers.heartbeat)),
      network_(*scheduler_, options_.network, Fork("network")),
      delaying_points_(Fork("delaying-points")) {
  next_action_.Calls<&World::RunActions>(*this);
}

World::~World() {
  // Every process ends before any node goes, since a stream refers to both of its nodes.
  for (const auto& node : nodes_) node->End(Node::Ending::kPowerLoss);
}

Node& World::AddNode(std::string name, Main main) {
  const auto id = static_cast<uint32_t>(nodes_.size() + 1);
  Node& node =
      *nodes_.emplace_back(std::make_unique<Node>(*this, id, std::move(name), std::move(main)));
  network_.nodes_.push_back(&node);
  node.Start();
  return node;
}

void World::At(Duration time, std::function<void()> action) {
  actions_.emplace(std::max(time, now()), std::move(action));
  scheduler_->Wake(next_action_, scheduler_->world_lane(), actions_.begin()->first - now());
}

void World::RunActions() {
  // All that are due run in one event, so that no task slips in between a power loss and the next.
  while (!actions_.empty() && actions_.begin()->first <= now()) {
    const std::function<void()> action = std::move(actions_.begin()->second);
    actions_.erase(actions_.begin());
    action();
  }
  if (actions_.empty()) return next_action_.Cancel();
  scheduler_->Wake(next_action_, scheduler_->world_lane(), actions_.begin()->first - now());
}

void World::Run() {
  while (Step()) {
  }
}

void World::RunFor(Duration duration) { scheduler_->RunTo(EndOf(duration)); }

}  // namespace hotfire::sim
