#include "hotfire/model/store_format.h"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>

namespace hotfire::model {
namespace {

constexpr uint64_t kEntrySize = 20;

// Big-endian. Zero if it lies past the end.
uint64_t Number(std::string_view bytes, size_t at, size_t width) {
  uint64_t value = 0;
  for (size_t index = 0; index < width && at + width <= bytes.size(); ++index) {
    value = value << 8 | static_cast<uint8_t>(bytes[at + index]);
  }
  return value;
}

// What follows `"key":` in a flat JSON object, less any opening quote or bracket.
std::string_view After(std::string_view json, std::string_view key) {
  const size_t at = json.find(fmt::format("\"{}\":", key));
  if (at == std::string_view::npos) return {};
  json.remove_prefix(at + key.size() + 3);
  return json.starts_with('"') || json.starts_with('[') ? json.substr(1) : json;
}

// Takes a number, and the comma after it.
std::optional<int64_t> TakeInteger(std::string_view& text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.starts_with(',')) text.remove_prefix(1);
  return value;
}

}  // namespace

uint64_t Hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::optional<RecordLabel> ReadLabel(std::string_view bytes) {
  const size_t size = Number(bytes, 0, 4);
  if (size > bytes.size() || Number(bytes, 4, 4) != 0xDAA320A7) return std::nullopt;
  bytes = bytes.substr(0, size);
  const size_t topic_at = kBodyAt + Number(bytes, kBodyAt - 4, 4) + 1;
  const size_t topic_size = Number(bytes, topic_at - 1, 1);
  const size_t properties_at = topic_at + topic_size + 2;
  if (properties_at + Number(bytes, properties_at - 2, 2) != size) return std::nullopt;

  RecordLabel label{.topic = bytes.substr(topic_at, topic_size),
                    .queue_number = static_cast<int32_t>(Number(bytes, 12, 4)),
                    .queue_offset = static_cast<int64_t>(Number(bytes, 20, 8)),
                    .store_time = static_cast<int64_t>(Number(bytes, 56, 8)),
                    .store_ip = static_cast<uint32_t>(Number(bytes, 64, 4)),
                    .retries = static_cast<int32_t>(Number(bytes, 72, 4)),
                    .size = size,
                    .body_size = static_cast<uint32_t>(topic_at - 1 - kBodyAt),
                    .compressed = (Number(bytes, 36, 4) & 1) != 0};
  for (size_t at = properties_at, end = 0; at < size; at = end + 1) {
    end = std::min(bytes.find('\2', at), size);
    const std::string_view pair = bytes.substr(at, end - at);
    if (pair.starts_with("UNIQ_KEY\1")) label.unique_key = pair.substr(9);
    if (pair.starts_with("REAL_TOPIC\1")) label.real_topic = pair.substr(11);
  }
  return label;
}

std::optional<ReviveLabel> ReadReviveLabel(const RecordLabel& label, std::string_view bytes) {
  constexpr std::string_view kPrefix = "rmq_sys_REVIVE_LOG_";
  if (!label.topic.starts_with(kPrefix) && !label.real_topic.starts_with(kPrefix))
    return std::nullopt;
  const std::string_view json = bytes.substr(kBodyAt, label.body_size);
  const auto text = [&](std::string_view key) {
    const std::string_view rest = After(json, key);
    return rest.substr(0, rest.find('"'));
  };
  const auto number = [&](std::string_view key) {
    std::string_view rest = After(json, key);
    return TakeInteger(rest);
  };
  ReviveLabel read{text("c"), text("t"), static_cast<int32_t>(number("q").value_or(0)),
                   number("so").value_or(0), number("pt").value_or(0)};
  if (const auto millis = number("it")) read.invisible = std::chrono::milliseconds(*millis);
  if (const auto acked = number("ao"); acked >= 0) read.offsets.push_back(*acked);
  // A checkpoint counts its offsets from the start.
  std::string_view list = After(json, read.invisible ? "d" : "aol");
  while (const auto each = TakeInteger(list)) {
    read.offsets.push_back(*each + (read.invisible ? read.start : 0));
  }
  return read;
}

bool IsEndOfSegment(std::string_view bytes) {
  return bytes.size() == 8 && Number(bytes, 4, 4) == 0xCBD43194;
}

std::optional<uint64_t> LogOffsetOf(std::string_view path) {
  if (!path.starts_with(kLogFolder)) return std::nullopt;
  uint64_t offset = 0;
  std::from_chars(path.data() + kLogFolder.size(), path.data() + path.size(), offset);
  return offset;
}

std::string SegmentReader::PathOf(uint64_t offset) const {
  return fmt::format("{}{:020}", folder_, offset - offset % segment_);
}

std::string SegmentReader::Read(uint64_t offset, size_t most) const {
  return replica_.read(PathOf(offset), offset % segment_, most);
}

std::string_view SegmentReader::At(uint64_t offset, size_t size) {
  if (offset < begin_ || offset + size > begin_ + bytes_.size()) {
    begin_ = offset;
    bytes_ = Read(offset, std::max(size, window_));
    bytes_.resize(std::max(size, bytes_.size()));
  }
  return std::string_view(bytes_).substr(offset - begin_, size);
}

bool SegmentReader::Reaches(uint64_t end) const {
  if (Read(end - 1, 4096).find_first_not_of('\0') != std::string::npos) return true;
  const std::vector<std::string> paths = replica_.list(folder_);
  return !paths.empty() && paths.back() > PathOf(end - 1);
}

bool SegmentReader::BeginsAt(uint64_t offset) const {
  if (offset % segment_ != 0) return false;
  const std::vector<std::string> paths = replica_.list(folder_);
  return !paths.empty() && paths.front() == PathOf(offset);
}

SegmentReader ReadLog(const Replica& replica) {
  return {replica, std::string(kLogFolder), replica.contract.log_segment, 64 << 10};
}

QueueReader::QueueReader(const History& history, const Replica& replica, QueueId queue)
    : entries_(replica,
               fmt::format("{}{}/{}/", kQueueFolder, history.queues[queue].topic,
                           history.queues[queue].number),
               (replica.contract.queue_segment + kEntrySize - 1) / kEntrySize * kEntrySize,
               200 * kEntrySize) {}

bool QueueReader::Has(int64_t offset) {
  return offset >= 0 && Number(entries_.At(offset * kEntrySize, kEntrySize), 8, 4) != 0;
}

// A queue that began in the middle may have lost all of its entries.
bool QueueReader::EndsAt(int64_t offset) {
  return !Has(offset) &&
         (Has(offset - 1) || (offset > 0 && entries_.BeginsAt(offset * kEntrySize)));
}

bool QueueReader::Lists(const Append& record) {
  const std::string_view entry = entries_.At(record.offset * kEntrySize, kEntrySize);
  return Number(entry, 0, 8) == record.log_offset && Number(entry, 8, 4) == record.size;
}

}  // namespace hotfire::model
