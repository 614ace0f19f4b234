// The consumers that a broker has heard from, and what their groups subscribe to.
#pragma once

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class ConsumerGroups {
 public:
  static constexpr sim::Duration kScanInterval = std::chrono::seconds(10);

  ConsumerGroups(sim::Host& host, const BrokerSettings& settings)
      : host_(host), settings_(settings) {}

  void OnHeartbeat(const PeerPtr& peer, Frame& request);
  void OnUnregister(Peer& peer, const Frame& request);
  void OnListRequest(Peer& peer, const Frame& request) const;
  void OnClose(const Peer& peer);
  // Drops the members that have been silent for too long.
  void Expire();

  const Subscription* FindSubscription(std::string_view group, std::string_view topic) const;

 private:
  // As in Apache, a member is a connection, so one client can be listed twice.
  struct Member {
    PeerPtr peer;
    std::string client_id;
    sim::WallTime heard;
  };

  struct Group {
    // Yields whether the set of topics changed.
    bool Subscribe(const std::vector<Subscription>& wanted);

    std::vector<Member> members;
    ByName<Subscription> subscriptions;
  };
  using Groups = ByName<Group>;

  Groups::iterator Leave(Groups::iterator group, const Peer& peer);
  void NotifyChanged(std::string_view name, const Group& group);

  sim::Host& host_;
  const BrokerSettings& settings_;
  Groups groups_;
  int32_t opaque_ = 0;
};

}  // namespace hotfire::broker
