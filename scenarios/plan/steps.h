// The kinds of step: what each is called, what it is aimed at and which further keys it takes.
#pragma once

#include <array>
#include <string_view>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

// What stands after a step's name. kBroker is a node's disk: a file may name any node, but only
// brokers and controllers keep anything there, so chaos aims at them alone.
enum class Operand { kNode, kBroker, kSides, kLink, kRequest, kAll, kTopic, kGroup, kErrand };

struct StepInfo {
  StepKind kind;
  std::string_view name;
  Operand operand;
  std::string_view keys;  // Beside at, when, nth and on. Separated by spaces.
  std::string_view meaning;
  bool is_fault = true;  // Chaos can inject it.
};

// In the order of StepKind.
inline constexpr auto kSteps = std::to_array<StepInfo>({
    {StepKind::kKill, "kill", Operand::kNode, "for",
     "ends the process at once; the page cache survives"},
    {StepKind::kPowerLoss, "power-loss", Operand::kNode, "for",
     "cuts the power; what was not synced may be lost, and peers hear nothing"},
    {StepKind::kStop, "stop", Operand::kNode, "for", "shuts the process down gracefully"},
    {StepKind::kWipeDisk, "wipe-disk", Operand::kBroker, "for",
     "cuts the power, and the disk comes back empty"},
    {StepKind::kStart, "start", Operand::kNode, "for",
     "starts a node that is down, or resumes a paused one", false},
    {StepKind::kPause, "pause", Operand::kNode, "for",
     "freezes the process, as a long garbage collection does"},
    {StepKind::kIsolate, "isolate", Operand::kNode, "for", "cuts every link of the node"},
    {StepKind::kSlowDisk, "slow-disk", Operand::kBroker, "by for", "delays each disk call"},
    {StepKind::kDiskError, "disk-error", Operand::kBroker, "rate for",
     "fails a share of the disk calls with an I/O error"},
    {StepKind::kFlipBit, "flip-bit", Operand::kBroker, "",
     "flips one bit of the commit log, or of a controller's log"},
    {StepKind::kFillDisk, "fill-disk", Operand::kBroker, "to for",
     "fills the disk to a share of its capacity, as another program would"},
    {StepKind::kClock, "clock", Operand::kNode, "by drift for",
     "steps the wall clock, or has the node's clocks run fast or slow"},
    {StepKind::kPartition, "partition", Operand::kSides, "one-way for",
     "cuts the links between the sides; nodes not named reach every side"},
    {StepKind::kHeal, "heal", Operand::kAll, "", "mends every link", false},
    {StepKind::kSlowLink, "slow-link", Operand::kLink, "by bandwidth for",
     "delays or throttles the link between two nodes"},
    {StepKind::kResetConnections, "reset-connections", Operand::kNode, "",
     "resets every connection of the node"},
    {StepKind::kLoseRequest, "lose-request", Operand::kRequest, "count",
     "drops the next requests of one kind"},
    {StepKind::kLoseReply, "lose-reply", Operand::kRequest, "count",
     "drops the replies to the next requests of one kind"},
    {StepKind::kResizeTopic, "resize-topic", Operand::kTopic, "to",
     "sets a topic's number of queues in each broker group", false},
    {StepKind::kResetOffset, "reset-offset", Operand::kGroup, "to",
     "moves a consumer group's offsets to a time since the run began", false},
    {StepKind::kErrand, "errand", Operand::kErrand, "",
     "makes requests that no producer or consumer does, and checks the answers", false},
});

constexpr const StepInfo& InfoOf(StepKind kind) { return kSteps[static_cast<size_t>(kind)]; }
constexpr std::string_view NameOf(StepKind kind) { return InfoOf(kind).name; }

// Whether `key` is one of the kind's further keys.
bool Takes(StepKind kind, std::string_view key);

}  // namespace hotfire::scenarios
