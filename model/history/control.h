// What controllers decided, and promised each other.
#pragma once

#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// What a controller was seen to say. Each is news from the first frame that carries it.
struct Decree {
  uint32_t shard = 0;
  int32_t epoch = 0;
  Duration at{0};
  Duration learned = kForever;  // When the master first read it.
};

struct Election : Decree {
  NodeId node = 0;
  bool was_in_sync = true;
};

// The members that may be elected. An identity lasts only as long as its node's disk.
struct SyncSet : Decree {
  struct Identity {
    bool operator==(const Identity&) const = default;

    NodeId node = 0;
    Duration since{0};
  };

  std::vector<Identity> members;
};

// What a controller's frame to another commits it to, under Raft.
struct Pledge {
  enum class Kind : uint8_t { kWouldVote, kVotes, kLeads, kKeeps, kMayVote };

  // The greater of two ends of a log is the more up to date.
  struct Entry {
    auto operator<=>(const Entry&) const = default;

    uint64_t term = 0;
    uint64_t index = 0;
  };

  Kind kind = Kind::kVotes;
  Duration decided{0};  // A reply waits for the disk from then on.
  Duration at{0};
  NodeId node = 0;
  NodeId to = 0;  // The candidate or the leader, which may be `node`.
  uint64_t term = 0;
  Entry entry;  // The candidate's last, or a committed one that `node` holds.
};

}  // namespace hotfire::model
