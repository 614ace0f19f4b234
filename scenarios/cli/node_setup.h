// What `hotfire node` settles before it runs a server: where that listens, and whom it calls.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/controller/controller.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/scenarios/cli/node_conf.h"
#include "hotfire/sim/live/live.h"
#include "hotfire/sim/live/ports.h"

namespace hotfire::cli {

struct NodeSetup {
  Role role = Role::kNameserver;
  sim::LiveOptions live;
  sim::Address address;          // Where it takes requests.
  broker::BrokerOptions broker;  // A nameserver uses only its settings.
  broker::ControllerOptions controller;
  std::vector<sim::ReservedPort> ports;
  std::vector<std::string> notes;
};

// Writes nothing. Fails with kInvalidArgument for bad input, and otherwise if a port is not free.
sim::StatusOr<NodeSetup> SetUpNode(const Arguments& arguments);

}  // namespace hotfire::cli
