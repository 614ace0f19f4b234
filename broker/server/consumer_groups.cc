#include "hotfire/broker/server/consumer_groups.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/headers.h"

namespace hotfire::broker {

bool ConsumerGroups::Group::Subscribe(const std::vector<Subscription>& wanted) {
  bool changed = 0 < absl::erase_if(subscriptions, [&](const auto& known) {
                   return std::ranges::count(wanted, known.first, &Subscription::topic) == 0;
                 });
  for (const Subscription& subscription : wanted) {
    SelectionPtr& known = subscriptions[subscription.topic];
    changed |= known == nullptr;
    if (known == nullptr || subscription.version > known->version) {
      known = std::make_shared<Selection>(subscription);
    }
  }
  return changed;
}

void ConsumerGroups::Join(const Heartbeat::Consumer& consumer, const ConnectedClient& client,
                          bool notifies, bool subscribes) {
  Group& group = groups_[consumer.group];
  group.last_heard = consumer;
  group.notifies = notifies;
  const auto member = std::ranges::find(group.members, client.peer, &ConnectedClient::peer);
  bool changed = member == group.members.end();
  (changed ? group.members.emplace_back() : *member) = client;
  if (subscribes) changed |= group.Subscribe(consumer.subscriptions);
  if (changed) NotifyChanged(consumer.group, group);
}

void ConsumerGroups::Leave(std::string_view group, const Peer& peer) {
  const auto known = groups_.find(group);
  if (known == groups_.end()) return;
  const auto is_it = [&](const ConnectedClient& member) { return member.peer.get() == &peer; };
  // As in Apache, the members are told even if it was not one of them.
  if (std::ranges::none_of(known->second.members, is_it)) NotifyChanged(group, known->second);
  Leave(known, peer);
}

void ConsumerGroups::OnClose(const Peer& peer) {
  for (auto group = groups_.begin(); group != groups_.end();) group = Leave(group, peer);
}

ConsumerGroups::Groups::iterator ConsumerGroups::Leave(Groups::iterator group, const Peer& peer) {
  std::vector<ConnectedClient>& members = group->second.members;
  const auto is_it = [&](const ConnectedClient& member) { return member.peer.get() == &peer; };
  if (std::erase_if(members, is_it) > 0) NotifyChanged(group->first, group->second);
  return members.empty() ? groups_.erase(group) : std::next(group);
}

// As in Apache, the other members are not told: they find out at their next rebalance.
void ConsumerGroups::Expire(sim::WallTime oldest) {
  absl::erase_if(groups_, [&](auto& group) {
    std::erase_if(group.second.members, [&](const ConnectedClient& member) {
      if (member.heard >= oldest) return false;
      host_.Probe<"broker.consumer-expired">();
      member.peer->Close();
      return true;
    });
    return group.second.members.empty();
  });
}

SelectionPtr ConsumerGroups::FindSelection(std::string_view group, std::string_view topic) const {
  const auto known = groups_.find(group);
  if (known == groups_.end()) return nullptr;
  const auto found = known->second.subscriptions.find(topic);
  return found == known->second.subscriptions.end() ? nullptr : found->second;
}

std::span<const ConnectedClient> ConsumerGroups::MembersOf(std::string_view group) const {
  const auto known = groups_.find(group);
  if (known == groups_.end()) return {};
  return known->second.members;
}

std::vector<std::string> ConsumerGroups::ClientIdsOf(std::string_view group) const {
  std::vector<std::string> ids;
  for (const ConnectedClient& member : MembersOf(group)) ids.push_back(member.info.id);
  return ids;
}

std::optional<Heartbeat::Consumer> ConsumerGroups::Describe(std::string_view group) const {
  const auto known = groups_.find(group);
  if (known == groups_.end()) return std::nullopt;
  Heartbeat::Consumer consumer = known->second.last_heard;
  consumer.subscriptions.clear();
  for (const auto& [topic, selection] : known->second.subscriptions) {
    consumer.subscriptions.push_back(static_cast<const Subscription&>(*selection));
  }
  return consumer;
}

bool ConsumerGroups::IsBroadcasting(std::string_view group) const {
  const auto known = groups_.find(group);
  return known != groups_.end() && known->second.last_heard.broadcasting;
}

Names ConsumerGroups::SubscribersOf(std::string_view topic) const {
  Names names;
  for (const auto& [name, group] : groups_) {
    if (group.subscriptions.contains(topic)) names.insert(name);
  }
  return names;
}

void ConsumerGroups::NotifyChanged(std::string_view name, const Group& group) {
  host_.Log("consumers-changed", "group", name, "members", group.members.size());
  if (!settings_.notify_consumer_ids_changed_enable || !group.notifies) return;
  if (group.last_heard.broadcasting) return;  // Its members share no queues.
  for (const ConnectedClient& member : group.members) {
    member.peer->Tell(request::kConsumersChanged, GroupHeader{name});
  }
}

}  // namespace hotfire::broker
