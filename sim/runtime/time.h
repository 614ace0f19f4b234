// Time as node code sees it, in whole microseconds.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace hotfire::sim {

using Duration = std::chrono::microseconds;

// A reading of one host's monotonic clock. Readings of different hosts do not compare.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

// A reading of one host's wall clock, which can step either way.
using WallTime = std::chrono::sys_time<Duration>;

// The deadline of a wait that has none.
inline constexpr Instant kNever = Instant::max();

constexpr int64_t ToMillis(Duration duration) { return duration.count() / 1000; }
constexpr int64_t ToMillis(WallTime time) { return ToMillis(time.time_since_epoch()); }

// For people: "250ms", "1.5s", "90s". Exact, so it can be read back.
std::string ToString(Duration duration);

}  // namespace hotfire::sim
