#include "hotfire/broker/store/recovery.h"

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/store/checkpoint.h"

namespace hotfire::broker {
namespace {

constexpr uint64_t kScanChunk = 32 << 10;
constexpr uint64_t kQueueOffsetAt = 20;  // In a record.

// Finds the queues whose last record claims offset 0, which the indexer had doubted.
sim::Task<sim::Status> RecallDoubts(const SegmentedLog& log, QueueTable& queues) {
  for (size_t index = 0; index < queues.size(); ++index) {
    ConsumeQueue& queue = queues[index];
    if (queue.max() <= std::max<int64_t>(queue.min(), 1)) continue;
    const auto last = co_await queue.Read(queue.max() - 1, 1);
    HOTFIRE_CO_TRY(last.status());
    const uint64_t at = last->front().log_offset + kQueueOffsetAt;
    std::array<char, sizeof(int64_t)> claim{};
    // A torn entry can point anywhere.
    if (at < log.begin() || log.LeftInSegment(at) < claim.size()) continue;
    HOTFIRE_CO_TRY(co_await log.Read(at, claim));
    if (LoadInteger<int64_t>(claim.data()) == 0) queue.doubted() = last->front();
  }
  co_return absl::OkStatus();
}

// Rebuilds the queues beyond `trusted`. As in Apache, it checks the log from the start of that
// segment, so that damage there is found too.
sim::Task<sim::Status> Scan(const SegmentedLog& log, QueueTable& queues, Indexer& indexer,
                            uint64_t trusted, uint64_t confirmed) {
  const auto queued = co_await queues.KeepOnly(log.begin(), trusted);
  HOTFIRE_CO_TRY(queued.status());
  HOTFIRE_CO_TRY(co_await RecallDoubts(log, queues));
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
  HOTFIRE_CO_TRY(co_await Scan(log, queues, indexer, std::max(durable, log.begin()), confirmed));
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
    // If it is master next, no replica could follow a queue that began in the middle of such a log.
    HOTFIRE_CO_TRY((co_await queues.KeepOnly(0, 0)).status());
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
