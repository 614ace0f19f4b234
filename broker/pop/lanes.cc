#include "hotfire/broker/pop/lanes.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

std::string KeyOf(std::string_view group, std::string_view topic) {
  return std::string(topic).append("@").append(group);
}

}  // namespace

void LaneOffsets::Commit(std::string_view group, const QueueHeader& queue, int64_t offset) {
  const uint64_t before = metadata_.offsets().version();
  metadata_.Commit(group, queue, offset);
  own_changes_ += metadata_.offsets().version() - before;
}

Lane::Lane(Store& store, LaneOffsets& offsets, ConfigFile<OrderTable>& orders, Audience& audience,
           int32_t id)
    : offsets_(offsets),
      orders_(orders),
      audience_(audience),
      topic_(id == kRetry ? PopRetryTopicOf(audience.group, audience.topic) : audience.topic),
      order_key_(KeyOf(audience.group, topic_)),
      name_{topic_, std::max(id, 0)},
      queue_(store.queue(topic_, name_.queue_id)) {}

int64_t Lane::Position(sim::Host& host, int32_t init_mode) {
  const std::string& group = audience_.group;
  drained_at_ = -1;
  const bool was_reset = offsets_.metadata().TakeReset(group, name_).has_value();
  std::optional<int64_t> offset = offsets_.metadata().FindOffset(group, name_);
  if (was_reset || !offset) {
    steps_.clear();
    in_flight_.clear();
    if (batch() != nullptr) orders_.Change()[order_key_].erase(name_.queue_id);
  }
  if (!offset) {
    if (is_retry() && queue_.max() == 0) return 0;
    // As with pulls, a new group starts at zero for as long as the first message is there.
    const bool from_last = init_mode != PopHeader::kFromFirst && !is_retry() && queue_.min() > 0;
    offset = from_last ? std::max(queue_.min(), queue_.max() - 1) : queue_.min();
    offsets_.Commit(group, name_, *offset);
  }
  if (!steps_.empty()) offset = std::max(*offset, steps_.rbegin()->second.next);
  if (*offset == queue_.max()) {
    drained_at_ = *offset;
    changes_seen_ = offsets_.other_changes();
  }
  // An offset that the log has reached is no overshoot, even if its dispatch is held up.
  if (*offset >= queue_.min() && *offset <= queue_.next()) return *offset;
  const int64_t nearest = std::clamp(*offset, queue_.min(), std::max(queue_.max(), queue_.next()));
  host.Probe<"broker.offset-moved">();
  host.Log("offset-moved", "group", group, "topic", topic_, "queue", name_.queue_id, "from",
           *offset, "to", nearest);
  steps_.clear();
  offsets_.Commit(group, name_, nearest);
  return nearest;
}

uint64_t Lane::Step(int64_t next) {
  steps_[++steps_made_] = {next};
  return steps_made_;
}

void Lane::Confirm(uint64_t step) {
  if (const auto found = steps_.find(step); found != steps_.end()) found->second.confirmed = true;
  while (!steps_.empty() && steps_.begin()->second.confirmed) {
    CommitAtLeast(steps_.begin()->second.next);
    steps_.erase(steps_.begin());
  }
}

void Lane::CommitAtLeast(int64_t offset) {
  if (offsets_.metadata().FindOffset(audience_.group, name_) < offset) {
    offsets_.Commit(audience_.group, name_, offset);
    if (offset > drained_at_) drained_at_ = -1;
  }
}

const OrderedBatch* Lane::batch() const {
  const auto batches = orders_->find(order_key_);
  if (batches == orders_->end()) return nullptr;
  const auto found = batches->second.find(name_.queue_id);
  return found == batches->second.end() ? nullptr : &found->second;
}

const OrderedBatch& Lane::Order(const Popped& popped, std::string_view attempt_id) {
  OrderedBatch& last = ChangeBatch();
  const bool same_attempt = !attempt_id.empty() && attempt_id == last.attempt_id;
  OrderedBatch next{popped.lease.pop_time, popped.lease.invisible_time, std::string(attempt_id)};
  for (const int64_t offset : popped.offsets) {
    const OrderedBatch::Item* before = last.Find(offset);
    const int64_t repeats = before == nullptr ? 0 : before->repeats + (same_attempt ? 0 : 1);
    next.items.push_back({offset, popped.lease.end(), repeats});
  }
  return last = std::move(next);
}

bool Lane::AckInOrder(int64_t pop_time, int64_t offset) {
  int64_t next = offset + 1;  // As in Apache, if a crash or a failover has lost the batch.
  if (batch() != nullptr) {
    if (batch()->pop_time != pop_time) return true;
    OrderedBatch& out = ChangeBatch();
    OrderedBatch::Item* item = out.Find(offset);
    if (item == nullptr) return false;
    item->acked = true;
    next = out.NextOffset();
  }
  CommitAtLeast(next);
  audience_.Notify();
  return true;
}

void Lane::Postpone(int64_t pop_time, int64_t offset, int64_t visible_at) {
  if (batch() == nullptr || batch()->pop_time != pop_time) return;
  if (OrderedBatch::Item* item = ChangeBatch().Find(offset)) item->visible_at = visible_at;
  audience_.Notify();
}

bool Lane::Name(int64_t pop_time, int64_t start) {
  // A pop that a slow disk has held up still has the time at which it began.
  constexpr int64_t kKept = 10'000;
  names_.erase(names_.begin(), names_.lower_bound({pop_time - kKept, 0}));
  return names_.emplace(pop_time, start).second;
}

void Lane::TakeOff(const Popped& popped) {
  if (!offsets_.metadata().options().settings.enable_pop_message_threshold) return;
  for (const int64_t offset : popped.offsets) in_flight_.emplace(popped.lease.end(), offset);
}

void Lane::Land(const Popped& popped) {
  for (const int64_t offset : popped.offsets) {
    if (in_flight_.erase({popped.lease.end(), offset}) > 0) audience_.Notify();
  }
}

std::optional<int64_t> Lane::CrowdedUntil(int64_t most, int64_t now) {
  in_flight_.erase(in_flight_.begin(), in_flight_.lower_bound({now + 1, 0}));
  if (std::cmp_less_equal(in_flight_.size(), most)) return std::nullopt;
  return in_flight_.begin()->first;
}

Audience& Lanes::AudienceOf(std::string_view group, std::string_view topic) {
  std::unique_ptr<Audience>& audience = audiences_[KeyOf(group, topic)];
  if (audience == nullptr) {
    audience = std::make_unique<Audience>();
    audience->group = group;
    audience->topic = topic;
  }
  return *audience;
}

void Audience::PassOn() {
  if (sleepers.empty() || sleepers.front().seen == changes || drained_at == changes) return;
  const auto is_drained = [](const auto& lane) {
    return lane.second->is_drained() || lane.second->queue().max() == 0;
  };
  if (std::ranges::all_of(lanes, is_drained)) {
    drained_at = changes;
  } else {
    sleepers.PopFront().woken.Notify();
  }
}

Lane& Lanes::FindOrAdd(Audience& audience, int32_t id) {
  std::unique_ptr<Lane>& lane = audience.lanes[id];
  if (lane == nullptr) {
    lane = std::make_unique<Lane>(courier_.store(), offsets_, orders_, audience, id);
    tasks_.Spawn(KeepWatching(lane->queue(), lane->queue().max(), audience));
  }
  if (std::cmp_equal(id, audience.first_lanes.size())) audience.first_lanes.push_back(lane.get());
  return *lane;
}

sim::Task<> Lanes::KeepWatching(ConsumeQueue& queue, int64_t known, Audience& audience) {
  while (true) {
    co_await queue.grown().WaitUnless(queue.max() != known);
    known = queue.max();
    audience.Notify();
  }
}

}  // namespace hotfire::broker
