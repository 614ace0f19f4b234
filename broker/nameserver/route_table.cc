#include "hotfire/broker/nameserver/route_table.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {

void RouteTable::Register(const Member& member, const TopicTable& table, bool slave_gives_topics) {
  // An address holds one id, and an id one address.
  RemoveIf([&](const Member& known) {
    return (known.address == member.address) !=
           (known.name == member.name && known.id == member.id);
  });
  members_[member.address] = member;
  Group& group = groups_[member.name];
  group.brokers.cluster = member.cluster;
  group.brokers.members[member.id] = member.address;
  const bool lowest = group.brokers.members.begin()->first == member.id;
  if (member.id != kMasterId && !(slave_gives_topics && lowest)) return;
  for (const auto& [topic, config] : table.topics) group.topics[topic] = config;
}

void RouteTable::Leave(const Member& member) {
  const auto group = groups_.find(member.name);
  HOTFIRE_ASSERT(group != groups_.end());
  group->second.brokers.members.erase(member.id);
  if (group->second.brokers.members.empty()) groups_.erase(group);
}

const RouteTable::Member* RouteTable::FindMaster(std::string_view name) const {
  const auto group = groups_.find(name);
  if (group == groups_.end()) return nullptr;
  const auto& [id, address] = *group->second.brokers.members.begin();
  return id == kMasterId ? &members_.at(address) : nullptr;
}

std::optional<Route> RouteTable::RouteOf(std::string_view topic) const {
  Route route;
  for (const auto& [name, group] : groups_) {
    const auto config = group.topics.find(topic);
    if (config == group.topics.end()) continue;
    route.brokers[name] = group.brokers;
    route.queues[name] = config->second;
  }
  return route.queues.empty() ? std::nullopt : std::optional(std::move(route));
}

}  // namespace hotfire::broker
