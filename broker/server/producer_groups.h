// The producers that a broker has heard from, which it can ask about their group's transactions.
#pragma once

#include "hotfire/broker/server/connected_client.h"

namespace hotfire::broker {

class ProducerGroups {
 public:
  explicit ProducerGroups(sim::Host& host) : host_(host) {}

  void Join(const std::string& group, const ConnectedClient& client);
  void Leave(std::string_view group, const Peer& peer);
  void OnClose(const Peer& peer);
  // Drops the members that have been silent since `oldest`.
  void Expire(sim::WallTime oldest);

  // Each of the group's connections in turn, or null if it has none.
  Peer* Next(std::string_view group);
  // Of the client's connections the one that was last heard, or null if it has none.
  PeerPtr FindClient(std::string_view client_id) const;
  std::vector<ClientInfo> MembersOf(std::string_view group) const;

 private:
  struct Member : ConnectedClient {
    std::string group;
  };

  sim::Host& host_;
  std::vector<Member> members_;  // In the order of their turns.
};

}  // namespace hotfire::broker
