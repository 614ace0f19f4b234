#include "hotfire/broker/pop/haul.h"

#include <fmt/format.h>

#include <algorithm>

namespace hotfire::broker {
namespace {

void AddInfo(std::string& list, const Lane& lane, const auto& key, const auto& value) {
  list += fmt::format("{}{:d} {} {}", list.empty() ? "" : ";", lane.is_retry(), key, value);
}

}  // namespace

bool Haul::IsBlocked(Lane& lane, int64_t start) {
  int64_t until = 0;
  if (header_.orderly) {
    const OrderedBatch* out = lane.batch();
    if (out == nullptr || out->BlockedUntil() <= courier_.NowMillis()) return false;
    if (!header_.attempt_id.empty() && header_.attempt_id == out->attempt_id) return false;
    courier_.host().Probe<"broker.orderly-pop-blocked">();
    until = out->BlockedUntil();
  } else {
    // After a reset or a crash, it may meet an earlier pop or a renewal of the same message.
    if (lane.Name(lease_.pop_time, start)) return false;
    until = lease_.pop_time + 1;
  }
  unblocked_at_ = std::min(unblocked_at_.value_or(INT64_MAX), until);
  return true;
}

bool Haul::IsCrowded(Lane& lane) {
  if (!courier_.settings().enable_pop_message_threshold) return false;
  const std::optional<int64_t> until =
      lane.CrowdedUntil(courier_.settings().pop_inflight_message_threshold, courier_.NowMillis());
  if (!until) return false;
  courier_.host().Probe<"broker.pop-limit-reached">();
  unblocked_at_ = std::min(unblocked_at_.value_or(INT64_MAX), *until);
  return true;
}

sim::Task<> Haul::TakeFrom(Lane& lane, Audience& audience) {
  if (lane.reading) co_return;
  const int64_t start = lane.Position(courier_.host(), header_.init_mode);
  if (start >= lane.queue().max() || IsCrowded(lane) || IsBlocked(lane, start)) co_return;
  Popped popped{audience.group,
                std::string(lane.name().topic),
                std::string(broker_),
                lane.name().queue_id,
                start,
                lease_};
  lane.reading = true;
  const int64_t next = co_await Read(lane, popped);
  lane.reading = false;
  rest_ += std::max<int64_t>(lane.queue().max() - next, 0);
  // Other pops may have passed the lane by meanwhile.
  if (next < lane.queue().max()) audience.Notify();
  if (popped.offsets.empty()) co_return lane.Confirm(lane.Step(next));
  List(lane, popped);
  if (header_.orderly) co_return ListCounts(lane, lane.Order(popped, header_.attempt_id));
  lane.TakeOff(popped);
  claims_.push_back({&lane, lane.Step(next), std::move(popped)});
}

// It reads one record at a time, so that the queue says what its offset is, and damage to it hides
// no other.
sim::Task<int64_t> Haul::Read(const Lane& lane, Popped& popped) {
  const auto most_bytes = courier_.settings().max_transfer_bytes_on_message_in_memory;
  int64_t next = popped.start_offset;
  sim::Buffer bytes;
  while (next < lane.queue().max() && count_ < header_.max_messages &&
         (empty() || std::cmp_less(records_.size(), most_bytes))) {
    bytes.Clear();
    const auto passed = co_await courier_.store().Get(lane.queue(), next, 1, bytes, &filter_);
    if (!passed.ok()) {
      if (next >= lane.queue().min()) failure_ = passed.status();  // Or else cleanup has struck.
      break;
    }
    next += *passed;
    if (bytes.empty()) break;  // The filter has refused a long run.
    if (Add(lane, popped, next - 1, bytes.view())) {
      popped.offsets.push_back(next - 1);
      ++count_;
    } else {
      courier_.host().Probe<"broker.popped-record-damaged">();
    }
  }
  co_return next;
}

bool Haul::Add(const Lane& lane, const Popped& popped, int64_t offset, std::string_view bytes) {
  std::string_view rest = bytes;
  const std::optional<Record> record = TakeRecord(rest);
  if (!record || !rest.empty() || record->queue_offset != offset ||
      record->queue_id != popped.queue_id || record->topic != popped.topic) {
    return false;
  }
  // A message that was received and then sent on may bear its old receipt.
  if (!lane.is_retry() && property::Find(record->properties, kReceiptProperty).empty()) {
    records_.Append(bytes);
    return true;
  }
  const Receipt receipt{popped.start_offset, lease_,          lane.is_retry(),
                        popped.broker,       popped.queue_id, offset};
  Draft shown(*record);
  shown.Set(kReceiptProperty, receipt.ToString());
  if (shown.record().properties.size() > kMaxPropertiesSize) {
    shown.Set(kReceiptProperty, "");  // The client then tells by the topic that it was retried.
  } else {
    shown.MoveTo(header_.queue.topic, popped.queue_id);
  }
  AppendRecord(records_, courier_.Seal(shown));
  return true;
}

void Haul::List(const Lane& lane, const Popped& popped) {
  std::string offsets;
  for (const int64_t offset : popped.offsets) {
    offsets.append(offsets.empty() ? "" : ",").append(std::to_string(offset));
  }
  AddInfo(starts_, lane, popped.queue_id, popped.start_offset);
  AddInfo(offsets_, lane, popped.queue_id, offsets);
}

void Haul::ListCounts(const Lane& lane, const OrderedBatch& batch) {
  const int32_t queue_id = lane.name().queue_id;
  int64_t least = INT64_MAX;
  for (const OrderedBatch::Item& item : batch.items) {
    least = std::min(least, item.repeats);
    if (item.repeats > 0)
      AddInfo(counts_, lane, OrderCountKey(queue_id, item.offset), item.repeats);
  }
  AddInfo(counts_, lane, queue_id, least);  // Older clients read only this.
}

}  // namespace hotfire::broker
