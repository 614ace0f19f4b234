// Seeded random numbers that are the same under every compiler and standard library.
// Compilers order a call's arguments differently, so never draw twice in one call.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::sim {

// A probability or a proportion, in whole parts per million.
struct Chance {
  static constexpr uint32_t kCertain = 1'000'000;

  static constexpr Chance Percent(uint32_t percent) { return {percent * (kCertain / 100)}; }
  static constexpr Chance OneIn(uint32_t count) { return {kCertain / count}; }
  auto operator<=>(const Chance&) const = default;

  uint32_t per_million = 0;
};

// FNV-1a, which unlike std::hash is fixed for good and works at compile time.
constexpr uint64_t HashName(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : name) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return hash;
}

// The SplitMix64 generator: one word of state, so a stream per link or file costs nothing.
class Random {
 public:
  explicit constexpr Random(uint64_t seed) : state_(seed) {}

  // An independent stream, fixed by this one's state and the name. Draws nothing from this one.
  constexpr Random Fork(uint64_t name) const { return Random(Mix(Mix(state_ + kGamma) ^ name)); }
  constexpr Random Fork(std::string_view name) const { return Fork(HashName(name)); }

  constexpr uint64_t Next() { return Mix(state_ += kGamma); }

  // In [0, bound), or 0 if the bound is.
  constexpr uint64_t Below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

  // In [low, high].
  constexpr int64_t Between(int64_t low, int64_t high) {
    const uint64_t count = static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1;
    return static_cast<int64_t>(static_cast<uint64_t>(low) + (count == 0 ? Next() : Below(count)));
  }
  constexpr Duration Between(Duration low, Duration high) {
    return Duration(Between(low.count(), high.count()));
  }

  constexpr bool Happens(Chance chance) { return Below(Chance::kCertain) < chance.per_million; }

  // An element of a non-empty vector, array or span.
  template <typename Range>
  constexpr auto& Pick(Range& range) {
    return range[Below(range.size())];
  }

 private:
  static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;

  static constexpr uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace hotfire::sim
