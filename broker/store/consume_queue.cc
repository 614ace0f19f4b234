#include "hotfire/broker/store/consume_queue.h"

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/bytes.h"

namespace hotfire::broker {
namespace {

constexpr int64_t kEntrySize = QueueEntry::kSize;
constexpr int64_t kScanBatch = 200;

// Stands before the first entry of a queue that starts in the middle of a file.
constexpr QueueEntry kFiller{.size = INT32_MAX};

std::array<char, kEntrySize> Encode(const QueueEntry& entry) {
  std::array<char, kEntrySize> bytes{};
  StoreInteger<uint64_t>(bytes.data(), entry.log_offset);
  StoreInteger<uint32_t>(&bytes[8], entry.size);
  StoreInteger<int64_t>(&bytes[12], entry.tag_code);
  return bytes;
}

}  // namespace

sim::Task<sim::StatusOr<ConsumeQueue::Entries>> ConsumeQueue::ReadFile(int64_t offset,
                                                                       int64_t most) const {
  sim::Buffer bytes;
  const uint64_t at = offset * kEntrySize;
  const uint64_t size = std::min<uint64_t>(most * kEntrySize, files_.LeftInSegment(at));
  HOTFIRE_CO_TRY(co_await files_.Read(at, bytes.Extend(size)));
  Entries entries(size / kEntrySize);
  ByteReader in(bytes.view());
  for (QueueEntry& entry : entries) {
    entry = {in.Read<uint64_t>(), in.Read<uint32_t>(), in.Read<int64_t>()};
  }
  co_return entries;
}

sim::Task<sim::StatusOr<ConsumeQueue::Entries>> ConsumeQueue::Read(int64_t offset,
                                                                   int64_t most) const {
  HOTFIRE_ASSERT(most > 0);
  if (offset < min_ || offset >= max_) co_return absl::OutOfRangeError("the entry is gone");
  co_return co_await ReadFile(offset, std::min(most, max_ - offset));
}

sim::Task<sim::StatusOr<ConsumeQueue::Scan>> ConsumeQueue::ScanFile(uint64_t file,
                                                                    uint64_t log_begin,
                                                                    uint64_t log_end) {
  const auto first = static_cast<int64_t>(file / kEntrySize);
  const auto last = static_cast<int64_t>(first + files_.segment_size() / kEntrySize);
  Scan scan{.stop = first, .expired = first};
  while (scan.stop < last) {
    const auto entries = co_await ReadFile(scan.stop, kScanBatch);
    HOTFIRE_CO_TRY(entries.status());
    for (const QueueEntry& entry : *entries) {
      const bool filler = scan.log_end == 0 && entry.size == kFiller.size;
      // An entry that a power loss tore has no size, or points back before its predecessor.
      const bool whole = entry.size > 0 && entry.log_offset >= scan.log_end;
      if (!filler && (!whole || entry.log_end() > log_end)) co_return scan;
      ++scan.stop;
      if (filler || entry.log_offset < log_begin) scan.expired = scan.stop;
      if (!filler) scan.log_end = entry.log_end();
    }
  }
  co_return scan;
}

sim::Task<sim::StatusOr<uint64_t>> ConsumeQueue::KeepOnly(uint64_t log_begin, uint64_t log_end) {
  ForgetDoubtBeyond(log_end);
  Scan last;
  for (uint64_t file = files_.files_end(); file > files_.begin() && last.log_end == 0;) {
    file -= files_.segment_size();
    const auto scan = co_await ScanFile(file, log_begin, log_end);
    HOTFIRE_CO_TRY(scan.status());
    last = *scan;
  }
  // A queue that began in the middle keeps its place, even if its first record goes.
  const bool has_place = last.stop > 0 && log_begin > 0 && deleted_up_to_ == 0;
  if (last.log_end <= deleted_up_to_ && !has_place) {
    HOTFIRE_CO_TRY(co_await files_.Restart(0));
    min_ = max_ = next_ = 0;
    co_return 0;
  }
  HOTFIRE_CO_TRY(co_await files_.Cut(last.stop * kEntrySize, last.stop * kEntrySize));
  max_ = next_ = last.stop;
  min_ = static_cast<int64_t>(files_.begin() / kEntrySize);
  for (uint64_t file = files_.begin(); log_begin > 0 && file < files_.end();
       file += files_.segment_size()) {
    const auto scan = co_await ScanFile(file, log_begin, log_end);
    HOTFIRE_CO_TRY(scan.status());
    min_ = scan->expired;
    if (scan->expired < scan->stop) break;
  }
  co_return last.log_end;
}

void ConsumeQueue::Clear() {
  min_ = max_ = next_ = 0;
  doubted_.reset();
  files_stale_ = true;
  ++restarts_;
}

sim::Task<sim::Status> ConsumeQueue::StartAt(int64_t offset) {
  const sim::Permit lock = co_await changing_files_.Lock();
  ExpireAll();
  files_stale_ = true;
  ++restarts_;
  const uint64_t at = offset * kEntrySize;
  HOTFIRE_CO_TRY(co_await files_.Restart(files_.SegmentOf(at)));
  sim::Buffer fillers;
  const auto filler = Encode(kFiller);
  while (files_.end() + fillers.size() < at) fillers.Append({filler.data(), filler.size()});
  if (!fillers.empty()) HOTFIRE_CO_TRY(co_await files_.Append(fillers.view()));
  min_ = max_ = offset;
  files_stale_ = false;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> ConsumeQueue::Append(int64_t offset, QueueEntry entry) {
  if (offset != max_ || files_stale_) HOTFIRE_CO_TRY(co_await StartAt(offset));
  const auto bytes = Encode(entry);
  HOTFIRE_CO_TRY(co_await files_.Append({bytes.data(), bytes.size()}));
  ++max_;
  grown_.Notify();
  co_return absl::OkStatus();
}

sim::Task<sim::Status> ConsumeQueue::Flush() {
  const sim::Permit lock = co_await changing_files_.Lock();
  co_return co_await files_.Flush();
}

sim::Task<sim::StatusOr<ConsumeQueue::Floor>> ConsumeQueue::FindFloor(uint64_t log_begin) const {
  Floor floor{min_, restarts_};
  for (int64_t high = max_; floor.offset < high;) {
    const int64_t middle = floor.offset + (high - floor.offset) / 2;
    const auto entries = co_await ReadFile(middle, 1);
    HOTFIRE_CO_TRY(entries.status());
    if (entries->front().log_offset < log_begin) {
      floor.offset = middle + 1;
    } else {
      high = middle;
    }
  }
  co_return floor;
}

void ConsumeQueue::RaiseMin(Floor floor) {
  if (floor.restarts == restarts_) min_ = std::clamp(floor.offset, min_, max_);
}

sim::Task<sim::Status> ConsumeQueue::DropExpiredFiles() {
  const sim::Permit lock = co_await changing_files_.Lock();
  while (files_.begin() + files_.segment_size() <
         std::min<uint64_t>(min_ * kEntrySize, files_.flushed())) {
    HOTFIRE_CO_TRY(co_await files_.DropFirstFile());
  }
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
