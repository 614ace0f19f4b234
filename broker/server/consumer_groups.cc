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

void ConsumerGroups::Join(const Heartbeat::Consumer& consumer, const std::string& client_id,
                          const PeerPtr& peer) {
  Group& group = groups_[consumer.group];
  auto member = std::ranges::find(group.members, peer, &Member::peer);
  const bool joined = member == group.members.end();
  if (joined) member = group.members.insert(member, {.peer = peer});
  member->client_id = client_id;
  member->heard = host_.WallClock();
  if (group.Subscribe(consumer.subscriptions) || joined) NotifyChanged(consumer.group, group);
}

void ConsumerGroups::Leave(std::string_view group, const Peer& peer) {
  if (const auto known = groups_.find(group); known != groups_.end()) Leave(known, peer);
}

void ConsumerGroups::OnListRequest(Peer& peer, const Frame& request) const {
  const auto header = peer.ParseOrRefuse<GroupHeader>(request);
  if (!header) return;
  const auto group = groups_.find(header->group);
  if (group == groups_.end()) {
    return peer.Refuse(request, response::kSystemError, "the group has no member here");
  }
  std::vector<std::string> client_ids;
  for (const Member& member : group->second.members) client_ids.push_back(member.client_id);
  peer.Reply(request, response::kSuccess, NoFields{}, EncodeConsumerList(client_ids).view());
}

void ConsumerGroups::OnClose(const Peer& peer) {
  for (auto group = groups_.begin(); group != groups_.end();) group = Leave(group, peer);
}

ConsumerGroups::Groups::iterator ConsumerGroups::Leave(Groups::iterator group, const Peer& peer) {
  std::vector<Member>& members = group->second.members;
  if (std::erase_if(members, [&](const Member& member) { return member.peer.get() == &peer; }) >
      0) {
    NotifyChanged(group->first, group->second);
  }
  return members.empty() ? groups_.erase(group) : std::next(group);
}

// As in Apache, the other members are not told: they find out at their next rebalance.
void ConsumerGroups::Expire(sim::WallTime oldest) {
  absl::erase_if(groups_, [&](auto& group) {
    std::erase_if(group.second.members, [&](const Member& member) {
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

std::vector<Peer*> ConsumerGroups::MembersOf(std::string_view group) const {
  std::vector<Peer*> peers;
  if (const auto known = groups_.find(group); known != groups_.end()) {
    for (const Member& member : known->second.members) peers.push_back(member.peer.get());
  }
  return peers;
}

void ConsumerGroups::NotifyChanged(std::string_view name, const Group& group) {
  host_.Log("consumers-changed", "group", name, "members", group.members.size());
  if (!settings_.notify_consumer_ids_changed_enable) return;
  for (const Member& member : group.members) {
    member.peer->Tell(request::kConsumersChanged, GroupHeader{name});
  }
}

}  // namespace hotfire::broker
