// All that the model knows of a run: what clients saw, and facts that the world observed. None of
// it is the broker's own account. Times are the world's, and each list is in the order of time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::model {

using sim::Duration;

// Positions in the History's lists.
using NodeId = uint32_t;
using QueueId = uint32_t;
using MessageId = uint32_t;  // In `sends`.
inline constexpr uint32_t kNone = UINT32_MAX;

inline constexpr Duration kForever = Duration::max();

// What the settings promise.
struct Contract {
  bool sync_flush = false;
  bool hides_unflushed = false;  // Under sync_flush, a master serves only what is durable.
  size_t copies_needed = 1;      // For an acknowledgement, the master's included.
  uint64_t log_segment = 1 << 30;
  uint64_t queue_segment = 6'000'000;

  // Each is the longest that something may take while no fault disturbs it.
  Duration flush{0};  // Of any record.
  uint64_t full_flush_pages = 0;
  Duration full_flush{0};  // Of a record with full_flush_pages behind it.
  Duration save_offsets{0};
  Duration copy_offsets{0};  // From a master to its slave.
  Duration handover{0};      // Of a queue, between members that agree who is in the group.
  Duration convergence{0};   // Of routes and member lists, after a fault.
};

struct Replica {
  NodeId node = 0;
  // Reads its disk as it is now. The result lacks any part that was never written.
  std::function<std::string(const std::string& path, uint64_t offset, size_t most)> read;
  // The sorted paths of the files in a folder.
  std::function<std::vector<std::string>(std::string_view folder)> list;
};

// A broker group.
struct Shard {
  const Replica& master() const { return replicas.front(); }

  std::string name;
  std::vector<Replica> replicas;
};

struct Queue {
  uint32_t shard = 0;
  std::string topic;
  int32_t number = 0;
};

struct Group {
  std::string name;
  uint32_t topic = 0;
  Duration commit{0};  // The longest that a member may sit on a finished offset.
};

struct Send {
  NodeId producer = 0;
  uint32_t topic = 0;
  uint64_t body_hash = 0;
  uint16_t attempts_allowed = 1;
  uint16_t attempts = 0;    // Frames that left the producer.
  uint16_t rejections = 0;  // Replies that say that the broker appended nothing.

  // Set once it is acknowledged.
  QueueId queue = kNone;
  int64_t offset = 0;
  Duration acked{0};
};

// A master wrote a record to its log, or the marker that ends a segment.
struct Append {
  uint64_t log_end() const { return log_offset + size; }

  Duration at{0};
  uint32_t shard = 0;
  uint32_t size = 0;
  uint64_t log_offset = 0;
  uint64_t hash = 0;
  QueueId queue = kNone;
  MessageId message = kNone;
  int64_t offset = 0;
};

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
};

// A reply to a pull, which held the offsets [from, to).
struct Fetch {
  Duration served{0};
  NodeId broker = 0;
  int64_t from = 0;
  int64_t to = 0;
};

// A call of the listener.
struct Delivery {
  Duration at{0};
  int64_t offset = 0;
  uint64_t body_hash = 0;
  MessageId message = kNone;  // kNone if its id is that of no send.
};

struct Finish {
  Duration at{0};
  uint32_t delivery = 0;
};

// A request that carries an offset to commit. A pull from a master that carries none has -1.
struct Commit {
  Duration sent{0};
  int64_t offset = 0;
  uint32_t finishes = 0;  // How many came before it.
  NodeId broker = 0;

  // Set once the broker has taken it.
  Duration read = kForever;
  uint64_t turn = 0;  // Orders all the offsets that brokers took and gave.
};

// One member's hold on one queue, from the broker's answer to its query for the group's offset.
struct Tenure {
  uint32_t group = 0;
  QueueId queue = 0;
  NodeId member = 0;

  NodeId broker = 0;
  Duration answered{0};
  uint64_t turn = 0;
  std::optional<int64_t> answer;
  int64_t start = 0;  // With no answer, the queue's first offset or its last.

  std::vector<Fetch> fetches;
  std::vector<Delivery> deliveries;
  std::vector<Finish> finishes;
  std::vector<Commit> commits;
  std::optional<int64_t> moved_to;  // The broker refused its offset, and named this one.
};

// Once faults have healed, each producer sends to each shard until it is acknowledged.
struct Probe {
  NodeId producer = 0;
  QueueId queue = 0;  // Nothing else is sent there.
  std::optional<int64_t> acked;  // Its offset.
};

struct History {
  Contract contract;
  std::vector<std::string> nodes;
  std::vector<Shard> shards;
  std::vector<std::string> topics;
  std::vector<Queue> queues;
  std::vector<Group> groups;

  std::vector<Send> sends;
  std::vector<Tenure> tenures;
  std::vector<Probe> probes;

  std::vector<Append> appends;
  std::vector<Damage> damages;
  std::vector<Disturbance> disturbances;
  uint64_t faults = 0;
  Duration healed = kForever;
  Duration ended{0};
};

}  // namespace hotfire::model
