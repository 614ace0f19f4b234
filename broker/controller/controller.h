// A controller process: one of the 1, 3 or 5 that agree, through Raft, on the master and the
// SyncStateSet of each broker group.
#pragma once

#include <vector>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/controller/messages.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::broker {

struct ControllerOptions {
  // The Raft address of every controller, this one included, in the same order on all of them.
  std::vector<sim::Address> peers;
  size_t index = 0;  // Its own place in `peers`.
  BrokerSettings settings;

  uint16_t port = kControllerPort;
  uint16_t raft_port = kRaftPort;
  // Where brokers and tools are told to find it when it leads.
  sim::Address advertised;
  uint64_t snapshot_every = 256;  // Entries of its log.
};

// Serves until the host is stopping. Fails if it cannot read its log or listen. `options` must
// outlive the task.
sim::Task<sim::Status> RunController(sim::Host& host, const ControllerOptions& options);

}  // namespace hotfire::broker
