// A runner whose seed 3 goes wrong in the way that the first topic's name says.
#include <stdexcept>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::scenarios {
namespace {

sim::Task<> Nap(sim::Host& host, Duration duration) { co_await host.Sleep(duration); }

}  // namespace

RunResult RunPlan(const Plan& plan, const RunOptions& options) {
  const std::string mishap = plan.seed == 3 ? plan.topics.at(0).name : "";
  HOTFIRE_ASSERT(mishap != "crash");
  if (mishap == "exception") throw std::runtime_error("out of cheese");
  static int runs = 0;
  const std::chrono::seconds nap(mishap == "nondeterminism" ? ++runs : 1);

  sim::World world({.seed = plan.seed, .observers = options.observers});
  world.AddNode("sleeper", [nap](sim::Host& host) { return Nap(host, nap); });
  world.Run();
  return {.digest = world.digest(), .events = world.events(), .simulated = world.now()};
}

}  // namespace hotfire::scenarios
