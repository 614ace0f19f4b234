#include "hotfire/broker/pop/messages.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {
namespace {

// Far enough from the ends of the range that sums of times and offsets cannot overflow.
constexpr int64_t kLargest = INT64_MAX / 4;

bool IsSane(int64_t number) { return number >= -kLargest && number <= kLargest; }

bool IsSane(int64_t start_offset, const Lease& lease) {
  return IsSane(start_offset) && IsSane(lease.pop_time) && IsSane(lease.invisible_time);
}

std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

template <typename Integer>
bool TakeNumber(std::string_view& text, Integer& value) {
  const std::optional<int64_t> number = ParseInteger(TakeUntil(text, ' '));
  if (!number || !std::in_range<Integer>(*number)) return false;
  value = static_cast<Integer>(*number);
  return true;
}

std::optional<Popped> ReadBatchAck(JsonReader& json) {
  Popped ack;
  bool retried = false;
  std::string_view base64;
  json.Object([&](std::string_view key) {
    if (key == "c") ack.group = json.Text();
    if (key == "t") ack.topic = json.Text();
    if (key == "r") retried = json.Text() != "0";
    if (key == "so") ack.start_offset = json.Integer();
    if (key == "q") ack.queue_id = static_cast<int32_t>(json.Integer());
    if (key == "rq") ack.lease.revive_queue = static_cast<int32_t>(json.Integer());
    if (key == "pt") ack.lease.pop_time = json.Integer();
    if (key == "it") ack.lease.invisible_time = json.Integer();
    if (key == "b") base64 = json.Text();
  });
  std::string bits;
  if (!absl::Base64Unescape({base64.data(), base64.size()}, &bits)) return std::nullopt;
  if (!IsSane(ack.start_offset, ack.lease)) return std::nullopt;
  if (retried) ack.topic = PopRetryTopicOf(ack.group, ack.topic);
  for (int64_t bit = 0; bit < std::ssize(bits) * 8; ++bit) {
    if ((bits[bit / 8] >> bit % 8 & 1) == 0) continue;
    if (std::ssize(ack.offsets) == PopHeader::kMostMessages) return std::nullopt;
    ack.offsets.push_back(ack.start_offset + bit);
  }
  return ack;
}

}  // namespace

std::string PopRetryTopicOf(std::string_view group, std::string_view topic) {
  return fmt::format("{}{}_{}", topic::kRetryPrefix, group, topic);
}

std::string_view FindInfo(std::string_view list, bool retried, std::string_view key) {
  while (!list.empty()) {
    std::string_view entry = TakeUntil(list, ';');
    if ((TakeUntil(entry, ' ') != "0") != retried) continue;
    if (TakeUntil(entry, ' ') == key) return entry;
  }
  return {};
}

std::string OrderCountKey(int32_t queue_id, int64_t offset) {
  return fmt::format("qo{}%{}", queue_id, offset);
}

std::optional<Receipt> Receipt::Parse(std::string_view text) {
  Receipt receipt;
  Lease& lease = receipt.lease;
  int32_t marker = 0;
  if (!TakeNumber(text, receipt.start_offset) || !TakeNumber(text, lease.pop_time) ||
      !TakeNumber(text, lease.invisible_time) || !TakeNumber(text, lease.revive_queue) ||
      !TakeNumber(text, marker) || !IsSane(receipt.start_offset, lease)) {
    return std::nullopt;
  }
  receipt.retried = marker != 0;
  receipt.broker = TakeUntil(text, ' ');
  if (!TakeNumber(text, receipt.queue_id)) return std::nullopt;
  if (!text.empty() && !TakeNumber(text, receipt.offset)) return std::nullopt;
  return receipt;
}

std::string Receipt::ToString() const {
  return fmt::format("{} {} {} {} {:d} {} {} {}", start_offset, lease.pop_time,
                     lease.invisible_time, lease.revive_queue, retried, broker, queue_id, offset);
}

std::optional<Receipt> ReceiptOf(const Record& record, const PopReply& reply,
                                 std::string_view broker) {
  const std::string_view given = property::Find(record.properties, kReceiptProperty);
  if (!given.empty()) return Receipt::Parse(given);
  const bool retried = record.topic.starts_with(topic::kRetryPrefix);
  const std::optional<int64_t> start =
      ParseInteger(FindInfo(reply.start_offsets, retried, std::to_string(record.queue_id)));
  if (!start) return std::nullopt;
  return Receipt{.start_offset = *start,
                 .lease = reply.lease,
                 .retried = retried,
                 .broker = std::string(broker),
                 .queue_id = record.queue_id,
                 .offset = record.queue_offset};
}

std::optional<std::vector<Popped>> DecodeBatchAck(JsonReader json) {
  std::string_view broker;
  bool sound = true;
  auto acks = DecodeObject<std::vector<Popped>>(json, [&](auto& list, std::string_view key) {
    if (key == "brokerName") broker = json.Text();
    if (key != "acks") return;
    json.Array([&] {
      std::optional<Popped> ack = ReadBatchAck(json);
      sound &= ack.has_value();
      if (ack) list.push_back(*std::move(ack));
    });
  });
  if (!acks || !sound) return std::nullopt;
  for (Popped& ack : *acks) ack.broker = broker;
  return acks;
}

}  // namespace hotfire::broker
