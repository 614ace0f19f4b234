#include "hotfire/broker/store/key_index.h"

#include <algorithm>
#include <cstdlib>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/store/disk_gate.h"
#include "hotfire/broker/store/read_record.h"
#include "hotfire/broker/store/record_keys.h"

namespace hotfire::broker {
namespace {

constexpr size_t kNameSize = 17;
constexpr uint64_t kScanChunk = 32 << 10;

// yyyyMMddHHmmssSSS, as a number.
int64_t NameAt(sim::WallTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  int64_t name = static_cast<int>(date.year());
  name = name * 100 + static_cast<unsigned>(date.month());
  name = name * 100 + static_cast<unsigned>(date.day());
  name = name * 100 + clock.hours().count();
  name = name * 100 + clock.minutes().count();
  name = name * 100 + clock.seconds().count();
  return name * 1000 + sim::ToMillis(clock.subseconds());
}

// How far past the start of `bytes`, which lie at `offset`, another record may begin. Each has its
// own log offset in its header.
uint64_t DistanceToRecord(std::string_view bytes, uint64_t offset) {
  constexpr size_t kLogOffsetAt = 28;
  size_t at = 1;
  for (; at + Record::kFixedSize <= bytes.size(); ++at) {
    if (LoadInteger<uint64_t>(&bytes[at + kLogOffsetAt]) == offset + at) return at;
  }
  return bytes.size() < kScanChunk ? bytes.size() : at;
}

}  // namespace

sim::Task<sim::Status> KeyIndex::OpenFiles(const std::vector<int64_t>& names) {
  if (mark_.offset > log_.end()) co_return absl::FailedPreconditionError("the log was cut");
  if (mark_.file == 0) co_return absl::OkStatus();
  for (const int64_t name : names) {
    files_.push_back(std::make_shared<IndexFile>(host_.disk(), settings_, name));
    if (name == mark_.file) co_return co_await files_.back()->Open(mark_.count);
    HOTFIRE_CO_TRY(co_await files_.back()->Open(std::nullopt));
  }
  co_return absl::FailedPreconditionError(IndexFile::PathOf(mark_.file) + " is missing");
}

sim::Task<sim::Status> KeyIndex::Open(IndexMark trusted) {
  const auto listed = co_await host_.disk().List(IndexFile::kDirectory);
  HOTFIRE_CO_TRY(listed.status());
  std::vector<int64_t> names;
  for (const std::string& text : *listed) {
    const int64_t name = ParseInteger(text).value_or(0);
    if (text.size() == kNameSize && name > 0) names.push_back(name);
  }
  if (settings_.message_index_enable) mark_ = trusted;
  const sim::Status opened = co_await OpenFiles(names);
  if (absl::IsFailedPrecondition(opened)) {
    host_.Probe<"store.index-rebuilt">();
    host_.Log("index-rebuilt", "why", sim::MessageOf(opened));
    files_.clear();
    mark_ = {};
  } else {
    HOTFIRE_CO_TRY(opened);
  }
  // Newest first, so that a crash cannot leave the trusted file without those before it.
  for (; !names.empty() && names.back() > mark_.file; names.pop_back()) {
    HOTFIRE_CO_TRY(co_await host_.disk().Remove(IndexFile::PathOf(names.back())));
    HOTFIRE_CO_TRY(co_await host_.disk().SyncDirectory(IndexFile::kDirectory));
  }
  if (!files_.empty()) {
    const IndexFile::Header& header = files_.back()->header();
    last_ = {header.end_time, static_cast<int64_t>(header.end_offset)};
  }
  added_ = filed_ = mark_.offset;
  enabled_ = settings_.message_index_enable;
  if (!enabled_) co_return absl::OkStatus();
  co_return co_await CatchUp();
}

sim::Task<sim::Status> KeyIndex::CatchUp() {
  sim::Buffer chunk;
  for (uint64_t offset = std::max(added_, log_.begin()); offset < log_.end();) {
    const uint64_t start = offset;
    const uint64_t size = std::min({kScanChunk, log_.LeftInSegment(start), log_.end() - start});
    chunk.Clear();
    HOTFIRE_CO_TRY(co_await log_.Read(start, chunk.Extend(size)));
    std::string_view rest = chunk.view();
    while (std::optional<Record> record = TakeRecord(rest)) {
      record->log_offset = static_cast<int64_t>(offset);
      offset = start + size - rest.size();
      Add(*record, offset - record->log_offset);
    }
    if (has_batch()) HOTFIRE_CO_TRY(UnlessFull(co_await Flush()));
    if (offset > start) continue;
    // A record that is larger than a chunk, one that is damaged, or the blank that ends a segment.
    const uint64_t unreadable = DistanceToRecord(chunk.view(), start);
    const auto large = co_await ReadRecord(log_, offset, chunk);
    if (!absl::IsNotFound(large.status())) HOTFIRE_CO_TRY(large.status());
    if (large.ok()) Add(*large, chunk.size());
    offset += large.ok() ? chunk.size() : unreadable;
  }
  co_return absl::OkStatus();
}

uint32_t KeyIndex::Hash(std::string_view topic, std::string_view key) {
  hashed_.Clear();
  hashed_.Append(topic);
  hashed_.Append('#');
  hashed_.Append(key);
  const int32_t hash = JavaHash(hashed_.view());
  return hash == INT32_MIN ? 0 : std::abs(hash);
}

void KeyIndex::Add(const Record& record, size_t size) {
  if (!enabled_) return;
  const auto offset = static_cast<uint64_t>(record.log_offset);
  ForEachKey(record.properties, [&](std::string_view key) {
    pending_.push_back(
        {Hash(record.topic, key), static_cast<uint32_t>(size), offset, record.store_timestamp});
    last_ = {record.store_timestamp, record.log_offset};
  });
  added_ = offset + size;
}

void KeyIndex::CutAt(uint64_t end) {
  while (!pending_.empty() && pending_.back().log_offset >= end) pending_.pop_back();
  for (uint64_t* offset : {&added_, &filed_, &mark_.offset}) *offset = std::min(*offset, end);
}

sim::Task<sim::Status> KeyIndex::StartFile() {
  int64_t name = NameAt(host_.WallClock());
  if (!files_.empty()) {
    // The names give the order, whatever the clock does.
    name = std::max(name, files_.back()->name() + 1);
    HOTFIRE_CO_TRY(co_await files_.back()->Seal());
    host_.Probe<"store.index-file-filled">();
  }
  files_.push_back(std::make_shared<IndexFile>(host_.disk(), settings_, name));
  co_return absl::OkStatus();
}

sim::Task<sim::Status> KeyIndex::Flush() {
  const uint64_t durable = log_.flushed();
  while (!pending_.empty() && pending_.front().log_offset + pending_.front().size <= durable) {
    if (files_.empty() || files_.back()->full()) HOTFIRE_CO_TRY(co_await StartFile());
    const Key& key = pending_.front();
    files_.back()->Add(key.hash, key.log_offset, key.store_time);
    filed_ = key.log_offset + key.size;
    pending_.pop_front();
  }
  if (added_ <= durable) filed_ = added_;
  IndexMark reached{.offset = filed_};
  if (!files_.empty()) reached = {filed_, files_.back()->name(), files_.back()->header().count};
  if (!files_.empty() && reached != mark_) HOTFIRE_CO_TRY(co_await files_.back()->Flush());
  mark_ = reached;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> KeyIndex::SaveSlots() {
  if (files_.empty()) co_return absl::OkStatus();
  auto usage = co_await host_.disk().Usage();
  HOTFIRE_CO_TRY(usage.status());
  usage->used += files_.back()->most_slot_bytes();
  if (PercentUsed(*usage) > settings_.DiskMarks().expire) {
    co_return absl::ResourceExhaustedError("no space for the index's slots");
  }
  co_return co_await files_.back()->SaveSlots();
}

sim::Task<sim::Status> KeyIndex::DropExpiredFiles() {
  while (files_.size() > 1 && files_.front()->header().end_offset < log_.begin()) {
    const sim::Status status =
        co_await host_.disk().Remove(IndexFile::PathOf(files_.front()->name()));
    if (!absl::IsNotFound(status)) HOTFIRE_CO_TRY(status);
    files_.pop_front();
  }
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
