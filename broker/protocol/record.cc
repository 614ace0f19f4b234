#include "hotfire/broker/protocol/record.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>

#include "hotfire/broker/protocol/bytes.h"

namespace hotfire::broker {
namespace {

constexpr uint32_t kLongTopicMagic = 0xDAA320AB;
constexpr int32_t kBornOnIpv6 = 16;
constexpr int32_t kStoredOnIpv6 = 32;

void AppendHost(sim::Buffer& out, sim::Address host) {
  AppendInteger<uint32_t>(out, host.ip);
  AppendInteger<uint32_t>(out, host.port);
}

sim::Address ReadHost(ByteReader& in, bool ipv6) {
  sim::Address host;
  if (ipv6) {
    in.Bytes(16);
  } else {
    host.ip = in.Read<uint32_t>();
  }
  host.port = static_cast<uint16_t>(in.Read<uint32_t>());
  return host;
}

std::string_view TakeUnsplit(std::string_view& properties) {
  const std::string_view pair = properties.substr(0, properties.find('\2'));
  properties.remove_prefix(std::min(pair.size() + 1, properties.size()));
  return pair;
}

}  // namespace

void AppendRecord(sim::Buffer& out, const Record& record) {
  HOTFIRE_ASSERT(record.topic.size() <= 127 && record.properties.size() <= kMaxPropertiesSize);
  out.Reserve(record.size());
  AppendInteger<uint32_t>(out, record.size());
  AppendInteger<uint32_t>(out, kRecordMagic);
  AppendInteger<uint32_t>(out, record.body_crc);
  AppendInteger<int32_t>(out, record.queue_id);
  AppendInteger<int32_t>(out, record.flag);
  AppendInteger<int64_t>(out, record.queue_offset);
  AppendInteger<int64_t>(out, record.log_offset);
  AppendInteger<int32_t>(out, record.sys_flag & ~(kBornOnIpv6 | kStoredOnIpv6));
  AppendInteger<int64_t>(out, record.born_timestamp);
  AppendHost(out, record.born_host);
  AppendInteger<int64_t>(out, record.store_timestamp);
  AppendHost(out, record.store_host);
  AppendInteger<int32_t>(out, record.reconsume_times);
  AppendInteger<int64_t>(out, record.prepared_offset);
  AppendInteger<uint32_t>(out, record.body.size());
  out.Append(record.body);
  AppendInteger<uint8_t>(out, record.topic.size());
  out.Append(record.topic);
  AppendInteger<uint16_t>(out, record.properties.size());
  out.Append(record.properties);
}

std::optional<Record> TakeRecord(std::string_view& bytes) {
  const auto size = ByteReader(bytes).Read<uint32_t>();
  if (size < Record::kFixedSize || size > bytes.size()) return std::nullopt;
  ByteReader in(bytes.substr(4, size - 4));
  const auto magic = in.Read<uint32_t>();
  if (magic != kRecordMagic && magic != kLongTopicMagic) return std::nullopt;
  Record record;
  record.body_crc = in.Read<uint32_t>();
  record.queue_id = in.Read<int32_t>();
  record.flag = in.Read<int32_t>();
  record.queue_offset = in.Read<int64_t>();
  record.log_offset = in.Read<int64_t>();
  record.sys_flag = in.Read<int32_t>();
  record.born_timestamp = in.Read<int64_t>();
  record.born_host = ReadHost(in, (record.sys_flag & kBornOnIpv6) != 0);
  record.store_timestamp = in.Read<int64_t>();
  record.store_host = ReadHost(in, (record.sys_flag & kStoredOnIpv6) != 0);
  record.reconsume_times = in.Read<int32_t>();
  record.prepared_offset = in.Read<int64_t>();
  record.body = in.Counted<uint32_t>();
  record.topic = magic == kRecordMagic ? in.Counted<uint8_t>() : in.Counted<uint16_t>();
  record.properties = in.Counted<uint16_t>();
  if (!in.ok() || !in.empty()) return std::nullopt;
  bytes.remove_prefix(size);
  return record;
}

void AppendBatchItem(sim::Buffer& out, const BatchItem& item) {
  AppendInteger<uint32_t>(out, 22 + item.body.size() + item.properties.size());
  AppendInteger<uint64_t>(out, 0);  // Where a record has its magic and CRC.
  AppendInteger<int32_t>(out, item.flag);
  AppendInteger<uint32_t>(out, item.body.size());
  out.Append(item.body);
  AppendInteger<uint16_t>(out, item.properties.size());
  out.Append(item.properties);
}

std::optional<BatchItem> TakeBatchItem(std::string_view& bytes) {
  const auto size = ByteReader(bytes).Read<uint32_t>();
  ByteReader in(bytes.substr(0, size));
  in.Bytes(12);
  const BatchItem item{in.Read<int32_t>(), in.Counted<uint32_t>(), in.Counted<uint16_t>()};
  if (!in.ok() || !in.empty() || size > bytes.size()) return std::nullopt;
  bytes.remove_prefix(size);
  return item;
}

uint32_t Crc(std::string_view bytes) {
  return libdeflate_crc32(0, bytes.data(), bytes.size()) & 0x7fffffff;
}

bool IsTopicName(std::string_view name) {
  return !name.empty() && name.size() <= 127 && std::ranges::all_of(name, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '%' || letter == '_' || letter == '-' ||
           letter == '|';
  });
}

std::string OffsetId(sim::Address store_host, int64_t log_offset) {
  std::string id(32, '0');
  const auto write = [&](size_t end, uint64_t number) {
    for (; number != 0; number >>= 4) id[--end] = "0123456789ABCDEF"[number & 15];
  };
  write(8, store_host.ip);
  write(16, store_host.port);
  write(32, log_offset);
  return id;
}

namespace property {

Pair Take(std::string_view& properties) {
  const std::string_view pair = TakeUnsplit(properties);
  const size_t mark = pair.find('\1');
  if (mark == std::string_view::npos) return {pair, {}};
  return {pair.substr(0, mark), pair.substr(mark + 1)};
}

std::string_view Find(std::string_view properties, std::string_view name) {
  while (!properties.empty()) {
    // The first byte rules most pairs out, before they are split.
    if (!name.empty() && properties.front() != name.front()) {
      TakeUnsplit(properties);
    } else if (const Pair pair = Take(properties); pair.name == name) {
      return pair.value;
    }
  }
  return {};
}

void Append(sim::Buffer& properties, Pair pair) {
  char* to = properties.Extend(pair.name.size() + pair.value.size() + 2).data();
  to = std::ranges::copy(pair.name, to).out;
  *to++ = '\1';
  *std::ranges::copy(pair.value, to).out = '\2';
}

}  // namespace property

int64_t TagCode(std::string_view properties) {
  return JavaHash(property::Find(properties, property::kTags));
}

int32_t JavaHash(std::string_view text) {
  uint32_t hash = 0;
  for (size_t at = 0; at < text.size();) {  // Java hashes UTF-16 units.
    const auto lead = static_cast<uint8_t>(text[at++]);
    if (lead < 0x80) {
      hash = 31 * hash + lead;
      continue;
    }
    const int length = std::countl_one(lead);
    uint32_t point = lead & 0x7fU >> length;
    for (int byte = 1; byte < length && at < text.size(); ++byte) {
      point = point << 6 | (text[at++] & 0x3f);
    }
    if (point >= 0x10000) {
      hash = 31 * hash + 0xd800 + ((point - 0x10000) >> 10);
      point = 0xdc00 + (point & 0x3ff);
    }
    hash = 31 * hash + point;
  }
  return static_cast<int32_t>(hash);
}

}  // namespace hotfire::broker
