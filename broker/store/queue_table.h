// Every consume queue of a store, and the record of which topics were deleted.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/store/consume_queue.h"

namespace hotfire::broker {

class QueueTable {
 public:
  QueueTable(sim::Host& host, uint64_t segment_size);

  sim::Task<sim::Status> Open();

  // A queue has no files until its first entry. The topic's name must be valid.
  ConsumeQueue& Get(std::string_view topic, int32_t id);
  const ConsumeQueue* Find(std::string_view topic, int32_t id) const;

  // In the order of their creation. The list can grow while a task is suspended.
  size_t size() const { return all_.size(); }
  ConsumeQueue& operator[](size_t index) { return *all_[index]; }

  // ConsumeQueue::KeepOnly for each. Yields the end of the last record that a queue still lists.
  sim::Task<sim::StatusOr<uint64_t>> KeepOnly(uint64_t log_begin, uint64_t log_end);

  // Empties the topic's queues, while nothing appends to them. The log keeps its records, so an
  // empty file, `deleted/TOPIC.LOG_END`, tells recovery to pass them over.
  sim::Task<sim::Status> Delete(std::string_view topic, uint64_t log_end);
  // After recovery: forgets the deletions that have expired, and pulls back those past the end.
  sim::Task<sim::Status> FitDeletions(uint64_t log_begin, uint64_t log_end);

 private:
  struct Topic {
    void SetDeletedUpTo(uint64_t log_offset);

    absl::btree_map<int32_t, ConsumeQueue*> queues;
    uint64_t deleted_up_to = 0;
  };

  struct Deletion {
    std::string path() const;

    std::string topic;
    uint64_t log_offset = 0;
  };

  sim::Task<sim::StatusOr<std::vector<Deletion>>> ListDeletions();

  sim::Host& host_;
  uint64_t segment_size_;
  ByName<Topic> by_name_;
  std::vector<std::unique_ptr<ConsumeQueue>> all_;
};

}  // namespace hotfire::broker
