// The slave's end of classic replication: it appends what its master streams, and acknowledges
// before flushing. It never checks that what it already holds is what the master holds.
#pragma once

#include <optional>

#include "hotfire/broker/store/store.h"
#include "hotfire/sim/runtime/network.h"

namespace hotfire::broker {

class ReplicationSlave {
 public:
  static constexpr sim::Duration kReconnectDelay = std::chrono::seconds(5);

  ReplicationSlave(sim::Host& host, const BrokerSettings& settings, Store& store)
      : host_(host), settings_(settings), store_(store), tasks_(host) {}

  // The first call starts replication. Later ones take effect at the next connection.
  void Follow(sim::Address master);

 private:
  sim::Task<> KeepConnecting();
  sim::Task<sim::Status> Replicate();

  sim::Host& host_;
  const BrokerSettings& settings_;
  Store& store_;
  sim::Address master_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
