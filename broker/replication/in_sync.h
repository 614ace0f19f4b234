// A master's view of its SyncStateSet in controller mode: how far each slave has got, what that
// confirms, which sends it completes, and what the set should become.
//
// A slave that has been proposed may be electable before we hear so, and one that is to go still is
// until we do. So both are waited for until the set's epoch has moved on.
#pragma once

#include <absl/container/btree_map.h>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/replication/epochs.h"
#include "hotfire/broker/replication/replicas.h"

namespace hotfire::broker {

class InSync final : public Replicas {
 public:
  InSync(sim::Host& host, const BrokerSettings& settings, Store& store)
      : host_(host), settings_(settings), store_(store), unsettled_(host) {}

  void Begin(int64_t self, EpochStart reign, SyncSet set);
  // Fails the sends that wait, and confirms no more.
  void End();

  bool too_few() const override {
    return std::ssize(set_.members) < settings_.min_in_sync_replicas;
  }
  bool waits() const override {
    return settings_.all_ack_in_sync_state_set || settings_.in_sync_replicas > 1;
  }
  sim::Task<int32_t> AwaitCopies(Store::Placement placement, sim::Instant deadline) override;

  // Yields a number for the connection, which replaces any other of that slave.
  uint64_t OnConnected(int64_t id, bool learner);
  // False if the connection has been replaced.
  bool OnAck(int64_t id, uint64_t connection, uint64_t end);
  void OnDisconnected(int64_t id, uint64_t connection);

  const SyncSet& set() const { return set_; }
  // The next change to ask of the controller. It may be to the same members, to settle a doubt.
  std::optional<SyncSet> NextChange();
  // Notified when there may be one. Slaves also fall behind unannounced.
  sim::Signal& unsettled() { return unsettled_; }
  // Takes the controller's word, which rules out every request that was made before it.
  void Adopt(SyncSet set);

 private:
  struct Slave {
    uint64_t connection = 0;  // Zero while there is none.
    bool learner = false;
    bool hung_up = false;
    uint64_t held = 0;
    sim::Instant caught_up = sim::Instant::min();
    // Once it holds `goal`, it has caught up with the log as that was at `goal_set`.
    uint64_t goal = 0;
    sim::Instant goal_set;
  };

  bool Lags(const Slave& slave) const;
  bool IsCopied(uint64_t end) const;
  void Consider(int64_t id, const Slave& slave);
  void Advance();

  sim::Host& host_;
  const BrokerSettings& settings_;
  Store& store_;
  int64_t self_ = 0;
  EpochStart reign_;  // Of epoch 0 while it is not the master.
  SyncSet set_;
  MemberIds joining_;
  int64_t last_proposed_ = 0;
  absl::btree_map<int64_t, Slave> slaves_;
  uint64_t connections_ = 0;
  absl::btree_map<uint64_t, sim::Signal*> waiting_;  // The sends, by the end of their records.
  sim::Signal unsettled_;
};

}  // namespace hotfire::broker
