// The keys and values that tools keep on a nameserver, by namespace. They are in memory only.
#pragma once

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class ValueStore {
 public:
  // To put, get, delete or list.
  void OnRequest(Peer& peer, const Frame& request);

 private:
  ByName<ByName<std::string>> spaces_;
};

}  // namespace hotfire::broker
