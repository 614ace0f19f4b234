#include "hotfire/broker/store/checkpointer.h"

#include <algorithm>

namespace hotfire::broker {

sim::Task<sim::Status> Checkpointer::Flush(uint64_t least_pages) {
  const sim::Permit lock = co_await flushing_.Lock();
  Checkpoint reached{std::min(indexer_.dispatched(), log_.flushed()), indexer_.dispatched_time()};
  for (size_t index = 0; index < queues_.size(); ++index) {
    if (queues_[index].HasDirtyPages(least_pages)) HOTFIRE_CO_TRY(co_await queues_[index].Flush());
  }
  // On a full disk the keys wait in memory, and their mark stays behind.
  if (least_pages == 0 || keys_.has_batch()) HOTFIRE_CO_TRY(UnlessFull(co_await keys_.Flush()));
  reached.index = keys_.mark();
  if (least_pages > 0 || saved_ == reached) co_return absl::OkStatus();
  co_await host_.FaultPoint<"store.checkpointing">();
  saved_.reset();
  // The checkpoint needs space only the first time, and recovery can do without one.
  const sim::Status status = co_await SaveCheckpoint(host_.disk(), reached);
  if (status.ok()) saved_ = reached;
  co_return UnlessFull(status);
}

}  // namespace hotfire::broker
