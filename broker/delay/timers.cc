#include "hotfire/broker/delay/timers.h"

#include <fmt/core.h>

#include "hotfire/broker/delay/apache_timers.h"

namespace hotfire::broker {
namespace {

// A message is appended again rather than wait this many slots, so that it outlives retention.
constexpr int64_t kRollSlots = 172'800;

int64_t DueOf(const Record& record) {
  const auto due = ParseInteger(property::Find(record.properties, property::kTimerDue));
  return std::max<int64_t>(due.value_or(0), 0);
}

std::string KeyOf(const Record& record) {
  return fmt::format("{}+{}", property::Find(record.properties, property::kRealTopic),
                     property::Find(record.properties, property::kUniqueKey));
}

// The key of the message that it takes back. Empty for an ordinary message.
std::string_view RecalledBy(const Fetched& held) {
  return held.record ? property::Find(held.record->properties, property::kTimerRecalls) : "";
}

}  // namespace

Timers::Timers(const Courier& courier)
    : host_(courier.host()),
      courier_(courier),
      queue_(courier.store().queue(topic::kTimer, 0)),
      progress_(host_, "config/timerProgress.json", EncodeTimerProgress, DecodeTimerProgress),
      firing_(host_),
      tasks_(host_) {}

sim::Task<sim::Status> Timers::Load() {
  if (!enabled()) co_return absl::OkStatus();
  co_return co_await progress_.Load();
}

sim::Task<sim::Status> Timers::Start() {
  if (!enabled()) co_return absl::OkStatus();
  TimerProgress cut = *progress_;
  if (queue_.max() > 0) HOTFIRE_CO_TRY(co_await AdoptApacheProgress(host_.disk(), cut));
  cut.CutAt(queue_.next());
  progress_.Replace(std::move(cut));
  if (!progress_.is_saved()) host_.Probe<"broker.timer-progress-clamped">();
  // Otherwise another crash could bring back a checkpoint that skips new messages.
  HOTFIRE_CO_TRY(co_await courier_.SaveCut(progress_));
  known_ = progress_->first;
  wheel_.clear();
  offsets_.clear();
  recalled_.clear();
  tasks_.Spawn(KeepFiring());
  tasks_.Spawn(progress_.KeepSaving(courier_.settings().timer_flush_interval_ms));
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Timers::Stop() {
  const sim::Permit lock = co_await firing_.Lock();
  const sim::Status status = co_await progress_.Save();
  tasks_.Cancel();
  if (status.ok() && known_ > 0) {
    // Without it Apache would only fire some timers again.
    (co_await LeaveProgressForApache(host_.disk(), progress_->first, courier_.NowMillis()))
        .IgnoreError();
  }
  co_return status;
}

int64_t Timers::SlotOf(const Record& record) const {
  const int64_t due = DueOf(record);
  const int64_t stored = std::max<int64_t>(record.store_timestamp, 0) / precision();
  const int64_t beyond = due / precision() - stored - kRollSlots;
  if (beyond < 0) return due;
  // As in Apache, the last leg is never short.
  return (stored + (beyond < kRollSlots / 3 ? kRollSlots / 2 : kRollSlots)) * precision();
}

sim::Task<> Timers::KeepFiring() {
  while (true) {
    sim::Status status = co_await ReadNew();
    if (status.ok()) status = co_await FireDue();
    if (!status.ok()) {
      host_.Probe<"broker.timer-delivery-failed">();
      co_await host_.Sleep(Courier::kRetryDelay);
      continue;
    }
    sim::Instant next = sim::kNever;
    if (!wheel_.empty()) {
      const int64_t left = wheel_.begin()->slot - courier_.NowMillis() + precision();
      next = host_.DeadlineIn(NapFor(std::max<int64_t>(left, 0)));
    }
    co_await queue_.grown().WaitUnless(known_ < queue_.max(), next);
  }
}

sim::Task<sim::Status> Timers::ReadNew() {
  for (const int64_t end = queue_.max(); (known_ = std::max(known_, queue_.min())) < end;
       ++known_) {
    const auto held = co_await courier_.Read(queue_, known_);
    HOTFIRE_CO_TRY(held.status());
    const Timer timer{held->record ? SlotOf(*held->record) : 0, known_};
    if (progress_->HasFired(timer)) continue;
    if (const std::string_view key = RecalledBy(*held); !key.empty()) {
      recalled_.emplace(DueOf(*held->record), key);
    }
    wheel_.insert(timer);
    offsets_.insert(timer.offset);
  }
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Timers::FireDue() {
  // A slot fires once it has ended.
  while (!wheel_.empty() && wheel_.begin()->slot <= courier_.NowMillis() - precision()) {
    const Timer timer = *wheel_.begin();
    const sim::Permit lock = co_await firing_.Lock();
    HOTFIRE_CO_TRY(co_await Fire(timer));
    wheel_.erase(timer);
    offsets_.erase(timer.offset);
    progress_.Change().Advance({known_, timer}, offsets_.empty() ? known_ : *offsets_.begin());
  }
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Timers::Fire(Timer timer) {
  if (timer.offset < queue_.min()) {
    host_.Probe<"broker.timer-expired">();
    co_return absl::OkStatus();
  }
  const auto held = co_await courier_.Read(queue_, timer.offset);
  HOTFIRE_CO_TRY(held.status());
  if (held->record && DueOf(*held->record) > timer.slot) {
    host_.Probe<"broker.timer-rolled">();
    Draft again(*held->record);
    again.MoveTo(topic::kTimer, 0);
    co_return (co_await courier_.Put(again)).status();
  }
  while (!recalled_.empty() && recalled_.begin()->first < timer.slot) {
    recalled_.erase(recalled_.begin());
  }
  if (!RecalledBy(*held).empty()) co_return absl::OkStatus();
  if (held->record && !recalled_.empty() &&
      recalled_.contains({timer.slot, KeyOf(*held->record)})) {
    host_.Probe<"broker.timer-recalled">();
    co_return absl::OkStatus();
  }
  HOTFIRE_CO_TRY(co_await courier_.Release(*held));
  host_.Probe<"broker.timer-fired">();
  host_.Log("timer-fired", "offset", timer.offset);
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
