// A client that has sent a heartbeat. As in Apache, it is one connection, so a process that has two
// is listed twice.
#pragma once

#include "hotfire/broker/protocol/admin_bodies.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

struct ConnectedClient {
  PeerPtr peer;
  ClientInfo info;
  sim::WallTime heard;
};

}  // namespace hotfire::broker
