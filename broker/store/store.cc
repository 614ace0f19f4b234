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
      indexer_(log_, queues_, settings.check_crc_on_recover),
      appending_(host),
      log_grown_(host),
      log_flushed_(host),
      tasks_(host) {}

sim::Task<sim::Status> Store::Open() {
  HOTFIRE_CO_TRY(co_await Recover(host_, log_, queues_, indexer_));
  HOTFIRE_CO_TRY(co_await FlushEverything());
  tasks_.Spawn(KeepDispatching());
  tasks_.Spawn(flushes_each_put() ? KeepFlushingEachPut() : KeepFlushingOnTimer());
  tasks_.Spawn(KeepFlushingQueues());
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Store::Close() {
  tasks_.Cancel();
  HOTFIRE_CO_TRY(co_await FlushEverything());
  co_return co_await MarkStopped(host_.disk());
}

sim::Task<sim::Status> Store::FlushEverything() {
  HOTFIRE_CO_TRY(co_await log_.Flush());
  HOTFIRE_CO_TRY(co_await indexer_.Dispatch(log_.end()));
  co_return co_await FlushQueues(0);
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
  const size_t size = record.size();
  if (size + kBlankSize > log_.segment_size()) {
    co_return absl::InvalidArgumentError("the message is larger than a commit log segment");
  }
  record.body_crc = Crc(record.body);
  ConsumeQueue& queue = queues_.Get(record.topic, record.queue_id);

  const sim::Permit lock = co_await appending_.Lock();
  if (size + kBlankSize > log_.LeftInSegment(log_.end())) HOTFIRE_CO_TRY(co_await EndSegment());
  const Placement placement{log_.end(), log_.end() + size, queue.next()};
  record.log_offset = static_cast<int64_t>(placement.log_offset);
  record.queue_offset = placement.queue_offset;
  record.store_timestamp = sim::ToMillis(host_.WallClock());
  encoded_.Clear();
  AppendRecord(encoded_, record);
  HOTFIRE_CO_TRY(co_await log_.Append(encoded_.view()));
  indexer_.Add(queue, record, size);
  log_grown_.Notify();
  co_return placement;
}

sim::Task<sim::Status> Store::Copy(uint64_t offset, std::string_view bytes) {
  if (offset != log_.end() && log_.begin() == log_.end() && offset == log_.SegmentOf(offset)) {
    HOTFIRE_CO_TRY(co_await log_.Restart(offset));
    indexer_.Restart(offset, 0);
  }
  if (offset != log_.end() || bytes.size() > log_.LeftInSegment(offset)) {
    co_return absl::FailedPreconditionError("the master's bytes do not continue this log");
  }
  HOTFIRE_CO_TRY(co_await log_.Append(bytes));
  indexer_.Feed(offset, bytes);
  log_grown_.Notify();
  co_return absl::OkStatus();
}

sim::Task<bool> Store::AwaitFlush(uint64_t end, sim::Instant deadline) {
  while (log_.flushed() < end && co_await log_flushed_.Wait(deadline)) {
  }
  co_return log_.flushed() >= end;
}

sim::Task<sim::StatusOr<int64_t>> Store::Get(const ConsumeQueue& queue, int64_t offset,
                                             int64_t most, sim::Buffer& out,
                                             const Filter* /*filter*/) const {
  most = std::min(most, settings_.max_transfer_count_on_message_in_memory);
  const auto entries = co_await queue.Read(offset, most);
  HOTFIRE_CO_TRY(entries.status());
  int64_t count = 0;
  int64_t bytes = 0;
  for (const QueueEntry& entry : *entries) {
    bytes += entry.size;
    if (count > 0 && bytes > settings_.max_transfer_bytes_on_message_in_memory) break;
    if (entry.log_offset < log_.begin() || entry.log_offset >= log_.end() ||
        entry.size > log_.LeftInSegment(entry.log_offset)) {
      co_return absl::DataLossError("a queue entry points outside the log");
    }
    HOTFIRE_CO_TRY(co_await log_.Read(entry.log_offset, out.Extend(entry.size)));
    ++count;
  }
  co_return count;
}

sim::Task<> Store::KeepDispatching() {
  sim::Signal& moved = hides_unflushed() ? log_flushed_ : log_grown_;
  const auto limit = [&] { return hides_unflushed() ? log_.flushed() : log_.end(); };
  while (true) {
    while (!indexer_.CanDispatch(limit())) co_await moved.Wait();
    co_await host_.FaultPoint<"store.dispatching">();
    if (const sim::Status status = co_await indexer_.Dispatch(limit()); !status.ok()) {
      host_.Log("dispatch-failed", "why", sim::MessageOf(status));
      co_await host_.Sleep(kDispatchRetry);
    }
  }
}

sim::Task<bool> Store::FlushLog() {
  co_await host_.FaultPoint<"store.flushing">();
  const sim::Status status = co_await log_.Flush();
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

sim::Task<sim::Status> Store::FlushQueues(uint64_t least_pages) {
  const Checkpoint reached{std::min(indexer_.dispatched(), log_.flushed()),
                           indexer_.dispatched_time()};
  for (size_t index = 0; index < queues_.size(); ++index) {
    if (queues_[index].HasDirtyPages(least_pages)) HOTFIRE_CO_TRY(co_await queues_[index].Flush());
  }
  if (least_pages > 0 || checkpointed_ == reached.offset) co_return absl::OkStatus();
  co_await host_.FaultPoint<"store.checkpointing">();
  HOTFIRE_CO_TRY(co_await SaveCheckpoint(host_.disk(), reached));
  checkpointed_ = reached.offset;
  co_return absl::OkStatus();
}

sim::Task<> Store::KeepFlushingQueues() {
  FlushRounds rounds(host_, settings_.flush_consume_queue_thorough_interval,
                     settings_.flush_consume_queue_least_pages);
  while (true) {
    const uint64_t least_pages = rounds.LeastPages();
    co_await host_.Sleep(settings_.flush_interval_consume_queue);
    if (const sim::Status status = co_await FlushQueues(least_pages); !status.ok()) {
      host_.Log("queue-flush-failed", "why", sim::MessageOf(status));
    }
  }
}

}  // namespace hotfire::broker
