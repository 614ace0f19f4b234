#include "hotfire/broker/client/held_locks.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

constexpr sim::Duration kLockTimeout = std::chrono::seconds(1);

std::optional<sim::Address> MasterOf(Client& client, const QueueName& queue) {
  return client.Watch(queue.topic).MasterOf(queue.broker);
}

}  // namespace

sim::Task<bool> HeldLocks::Lock(std::vector<AssignmentPtr> assignments) {
  sim::Host& host = client_.host();
  absl::btree_map<sim::Address, std::vector<Assignment*>> by_master;
  for (const AssignmentPtr& held : assignments) {
    if (const auto master = MasterOf(client_, *held->queue)) by_master[*master].push_back(&*held);
  }
  size_t granted = 0;
  for (auto& [master, wanted] : by_master) {
    // Some may have been released while another master was asked.
    std::erase_if(wanted, [](Assignment* held) { return held->dropped() && !held->in_listener; });
    if (wanted.empty()) continue;
    LockRequest locks{group_, client_.id(), {}};
    for (const Assignment* held : wanted) locks.queues.push_back(*held->queue);
    const sim::Instant trusted_until = host.DeadlineIn(kTrust);
    auto reply = co_await client_.caller().Call({master, request::kLockQueues, kLockTimeout},
                                                NoFields{}, EncodeLockRequest(locks).view());
    const auto locked = Succeeded(reply) ? DecodeLockedQueues(reply->ReadBody()) : std::nullopt;
    if (!locked) continue;
    for (Assignment* held : wanted) {
      held->lock_refused = std::ranges::count(*locked, *held->queue) == 0;
      held->trusted_until = held->lock_refused ? sim::Instant::min() : trusted_until;
      held->changed.Notify();
      if (held->lock_refused) host.Probe<"client.lock-refused">();
      if (!held->lock_refused) ++granted;
    }
  }
  co_return granted == assignments.size();
}

void HeldLocks::Unlock(const Assignment& assignment) {
  const std::optional<sim::Address> master = MasterOf(client_, *assignment.queue);
  if (!master) return;
  const sim::Buffer body = EncodeLockRequest({group_, client_.id(), {*assignment.queue}});
  client_.caller().Tell(*master, request::kUnlockQueues, NoFields{}, body.view());
}

}  // namespace hotfire::broker
