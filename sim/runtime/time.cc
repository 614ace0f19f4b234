#include "hotfire/sim/runtime/time.h"

#include <fmt/core.h>

namespace hotfire::sim {

std::string ToString(Duration duration) {
  const bool negative = duration.count() < 0;
  const auto bits = static_cast<uint64_t>(duration.count());
  const uint64_t micros = negative ? -bits : bits;
  const bool short_time = micros > 0 && micros < 1'000'000;
  const uint64_t unit = short_time ? 1'000 : 1'000'000;
  std::string text = fmt::format("{}.{:0{}}", micros / unit, micros % unit, short_time ? 3 : 6);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return fmt::format("{}{}{}", negative ? "-" : "", text, short_time ? "ms" : "s");
}

}  // namespace hotfire::sim
