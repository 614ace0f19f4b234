#include "hotfire/broker/store/consume_queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kDirectory = "consumequeue";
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
  HOTFIRE_ASSERT(min_ <= offset && offset < max_ && most > 0);
  return ReadFile(offset, std::min(most, max_ - offset));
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
  Scan last;
  for (uint64_t file = files_.files_end(); file > files_.begin() && last.log_end == 0;) {
    file -= files_.segment_size();
    const auto scan = co_await ScanFile(file, log_begin, log_end);
    HOTFIRE_CO_TRY(scan.status());
    last = *scan;
  }
  if (last.log_end == 0) {
    // Emptied first: no later start sees a queue without files, so none would sync their removal.
    HOTFIRE_CO_TRY(co_await files_.Cut(files_.begin(), files_.begin()));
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

sim::Task<sim::Status> ConsumeQueue::StartAt(int64_t offset) {
  const uint64_t at = offset * kEntrySize;
  HOTFIRE_CO_TRY(co_await files_.Restart(files_.SegmentOf(at)));
  sim::Buffer fillers;
  const auto filler = Encode(kFiller);
  while (files_.end() + fillers.size() < at) fillers.Append({filler.data(), filler.size()});
  HOTFIRE_CO_TRY(co_await files_.Append(fillers.view()));
  min_ = max_ = offset;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> ConsumeQueue::Append(int64_t offset, QueueEntry entry) {
  if (offset != max_) {
    HOTFIRE_ASSERT(max_ == 0);
    HOTFIRE_CO_TRY(co_await StartAt(offset));
  }
  const auto bytes = Encode(entry);
  HOTFIRE_CO_TRY(co_await files_.Append({bytes.data(), bytes.size()}));
  ++max_;
  grown_.Notify();
  co_return absl::OkStatus();
}

QueueTable::QueueTable(sim::Host& host, uint64_t segment_size)
    : host_(host), segment_size_((segment_size + kEntrySize - 1) / kEntrySize * kEntrySize) {}

sim::Task<sim::Status> QueueTable::Open() {
  const auto topics = co_await host_.disk().List(std::string(kDirectory));
  HOTFIRE_CO_TRY(topics.status());
  for (const std::string& topic : *topics) {
    if (!IsTopicName(topic)) continue;
    const auto ids = co_await host_.disk().List(fmt::format("{}/{}", kDirectory, topic));
    HOTFIRE_CO_TRY(ids.status());
    for (const std::string& name : *ids) {
      const std::optional<int64_t> id = ParseInteger(name);
      if (!id || *id < 0 || *id > INT32_MAX || name != std::to_string(*id)) continue;
      HOTFIRE_CO_TRY(co_await Get(topic, static_cast<int32_t>(*id)).Open());
    }
  }
  co_return absl::OkStatus();
}

ConsumeQueue& QueueTable::Get(std::string_view topic, int32_t id) {
  auto found = by_name_.find(topic);
  if (found == by_name_.end()) {
    HOTFIRE_ASSERT(IsTopicName(topic));
    found = by_name_.try_emplace(std::string(topic)).first;
  }
  ConsumeQueue*& queue = found->second[id];
  if (queue == nullptr) {
    std::string directory = fmt::format("{}/{}/{}", kDirectory, topic, id);
    all_.push_back(std::make_unique<ConsumeQueue>(host_, std::move(directory), segment_size_));
    queue = all_.back().get();
  }
  return *queue;
}

}  // namespace hotfire::broker
