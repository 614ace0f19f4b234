// A simulated world: nodes, their network and their disks, on one thread and a virtual clock.
// The same seed and the same calls give the same events, under any build.
//
//   World world({.seed = 7});
//   Node& server = world.AddNode("server", Serve);
//   world.At(5s, [&] { server.PowerLoss(); });
//   world.At(6s, [&] { server.Start(); });
//   world.RunFor(60s);
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/world/node.h"
#include "hotfire/sim/world/options.h"
#include "hotfire/sim/world/scheduler.h"
#include "hotfire/sim/world/virtual_network.h"

namespace hotfire::sim {

// The calls that run events throw any exception that a task left uncaught, and std::runtime_error
// if tasks keep running while time stands still. Whatever the nodes' tasks refer to must outlive
// the world, and nothing that a host hands out may. Bad options or a name that is taken throw
// std::invalid_argument.
class World {
 public:
  explicit World(WorldOptions options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  // Adds a node and starts it. Its name, which must be unique, chooses its random streams.
  Node& AddNode(std::string name, Main main);
  // The address of the nth node that is added, from 0. For those that must know a later one's.
  static uint32_t IpOfNode(size_t index) { return Node::kSubnet + 1 + index; }
  const Nodes& nodes() const { return network_.nodes_; }
  VirtualNetwork& network() { return network_; }

  // A random stream that depends on only the seed and `name`.
  Random Fork(std::string_view name) const { return Random(options_.seed).Fork(name); }

  // Actions that are due at the same time run in the order given, before any task that is.
  void At(Duration time, std::function<void()> action);
  void After(Duration delay, std::function<void()> action) { At(EndOf(delay), std::move(action)); }

  // Runs the next event. False if there is none.
  bool Step() { return scheduler_->Step(Duration(Calendar::kEnd)); }
  // Runs until no event is left, which a periodic task never allows.
  void Run();
  void RunFor(Duration duration);
  // Runs until `done`, which is asked after each event. False if `limit` passes first.
  template <typename Done>
  bool RunUntil(Done done, Duration limit = std::chrono::hours(1)) {
    const Duration end = EndOf(limit);
    while (!done()) {
      if (scheduler_->Step(end)) continue;
      scheduler_->RunTo(end);
      return done();
    }
    return true;
  }
  // Runs until the node's process has ended. False if `limit` passes first.
  bool RunUntilExit(const Node& node, Duration limit = std::chrono::hours(1)) {
    return RunUntil([&] { return !node.running(); }, limit);
  }

  Duration now() const { return scheduler_->now(); }
  // No event is due before this time, though there may be none then either.
  Duration QuietUntil() const { return scheduler_->QuietUntil(); }
  uint64_t seed() const { return options_.seed; }
  uint64_t digest() const { return scheduler_->digest(); }
  uint64_t events() const { return scheduler_->events(); }
  // How often any node has reached the probe or fault point.
  uint64_t Hits(const Site& site) const {
    return site.index < site_hits_.size() ? site_hits_[site.index] : 0;
  }

 private:
  friend class Node;

  Duration EndOf(Duration span) const {
    return now() + std::clamp(span, Duration(0), Duration(Calendar::kEnd) - now());
  }
  void AwaitNextAction();
  void RunActions();

  WorldOptions options_;
  std::unique_ptr<Scheduler> scheduler_;
  VirtualNetwork network_;
  SharedPages shared_pages_;
  Random delaying_points_;
  std::vector<uint64_t> site_hits_;
  absl::btree_set<uint64_t> name_hashes_;
  absl::btree_multimap<Duration, std::function<void()>> actions_;
  Wakeup next_action_;
  std::vector<std::unique_ptr<Node>> nodes_;
};

}  // namespace hotfire::sim
