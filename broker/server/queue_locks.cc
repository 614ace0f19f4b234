#include "hotfire/broker/server/queue_locks.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {

void QueueLocks::OnLock(Peer& peer, Frame& request) {
  const std::optional<LockRequest> asked = DecodeLockRequest(request.ReadBody());
  if (!asked) return peer.RefuseAsMalformed(request);
  const sim::WallTime now = host_.WallClock();
  auto& locks = groups_[asked->group];
  std::vector<QueueName> granted;
  for (const QueueName& queue : asked->queues) {
    const auto [lock, added] = locks.try_emplace(queue);
    if (added || lock->second.client_id != asked->client_id) {
      if (!added && now - lock->second.renewed <= kLifetime) {
        host_.Probe<"broker.lock-refused">();
        continue;
      }
      if (!added) host_.Probe<"broker.lock-expired">();
      host_.Log("locked", "topic", queue.topic, "queue", queue.id, "by", asked->client_id);
    }
    lock->second = {asked->client_id, now};
    granted.push_back(queue);
  }
  peer.Reply(request, response::kSuccess, NoFields{}, EncodeLockedQueues(granted).view());
}

void QueueLocks::OnUnlock(Peer& peer, Frame& request) {
  const std::optional<LockRequest> asked = DecodeLockRequest(request.ReadBody());
  if (!asked) return peer.RefuseAsMalformed(request);
  auto& locks = groups_[asked->group];
  for (const QueueName& queue : asked->queues) {
    const auto lock = locks.find(queue);
    if (lock != locks.end() && lock->second.client_id == asked->client_id) locks.erase(lock);
  }
  peer.Reply(request, response::kSuccess);
}

bool QueueLocks::HoldsAny(std::string_view group) const {
  const auto locks = groups_.find(group);
  if (locks == groups_.end()) return false;
  const sim::WallTime oldest = host_.WallClock() - kLifetime;
  return std::ranges::any_of(locks->second,
                             [&](const auto& lock) { return lock.second.renewed >= oldest; });
}

}  // namespace hotfire::broker
