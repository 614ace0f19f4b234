// A consume queue: where the messages of one queue of a topic lie in the commit log.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotfire/broker/store/segmented_log.h"
#include "hotfire/sim/runtime/semaphore.h"
#include "hotfire/sim/runtime/signal.h"

namespace hotfire::broker {

struct QueueEntry {
  static constexpr size_t kSize = 20;

  uint64_t log_end() const { return log_offset + size; }

  uint64_t log_offset = 0;
  uint32_t size = 0;
  int64_t tag_code = 0;
};

class ConsumeQueue {
 public:
  using Entries = std::vector<QueueEntry, sim::PoolAllocator<QueueEntry>>;

  // What min() is to become once the log starts later.
  struct Floor {
    int64_t offset = 0;
    uint64_t restarts = 0;
  };

  ConsumeQueue(sim::Host& host, std::string directory, uint64_t segment_size)
      : files_(host.disk(), std::move(directory), segment_size),
        grown_(host),
        changing_files_(host) {}

  sim::Task<sim::Status> Open() { return files_.Open(); }
  // Keeps the entries for the log's records in [begin, end), which must be durable. Yields where
  // the last of them ends, or zero.
  sim::Task<sim::StatusOr<uint64_t>> KeepOnly(uint64_t log_begin, uint64_t log_end);

  // Pulls see the offsets from min() up to max().
  int64_t min() const { return min_; }
  int64_t max() const { return max_; }
  sim::Signal& grown() { return grown_; }

  // The offset for the log's next record, which runs ahead of max() until it is dispatched.
  int64_t next() const { return next_; }
  void set_next(int64_t next) { next_ = next; }

  // The last record, if it claimed offset 0 and was given another.
  std::optional<QueueEntry>& doubted() { return doubted_; }
  void ForgetDoubtBeyond(uint64_t log_end) {
    if (doubted_ && doubted_->log_end() > log_end) doubted_.reset();
  }

  // With any `offset` but max(), the queue drops its entries and starts afresh there.
  sim::Task<sim::Status> Append(int64_t offset, QueueEntry entry);

  // At least one entry and at most `most`. Fails with kOutOfRange unless pulls can see the offset.
  sim::Task<sim::StatusOr<Entries>> Read(int64_t offset, int64_t most) const;

  bool HasDirtyPages(uint64_t least) const { return files_.HasDirtyPages(least); }
  sim::Task<sim::Status> Flush();

  sim::Task<sim::StatusOr<Floor>> FindFloor(uint64_t log_begin) const;
  void RaiseMin(Floor floor);
  void ExpireAll() { min_ = max_; }
  // Keeps the last expired entry, from which recovery learns the offsets of an empty queue.
  sim::Task<sim::Status> DropExpiredFiles();

  // The log's records up to here were deleted with their topic, and are in no queue.
  uint64_t deleted_up_to() const { return deleted_up_to_; }
  void set_deleted_up_to(uint64_t log_offset) { deleted_up_to_ = log_offset; }
  // Starts afresh at offset 0. The files go with RemoveFiles, or else with the next Append.
  void Clear();
  sim::Task<sim::Status> RemoveFiles() { return StartAt(0); }

 private:
  struct Scan {
    int64_t stop = 0;      // The first offset that is not kept.
    int64_t expired = 0;   // The first offset after those that lie before the log.
    uint64_t log_end = 0;  // Of the last record that is kept.
  };

  sim::Task<sim::StatusOr<Entries>> ReadFile(int64_t offset, int64_t most) const;
  sim::Task<sim::StatusOr<Scan>> ScanFile(uint64_t file, uint64_t log_begin, uint64_t log_end);
  sim::Task<sim::Status> StartAt(int64_t offset);

  SegmentedLog files_;
  sim::Signal grown_;
  sim::Mutex changing_files_;
  bool files_stale_ = false;
  uint64_t restarts_ = 0;
  uint64_t deleted_up_to_ = 0;
  std::optional<QueueEntry> doubted_;
  int64_t min_ = 0;
  int64_t max_ = 0;
  int64_t next_ = 0;
};

}  // namespace hotfire::broker
