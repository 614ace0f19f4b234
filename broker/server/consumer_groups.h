// The consumers that a broker has heard from, and what their groups subscribe to.
#pragma once

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/server/connected_client.h"

namespace hotfire::broker {

// A subscription, as pulls apply it.
struct Selection : Subscription {
  explicit Selection(const Subscription& subscription)
      : Subscription(subscription),
        filter(Filter::Parse(type, expression)),
        takes_all(filter.ok() && filter->takes_all()) {}

  sim::StatusOr<Filter> filter;
  bool takes_all;
};
using SelectionPtr = std::shared_ptr<const Selection>;

class ConsumerGroups {
 public:
  static constexpr sim::Duration kScanInterval = std::chrono::seconds(10);

  ConsumerGroups(sim::Host& host, const BrokerSettings& settings)
      : host_(host), settings_(settings) {}

  // `notifies` is the group's own setting. Without `subscribes`, its subscriptions stay as they
  // are.
  void Join(const Heartbeat::Consumer& consumer, const ConnectedClient& client, bool notifies,
            bool subscribes);
  void Leave(std::string_view group, const Peer& peer);
  void OnClose(const Peer& peer);
  // Drops the members that have been silent since `oldest`.
  void Expire(sim::WallTime oldest);

  // Null if the group has not subscribed to the topic.
  SelectionPtr FindSelection(std::string_view group, std::string_view topic) const;
  std::span<const ConnectedClient> MembersOf(std::string_view group) const;
  std::vector<std::string> ClientIdsOf(std::string_view group) const;
  // How it consumes, and what. None if it has no member.
  std::optional<Heartbeat::Consumer> Describe(std::string_view group) const;
  bool IsBroadcasting(std::string_view group) const;
  Names SubscribersOf(std::string_view topic) const;

 private:
  struct Group {
    // Yields whether the set of topics changed.
    bool Subscribe(const std::vector<Subscription>& wanted);

    std::vector<ConnectedClient> members;
    ByName<SelectionPtr> subscriptions;
    Heartbeat::Consumer last_heard;
    bool notifies = true;
  };
  using Groups = ByName<Group>;

  Groups::iterator Leave(Groups::iterator group, const Peer& peer);
  void NotifyChanged(std::string_view name, const Group& group);

  sim::Host& host_;
  const BrokerSettings& settings_;
  Groups groups_;
};

}  // namespace hotfire::broker
