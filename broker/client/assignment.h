// One queue in one consumer's hands, from the rebalance that gave it to the one that takes it away.
// A queue that is regained gets a new one, so a late reply or listener call cannot touch it.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/message.h"

namespace hotfire::broker {

class Assignment {
 public:
  struct Entry {
    MessageView message;
    sim::Instant called = sim::kNever;  // When the listener last began on it.
  };

  Assignment(sim::Host& host, QueueName name)
      : queue(std::make_shared<QueueName>(std::move(name))), changed(host) {}

  void StartAt(int64_t offset, bool stored) {
    next_offset = offset;
    if (stored) committable_ = offset;
  }

  void Begin(const MessageView& message) {
    unfinished_.emplace_hint(unfinished_.end(), message.queue_offset(), Entry{message});
    unfinished_bytes_ += message.body().size();
    received_end_ = message.queue_offset() + 1;
  }

  // Both are null if there is no such unfinished message, as after a drop.
  Entry* Find(int64_t offset) {
    const auto found = unfinished_.find(offset);
    return found == unfinished_.end() ? nullptr : &found->second;
  }
  Entry* Oldest() { return unfinished_.empty() ? nullptr : &unfinished_.begin()->second; }

  // Does nothing unless the message is unfinished.
  void Finish(int64_t offset) {
    const auto found = unfinished_.find(offset);
    if (found == unfinished_.end()) return;
    unfinished_bytes_ -= found->second.message.body().size();
    unfinished_.erase(found);
    Advance(unfinished_.empty() ? received_end_ : unfinished_.begin()->first);
    changed.Notify();
  }

  // A pull found nothing before next_offset.
  void SkipToNextOffset() {
    if (unfinished_.empty()) Advance(next_offset);
  }

  // Forgets the unfinished messages, and leaves the offset before them.
  void Drop() {
    dropped_ = true;
    unfinished_.clear();
    changed.Notify();
  }
  bool dropped() const { return dropped_; }

  // Once dropped: has its successor start at `offset`.
  void MoveTo(int64_t offset) { committable_ = offset; }
  // Everything before it is finished.
  std::optional<int64_t> committable() const { return committable_; }

  bool IsFull(const ClientSettings& settings, bool orderly) const {
    if (unfinished_.empty()) return false;
    const int64_t span = unfinished_.rbegin()->first - unfinished_.begin()->first;
    return std::cmp_greater(unfinished_.size(), settings.pull_threshold_for_queue) ||
           std::cmp_greater(unfinished_bytes_ >> 20, settings.pull_threshold_size_for_queue) ||
           (!orderly && span > settings.consume_concurrently_max_span);
  }

  const std::shared_ptr<const QueueName> queue;  // The views of its messages share it.
  int64_t next_offset = 0;                       // To pull from.
  int64_t source = kMasterId;                    // The broker id that the last reply suggested.
  bool draining = false;  // An orderly task has it in hand, or it is in line for a poll.

  // Of an orderly consumer.
  sim::Instant trusted_until = sim::kNever;  // Its lock, if it needs one.
  bool lock_refused = false;
  bool in_listener = false;

  // A message finished, the listener returned, the lock changed, or it was dropped.
  sim::Signal changed;

 private:
  void Advance(int64_t offset) { committable_ = std::max(committable_.value_or(offset), offset); }

  bool dropped_ = false;
  std::optional<int64_t> committable_;
  std::map<int64_t, Entry, std::less<>, sim::PoolAllocator<std::pair<const int64_t, Entry>>>
      unfinished_;
  size_t unfinished_bytes_ = 0;
  int64_t received_end_ = 0;
};

using AssignmentPtr = std::shared_ptr<Assignment>;

}  // namespace hotfire::broker
