// The parts of a run that its plan fixes, and the ids by which a history names things.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/model/contract.h"

namespace hotfire::model {

// Positions in the History's lists.
using NodeId = uint32_t;
using QueueId = uint32_t;
using MessageId = uint32_t;  // In `sends`.
inline constexpr uint32_t kNone = UINT32_MAX;

// From `at` on, a slave had written its log as far as `end`.
struct Extent {
  Duration at{0};
  uint64_t end = 0;
};

// A sync of the log's file at this offset succeeded.
struct Sync {
  Duration began{0};
  Duration ended{0};
  uint64_t file = 0;
};

struct Replica {
  NodeId node = 0;
  Contract contract;
  // Reads its disk as it is now. The result lacks any part that was never written.
  std::function<std::string(const std::string& path, uint64_t offset, size_t most)> read;
  // The sorted paths of the files in a folder.
  std::function<std::vector<std::string>(std::string_view folder)> list;
  bool healed = true;           // False if the final healing left a fault on it.
  std::vector<Extent> extents;  // Only under a SYNC_MASTER.
  uint64_t furthest_copy = 0;   // Of its log, as a slave without controllers.
  std::vector<Sync> syncs;      // Only under SYNC_FLUSH.
};

// A broker group.
struct Shard {
  // The latest to be elected.
  const Replica& master() const { return replicas[reigning]; }
  // Its replicas are on consecutive nodes.
  const Replica& On(NodeId node) const { return replicas[node - replicas.front().node]; }
  bool Has(NodeId node) const { return node - replicas.front().node < replicas.size(); }

  std::string name;
  std::vector<Replica> replicas;
  bool has_controller = false;
  size_t reigning = 0;
};

struct Queue {
  enum class Role : uint8_t {
    kPlain,  // Consumers read these two.
    kRetry,
    kSchedule,  // A message waits in these three.
    kTimer,
    kHalf,
    kDeadLetter,  // It ends in these two.
    kAbandoned,
    kOther,
  };

  bool is_consumed() const { return role <= Role::kRetry; }
  bool is_staging() const { return role >= Role::kSchedule && role <= Role::kHalf; }

  uint32_t shard = 0;
  std::string topic;
  int32_t number = 0;
  Role role = Role::kPlain;
  uint32_t owner = kNone;  // A plain queue's topic, or the group of a retry or dead-letter queue.
  bool on_demand = false;  // A broker creates its topic when a client first needs it.
  bool deleted = false;    // An errand deletes its topic, though its records stay in the log.
};

struct Member {
  NodeId node = 0;
  std::function<bool(MessageId)> filter;     // Empty takes all.
  std::function<bool(MessageId)> at_broker;  // The same, by the hashes of tags.
};

// Each member of a broadcasting group stands as a group of its own.
struct Group {
  std::string name;
  uint32_t topic = 0;
  Duration commit{0};  // The longest that a member may sit on a finished offset.
  std::vector<Member> members;
  std::vector<Member> rivals;  // If it stands for a broadcasting member: all, where filters differ.
  bool broadcasting = false;
  bool orderly = false;
  bool from_last = false;
  bool has_equal_ids = false;
  std::optional<int32_t> max_retries;
  Duration consume_timeout = kForever;
  bool pops = false;
  Duration invisible{0};  // The longest that its members ask for, if it pops.
};

}  // namespace hotfire::model
