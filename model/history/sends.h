// What producers did, and the routes that they were given.
#pragma once

#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// There is one for each message of a run, so its fields are narrow and leave no padding.
struct Send {
  // Of the local transaction.
  enum class Outcome : uint8_t { kNoTransaction, kUndecided, kCommitted, kRolledBack };

  bool is_transaction() const { return outcome != Outcome::kNoTransaction; }
  bool is_staged() const { return is_transaction() || delay > Duration(0) || delay_level > 0; }

  NodeId producer = 0;
  uint32_t topic = 0;
  uint64_t body_hash = 0;
  uint16_t attempts_allowed = 1;
  uint16_t attempts = 0;    // Frames that left the producer.
  uint16_t rejections = 0;  // Replies that say that the broker appended nothing.
  uint16_t delay_level = 0;
  uint32_t key = kNone;
  // For the members' filters: with which of its tags which producer group sent it.
  uint32_t tag = 0;
  uint16_t workload = 0;

  Outcome outcome = Outcome::kNoTransaction;
  bool rollback_read = false;   // By a broker.
  uint32_t commits_read = 0;    // Likewise.
  int32_t open_hand_backs = 0;  // Requests to take it back, less those that were seen to succeed.

  // These three are set once it is acknowledged.
  QueueId queue = kNone;  // For a staged message, where it is bound.
  int64_t offset = 0;
  Duration acked{0};

  Duration began{0};
  Duration delay{0};
  Duration committed = kForever;  // When a producer or a checker first said so.
};

// A client read a nameserver's answer. Only a run with an orderly group notes these.
struct Route {
  Duration at{0};
  NodeId client = 0;
  uint32_t topic = 0;             // kNone for the default topic, whose route a new one borrows.
  bool was_late = false;          // The client may have stopped waiting for it.
  std::vector<int32_t> writable;  // How many queues, by shard. None where it names no master.
};

// Once faults have healed, each producer sends to each shard until it is acknowledged.
struct Probe {
  NodeId producer = 0;
  QueueId queue = 0;             // Nothing else is sent there.
  std::optional<int64_t> acked;  // Its offset.
  Duration at = kForever;        // Of that acknowledgement.
};

}  // namespace hotfire::model
