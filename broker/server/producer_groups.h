// The producers that a broker has heard from, which it can ask about their group's transactions.
#pragma once

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class ProducerGroups {
 public:
  explicit ProducerGroups(sim::Host& host) : host_(host) {}

  void Join(const std::string& group, const PeerPtr& peer);
  void Leave(std::string_view group, const Peer& peer);
  void OnClose(const Peer& peer);
  // Drops the members that have been silent since `oldest`.
  void Expire(sim::WallTime oldest);

  // Each of the group's connections in turn, or null if it has none.
  Peer* Next(std::string_view group);

 private:
  struct Member {
    std::string group;
    PeerPtr peer;
    sim::WallTime heard;
  };

  sim::Host& host_;
  std::vector<Member> members_;  // In the order of their turns.
};

}  // namespace hotfire::broker
