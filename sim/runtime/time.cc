#include "hotfire/sim/runtime/time.h"

#include <fmt/core.h>

namespace hotfire::sim {

std::string ToString(Duration duration) {
  const int64_t micros = duration.count();
  if (micros < 0) return "-" + ToString(-duration);
  const bool short_time = micros > 0 && micros < 1'000'000;
  const int64_t unit = short_time ? 1'000 : 1'000'000;
  std::string text = fmt::format("{}.{:0{}}", micros / unit, micros % unit, short_time ? 3 : 6);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text + (short_time ? "ms" : "s");
}

}  // namespace hotfire::sim
