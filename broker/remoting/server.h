// Accepts connections, and hands their requests to a service.
#pragma once

#include "hotfire/broker/remoting/peer.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::broker {

class Service {
 public:
  virtual ~Service() = default;

  // Runs in the order of arrival, and spawns a task for whatever must wait. The request counts
  // against its connection's memory for as long as a copy of `peer` is kept.
  virtual void OnRequest(const PeerPtr& peer, Frame request) = 0;
  // A client's answer to a request that the service made of it.
  virtual void OnResponse(const Peer& /*peer*/, Frame /*response*/) {}
  virtual void OnClose(const Peer& peer) = 0;
};

// The next connection. Failures to accept pass, so it waits them out.
sim::Task<std::unique_ptr<sim::Stream>> AcceptPatiently(sim::Host& host, sim::Listener& listener);

// Serves until it is cancelled.
sim::Task<> Serve(sim::Host& host, std::unique_ptr<sim::Listener> listener, Service& service,
                  int32_t version);

}  // namespace hotfire::broker
