// What a Store does when its broker changes role, in controller mode.
#include <algorithm>

#include "hotfire/broker/store/store.h"

namespace hotfire::broker {
namespace {

constexpr sim::Duration kCutRetry = std::chrono::seconds(1);

}  // namespace

sim::Task<> Store::RefusePuts() {
  const sim::Permit lock = co_await appending_.Lock();
  if (std::exchange(epoch_, std::nullopt)) indexer_.Resume(log_.end());
}

void Store::Confirm(uint64_t end) {
  confirmed_ = end;
  if (indexer_.CanDispatch(visible_end())) visible_moved().Notify();
}

sim::Task<sim::Status> Store::Settle() {
  if (!co_await FlushLog()) co_return absl::DataLossError("the log could not be flushed");
  co_return co_await CatchUp();
}

sim::Task<> Store::Truncate(uint64_t end) {
  HOTFIRE_ASSERT(!epoch_ && end <= whole_end());
  if (end == log_.end() && end == whole_end()) co_return;
  const sim::Permit no_cleaning = co_await cleaner_.Pause();
  const sim::Permit no_appending = co_await appending_.Lock();
  const sim::Permit no_dispatching = co_await dispatching_.Lock();
  const sim::Permit no_flushing = co_await flushing_.Lock();
  if (end < log_.begin()) end = 0;
  host_.Log("truncating", "from", log_.end(), "to", end);
  confirmed_ = std::min(confirmed_, end);
  ++cuts_;
  for (sim::Status status = co_await Cut(end); !status.ok(); status = co_await Cut(end)) {
    host_.Probe<"store.truncation-failed">();
    host_.Log("truncation-failed", "why", sim::MessageOf(status));
    co_await host_.Sleep(kCutRetry);
  }
  ++cuts_;
}

// It can be repeated. Recovery copes with a crash at any step, since the log goes first and does
// not grow again until the checkpoint has come back too.
sim::Task<sim::Status> Store::Cut(uint64_t end) {
  const bool cuts_queues = indexer_.MayList(end) || end == 0;
  // The entries that stay must be durable.
  if (cuts_queues) HOTFIRE_CO_TRY(co_await checkpointer_.Flush(0));
  {
    const sim::Permit no_checkpoint = co_await checkpointer_.Pause();
    HOTFIRE_CO_TRY(co_await (end == 0 ? log_.Restart(0) : log_.Cut(end, log_.flushed())));
    HOTFIRE_CO_TRY(co_await log_.Flush());
    keys_.CutAt(end);
    co_await host_.FaultPoint<"store.truncating">();
    sim::StatusOr<uint64_t> queued = indexer_.dispatched();
    if (cuts_queues) {
      host_.Probe<"store.queues-truncated">();
      queued = co_await queues_.KeepOnly(log_.begin(), end);
      HOTFIRE_CO_TRY(queued.status());
    }
    indexer_.CutAt(end, *queued);
    HOTFIRE_CO_TRY(co_await queues_.FitDeletions(log_.begin(), end));
  }
  log_flushed_.Notify();
  co_return co_await checkpointer_.Flush(0);
}

}  // namespace hotfire::broker
