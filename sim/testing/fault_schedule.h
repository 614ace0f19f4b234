// Timed faults as plain data, which can be drawn at random, simplified, printed and applied.
//
//   const FaultSchedule schedule = DrawFaults({.nodes = {"a", "b"}}, seed);
//   Apply(schedule, world);
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::sim {

class World;

enum class FaultKind : uint8_t {
  kKill,
  kPowerLoss,
  kWipeDisk,
  kStop,
  kPause,
  kIsolate,
  kPartition,
  kPartitionOneWay,
  kSlowLink,      // Amount: milliseconds of extra latency.
  kThrottleLink,  // Amount: milliseconds that a KiB takes.
  kLossyLink,     // Amount: percent of packets, each of which stalls its stream.
  kResetConnections,
  kSlowDisk,    // Amount: milliseconds that a call may take.
  kReadErrors,  // Amount: percent of calls, as for the next two.
  kWriteErrors,
  kSyncErrors,
  kFillDisk,  // Amount: percent in use.
  kFlipBit,
  kClockStep,   // Amount: milliseconds, either way.
  kClockDrift,  // Amount: parts per million, either way.
};

// What the faults of one kind have in common.
struct FaultTraits {
  FaultKind kind;
  std::string_view name;
  bool lasts = true;
  bool two_sided = false;
  // For a kind with an amount: how it reads, and its range. `either_way` adds the negatives.
  std::string_view preposition = {};
  std::string_view unit = {};
  int64_t mildest = 0;
  int64_t worst = 0;
  bool either_way = false;
};

const FaultTraits& TraitsOf(FaultKind kind);
std::vector<FaultKind> AllFaultKinds();

struct Fault {
  bool operator==(const Fault&) const = default;

  FaultKind kind = FaultKind::kKill;
  std::vector<std::string> nodes = {};   // Those struck, or the near side of a link.
  std::vector<std::string> others = {};  // The far side of a link.
  Duration at{0};
  Duration lasts{0};  // Then it is undone: a node starts again, a link or a disk mends.
  int64_t amount = 0;
  // If named, the fault waits from `at` until its first node has reached this point `nth` times.
  std::string point = {};
  uint64_t nth = 1;
};

// Faults of the same time keep their order.
void SortByTime(std::vector<Fault>& faults);

struct FaultSchedule {
  bool operator==(const FaultSchedule&) const = default;

  uint64_t seed = 1;                     // For the world.
  Duration calm_from = Duration::max();  // Every fault is undone by then, and none begins after.
  std::vector<Fault> faults = {};
};

// What a drawn schedule may hold.
struct FaultSpace {
  std::vector<std::string> nodes;
  std::vector<FaultKind> kinds = AllFaultKinds();
  std::vector<std::string> points = {};  // Fault points at which to strike, besides at plain times.
  size_t most = 8;
  Duration longest = std::chrono::seconds(2);
  Duration calm_from = std::chrono::seconds(10);
};

// From 1 to `most` faults, in order of time. Throws std::invalid_argument if `space` has no room
// for any.
FaultSchedule DrawFaults(const FaultSpace& space, uint64_t seed);

// Schedules that are one step simpler, boldest first: fewer faults, then milder, shorter and
// earlier ones, then fewer under other seeds. Following them always comes to an end.
std::vector<FaultSchedule> Simplify(const FaultSchedule& schedule);

// Arranges for the faults to strike as `world` runs. Where faults overlap, a node recovers when the
// last is over. Throws std::invalid_argument for a node or fault point that does not exist.
void Apply(const FaultSchedule& schedule, World& world);

// "at 1.5s: slow-link a | b by 20ms for 300ms"
std::string ToString(const Fault& fault);
// The seed, then a line for each fault.
std::string ToString(const FaultSchedule& schedule);
std::ostream& operator<<(std::ostream& out, const Fault& fault);
std::ostream& operator<<(std::ostream& out, const FaultSchedule& schedule);

}  // namespace hotfire::sim
