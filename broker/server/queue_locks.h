// The locks by which an orderly consumer keeps a queue from the rest of its group. As in Apache,
// they are in memory only, and neither pulls nor commits check them.
#pragma once

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class QueueLocks {
 public:
  // By the wall clock.
  static constexpr sim::Duration kLifetime = std::chrono::seconds(60);

  explicit QueueLocks(sim::Host& host) : host_(host) {}

  void OnLock(Peer& peer, Frame& request);
  void OnUnlock(Peer& peer, Frame& request);

  bool HoldsAny(std::string_view group) const;

 private:
  struct Lock {
    std::string client_id;
    sim::WallTime renewed;
  };

  sim::Host& host_;
  ByName<absl::btree_map<QueueName, Lock>> groups_;
};

}  // namespace hotfire::broker
