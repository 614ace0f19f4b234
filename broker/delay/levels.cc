#include "hotfire/broker/delay/levels.h"

namespace hotfire::broker {
namespace {

// As in Apache. By then a new master's clock has passed the times that the old one stored.
constexpr sim::Duration kFirstLook = std::chrono::seconds(1);

}  // namespace

int64_t DelayLevels::OffsetOf(int32_t level) const {
  const auto found = offsets_->find(level);
  return found == offsets_->end() ? 0 : found->second;
}

sim::Task<sim::Status> DelayLevels::Start() {
  for (int32_t level = 1; level <= std::ssize(courier_.settings().message_delay_level); ++level) {
    ConsumeQueue& queue = courier_.store().queue(topic::kSchedule, level - 1);
    if (OffsetOf(level) > queue.next()) {
      host_.Probe<"broker.delay-offset-clamped">();
      offsets_.Change()[level] = queue.next();
    }
    tasks_.Spawn(KeepDelivering(level, queue));
  }
  // Otherwise another crash could bring back an offset that skips new messages.
  co_return co_await courier_.SaveCut(offsets_);
}

sim::Task<> DelayLevels::Stop() {
  const sim::Permit lock = co_await delivering_.Lock();
  tasks_.Cancel();
}

sim::Task<> DelayLevels::KeepDelivering(int32_t level, ConsumeQueue& queue) {
  co_await host_.Sleep(kFirstLook);
  while (true) {
    if (OffsetOf(level) < queue.min()) {
      host_.Probe<"broker.delayed-message-expired">();
      offsets_.Change()[level] = queue.min();
    }
    if (OffsetOf(level) >= queue.max()) {
      co_await queue.grown().Wait();
    } else if (const sim::Status status = co_await DeliverNext(level, queue); !status.ok()) {
      host_.Probe<"broker.delayed-delivery-failed">();
      co_await host_.Sleep(Courier::kRetryDelay);
    }
  }
}

sim::Task<sim::Status> DelayLevels::DeliverNext(int32_t level, const ConsumeQueue& queue) {
  const int64_t offset = OffsetOf(level);
  auto held = co_await courier_.Read(queue, offset);
  HOTFIRE_CO_TRY(held.status());
  const int64_t delay = courier_.settings().message_delay_level[level - 1].count();
  const int64_t stored = held->record ? held->record->store_timestamp : INT64_MAX;
  // One that seems to have been stored in the future is due at once.
  for (int64_t now = courier_.NowMillis(); stored <= now && stored > now - delay;
       now = courier_.NowMillis()) {
    co_await host_.Sleep(NapFor(stored + delay - now));
    // Cleanup does not spare what waits.
    if (offset < queue.min()) co_return absl::OkStatus();
  }
  const sim::Permit lock = co_await delivering_.Lock();
  HOTFIRE_CO_TRY(co_await courier_.Release(*held));
  host_.Probe<"broker.delay-delivered">();
  host_.Log("delay-delivered", "level", level, "offset", offset);
  offsets_.Change()[level] = offset + 1;
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
