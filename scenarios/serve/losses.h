// Carries out lose-request and lose-reply in a served cluster.
#pragma once

#include <absl/container/btree_set.h>

#include "hotfire/broker/protocol/frame.h"
#include "hotfire/scenarios/cluster/cluster.h"

namespace hotfire::serve {

// Picks the frames that one connection loses.
class Losses {
 public:
  Losses(scenarios::Cluster& cluster, scenarios::NodeId client)
      : cluster_(cluster), client_(client) {}

  // Whether any frame could be lost now.
  bool are_due() const;
  // Must see each frame once while any are due.
  bool Take(const broker::Envelope& frame);

 private:
  scenarios::Cluster& cluster_;
  scenarios::NodeId client_;
  absl::btree_set<int32_t> doomed_replies_;  // By opaque.
};

// Null unless the connection is between two of the cluster's own servers.
std::unique_ptr<sim::StreamTap> TapForLosses(scenarios::Cluster& cluster, const sim::Node& client,
                                             const sim::Node& server, uint16_t port);

}  // namespace hotfire::serve
