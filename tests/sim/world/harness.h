// What the tests of the runtime and the world share: ways to drive tasks from plain test code.
#pragma once

#include <absl/status/status.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "hotfire/sim/world/world.h"

namespace hotfire::sim {

using namespace std::chrono_literals;
using absl::StatusCode;

// A main function that calls `function(host, arguments...)`. It keeps lvalues by reference.
template <typename Function, typename... Arguments>
Main With(Function function, Arguments&&... arguments) {
  return [function,
          kept = std::tuple<Arguments...>(std::forward<Arguments>(arguments)...)](Host& host) {
    return std::apply([&](auto&... each) { return function(host, each...); }, kept);
  };
}

inline Task<> Idle(Host& host) { co_await host.SleepUntil(kNever); }

// Runs the world until `task`, which belongs to `node`, has finished.
inline void Await(World& world, Node& node, Task<> task) {
  TaskGroup group(node.host());
  group.Spawn(std::move(task));
  if (!world.RunUntil([&] { return group.empty(); }, 1000h)) {
    throw std::runtime_error("the task never finished");
  }
}

template <typename T>
T Await(World& world, Node& node, Task<T> task) {
  std::optional<T> result;
  const auto keep = [](Task<T> from, std::optional<T>& to) -> Task<> { to.emplace(co_await from); };
  Await(world, node, keep(std::move(task), result));
  return *std::move(result);
}

// A world of one idle node.
struct Machine {
  explicit Machine(WorldOptions options = {}) : world(std::move(options)) {}

  template <typename T>
  T Await(Task<T> task) {
    return sim::Await(world, node, std::move(task));
  }

  World world;
  Node& node = world.AddNode("machine", Idle);
  Host& host = node.host();
  VirtualDisk& disk = node.disk();
};

}  // namespace hotfire::sim
