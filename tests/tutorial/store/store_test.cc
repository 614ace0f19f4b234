#include "store.h"

#include <hotfire/sim/sim.h>
#include <hotfire/sim/testing/generators.h>
#include <hotfire/sim/testing/seeds.h>
#include <rapidcheck/gtest.h>

using enum FaultKind;

const FaultSpace kFaults = {
    .nodes = {"a", "b"},
    .kinds = {kKill, kPowerLoss, kStop, kPause, kIsolate, kResetConnections, kSlowDisk},
    .calm_from = 10s};

Task<> PutThenGet(Host& host, Replicas replicas, int& lost) {
  for (int key = 0; key < 10; ++key) {
    co_await Put(host, replicas, fmt::format("k{}", key), fmt::format("v{}", key));
    host.Log("put", "key", key);
    co_await host.Sleep(1s);
  }
  for (int key = 0; key < 10; ++key) {
    const std::string value = co_await Get(host, replicas, fmt::format("k{}", key));
    if (value != fmt::format("v{}", key)) ++lost;
  }
}

int CountLostKeys(const WorldOptions& options, const FaultSchedule& faults) {
  int lost = 0;
  World world(options);
  Replicas replicas;
  for (const std::string& name : kFaults.nodes) {
    Node& node = world.AddNode(name, [](Host& host) { return Replica(host, 7000); });
    replicas.push_back(node.address(7000));
  }
  Node& client =
      world.AddNode("client", [&](Host& host) { return PutThenGet(host, replicas, lost); });
  Apply(faults, world);
  if (!world.RunUntilExit(client, 5min)) throw std::runtime_error("the client is stuck");
  return lost;
}

HOTFIRE_TEST(Store, KeepsEveryKey, 1000) {
  const FaultSchedule faults = DrawFaults(kFaults, seed);
  EXPECT_EQ(CountLostKeys(options, faults), 0) << faults;
}

RC_GTEST_PROP(Store, KeepsEveryKeyUnderAnySchedule, ()) {
  const FaultSchedule faults = *FaultSchedules(kFaults);
  RC_ASSERT(CountLostKeys({.seed = faults.seed}, faults) == 0);
}
