#include "hotfire/broker/delay/courier.h"

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {
namespace {

// A later copy has a longer topic, or one more property.
constexpr size_t kRoomToGrow = 128;

// The first that is present counts.
constexpr std::array kTimerProperties = {property::kTimerDelaySeconds, property::kTimerDelayMillis,
                                         property::kTimerDeliverAt};

sim::Status PropertiesTooLong() {
  return absl::InvalidArgumentError("the properties are over 32,767 bytes");
}

}  // namespace

Fetched::Fetched(sim::Buffer read) : bytes(std::move(read)) {
  std::string_view rest = bytes.view();
  record = TakeRecord(rest);
}

int32_t CodeOfFailedPut(const sim::Status& failure) {
  if (absl::IsInvalidArgument(failure)) return response::kMessageIllegal;
  if (absl::IsFailedPrecondition(failure)) return response::kServiceNotAvailable;
  return absl::IsDeadlineExceeded(failure) ? response::kBusy : response::kSystemError;
}

sim::Status Courier::Divert(Draft& draft, std::string_view topic, int32_t queue_id) const {
  draft.Divert(topic, queue_id);
  const Record& record = draft.record();
  if (record.properties.size() + kRoomToGrow > kMaxPropertiesSize) return PropertiesTooLong();
  if (record.size() + kRoomToGrow + kBlankSize > store_.log().segment_size()) {
    return absl::InvalidArgumentError("the message is larger than a commit log segment");
  }
  return absl::OkStatus();
}

sim::Status Courier::Schedule(Draft& draft) const {
  const auto levels = std::ssize(settings_.message_delay_level);
  const int64_t asked = ParseInteger(draft.Find(property::kDelayLevel)).value_or(0);
  const int64_t level = std::min<int64_t>(asked, levels);
  const bool timed =
      settings_.version.has_timers && draft.record().properties.find("TIMER_") != std::string::npos;
  if (level <= 0) return timed ? ScheduleTimer(draft) : absl::OkStatus();
  if (timed) {
    for (const std::string_view name : kTimerProperties) draft.Set(name, "");
  }
  draft.Set(property::kDelayLevel, level);
  return Divert(draft, topic::kSchedule, static_cast<int32_t>(level - 1));
}

sim::Status Courier::ScheduleTimer(Draft& draft) const {
  const auto* name = std::ranges::find_if(
      kTimerProperties, [&](std::string_view each) { return !draft.Find(each).empty(); });
  const bool has_fired = !draft.Find(property::kTimerDue).empty();
  if (name == kTimerProperties.end() || has_fired) return absl::OkStatus();
  if (!settings_.timer_wheel_enable) return absl::UnimplementedError("timerWheelEnable is off");
  const std::optional<int64_t> asked = ParseInteger(draft.Find(*name));
  if (!asked) return absl::InvalidArgumentError("the timer's time is not a number");

  const int64_t now = NowMillis();
  int64_t delay = std::clamp<int64_t>(*asked, 0, INT64_MAX / 2'000);
  if (*name == property::kTimerDelaySeconds) delay *= 1'000;
  if (*name == property::kTimerDeliverAt) delay -= now;
  if (delay <= 0 && !draft.Find(property::kTimerRecalls).empty()) {
    return absl::InvalidArgumentError("it is too late to recall that message");
  }
  if (delay <= 0) return absl::OkStatus();
  if ((delay - 1) / 1'000 >= settings_.timer_max_delay_sec) {
    return absl::InvalidArgumentError("the delay is over timerMaxDelaySec");
  }
  // The start of the slot that ends at or after the time.
  const int64_t precision = settings_.timer_precision_ms.count();
  draft.Set(property::kTimerDue, (now + delay - 1) / precision * precision);
  return Divert(draft, topic::kTimer, 0);
}

Record Courier::Seal(Draft& draft) const {
  Record record = draft.record();
  record.store_host = address_;
  // Only a damaged original has it. The copy would take an offset that slaves and recovery skip.
  record.sys_flag &= ~Record::kUncommitted;
  if (!settings_.version.closes_last_property && !record.properties.empty()) {
    record.properties.remove_suffix(1);
  }
  return record;
}

sim::Task<sim::StatusOr<Store::Placement>> Courier::Put(Draft& draft) const {
  const Record record = Seal(draft);
  if (record.properties.size() > kMaxPropertiesSize) co_return PropertiesTooLong();
  co_return co_await store_.Put(record);
}

sim::Task<sim::StatusOr<Store::Placement>> Courier::PutBatch(std::span<Draft> drafts) const {
  std::vector<Record> records;
  records.reserve(drafts.size());
  for (Draft& draft : drafts) {
    records.push_back(Seal(draft));
    if (records.back().properties.size() > kMaxPropertiesSize) co_return PropertiesTooLong();
  }
  co_return co_await store_.PutBatch(records);
}

sim::Task<sim::Status> Courier::Release(const Fetched& held) const {
  if (held.record) {
    Draft copy(*held.record);
    if (copy.Restore()) {
      const auto placement = co_await Put(copy);
      if (placement.ok()) co_await host_.FaultPoint<"broker.delivering-delayed">();
      if (!absl::IsInvalidArgument(placement.status())) co_return placement.status();
    }
  }
  host_.Probe<"broker.delayed-message-damaged">();
  co_return absl::OkStatus();
}

sim::Task<sim::StatusOr<Fetched>> Courier::Read(const ConsumeQueue& queue, int64_t offset) const {
  sim::Buffer bytes;
  HOTFIRE_CO_TRY((co_await store_.Get(queue, offset, 1, bytes)).status());
  co_return Fetched(std::move(bytes));
}

}  // namespace hotfire::broker
