#include "hotfire/broker/controller/liveness.h"

#include <algorithm>

namespace hotfire::broker {

void Liveness::OnHeartbeat(const BrokerHeartbeatHeader& heartbeat, sim::Address connection) {
  const std::chrono::milliseconds asked(std::min<int64_t>(heartbeat.timeout_millis, INT32_MAX));
  auto group = pulses_.find(heartbeat.group.name);
  if (group == pulses_.end()) group = pulses_.try_emplace(std::string(heartbeat.group.name)).first;
  group->second[heartbeat.id] = {.connection = connection,
                                 .expiry = host_.DeadlineIn(asked.count() > 0 ? asked : timeout_),
                                 .epoch = heartbeat.epoch,
                                 .log_end = heartbeat.log_end,
                                 .priority = heartbeat.priority.value_or(INT32_MAX)};
}

bool Liveness::OnClose(sim::Address connection) {
  bool found = false;
  for (auto& [name, group] : pulses_) {
    for (auto& [id, pulse] : group) {
      if (pulse.connection != connection) continue;
      pulse.expiry = sim::Instant::min();
      found = true;
    }
  }
  return found;
}

const Liveness::Pulse* Liveness::Last(std::string_view group, int64_t id) const {
  const auto members = pulses_.find(group);
  if (members == pulses_.end()) return nullptr;
  const auto found = members->second.find(id);
  return found == members->second.end() ? nullptr : &found->second;
}

const Liveness::Pulse* Liveness::Find(std::string_view group, int64_t id) const {
  const Pulse* pulse = Last(group, id);
  return pulse != nullptr && host_.Now() <= pulse->expiry ? pulse : nullptr;
}

bool Liveness::IsDead(std::string_view group, int64_t id) const {
  const Pulse* pulse = Last(group, id);
  return host_.Now() > (pulse != nullptr ? pulse->expiry : patient_until_);
}

uint64_t Liveness::CountAlive() const {
  const sim::Instant now = host_.Now();
  uint64_t count = 0;
  for (const auto& [name, group] : pulses_) {
    count += std::ranges::count_if(group, [&](auto& each) { return now <= each.second.expiry; });
  }
  return count;
}

}  // namespace hotfire::broker
