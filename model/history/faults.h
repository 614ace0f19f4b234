// The faults of a run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// A fault changed bytes of a node's commit log, somewhere in [begin, end).
struct Damage {
  enum class Kind : uint8_t { kPowerLoss, kBitFlip, kWipe };

  Kind kind = Kind::kPowerLoss;
  NodeId node = 0;
  Duration at{0};
  uint64_t begin = 0;
  uint64_t end = 0;
};

// A span in which a node could not be expected to keep time.
struct Disturbance {
  enum class Kind : uint8_t { kCrashed, kStopped, kPaused, kDisk, kClock, kNetwork };

  Kind kind = Kind::kCrashed;
  NodeId node = 0;
  Duration from{0};
  Duration to = kForever;
  // Of a disk that is slow or full, but fails no read: the longest that a call takes.
  std::optional<Duration> slowness;
  // Of the network: it struck only the links between these. If they are empty, any of the node's.
  std::array<std::vector<NodeId>, 2> sides;
};

// A timer or a check that clock steps put off for longer than this is not waited for.
inline constexpr Duration kLongestClockWait = std::chrono::hours(3);

// A scenario's step, as a report words it.
struct Intervention {
  Duration at{0};
  std::vector<NodeId> nodes;  // None if it can strike any.
  std::string text;
  bool is_fault = false;
};

}  // namespace hotfire::model
