// The events of a run, and their digest. Two runs did the same if their digests are equal.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::sim {

enum class EventKind : uint8_t {
  kWake,     // A task or a timer ran.
  kSend,     // Detail: a hash of the bytes.
  kArrive,   // Detail: how far into the stream.
  kConnect,  // Detail: the other node and its port.
  kWrite,    // Detail: a hash of the bytes and their offset.
  kSite,     // Detail: the hash of the probe's or fault point's name.
  kFault,    // Detail: the hash of the fault's name.
};

struct TraceEvent {
  bool operator==(const TraceEvent&) const = default;

  Duration at;
  uint64_t detail;
  uint32_t node;  // In the order added, from 1. The world itself is 0.
  EventKind kind;
};

// "at 1.5s, node 2: send 9f3a61c2d07e54b8"
std::string ToString(const TraceEvent& event);

using TraceSink = std::function<void(const TraceEvent&)>;

uint64_t HashBytes(std::string_view bytes, uint64_t seed = 0);

// Folds `value` into a digest. Order matters.
constexpr uint64_t FoldDigest(uint64_t digest, uint64_t value) {
  return (std::rotl(digest, 27) ^ value) * 0x9e3779b97f4a7c15;
}

}  // namespace hotfire::sim
