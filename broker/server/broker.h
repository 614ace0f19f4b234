// A whole broker process, master or slave.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::broker {

// In controller mode a broker ignores the `id` and `settings.broker_role` that it is given. Its
// parts share a copy of the options in which both follow each change of role, so they ask
// `is_slave()` and `id` afresh, and remember neither. Until it has a role it is a slave.
struct BrokerOptions {
  bool is_slave() const { return settings.broker_role == BrokerRole::kSlave; }

  std::string cluster = "DefaultCluster";
  std::string name;
  int64_t id = kMasterId;
  BrokerSettings settings;
  // Each kind is created when it starts with none.
  ByName<TopicConfig> topics;
  std::vector<std::string> consumer_groups;
  std::vector<sim::Address> nameservers;
  std::vector<sim::Address> controllers;  // For enableControllerMode.

  uint16_t port = kBrokerPort;
  uint16_t replication_port = kReplicationPort;
  // What routes and message ids name, which need not be where it listens.
  sim::Address advertised;
  sim::Address advertised_replication;

  // If set, called once: when it has a role, and has tried to register with each nameserver.
  std::function<void()> on_ready;
};

// Serves until the host is stopping. Fails if it cannot open its store, listen, or save its state
// as it stops. `options` must outlive the task.
sim::Task<sim::Status> RunBroker(sim::Host& host, const BrokerOptions& options);

}  // namespace hotfire::broker
