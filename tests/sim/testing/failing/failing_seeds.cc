// Tests that fail under some seeds. Each prints the seeds that it runs.
#include <csignal>
#include <iostream>
#include <stdexcept>

#include "hotfire/sim/testing/seeds.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::sim {
namespace {

// Runs a world in which, under about one seed in ten, a task calls `fail`.
void RunUnlucky(const WorldOptions& options, void (*fail)()) {
  std::cout << "ran " << options.seed << '\n' << std::flush;
  const auto gamble = [](Host& host, void (*lose)()) -> Task<> {
    co_await host.Sleep(std::chrono::seconds(1));
    const uint64_t draw = host.random().Below(1000);
    host.Log("drew", "number", draw);
    if (draw < 100) lose();
  };
  World world(options);
  world.AddNode("gambler", [&](Host& host) { return gamble(host, fail); });
  world.Run();
}

size_t Recurse(size_t depth) {
  size_t (*volatile again)(size_t) = Recurse;
  return again(depth + 1) + depth;
}

HOTFIRE_TEST(Unlucky, Expects, 500) {
  RunUnlucky(options, [] { ADD_FAILURE() << "the cause"; });
}

HOTFIRE_TEST(Unlucky, Throws, 500) {
  RunUnlucky(options, [] { throw std::runtime_error("the cause"); });
}

HOTFIRE_TEST(Unlucky, ThrowsANumber, 500) {
  RunUnlucky(options, [] { throw 7; });
}

HOTFIRE_TEST(Unlucky, Asserts, 500) {
  RunUnlucky(options, [] { HOTFIRE_ASSERT(std::string_view("the cause").empty()); });
}

HOTFIRE_TEST(Unlucky, OverflowsTheStack, 500) {
  RunUnlucky(options, [] { Recurse(0); });
}

HOTFIRE_TEST(Unlucky, WritesThroughNull, 500) {
  RunUnlucky(options, [] {
    volatile int* volatile nowhere = nullptr;
    *nowhere = 1;
  });
}

HOTFIRE_TEST(Unlucky, IsTerminated, 500) {
  RunUnlucky(options, [] { std::raise(SIGTERM); });
}

HOTFIRE_TEST(Lucky, Passes, 3) {
  EXPECT_EQ(seed, options.seed);
  RunUnlucky(options, [] {});
}

HOTFIRE_TEST(Lucky, Skips, 3) {
  RunUnlucky(options, [] {});
  GTEST_SKIP();
}

}  // namespace
}  // namespace hotfire::sim
