// Turns the commit log's records into queue entries and keys. A master hands it each record that it
// appends; recovery and a slave hand it raw bytes, which it checks first.
#pragma once

#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/store/key_index.h"
#include "hotfire/broker/store/queue_table.h"
#include "hotfire/sim/runtime/pooled_containers.h"

namespace hotfire::broker {

class Indexer {
 public:
  enum class Obstacle {
    kNone,
    kGarbage,        // Not a record: the log's end, or damage.
    kOutOfSequence,  // A sound record, whose queue offset is not its queue's next.
  };

  Indexer(const BrokerSettings& settings, const SegmentedLog& log, QueueTable& queues,
          KeyIndex& keys)
      : settings_(settings), log_(log), queues_(queues), keys_(keys) {}

  // A record starts at `offset`. Those that end at or before `queued` are in their queues.
  void Restart(uint64_t offset, uint64_t queued);
  // The same, but the records that wait for their queues go on waiting.
  void Resume(uint64_t offset);
  // The same, after the log and the queues were cut there. Only the earlier records go on waiting.
  void CutAt(uint64_t offset, uint64_t queued);

  void Add(ConsumeQueue& queue, const Record& record, size_t size);

  // `bytes` lie at `offset`, in one segment, and follow on from those before unless what lies
  // between is unused. After an obstacle it takes no more.
  void Feed(uint64_t offset, std::string_view bytes);
  // Feed no longer takes a record with a damaged body for garbage.
  void IgnoreCrcs() { ignores_crcs_ = true; }
  Obstacle obstacle() const { return obstacle_; }
  // Where the next record starts, and which byte Feed needs next.
  uint64_t parsed() const { return parsed_; }
  uint64_t wanted() const { return parsed_ + partial_.size(); }

  bool CanDispatch(uint64_t limit) const {
    return !waiting_.empty() && waiting_.front().entry.log_end() <= limit;
  }
  // Appends the entries of the records that end at or before `limit`. One task at a time.
  sim::Task<sim::Status> Dispatch(uint64_t limit);
  // Whether the last Dispatch found the disk full.
  bool lacks_space() const { return lacks_space_; }
  // Whether a queue may have an entry, even from a failed write, for a record beyond `end`.
  bool MayList(uint64_t end) const {
    return end < dispatched_ || (has_failed_ && !waiting_.empty() && !CanDispatch(end));
  }
  // Whether a record that starts here waits for its queue.
  bool IsWaiting(uint64_t log_offset) const;
  // The end and the store time of the last record that is in its queue.
  uint64_t dispatched() const { return dispatched_; }
  int64_t dispatched_time() const { return dispatched_time_; }

 private:
  struct Waiting {
    ConsumeQueue* queue;
    int64_t offset;
    QueueEntry entry;
    int64_t store_time;
    std::optional<QueueEntry> first;  // With which the queue begins again, just before this.
  };

  // Leaves in `bytes` the start of a record that is not whole yet.
  Obstacle Parse(std::string_view& bytes);
  Obstacle Accept(std::string_view bytes);
  Obstacle Follow(ConsumeQueue& queue, Record& record, size_t size);
  bool CanFollow(const ConsumeQueue& queue, int64_t offset) const;
  int64_t TagCodeOf(const Record& record) const;

  const BrokerSettings& settings_;
  const SegmentedLog& log_;
  QueueTable& queues_;
  KeyIndex& keys_;
  bool lacks_space_ = false;
  bool has_failed_ = false;
  bool ignores_crcs_ = false;
  Obstacle obstacle_ = Obstacle::kNone;
  uint64_t parsed_ = 0;
  sim::Buffer partial_;
  sim::PooledDeque<Waiting> waiting_;
  uint64_t dispatched_ = 0;
  int64_t dispatched_time_ = 0;
};

}  // namespace hotfire::broker
