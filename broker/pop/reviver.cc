#include "hotfire/broker/pop/reviver.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

// As in Apache, an ack still counts this many milliseconds after its lease has run out.
constexpr int64_t kGrace = 2'000;

}  // namespace

Reviver::Reviver(ReviveLog& log, Metadata& metadata, const HasFired& has_fired, int32_t queue_id)
    : host_(log.host()),
      log_(log),
      courier_(log.courier()),
      metadata_(metadata),
      has_fired_(has_fired),
      name_{log.topic(), queue_id},
      queue_(courier_.store().queue(name_.topic, queue_id)),
      next_(std::clamp<int64_t>(metadata.FindOffset(kReviveGroup, name_).value_or(-1), -1,
                                queue_.next() - 1) +
            1),
      tasks_(host_) {
  tasks_.Spawn(KeepReviving());
}

Reviver::Key Reviver::KeyOf(const Popped& popped) {
  return {popped.lease.pop_time, popped.start_offset, popped.queue_id, popped.topic, popped.group};
}

bool Reviver::CutProgress() {
  if (metadata_.FindOffset(kReviveGroup, name_).value_or(-1) < queue_.next()) return false;
  host_.Probe<"broker.revive-progress-clamped">();
  Commit();
  return true;
}

void Reviver::Commit() {
  metadata_.Commit(kReviveGroup, name_, (open_.empty() ? next_ : open_.begin()->first) - 1);
}

void Reviver::Stop() {
  tasks_.Cancel();
  // A checkpoint that is wholly copied may still be waiting for the policies.
  absl::erase_if(open_, [](const auto& entry) { return entry.second.offsets.empty(); });
  if (next_ > 0) Commit();
}

sim::Task<> Reviver::KeepReviving() {
  const sim::Instant start = host_.Now();
  while (true) {
    while (open_.empty() && next_ >= queue_.max()) co_await queue_.grown().Wait();
    const sim::Duration interval = std::max(courier_.settings().revive_interval, Millis(10));
    co_await host_.SleepUntil(NextRound(start, interval, host_.Now()));
    if (const sim::Status status = co_await ReviveDue(); !status.ok()) {
      host_.Probe<"broker.revive-failed">();
      host_.Log("revive-failed", "why", sim::MessageOf(status));
    }
    Commit();
  }
}

sim::Task<sim::Status> Reviver::ReadNew() {
  // What the timer has released may not be dispatched yet.
  const int64_t end = queue_.next();
  while (queue_.max() < end) co_await queue_.grown().Wait();
  for (; (next_ = std::max(next_, queue_.min())) < end; ++next_) {
    const auto read = co_await courier_.Read(queue_, next_);
    HOTFIRE_CO_TRY(read.status());
    auto entry = read->record ? ReviveEntry::Decode(*read->record) : std::nullopt;
    if (entry) {
      Apply(*std::move(entry));
    } else {
      host_.Probe<"broker.revive-entry-damaged">();
    }
  }
  co_return absl::OkStatus();
}

void Reviver::Apply(ReviveEntry entry) {
  Key key = KeyOf(entry.popped);
  if (entry.is_checkpoint) {
    // The timer delivers some twice after a crash.
    if (offsets_.emplace(std::move(key), next_).second) open_[next_] = std::move(entry.popped);
    return;
  }
  const auto known = offsets_.find(key);
  if (known == offsets_.end()) return host_.Probe<"broker.ack-without-checkpoint">();
  std::vector<int64_t>& unacked = open_[known->second].offsets;
  for (const int64_t offset : entry.popped.offsets) std::erase(unacked, offset);
  if (!unacked.empty()) return;
  open_.erase(known->second);
  offsets_.erase(known);
}

sim::Task<sim::Status> Reviver::ReviveDue() {
  const int64_t horizon = courier_.NowMillis() - kGrace;
  // Until the timer has caught up, an ack that came in time may still be in it.
  const int64_t timers_end = courier_.store().queue(topic::kTimer, 0).next();
  while (!has_fired_(timers_end, horizon)) co_await host_.Sleep(Millis(100));
  HOTFIRE_CO_TRY(co_await ReadNew());
  while (!open_.empty() && open_.begin()->second.lease.end() < horizon) {
    Popped& checkpoint = open_.begin()->second;
    std::optional<Store::Placement> last;
    sim::Permit lock = co_await log_.Lock();
    while (!checkpoint.offsets.empty()) {
      const auto copied = co_await Copy(checkpoint, checkpoint.offsets.front());
      HOTFIRE_CO_TRY(copied.status());
      if (*copied) last = *copied;
      checkpoint.offsets.erase(checkpoint.offsets.begin());
    }
    lock.Release();
    if (last) co_await log_.AwaitPolicies(*last);
    co_await host_.FaultPoint<"broker.pop-revived">();
    offsets_.erase(KeyOf(checkpoint));
    open_.erase(open_.begin());
    Commit();
  }
  co_return absl::OkStatus();
}

sim::Task<sim::StatusOr<std::optional<Store::Placement>>> Reviver::Copy(const Popped& checkpoint,
                                                                        int64_t offset) {
  const bool retried = checkpoint.topic.starts_with(topic::kRetryPrefix);
  const std::string to =
      retried ? checkpoint.topic : PopRetryTopicOf(checkpoint.group, checkpoint.topic);
  const ConsumeQueue& from = courier_.store().queue(checkpoint.topic, checkpoint.queue_id);
  const auto read = co_await courier_.Read(from, offset);
  const bool gone = absl::IsOutOfRange(read.status());
  if (!gone) HOTFIRE_CO_TRY(read.status());
  if (gone || !read->record || !IsTopicName(to)) {
    host_.Probe<"broker.revived-message-gone">();
    co_return std::nullopt;
  }
  Draft copy(*read->record);
  copy.MoveTo(to, 0);
  Record& record = copy.record();
  record.reconsume_times = std::clamp(record.reconsume_times, 0, INT32_MAX - 2) + 1;
  record.prepared_offset = 0;
  if (copy.Find(kFirstPopProperty).empty()) copy.Set(kFirstPopProperty, checkpoint.lease.pop_time);
  if (record.properties.size() > kMaxPropertiesSize) copy.Set(kFirstPopProperty, "");
  co_await metadata_.EnsureTopic(to);
  const auto placement = co_await log_.Put(copy);
  // No segment can hold the copy, so no later attempt could succeed.
  if (absl::IsInvalidArgument(placement.status())) co_return std::nullopt;
  HOTFIRE_CO_TRY(placement.status());
  host_.Probe<"broker.message-revived">();
  host_.Log("revived", "group", checkpoint.group, "id", copy.Find(property::kUniqueKey), "topic",
            checkpoint.topic, "queue", checkpoint.queue_id, "offset", offset);
  co_return *placement;
}

}  // namespace hotfire::broker
