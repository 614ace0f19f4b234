// Which brokers one controller hears from. Each controller has its own view, and stores none of it.
#pragma once

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::broker {

class Liveness {
 public:
  struct Pulse {
    sim::Address connection;
    sim::Instant expiry;
    int32_t epoch = 0;
    int64_t log_end = 0;
    int32_t priority = 0;
  };

  // `timeout` is for a broker that states none, or has yet to be heard.
  Liveness(sim::Host& host, sim::Duration timeout)
      : host_(host), timeout_(timeout), patient_until_(host.DeadlineIn(timeout)) {}

  void OnHeartbeat(const BrokerHeartbeatHeader& heartbeat, sim::Address connection);
  // Yields whether some broker's heartbeats came on it.
  bool OnClose(sim::Address connection);

  // Null unless it is alive.
  const Pulse* Find(std::string_view group, int64_t id) const;
  // Just after this controller's start, a broker can be neither alive nor dead.
  bool IsDead(std::string_view group, int64_t id) const;
  uint64_t CountAlive() const;

 private:
  const Pulse* Last(std::string_view group, int64_t id) const;

  sim::Host& host_;
  sim::Duration timeout_;
  sim::Instant patient_until_;
  ByName<absl::btree_map<int64_t, Pulse>> pulses_;
};

}  // namespace hotfire::broker
