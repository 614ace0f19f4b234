// The consumers that a broker has heard from, and what their groups subscribe to.
#pragma once

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

// A subscription, as pulls apply it.
struct Selection {
  explicit Selection(const Subscription& subscription)
      : version(subscription.version),
        type(subscription.type),
        takes_all(type == FilterType::kTag && SplitTags(subscription.expression).empty()),
        filter(Filter::Parse(type, subscription.expression)) {}

  int64_t version;
  FilterType type;
  bool takes_all;
  sim::StatusOr<Filter> filter;
};
using SelectionPtr = std::shared_ptr<const Selection>;

class ConsumerGroups {
 public:
  static constexpr sim::Duration kScanInterval = std::chrono::seconds(10);

  ConsumerGroups(sim::Host& host, const BrokerSettings& settings)
      : host_(host), settings_(settings) {}

  void Join(const Heartbeat::Consumer& consumer, const std::string& client_id, const PeerPtr& peer);
  void Leave(std::string_view group, const Peer& peer);
  void OnListRequest(Peer& peer, const Frame& request) const;
  void OnClose(const Peer& peer);
  // Drops the members that have been silent since `oldest`.
  void Expire(sim::WallTime oldest);

  // Null if the group has not subscribed to the topic.
  SelectionPtr FindSelection(std::string_view group, std::string_view topic) const;
  std::vector<Peer*> MembersOf(std::string_view group) const;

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
    ByName<SelectionPtr> subscriptions;
  };
  using Groups = ByName<Group>;

  Groups::iterator Leave(Groups::iterator group, const Peer& peer);
  void NotifyChanged(std::string_view name, const Group& group);

  sim::Host& host_;
  const BrokerSettings& settings_;
  Groups groups_;
};

}  // namespace hotfire::broker
