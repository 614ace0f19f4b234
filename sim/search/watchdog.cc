#include "hotfire/sim/search/watchdog.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace hotfire::sim::internal {
namespace {

// After a longer gap between samples, the watcher itself was stopped, as by Ctrl-Z.
constexpr Duration kLongestGap = std::chrono::milliseconds(100);

}  // namespace

std::optional<std::string> Watchdog::Check(const Vitals& now) {
  const Vitals before = std::exchange(last_, now);
  const bool new_run = now.run != before.run;
  if (new_run) cpu_at_start_ = now.cpu;
  if (new_run || now.heartbeat != before.heartbeat) cpu_at_beat_ = now.cpu;
  blocked_ += std::min(now.at - before.at, kLongestGap);
  if (new_run || now.cpu != before.cpu) blocked_ = Duration(0);

  if (now.cpu - cpu_at_beat_ > limits_.stall + (cpu_at_beat_ - cpu_at_start_)) {
    return fmt::format("endless loop: no heartbeat in over {} of CPU time",
                       ToString(limits_.stall));
  }
  if (limits_.run && used() > *limits_.run) {
    return fmt::format("endless run: not over after {} of CPU time", ToString(*limits_.run));
  }
  if (blocked_ > limits_.blocked) {
    return fmt::format("blocked: no CPU time used in {}", ToString(limits_.blocked));
  }
  return std::nullopt;
}

}  // namespace hotfire::sim::internal
