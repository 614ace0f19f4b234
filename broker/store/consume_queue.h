// The consume queues: for each queue of each topic, where its messages lie in the commit log.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/store/segmented_log.h"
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

  ConsumeQueue(sim::Host& host, std::string directory, uint64_t segment_size)
      : files_(host.disk(), std::move(directory), segment_size), grown_(host) {}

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

  // `offset` is max(), unless the queue is empty and its log does not start at zero.
  sim::Task<sim::Status> Append(int64_t offset, QueueEntry entry);

  // At least one entry and at most `most`, from an offset that pulls can see.
  sim::Task<sim::StatusOr<Entries>> Read(int64_t offset, int64_t most) const;

  bool HasDirtyPages(uint64_t least) const { return files_.HasDirtyPages(least); }
  sim::Task<sim::Status> Flush() { return files_.Flush(); }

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
  int64_t min_ = 0;
  int64_t max_ = 0;
  int64_t next_ = 0;
};

class QueueTable {
 public:
  QueueTable(sim::Host& host, uint64_t segment_size);

  sim::Task<sim::Status> Open();

  // A queue has no files until its first entry. The topic's name must be valid.
  ConsumeQueue& Get(std::string_view topic, int32_t id);

  // In the order of their creation. The list can grow while a task is suspended.
  size_t size() const { return all_.size(); }
  ConsumeQueue& operator[](size_t index) { return *all_[index]; }

 private:
  sim::Host& host_;
  uint64_t segment_size_;
  ByName<absl::btree_map<int32_t, ConsumeQueue*>> by_name_;
  std::vector<std::unique_ptr<ConsumeQueue>> all_;
};

}  // namespace hotfire::broker
