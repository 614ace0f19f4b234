// Turns the commit log's records into consume queue entries. A master hands it each record that it
// appends; recovery and a slave hand it raw bytes, which it checks first.
#pragma once

#include <deque>

#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/store/consume_queue.h"

namespace hotfire::broker {

class Indexer {
 public:
  enum class Obstacle {
    kNone,
    kGarbage,        // Not a record: the log's end, or damage.
    kOutOfSequence,  // A sound record, whose queue offset is not its queue's next.
  };

  Indexer(const SegmentedLog& log, QueueTable& queues, bool checks_crc)
      : log_(log), queues_(queues), checks_crc_(checks_crc) {}

  // A record starts at `offset`. Those that end at or before `queued` are in their queues.
  void Restart(uint64_t offset, uint64_t queued);

  void Add(ConsumeQueue& queue, const Record& record, size_t size);

  // `bytes` lie at `offset`, in one segment, and follow on from those before unless what lies
  // between is unused. After an obstacle it takes no more.
  void Feed(uint64_t offset, std::string_view bytes);
  Obstacle obstacle() const { return obstacle_; }
  // Where the next record starts, and which byte Feed needs next.
  uint64_t parsed() const { return parsed_; }
  uint64_t wanted() const { return parsed_ + partial_.size(); }

  bool CanDispatch(uint64_t limit) const {
    return !waiting_.empty() && waiting_.front().entry.log_end() <= limit;
  }
  // Appends the entries of the records that end at or before `limit`. One task at a time.
  sim::Task<sim::Status> Dispatch(uint64_t limit);
  // The end and the store time of the last record that is in its queue.
  uint64_t dispatched() const { return dispatched_; }
  int64_t dispatched_time() const { return dispatched_time_; }

 private:
  struct Waiting {
    ConsumeQueue* queue;
    int64_t offset;
    QueueEntry entry;
    int64_t store_time;
  };

  // Leaves in `bytes` the start of a record that is not whole yet.
  Obstacle Parse(std::string_view& bytes);
  Obstacle Accept(std::string_view bytes);

  const SegmentedLog& log_;
  QueueTable& queues_;
  bool checks_crc_;
  Obstacle obstacle_ = Obstacle::kNone;
  uint64_t parsed_ = 0;
  sim::Buffer partial_;
  std::deque<Waiting> waiting_;
  uint64_t dispatched_ = 0;
  int64_t dispatched_time_ = 0;
};

}  // namespace hotfire::broker
