// What was seen to happen to the brokers' logs and disks.
#pragma once

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// A master wrote a record to its log, or the marker that ends a segment.
struct Append {
  uint64_t log_end() const { return log_offset + size; }

  Duration at{0};
  uint32_t shard = 0;
  NodeId node = 0;
  uint64_t log_offset = 0;
  uint64_t hash = 0;
  uint32_t size = 0;
  uint32_t body_size = 0;
  QueueId queue = kNone;
  MessageId message = kNone;
  int64_t offset = 0;
  int64_t store_time = 0;  // In milliseconds, by the master's clock.
  uint32_t group = kNone;  // Whose retry or dead letter it is.
  int32_t retries = 0;
  bool compressed = false;
};

// In controller mode: a slave wrote the last byte of one of the appends.
struct Replication {
  Duration at{0};
  NodeId node = 0;
  uint32_t append = 0;
};

// A node removed a file of its commit log.
struct Removal {
  NodeId node = 0;
  Duration at{0};
  uint64_t log_offset = 0;
  bool was_oldest = true;
  bool was_newest = false;
  // By the node's own clock.
  Duration age{0};
  Duration time_of_day{0};
};

// From `at` on, the node's disk was this full, in whole percent, give or take a few pages.
struct Usage {
  NodeId node = 0;
  Duration at{0};
  int32_t least = 0;
  int32_t most = 0;
};

struct Cut;

// An append, with room for what became of it. That part holds only while a `Copies` lives, which
// fills it in where it lies: a second list of all records would be a run's largest cost in memory.
struct Copy : Append {
  bool is_lost() const { return cleaned == nullptr && (cut != nullptr || altered); }
  bool is_retained() const { return cleaned == nullptr && cut == nullptr; }
  int64_t expected_offset() const { return same_queue() == nullptr ? 0 : same_queue()->offset + 1; }

  // The record before it in the log that it was appended to, and the last there of its queue.
  const Copy* previous() const { return Back(links.previous); }
  const Copy* same_queue() const { return Back(links.same_queue); }
  // An earlier copy of the message, and an earlier one at this queue offset.
  const Copy* same_message() const { return Back(links.same_message); }
  const Copy* same_offset() const { return Back(links.same_offset); }

  const Copy* Back(uint32_t link) const { return link == 0 ? nullptr : this - link; }
  uint32_t LinkTo(const Copy* earlier) const { return earlier == nullptr ? 0 : this - earlier; }

  bool altered = false;  // It is still in the log, but its bytes are not as written.
  // Who has seen it.
  bool acked = false;
  bool delivered = false;
  bool served_by_master = false;  // Known only if it was cut.

  // How far back each lies in the history's `appends`, or zero.
  struct {
    uint32_t previous = 0;
    uint32_t same_queue = 0;
    uint32_t same_message = 0;
    uint32_t same_offset = 0;
  } links;
  Cut* cut = nullptr;
  const Removal* cleaned = nullptr;
};

}  // namespace hotfire::model
