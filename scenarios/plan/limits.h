// The most that a scenario may ask for. docs/limits.md states the same figures.
#pragma once

#include <chrono>
#include <cstdint>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::scenarios::limits {

inline constexpr uint64_t kFileBytes = 2 << 20;
inline constexpr uint64_t kNesting = 16;
inline constexpr uint64_t kValues = 250'000;  // With each alias expanded, as is the next.
inline constexpr uint64_t kTextBytes = 8 << 20;

inline constexpr int kNameservers = 32;
inline constexpr int kGroups = 128;
inline constexpr int kReplicas = 16;
inline constexpr int kNodes = 1'000;
inline constexpr uint64_t kLeastDisk = 64 << 10;
inline constexpr uint64_t kDisk = uint64_t{16} << 40;

inline constexpr size_t kTopics = 1'000;
inline constexpr int kTopicQueues = 1'024;
inline constexpr uint64_t kQueues = 65'536;  // Over all topics and broker groups.
inline constexpr size_t kTopicName = 127;
inline constexpr size_t kGroupName = 255;
inline constexpr size_t kConsumerName = 120;  // With "%RETRY%" it names a topic.
inline constexpr size_t kLabel = 255;         // A tag or a client id.

inline constexpr int kBatch = 10'000;
inline constexpr int kKeys = 100'000;
inline constexpr int kDelayLevel = 1'000;
inline constexpr int kRetries = 1'000;

// A run holds its history and every replica's log in memory.
inline constexpr uint64_t kRate = 1'000'000;  // Each second, for each node.
inline constexpr uint64_t kMessages = 10'000'000;
inline constexpr uint64_t kDeliveries = 50'000'000;
inline constexpr uint64_t kLogBytes = uint64_t{8} << 30;
inline constexpr uint64_t kRecordOverhead = 300;  // At most, beside the body and the topic's name.
inline constexpr uint64_t kKeyOverhead = 50;
inline constexpr uint64_t kDetourOverhead = 300;  // Of a stay in a half, delay or retry topic.

inline constexpr sim::Duration kDuration = std::chrono::days(30);
inline constexpr sim::Duration kDelay = std::chrono::hours(1);  // Of a listener, disk or link.
inline constexpr sim::Duration kClockStep = std::chrono::days(3'650);
inline constexpr int64_t kDriftPerMillion = 500'000;

inline constexpr size_t kSteps = 10'000;
inline constexpr size_t kChaosSteps = 2'000;

}  // namespace hotfire::scenarios::limits
