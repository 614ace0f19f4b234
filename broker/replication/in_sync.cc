#include "hotfire/broker/replication/in_sync.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {

void InSync::Begin(int64_t self, EpochStart reign, SyncSet set) {
  self_ = self;
  reign_ = reign;
  Adopt(std::move(set));
}

void InSync::End() {
  store_.Confirm(store_.confirmed());
  reign_ = {};
  joining_.clear();
  slaves_.clear();
  for (const auto& [end, copied] : waiting_) copied->Notify();
}

bool InSync::IsCopied(uint64_t end) const {
  if (settings_.all_ack_in_sync_state_set) return store_.confirmed() >= end;
  const auto holds = [&](const auto& each) { return each.second.held >= end; };
  return 1 + std::ranges::count_if(slaves_, holds) >= settings_.in_sync_replicas;
}

sim::Task<int32_t> InSync::AwaitCopies(Store::Placement placement, sim::Instant deadline) {
  const uint64_t end = placement.log_end;
  bool copied = placement.epoch == reign_.epoch && IsCopied(end);
  if (placement.epoch == reign_.epoch && !copied) {
    sim::Signal woken(host_);
    waiting_[end] = &woken;
    const absl::Cleanup leave = [this, end] { waiting_.erase(end); };
    copied = co_await woken.Wait(deadline);
  }
  if (placement.epoch != reign_.epoch) {
    host_.Probe<"replication.send-outlived-epoch">();
    co_return response::kFlushSlaveTimeout;
  }
  if (!copied) host_.Probe<"replication.slave-timed-out">();
  co_return copied ? response::kSuccess : response::kFlushSlaveTimeout;
}

void InSync::Advance() {
  uint64_t least = Store::kConfirmAll;
  if (settings_.all_ack_in_sync_state_set) {
    // A member that has no connection holds it back too.
    for (const auto& [id, slave] : slaves_) {
      const bool counts = id != self_ && (set_.members.contains(id) || joining_.contains(id));
      if (counts) least = std::min(least, slave.held);
    }
  }
  store_.Confirm(std::max(least, store_.confirmed()));
  for (const auto& [end, copied] : waiting_) {
    if (!IsCopied(end)) break;
    copied->Notify();
  }
}

bool InSync::Lags(const Slave& slave) const {
  if (slave.hung_up) return true;
  const bool level = slave.connection != 0 && slave.held == store_.log().end();
  return !level && slave.caught_up < host_.Now() - settings_.ha_max_time_slave_not_catchup;
}

void InSync::Consider(int64_t id, const Slave& slave) {
  if (set_.members.contains(id) || slave.connection == 0 || slave.learner || Lags(slave)) return;
  if (slave.held < std::max(store_.confirmed(), reign_.offset)) return;
  if (joining_.insert(id).second) unsettled_.Notify();
}

uint64_t InSync::OnConnected(int64_t id, bool learner) {
  Slave& slave = slaves_[id];
  slave = {.connection = ++connections_,
           .learner = learner,
           .caught_up = slave.caught_up,
           .goal = store_.log().end(),
           .goal_set = host_.Now()};
  return slave.connection;
}

bool InSync::OnAck(int64_t id, uint64_t connection, uint64_t end) {
  Slave& slave = slaves_.at(id);
  if (slave.connection != connection) return false;
  slave.held = end;
  if (end >= slave.goal) {
    const sim::Instant now = host_.Now();
    slave.caught_up = end == store_.log().end() ? now : slave.goal_set;
    slave.goal = store_.log().end();
    slave.goal_set = now;
  }
  Consider(id, slave);
  Advance();
  return true;
}

void InSync::OnDisconnected(int64_t id, uint64_t connection) {
  Slave& slave = slaves_.at(id);
  if (slave.connection != connection) return;
  slave.connection = 0;
  slave.held = 0;
  slave.hung_up = true;
  unsettled_.Notify();
}

std::optional<SyncSet> InSync::NextChange() {
  const auto lags = [&](int64_t id) { return id != self_ && Lags(slaves_.at(id)); };
  SyncSet wanted = set_;
  absl::erase_if(wanted.members, lags);
  if (wanted != set_) return wanted;
  if (std::ranges::any_of(joining_, lags)) {
    host_.Probe<"replication.join-withdrawn">();
    return wanted;
  }
  if (joining_.empty()) return std::nullopt;
  // One at a time and in turn, so that one whom the controller refuses holds up no other.
  const auto next = joining_.upper_bound(last_proposed_);
  last_proposed_ = next == joining_.end() ? *joining_.begin() : *next;
  wanted.members.insert(last_proposed_);
  return wanted;
}

void InSync::Adopt(SyncSet set) {
  host_.Log("sync-set", "set", set);
  set_ = std::move(set);
  for (const int64_t id : set_.members) {
    if (id != self_) slaves_.try_emplace(id, Slave{.caught_up = host_.Now()});
  }
  absl::erase_if(joining_,
                 [&](int64_t id) { return set_.members.contains(id) || Lags(slaves_.at(id)); });
  Advance();
  for (const auto& [id, slave] : slaves_) Consider(id, slave);
  Advance();
}

}  // namespace hotfire::broker
