#include "hotfire/broker/store/store.h"

#include <algorithm>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/store/checkpoint.h"
#include "hotfire/broker/store/recovery.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration kFlushRetry = 50ms;
constexpr sim::Duration kDispatchRetry = 1s;

// Apache's flush timers: most rounds skip a few dirty pages, and a thorough one skips none.
class FlushRounds {
 public:
  FlushRounds(sim::Host& host, sim::Duration thorough_interval, int64_t least_pages)
      : host_(host), interval_(thorough_interval), least_pages_(least_pages) {}

  uint64_t LeastPages() {
    if (host_.Now() < next_thorough_) return least_pages_;
    next_thorough_ = host_.Now() + interval_;
    return 0;
  }

 private:
  sim::Host& host_;
  sim::Duration interval_;
  int64_t least_pages_;
  sim::Instant next_thorough_ = sim::Instant::min();
};

}  // namespace

Store::Store(sim::Host& host, const BrokerSettings& settings)
    : host_(host),
      settings_(settings),
      log_(host.disk(), "commitlog", settings.mapped_file_size_commit_log),
      queues_(host, settings.mapped_file_size_consume_queue),
      keys_(host, settings, log_),
      indexer_(settings, log_, queues_, keys_),
      checkpointer_(host, log_, queues_, keys_, indexer_),
      cleaner_(host, settings, log_, queues_, keys_, indexer_, checkpointer_),
      gate_(host, settings),
      epoch_(settings.enable_controller_mode ? std::nullopt : std::optional(0)),
      appending_(host),
      flushing_(host),
      dispatching_(host),
      log_grown_(host),
      log_flushed_(host),
      tasks_(host) {}

sim::Task<sim::Status> Store::Open() {
  const bool awaits_confirmation = settings_.enable_controller_mode;
  HOTFIRE_CO_TRY(co_await Recover(host_, log_, queues_, keys_, indexer_, awaits_confirmation));
  if (awaits_confirmation) {
    confirmed_ = indexer_.dispatched();
    // As in Apache. Otherwise one flipped bit on a master would keep every new slave out of sync.
    indexer_.IgnoreCrcs();
  }
  HOTFIRE_CO_TRY(co_await FlushEverything());
  tasks_.Spawn(KeepDispatching());
  tasks_.Spawn(flushes_each_put() ? KeepFlushingEachPut() : KeepFlushingOnTimer());
  tasks_.Spawn(KeepFlushingQueues());
  tasks_.Spawn(cleaner_.KeepCleaning());
  tasks_.Spawn(gate_.KeepWatching());
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Store::Close() {
  tasks_.Cancel();
  HOTFIRE_CO_TRY(co_await FlushEverything());
  // Only Apache needs these slots, and it rebuilds the index if `abort` is left.
  const sim::Status saved = co_await keys_.SaveSlots();
  if (!saved.ok()) co_return UnlessFull(saved);
  co_return co_await MarkStopped(host_.disk());
}

sim::Task<sim::Status> Store::FlushEverything() {
  HOTFIRE_CO_TRY(co_await log_.Flush());
  HOTFIRE_CO_TRY(UnlessFull(co_await indexer_.Dispatch(confirmed())));
  co_return co_await checkpointer_.Flush(0);
}

// Or a power loss could bring a failed record back, in the place of the one that followed it.
sim::Task<sim::Status> Store::MendLog() {
  const sim::Permit no_flushing = co_await flushing_.Lock();
  co_return co_await log_.Mend();
}

sim::Task<sim::Status> Store::EndSegment() {
  host_.Probe<"store.segment-ended">();
  encoded_.Clear();
  AppendInteger<uint32_t>(encoded_, log_.LeftInSegment(log_.end()));
  AppendInteger<uint32_t>(encoded_, kBlankMagic);
  HOTFIRE_CO_TRY(co_await log_.Append(encoded_.view()));
  log_.SkipToNextSegment();
  log_grown_.Notify();
  co_return absl::OkStatus();
}

sim::Task<sim::StatusOr<Store::Placement>> Store::Put(Record record) {
  co_return co_await PutBatch({&record, 1});
}

sim::Task<sim::StatusOr<Store::Placement>> Store::PutBatch(std::span<Record> records) {
  if (records.empty()) co_return absl::InvalidArgumentError("the batch is empty");
  if (gate_.closed()) {
    host_.Probe<"store.put-refused">();
    co_return absl::FailedPreconditionError("the disk is too full");
  }
  size_t size = 0;
  for (Record& record : records) {
    HOTFIRE_ASSERT(record.topic == records[0].topic && record.queue_id == records[0].queue_id);
    record.body_crc = Crc(record.body);
    size += record.size();
  }
  if (size + kBlankSize > log_.segment_size()) {
    co_return absl::InvalidArgumentError("the message is larger than a commit log segment");
  }
  ConsumeQueue& queue = queues_.Get(records[0].topic, records[0].queue_id);

  const sim::Permit lock = co_await appending_.Lock();
  if (!epoch_) co_return absl::FailedPreconditionError("this broker is no longer the master");
  for (; !owed_saves_.empty(); owed_saves_.pop_back())
    HOTFIRE_CO_TRY(co_await owed_saves_.back()());
  if (log_.is_torn()) HOTFIRE_CO_TRY(co_await MendLog());
  if (size + kBlankSize > log_.LeftInSegment(log_.end())) HOTFIRE_CO_TRY(co_await EndSegment());
  const Placement placement{log_.end(), log_.end() + size, queue.next(), *epoch_};
  const int64_t now = sim::ToMillis(host_.WallClock());
  int64_t queue_offset = placement.queue_offset;
  encoded_.Clear();
  for (Record& record : records) {
    record.log_offset = static_cast<int64_t>(placement.log_offset + encoded_.size());
    record.queue_offset = queue_offset++;
    record.store_timestamp = now;
    AppendRecord(encoded_, record);
  }
  HOTFIRE_CO_TRY(co_await log_.Append(encoded_.view()));
  for (const Record& record : records) indexer_.Add(queue, record, record.size());
  log_grown_.Notify();
  co_return placement;
}

sim::Task<sim::Status> Store::SaveBeforePuts(Save save) {
  const sim::Status status = co_await save();
  if (status.ok() || !UnlessFull(status).ok()) co_return status;
  const sim::Permit lock = co_await appending_.Lock();
  owed_saves_.push_back(std::move(save));
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Store::DeleteTopic(std::string topic) {
  const sim::Permit no_puts = co_await appending_.Lock();
  const sim::Permit no_dispatch = co_await dispatching_.Lock();
  co_return co_await queues_.Delete(topic, log_.end());
}

sim::Task<sim::Status> Store::Copy(uint64_t offset, std::string_view bytes) {
  const sim::Permit lock = co_await appending_.Lock();
  if (offset != log_.end() && log_.begin() == log_.end() && offset == log_.SegmentOf(offset)) {
    // Entries of records that cleanup has taken may still be waiting for space.
    const sim::Permit no_dispatch = co_await dispatching_.Lock();
    HOTFIRE_CO_TRY(co_await log_.Restart(offset));
    indexer_.CutAt(0, 0);
    indexer_.Resume(offset);
  }
  if (offset != log_.end() || bytes.size() > log_.LeftInSegment(offset)) {
    co_return absl::FailedPreconditionError("the master's bytes do not continue this log");
  }
  if (log_.is_torn()) HOTFIRE_CO_TRY(co_await MendLog());
  HOTFIRE_CO_TRY(co_await log_.Append(bytes));
  indexer_.Feed(offset, bytes);
  log_grown_.Notify();
  co_return absl::OkStatus();
}

sim::Task<bool> Store::AwaitFlush(uint64_t end, sim::Instant deadline) {
  while (log_.flushed() < end) {
    if (!co_await log_flushed_.Wait(deadline)) break;
  }
  co_return log_.flushed() >= end;
}

sim::Task<sim::Status> Store::CatchUp() {
  const sim::Permit lock = co_await dispatching_.Lock();
  co_return UnlessFull(co_await indexer_.Dispatch(visible_end()));
}

sim::Task<> Store::KeepDispatching() {
  sim::Signal& moved = visible_moved();
  while (true) {
    while (!indexer_.CanDispatch(visible_end())) co_await moved.Wait();
    co_await host_.FaultPoint<"store.dispatching">();
    sim::Permit lock = co_await dispatching_.Lock();
    if (const sim::Status status = co_await indexer_.Dispatch(visible_end()); !status.ok()) {
      lock.Release();
      host_.Log("dispatch-failed", "why", sim::MessageOf(status));
      co_await host_.Sleep(kDispatchRetry);
    }
  }
}

sim::Task<bool> Store::FlushLog() {
  co_await host_.FaultPoint<"store.flushing">();
  sim::Permit lock = co_await flushing_.Lock();
  const sim::Status status = co_await log_.Flush();
  lock.Release();
  log_flushed_.Notify();
  if (!status.ok()) {
    host_.Probe<"store.flush-failed">();
    co_return false;
  }
  co_await host_.FaultPoint<"store.flushed">();
  co_return true;
}

sim::Task<> Store::KeepFlushingEachPut() {
  while (true) {
    while (log_.flushed() == log_.end()) co_await log_grown_.Wait();
    if (!co_await FlushLog()) co_await host_.Sleep(kFlushRetry);
  }
}

sim::Task<> Store::KeepFlushingOnTimer() {
  FlushRounds rounds(host_, settings_.flush_commit_log_thorough_interval,
                     settings_.flush_commit_log_least_pages);
  while (true) {
    const uint64_t least_pages = rounds.LeastPages();
    co_await host_.Sleep(settings_.flush_interval_commit_log);
    if (log_.HasDirtyPages(least_pages)) co_await FlushLog();
  }
}

sim::Task<> Store::KeepFlushingQueues() {
  FlushRounds rounds(host_, settings_.flush_consume_queue_thorough_interval,
                     settings_.flush_consume_queue_least_pages);
  while (true) {
    const uint64_t least_pages = rounds.LeastPages();
    co_await host_.Sleep(settings_.flush_interval_consume_queue);
    if (const sim::Status status = co_await checkpointer_.Flush(least_pages); !status.ok()) {
      host_.Log("queue-flush-failed", "why", sim::MessageOf(status));
    }
  }
}

}  // namespace hotfire::broker
