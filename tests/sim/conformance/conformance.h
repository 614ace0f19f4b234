// One suite for both implementations of the seam. Each test is a task that sees only a Host.
#pragma once

#include <gtest/gtest.h>

#include "hotfire/sim/runtime/host.h"
#include "hotfire/tests/sim/live/fixtures.h"

namespace hotfire::sim {

// Addresses at which a connection fails in a known way.
struct Strangers {
  Address refusing;
  Address silent;
};

using ConformanceTest = Task<> (*)(Host&, Strangers);

// Adds Simulated`suite`.`name`, which runs many seeds, and Live`suite`.`name`.
bool AddConformanceTest(const char* suite, const char* name, ConformanceTest test);

}  // namespace hotfire::sim

#define CONFORMANCE_TEST(Suite, Name)                                              \
  Task<> Suite##Name(Host& host, Strangers strangers);                             \
  const bool kAdded##Suite##Name = AddConformanceTest(#Suite, #Name, Suite##Name); \
  Task<> Suite##Name(Host& host, [[maybe_unused]] Strangers strangers)
