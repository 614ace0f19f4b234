// Reads one queue of the revive topic, matches acks to checkpoints, and copies each message that
// has no ack to its group's retry topic.
#pragma once

#include <absl/container/btree_map.h>

#include <functional>
#include <tuple>

#include "hotfire/broker/pop/revive_log.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

class Reviver {
 public:
  // Whether the timer has released each of its messages below `offset` that was due by `millis`.
  using HasFired = std::function<bool(int64_t offset, int64_t millis)>;

  // Starts its task.
  Reviver(ReviveLog& log, Metadata& metadata, const HasFired& has_fired, int32_t queue_id);

  // Forgets progress that lies beyond the queue's end, and yields whether there was any.
  bool CutProgress();
  // Notes its progress among the consumer offsets.
  void Commit();
  // The caller holds the log's lock.
  void Stop();

 private:
  // What an ack and its checkpoint have in common.
  using Key = std::tuple<int64_t, int64_t, int32_t, std::string, std::string>;

  static Key KeyOf(const Popped& popped);

  sim::Task<> KeepReviving();
  sim::Task<sim::Status> ReadNew();
  void Apply(ReviveEntry entry);
  sim::Task<sim::Status> ReviveDue();
  // Yields none if the message is gone.
  sim::Task<sim::StatusOr<std::optional<Store::Placement>>> Copy(const Popped& checkpoint,
                                                                 int64_t offset);

  sim::Host& host_;
  ReviveLog& log_;
  const Courier& courier_;
  Metadata& metadata_;
  const HasFired& has_fired_;
  QueueHeader name_;
  ConsumeQueue& queue_;
  int64_t next_;  // The first entry that is not read.
  // The checkpoints that still have messages without an ack, by their offsets in the queue.
  absl::btree_map<int64_t, Popped> open_;
  absl::btree_map<Key, int64_t> offsets_;  // Of the same.
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
