#include "hotfire/sim/world/world.h"

#include <sys/mman.h>

#include <stdexcept>

namespace hotfire::sim {
namespace {

void Require(bool condition, const char* rule) {
  if (!condition) throw std::invalid_argument(std::string("world options: ") + rule);
}

void Check(const WorldOptions& options) {
  const auto ordered = [](Duration low, Duration high) {
    return low >= Duration(0) && low <= high;
  };
  const auto& [latency_min, latency_max, bytes_per_second, window, split] = options.network;
  Require(ordered(latency_min, latency_max), "need 0 <= latency_min <= latency_max");
  Require(bytes_per_second > 0, "need bytes_per_second > 0");
  const DiskOptions& disk = options.disk;
  Require(ordered(disk.sync_min, disk.sync_max), "need 0 <= sync_min <= sync_max");
  Require(ordered(disk.writeback_min, disk.writeback_max),
          "need 0 <= writeback_min <= writeback_max");
  Require(options.clock.skew_max >= Duration(0), "need skew_max >= 0");
  Require(options.fault_points.delay_max >= Duration(0), "need delay_max >= 0");
}

}  // namespace

World::World(WorldOptions options)
    : options_(std::move(options)),
      scheduler_(
          std::make_unique<Scheduler>(options_.observers.trace, options_.observers.heartbeat)),
      network_(*scheduler_, options_.network, Fork("network")),
      delaying_points_(Fork("delaying-points")) {
  Check(options_);
  // Simulated disks live in the pool. Huge pages spare it most page faults and TLB misses.
  Pool::PrepareSlabsWith([](void* slab, size_t size) { madvise(slab, size, MADV_HUGEPAGE); });
  next_action_.Calls<&World::RunActions>(*this);
}

World::~World() {
  // Every process ends before any node goes, since a stream refers to both of its nodes.
  for (const auto& node : nodes_) node->End(Node::Ending::kPowerLoss);
}

Node& World::AddNode(std::string name, Main main) {
  if (!name_hashes_.insert(HashName(name)).second) {
    throw std::invalid_argument("the world already has a node named '" + name + "'");
  }
  const auto id = static_cast<uint32_t>(nodes_.size() + 1);
  Node& node =
      *nodes_.emplace_back(std::make_unique<Node>(*this, id, std::move(name), std::move(main)));
  network_.nodes_.push_back(&node);
  node.Start();
  return node;
}

void World::At(Duration time, std::function<void()> action) {
  actions_.emplace(std::max(time, now()), std::move(action));
  AwaitNextAction();
}

void World::AwaitNextAction() {
  if (actions_.empty()) return next_action_.Cancel();
  scheduler_->WakeWorldFirst(next_action_, actions_.begin()->first - now());
}

void World::RunActions() {
  // All that are due run in one event, so that no task slips in between a power loss and the next.
  while (!actions_.empty() && actions_.begin()->first <= now()) {
    const std::function<void()> action = std::move(actions_.begin()->second);
    actions_.erase(actions_.begin());
    AwaitNextAction();
    action();
  }
}

void World::Run() {
  while (Step()) {
  }
}

void World::RunFor(Duration duration) { scheduler_->RunTo(EndOf(duration)); }

}  // namespace hotfire::sim
