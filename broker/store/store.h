// A broker's messages on disk, in Apache RocketMQ's formats: the commit log, the consume queues
// and keys that index it, and the tasks that dispatch, flush and expire them.
#pragma once

#include <functional>
#include <vector>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/store/checkpointer.h"
#include "hotfire/broker/store/cleaner.h"
#include "hotfire/broker/store/disk_gate.h"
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
    int32_t epoch = 0;  // The master's, in controller mode.
  };

  static constexpr uint64_t kConfirmAll = UINT64_MAX;

  // `settings` must outlive the store.
  Store(sim::Host& host, const BrokerSettings& settings);

  // Recovers, and starts the background tasks. After a failure, try again with a new Store.
  sim::Task<sim::Status> Open();
  // Makes durable everything that the disk has space for. Nothing may be appending.
  sim::Task<sim::Status> Close();

  // Appends to the page cache, and fills in the offsets, CRC and store time. Fails with
  // kInvalidArgument if no segment can hold the record. A put that fails uses up no offset.
  sim::Task<sim::StatusOr<Placement>> Put(Record record);

  // The same for the records of one queue, which go into one segment with one write. Yields where
  // the first begins and the last ends. Both fail with kFailedPrecondition while the disk is too
  // full.
  sim::Task<sim::StatusOr<Placement>> PutBatch(std::span<Record> records);

  // Runs `save`, and while the disk has no space for that, runs it again before each put. A put
  // fails as that does.
  using Save = std::function<sim::Task<sim::Status>()>;
  sim::Task<sim::Status> SaveBeforePuts(Save save);

  // For a slave: appends its master's bytes. Fails with kFailedPrecondition unless they continue
  // this log, or start a segment while it is empty. One task at a time.
  sim::Task<sim::Status> Copy(uint64_t offset, std::string_view bytes);
  // Where the copy is to go on. A slave that holds nothing starts again wherever its master says.
  uint64_t copied_end() const {
    return log_.begin() == log_.end() && indexer_.dispatched() == 0 ? 0 : log_.end();
  }

  // These are for controller mode, in which a store opens refusing puts.
  void AllowPuts(int32_t epoch) { epoch_ = epoch; }
  // Afterwards no put is under way, and each fails with kFailedPrecondition.
  sim::Task<> RefusePuts();
  // Passes on the outcome of saving the epochs. Without them nothing is confirmed, so while they
  // lack space, cleanup does not wait for that.
  sim::Status NoteEpochSave(sim::Status status) {
    cleaner_.set_epoch_lacks_space(absl::IsResourceExhausted(status));
    return status;
  }
  // Only the records up to here reach their queues. kConfirmAll follows the log's end.
  void Confirm(uint64_t end);
  uint64_t confirmed() const { return std::min(confirmed_, log_.end()); }
  // It changes whenever the log is truncated.
  uint64_t cuts() const { return cuts_; }
  // Flushes the log, and catches up.
  sim::Task<sim::Status> Settle();
  // While it refuses puts: where its last whole record ends, or its first damaged one begins.
  uint64_t whole_end() const { return indexer_.parsed(); }
  // While it refuses puts: durably drops the records from `end` on, where one starts. With an `end`
  // before the log it drops all, and starts afresh at 0. It waits out a failing disk, and must not
  // be cancelled unless the store is then destroyed unclosed.
  sim::Task<> Truncate(uint64_t end);

  // Dispatches all that is visible, as far as the disk has space.
  sim::Task<sim::Status> CatchUp();

  // Yields whether the log was durable up to `end` by the deadline.
  sim::Task<bool> AwaitFlush(uint64_t end, sim::Instant deadline);

  // Appends whole records from an offset below the queue's max(), and yields how many entries it
  // passed, those that `filter` refused included. Fails with kOutOfRange below the queue's min().
  sim::Task<sim::StatusOr<int64_t>> Get(const ConsumeQueue& queue, int64_t offset, int64_t most,
                                        sim::Buffer& out, const Filter* filter = nullptr) const;

  // The record that starts at this log offset. Fails with kNotFound if none does, or if it has
  // expired or its topic was deleted.
  sim::Task<sim::StatusOr<sim::Buffer>> Look(uint64_t log_offset) const;
  // The first offset whose store time is at or after `millis`, or else max().
  sim::Task<sim::StatusOr<int64_t>> SearchByTime(const ConsumeQueue& queue, int64_t millis) const;
  // Appends up to 64 records that have this UNIQ_KEY, or this among their KEYS, newest first.
  sim::Task<sim::StatusOr<QueryByKeyReply>> FindByKey(QueryByKeyHeader query, sim::Buffer& out);
  // Empties the topic's queues, which start again at offset 0.
  sim::Task<sim::Status> DeleteTopic(std::string topic);

  ConsumeQueue& queue(std::string_view topic, int32_t id) { return queues_.Get(topic, id); }
  const SegmentedLog& log() const { return log_; }
  sim::Signal& log_grown() { return log_grown_; }
  // Consumers may see the records up to here.
  uint64_t visible_end() const {
    return std::min(confirmed_, hides_unflushed() ? log_.flushed() : log_.end());
  }

 private:
  bool flushes_each_put() const { return settings_.flush_disk_type == FlushDiskType::kSyncFlush; }
  bool hides_unflushed() const { return flushes_each_put() && settings_.version.hides_unflushed; }
  sim::Signal& visible_moved() { return hides_unflushed() ? log_flushed_ : log_grown_; }

  sim::Task<sim::Status> MendLog();
  sim::Task<sim::Status> EndSegment();
  sim::Task<bool> FlushLog();
  sim::Task<sim::Status> FlushEverything();
  sim::Task<sim::Status> Cut(uint64_t end);

  sim::Task<> KeepDispatching();
  sim::Task<> KeepFlushingEachPut();
  sim::Task<> KeepFlushingOnTimer();
  sim::Task<> KeepFlushingQueues();

  sim::Host& host_;
  const BrokerSettings& settings_;
  SegmentedLog log_;
  QueueTable queues_;
  KeyIndex keys_;
  Indexer indexer_;
  Checkpointer checkpointer_;
  Cleaner cleaner_;
  DiskGate gate_;
  sim::Buffer encoded_;
  std::vector<Save> owed_saves_;
  std::optional<int32_t> epoch_;  // None while it refuses puts.
  uint64_t confirmed_ = kConfirmAll;
  uint64_t cuts_ = 0;  // Odd during one.
  sim::Mutex appending_;
  sim::Mutex flushing_;
  sim::Mutex dispatching_;
  sim::Signal log_grown_;
  sim::Signal log_flushed_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
