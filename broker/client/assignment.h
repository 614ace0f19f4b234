// One queue in one consumer's hands, from the rebalance that gave it to the one that takes it away.
#pragma once

#include <absl/container/btree_map.h>

#include <algorithm>
#include <optional>
#include <span>

#include "hotfire/broker/client/client.h"

namespace hotfire::broker {

class Assignment {
 public:
  Assignment(QueueName name, int64_t start, std::optional<int64_t> stored)
      : queue(std::move(name)), next_offset(start), committable_(stored) {}

  void Begin(int64_t offset, size_t size) {
    unfinished_.emplace(offset, size);
    unfinished_bytes_ += size;
    received_end_ = offset + 1;
  }

  void Finish(int64_t offset) {
    const auto found = unfinished_.find(offset);
    unfinished_bytes_ -= found->second;
    unfinished_.erase(found);
    Advance(unfinished_.empty() ? received_end_ : unfinished_.begin()->first);
  }

  // A pull found nothing before next_offset.
  void SkipToNextOffset() {
    if (unfinished_.empty()) Advance(next_offset);
  }

  // Drops the assignment, and has its successor start at `offset`.
  void MoveTo(int64_t offset) {
    committable_ = offset;
    dropped = true;
  }

  // Everything before it is finished.
  std::optional<int64_t> committable() const { return committable_; }

  bool IsFull(const ClientSettings& settings) const {
    if (unfinished_.empty()) return false;
    const int64_t span = unfinished_.rbegin()->first - unfinished_.begin()->first;
    return std::cmp_greater(unfinished_.size(), settings.pull_threshold_for_queue) ||
           std::cmp_greater(unfinished_bytes_ >> 20, settings.pull_threshold_size_for_queue) ||
           span > settings.consume_concurrently_max_span;
  }

  const QueueName queue;
  int64_t next_offset;  // To pull from.
  bool dropped = false;

 private:
  void Advance(int64_t offset) { committable_ = std::max(committable_.value_or(offset), offset); }

  std::optional<int64_t> committable_;
  absl::btree_map<int64_t, size_t> unfinished_;  // Sizes, by offset.
  size_t unfinished_bytes_ = 0;
  int64_t received_end_ = 0;
};

// The share of `queues` that the member at `index` of `members` takes: Apache's AVG strategy.
inline std::span<const QueueName> ShareOf(std::span<const QueueName> queues, size_t index,
                                          size_t members) {
  const size_t least = queues.size() / members;
  const size_t larger = queues.size() % members;
  return queues.subspan(index * least + std::min(index, larger), least + (index < larger ? 1 : 0));
}

}  // namespace hotfire::broker
