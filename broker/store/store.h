// A broker's messages on disk, in Apache RocketMQ's formats: the commit log, the consume queues
// that index it, and the tasks that dispatch and flush them.
#pragma once

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/store/indexer.h"
#include "hotfire/sim/runtime/semaphore.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::broker {

class Store {
 public:
  struct Placement {
    uint64_t log_offset = 0;
    uint64_t log_end = 0;
    int64_t queue_offset = 0;
  };

  // `settings` must outlive the store.
  Store(sim::Host& host, const BrokerSettings& settings);

  // Recovers, and starts the background tasks. After a failure, try again with a new Store.
  sim::Task<sim::Status> Open();
  // Makes everything durable. Nothing may be appending.
  sim::Task<sim::Status> Close();

  // Appends to the page cache, and fills in the offsets, CRC and store time. Fails with
  // kInvalidArgument if no segment can hold the record. A put that fails uses up no offset.
  sim::Task<sim::StatusOr<Placement>> Put(Record record);

  // For a slave: appends its master's bytes. Fails with kFailedPrecondition unless they continue
  // this log, or start a segment while it is empty. One task at a time.
  sim::Task<sim::Status> Copy(uint64_t offset, std::string_view bytes);

  // Yields whether the log was durable up to `end` by the deadline.
  sim::Task<bool> AwaitFlush(uint64_t end, sim::Instant deadline);

  // Appends whole records from an offset that the queue has, and yields how many.
  sim::Task<sim::StatusOr<int64_t>> Get(const ConsumeQueue& queue, int64_t offset, int64_t most,
                                        sim::Buffer& out) const;

  ConsumeQueue& queue(std::string_view topic, int32_t id) { return queues_.Get(topic, id); }
  const SegmentedLog& log() const { return log_; }
  sim::Signal& log_grown() { return log_grown_; }

 private:
  bool flushes_each_put() const { return settings_.flush_disk_type == FlushDiskType::kSyncFlush; }
  bool hides_unflushed() const { return flushes_each_put() && settings_.version.hides_unflushed; }

  sim::Task<sim::Status> EndSegment();
  sim::Task<bool> FlushLog();
  sim::Task<sim::Status> FlushQueues(uint64_t least_pages);
  sim::Task<sim::Status> FlushEverything();

  sim::Task<> KeepDispatching();
  sim::Task<> KeepFlushingEachPut();
  sim::Task<> KeepFlushingOnTimer();
  sim::Task<> KeepFlushingQueues();

  sim::Host& host_;
  const BrokerSettings& settings_;
  SegmentedLog log_;
  QueueTable queues_;
  Indexer indexer_;
  std::optional<uint64_t> checkpointed_;
  sim::Buffer encoded_;
  sim::Mutex appending_;
  sim::Signal log_grown_;
  sim::Signal log_flushed_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
