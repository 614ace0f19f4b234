// The ways to read a Store: by queue offset, log offset, time and key.
#include <algorithm>

#include "hotfire/broker/store/read_record.h"
#include "hotfire/broker/store/store.h"

namespace hotfire::broker {
namespace {

constexpr int64_t kMostEntriesFiltered = 800;  // Apache's maxFilterMessageSize, in entries.
constexpr int32_t kMostFoundByKey = 64;        // Apache's maxMsgsNumBatch.

bool Passes(const Filter* filter, std::string_view bytes) {
  if (filter == nullptr || !filter->reads_properties()) return true;
  const std::optional<Record> record = TakeRecord(bytes);
  return record && filter->Matches(record->properties);
}

}  // namespace

sim::Task<sim::StatusOr<int64_t>> Store::Get(const ConsumeQueue& queue, int64_t offset,
                                             int64_t most, sim::Buffer& out,
                                             const Filter* filter) const {
  most = std::min(most, settings_.max_transfer_count_on_message_in_memory);
  const auto most_bytes = static_cast<size_t>(settings_.max_transfer_bytes_on_message_in_memory);
  const bool filters = filter != nullptr && !filter->takes_all();
  const uint64_t cuts = cuts_;
  const auto entries =
      co_await queue.Read(offset, filters ? std::max(most, kMostEntriesFiltered) : most);
  HOTFIRE_CO_TRY(entries.status());
  const size_t start = out.size();
  int64_t passed = 0;
  int64_t taken = 0;
  for (const QueueEntry& entry : *entries) {
    const size_t before = out.size();
    if (taken == most || (taken > 0 && before - start + entry.size > most_bytes)) break;
    if (offset + passed < queue.min()) break;  // It has expired meanwhile.
    ++passed;
    if (filters && !filter->MayMatch(entry.tag_code)) continue;
    if (entry.log_offset < log_.begin() || entry.log_offset >= log_.end() ||
        entry.size > log_.LeftInSegment(entry.log_offset)) {
      co_return absl::DataLossError("a queue entry points outside the log");
    }
    HOTFIRE_CO_TRY(co_await log_.Read(entry.log_offset, out.Extend(entry.size)));
    if (Passes(filter, out.view().substr(before))) {
      ++taken;
    } else {
      out.Truncate(before);
    }
  }
  if (cuts_ != cuts || cuts % 2 == 1) co_return absl::UnavailableError("the log is being cut");
  if (passed == 0) co_return absl::OutOfRangeError("the entry is gone");
  co_return passed;
}

sim::Task<sim::StatusOr<sim::Buffer>> Store::Look(uint64_t log_offset) const {
  sim::Buffer bytes;
  const auto record = co_await ReadRecord(log_, log_offset, bytes);
  HOTFIRE_CO_TRY(record.status());
  // Only a queue entry tells a record from a body that imitates one.
  const ConsumeQueue* queue = queues_.Find(record->topic, record->queue_id);
  if (queue != nullptr && log_offset >= queue->deleted_up_to()) {
    if (indexer_.IsWaiting(log_offset)) co_return bytes;
    const auto entries = co_await queue->Read(record->queue_offset, 1);
    if (entries.ok() && entries->front().log_offset == log_offset) co_return bytes;
    if (!absl::IsOutOfRange(entries.status())) HOTFIRE_CO_TRY(entries.status());
  }
  co_return absl::NotFoundError("no queue has a record at this offset");
}

sim::Task<sim::StatusOr<int64_t>> Store::SearchByTime(const ConsumeQueue& queue,
                                                      int64_t millis) const {
  sim::Buffer bytes;
  int64_t low = queue.min();
  for (int64_t high = queue.max(); low < high;) {
    const int64_t middle = low + (high - low) / 2;
    const auto entries = co_await queue.Read(middle, 1);
    sim::StatusOr<Record> record;
    if (entries.ok()) record = co_await ReadRecord(log_, entries->front().log_offset, bytes);
    // What has gone meanwhile counts as too early.
    const bool gone = middle < queue.min() || middle >= queue.max();
    if (!gone) HOTFIRE_CO_TRY(entries.ok() ? record.status() : entries.status());
    if (gone || record->store_timestamp < millis) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  co_return std::clamp(low, queue.min(), queue.max());
}

sim::Task<sim::StatusOr<QueryByKeyReply>> Store::FindByKey(QueryByKeyHeader query,
                                                           sim::Buffer& out) {
  query.most = std::min(query.most, kMostFoundByKey);
  return keys_.Find(query, visible_end(), out);
}

}  // namespace hotfire::broker
