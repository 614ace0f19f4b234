// A member of a consumer group, push or pull: it works out its share of the queues, takes and
// releases them, and commits their offsets. As in Apache, only orderly members fence each other.
#pragma once

#include <vector>

#include "hotfire/broker/client/held_locks.h"
#include "hotfire/broker/client/offset_store.h"
#include "hotfire/broker/client/queue_puller.h"

namespace hotfire::broker {

class Member final : private Client::Party {
 public:
  enum class Kind { kPush, kPull };

  // Throws std::logic_error if the options are invalid.
  Member(Client& client, ConsumerOptions options, Kind kind, MessageSink sink);
  ~Member() override;

  void Start();
  // No listener call may be running.
  sim::Task<> Stop();

  const ConsumerOptions& options() const { return options_; }
  HeldLocks& locks() { return locks_; }
  std::vector<AssignmentPtr> Assignments() const;

 private:
  void Describe(Heartbeat& heartbeat) const override { heartbeat.consumers.push_back(identity_); }
  bool Handle(const Frame& request, sim::Address broker) override;
  void OnRejoined() override { rebalance_wanted_.Set(); }

  sim::Task<> KeepRebalancing();
  // Yields false if a queue of its share could not be taken.
  sim::Task<bool> Rebalance(Subscription& subscription);
  sim::Task<std::optional<std::vector<QueueName>>> FindShare(const std::string& topic);
  sim::Task<bool> Take(QueueName queue);
  sim::Task<> Pull(AssignmentPtr assignment);
  // Drops it, and has the next owner start at `offset` once `delay` has passed.
  void Move(const AssignmentPtr& assignment, int64_t offset, sim::Duration delay);
  void GiveUp(const AssignmentPtr& assignment);
  sim::Task<> ReleaseLater(AssignmentPtr assignment, sim::Duration delay);
  void Release(const AssignmentPtr& assignment);
  sim::Task<> KeepCommitting();
  sim::Task<> KeepLocks();

  Client& client_;
  sim::Host& host_;
  ConsumerOptions options_;
  bool needs_locks_;
  Heartbeat::Consumer identity_;
  // One that is dropped stays until it is released, so that its queue is not taken meanwhile.
  absl::btree_map<QueueName, AssignmentPtr> assignments_;
  sim::Event rebalance_wanted_;
  OffsetStore offsets_;
  HeldLocks locks_;
  QueuePuller puller_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
