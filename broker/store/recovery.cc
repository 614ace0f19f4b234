#include "hotfire/broker/store/recovery.h"

#include <algorithm>

#include "hotfire/broker/store/checkpoint.h"

namespace hotfire::broker {
namespace {

constexpr uint64_t kScanChunk = 32 << 10;

// Rebuilds the queues beyond `trusted`. As in Apache, it checks the log from the start of that
// segment, so that damage there is found too.
sim::Task<sim::Status> Scan(const SegmentedLog& log, QueueTable& queues, Indexer& indexer,
                            uint64_t trusted, uint64_t confirmed) {
  const auto queued = co_await queues.KeepOnly(log.begin(), trusted);
  HOTFIRE_CO_TRY(queued.status());
  const uint64_t last_queued = *queued == 0 ? 0 : *queued - 1;
  indexer.Restart(std::max(log.begin(), log.SegmentOf(last_queued)), *queued);
  sim::Buffer chunk;
  while (indexer.obstacle() == Indexer::Obstacle::kNone && indexer.wanted() < log.files_end()) {
    const uint64_t offset = indexer.wanted();
    chunk.Clear();
    const std::span<char> into = chunk.Extend(std::min(kScanChunk, log.LeftInSegment(offset)));
    HOTFIRE_CO_TRY(co_await log.Read(offset, into));
    indexer.Feed(offset, chunk.view());
    HOTFIRE_CO_TRY(UnlessFull(co_await indexer.Dispatch(confirmed)));
  }
  co_return absl::OkStatus();
}

}  // namespace

sim::Task<sim::Status> Recover(sim::Host& host, SegmentedLog& log, QueueTable& queues,
                               KeyIndex& keys, Indexer& indexer, bool awaits_confirmation) {
  // The files are opened first, so that a store that cannot be read stays as it was.
  HOTFIRE_CO_TRY(co_await log.Open());
  HOTFIRE_CO_TRY(co_await queues.Open());
  const auto checkpoint = co_await LoadCheckpoint(host.disk());
  HOTFIRE_CO_TRY(checkpoint.status());
  const auto clean = co_await MarkRunning(host.disk());
  HOTFIRE_CO_TRY(clean.status());
  if (!*clean) host.Probe<"store.recovered-from-crash">();

  const Checkpoint saved = checkpoint->value_or(Checkpoint{.offset = *clean ? UINT64_MAX : 0});
  const uint64_t durable = std::min(saved.offset, log.files_end());
  const uint64_t confirmed = awaits_confirmation ? durable : UINT64_MAX;
  // A torn queue offset can read 0, and would cost that queue its entries. A master has noted each
  // real deletion; if it is wrong, the next record is out of sequence.
  indexer.DoubtRestarts(checkpoint->has_value());
  HOTFIRE_CO_TRY(co_await Scan(log, queues, indexer, std::max(durable, log.begin()), confirmed));
  indexer.DoubtRestarts(false);
  if (indexer.obstacle() == Indexer::Obstacle::kOutOfSequence) {
    // The queues may be at fault rather than the log, so they go first.
    host.Probe<"store.queues-rebuilt">();
    HOTFIRE_CO_TRY(UnlessFull(co_await SaveCheckpoint(host.disk(), {.index = saved.index})));
    HOTFIRE_CO_TRY(co_await Scan(log, queues, indexer, log.begin(), confirmed));
  }
  co_await host.FaultPoint<"store.recovering">();

  const uint64_t end = indexer.parsed();
  if (end < indexer.dispatched()) {
    host.Probe<"store.queues-cut-to-log">();
    const auto left = co_await queues.KeepOnly(log.begin(), end);
    HOTFIRE_CO_TRY(left.status());
    indexer.Restart(end, *left);
  }
  // A slave that holds nothing starts again wherever its master says.
  const bool empty = indexer.dispatched() == 0 && end == log.begin();
  if (empty) {
    HOTFIRE_CO_TRY(co_await log.Restart(0));
  } else {
    HOTFIRE_CO_TRY(co_await log.Cut(end, durable));
  }
  indexer.Resume(log.end());
  HOTFIRE_CO_TRY(co_await queues.FitDeletions(log.begin(), log.end()));
  HOTFIRE_CO_TRY(co_await log.Flush());
  HOTFIRE_CO_TRY(co_await keys.Open(saved.index));
  host.Log("recovered", "clean", *clean, "end", log.end());
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
