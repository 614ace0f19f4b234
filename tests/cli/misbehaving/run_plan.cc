// A runner whose seed 3 goes wrong in the way that the first topic's name says. A sweep
// that is to be interrupted also has failures to keep: its even seeds.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::scenarios {
namespace {

sim::Task<> Nap(sim::Host& host, Duration duration) { co_await host.Sleep(duration); }

// Sends the sweep the signal whose number is in the file "signal", once it has saved seeds 1 and 2.
void Interrupt() {
  int signal = 0;
  if (!(std::ifstream("signal") >> signal)) return;
  std::remove("signal");
  for (std::string summary; summary.find("\"runs\": 2,") == std::string::npos;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::ifstream file("hotfire-out/summary.json");
    summary.assign(std::istreambuf_iterator<char>(file), {});
  }
  kill(getppid(), signal);
  pause();
}

// Takes 512 MiB, and then works on for ever.
void Swell() {
  static std::vector<std::string> hoard;
  hoard.resize(512, std::string(1 << 20, 'x'));
  for (volatile bool busy = true; busy;) {
  }
}

}  // namespace

RunResult RunPlan(const Plan& plan, const RunOptions& options) {
  const std::string mishap = plan.seed == 3 ? plan.topics.at(0).name : "";
  HOTFIRE_ASSERT(mishap != "crash");
  if (mishap == "exception") throw std::runtime_error("out of cheese");
  if (mishap == "swelling") Swell();
  if (mishap == "interruption") Interrupt();
  if (plan.topics[0].name == "interruption" && plan.seed % 2 == 0) {
    throw std::runtime_error("an even seed");
  }
  static int runs = 0;
  const std::chrono::seconds nap(mishap == "nondeterminism" ? ++runs : 1);

  sim::World world({.seed = plan.seed, .observers = options.observers});
  world.AddNode("sleeper", [nap](sim::Host& host) { return Nap(host, nap); });
  world.Run();
  return {.digest = world.digest(), .events = world.events(), .simulated = world.now()};
}

}  // namespace hotfire::scenarios
