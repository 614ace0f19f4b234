// Decides from samples of a worker's progress whether its run has hung.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/search/sweep.h"

namespace hotfire::sim::internal {

struct Vitals {
  uint64_t run = 0;  // Differs from one run to the next.
  uint64_t heartbeat = 0;
  Duration cpu{0};
  Instant at;
};

class Watchdog {
 public:
  explicit Watchdog(const HangLimits& limits) : limits_(limits) {}

  // How the run has hung, if it has.
  std::optional<std::string> Check(const Vitals& now);
  // The CPU time that this run had used by the last sample.
  Duration used() const { return last_.cpu - cpu_at_start_; }

 private:
  HangLimits limits_;
  Vitals last_;
  Duration cpu_at_start_{0};
  Duration cpu_at_beat_{0};
  Duration blocked_{0};
};

}  // namespace hotfire::sim::internal
