// The nameserver: brokers register with it, and clients ask it for routes. It stores nothing.
#pragma once

#include "hotfire/broker/config/version.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

// A broker that is silent for this long leaves the routes.
inline constexpr sim::Duration kBrokerExpiry = std::chrono::seconds(120);

// Serves until the host is stopping. Fails if it cannot listen.
sim::Task<sim::Status> RunNameserver(sim::Host& host, VersionTraits version,
                                     uint16_t port = kNameserverPort);

}  // namespace hotfire::broker
