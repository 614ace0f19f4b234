// What consumers did with the queues that they held.
#pragma once

#include <optional>
#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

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
  MessageId message = kNone;  // kNone if its id is that of no send.
  bool garbled = false;       // Its body is not the one that was sent.
};

struct Finish {
  Duration at{0};
  uint32_t delivery = 0;
  bool failed = false;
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
// A broadcasting member keeps its own offsets, and its hold begins with a pull. A member that pops
// has one for each reply.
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
  NodeId moved_by = kNone;
  Duration moved_at{0};
  Duration last_pull{0};
  int64_t last_pulled_from = 0;
};

}  // namespace hotfire::model
