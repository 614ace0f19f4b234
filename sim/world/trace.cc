#include "hotfire/sim/world/trace.h"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

#include <array>

namespace hotfire::sim {

std::string ToString(const TraceEvent& event) {
  static constexpr std::array kNames = {"wake",  "send", "arrive", "connect",
                                        "write", "site", "fault"};
  std::string text = fmt::format("at {}, node {}: {}", ToString(event.at), event.node,
                                 kNames.at(static_cast<size_t>(event.kind)));
  if (event.detail != 0) text += fmt::format(" {:x}", event.detail);
  return text;
}

uint64_t HashBytes(std::string_view bytes, uint64_t seed) {
  return FoldDigest(seed, XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace hotfire::sim
