// GoogleTest tests that run under many seeds, and say how to replay the one that fails.
//
//   HOTFIRE_TEST(Store, SurvivesPowerLoss, 1000) {
//     World world(options);
//     ...
//   }
//
// HOTFIRE_SEED=N runs only that seed, and prints its nodes' logs. HOTFIRE_SEEDS=COUNT changes how
// many seeds each test runs.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>

#include "hotfire/sim/world/options.h"

namespace hotfire::sim {

// Calls `body` for seeds 1 to `count`, with default options that carry the seed, until one fails.
// Names that seed whether the body fails an expectation, throws, crashes or is interrupted.
// Call it inside a test: HOTFIRE_TEST does, and a TEST_F or TEST_P can.
void ForEachSeed(uint64_t count, const std::function<void(WorldOptions& options)>& body);

}  // namespace hotfire::sim

// The body sees `options`, for its World, and `seed`.
#define HOTFIRE_TEST(Suite, Name, count)                                                      \
  static void Hotfire##Suite##_##Name(::hotfire::sim::WorldOptions&, uint64_t);               \
  TEST(Suite, Name) {                                                                         \
    ::hotfire::sim::ForEachSeed(count, [](::hotfire::sim::WorldOptions& options) {            \
      Hotfire##Suite##_##Name(options, options.seed);                                         \
    });                                                                                       \
  }                                                                                           \
  static void Hotfire##Suite##_##Name([[maybe_unused]] ::hotfire::sim::WorldOptions& options, \
                                      [[maybe_unused]] uint64_t seed)
