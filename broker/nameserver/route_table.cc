#include "hotfire/broker/nameserver/route_table.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {

void RouteTable::Register(const Member& member, const TopicTable& table, bool slave_gives_topics) {
  // An address holds one id, and an id one address.
  RemoveIf([&](const Member& known) {
    return (known.address == member.address) !=
           (known.name == member.name && known.id == member.id);
  });
  const auto [known, added] = members_.try_emplace(member.address);
  const bool changed = added || known->second.version != member.version;
  known->second = member;
  Group& group = groups_[member.name];
  group.brokers.cluster = member.cluster;
  group.brokers.members[member.id] = member.address;
  const bool lowest = group.brokers.members.begin()->first == member.id;
  if (member.id != kMasterId && !(slave_gives_topics && lowest)) return;
  for (const auto& [topic, config] : table.topics) {
    if (changed || !group.topics.contains(topic)) group.topics[topic] = config;
  }
}

void RouteTable::Leave(const Member& member) {
  const auto group = groups_.find(member.name);
  HOTFIRE_ASSERT(group != groups_.end());
  group->second.brokers.members.erase(member.id);
  if (group->second.brokers.members.empty()) groups_.erase(group);
}

void RouteTable::DeleteTopic(std::string_view topic, std::string_view cluster) {
  for (auto& [name, group] : groups_) {
    if (cluster.empty() || cluster == group.brokers.cluster) group.topics.erase(topic);
  }
}

int32_t RouteTable::SetWritable(std::string_view name, bool writable) {
  const auto group = groups_.find(name);
  if (group == groups_.end()) return 0;
  for (auto& [topic, config] : group->second.topics) {
    config.permissions = writable ? TopicConfig::kReadable | TopicConfig::kWritable
                                  : config.permissions & ~TopicConfig::kWritable;
  }
  return static_cast<int32_t>(group->second.topics.size());
}

RouteTable::Member* RouteTable::FindMember(std::string_view address) {
  const auto parsed = sim::Address::Parse(address);
  const auto member = parsed ? members_.find(*parsed) : members_.end();
  return member == members_.end() ? nullptr : &member->second;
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

Names RouteTable::TopicsOf(std::optional<std::string_view> cluster) const {
  Names topics;
  for (const auto& [name, group] : groups_) {
    if (cluster && cluster != group.brokers.cluster) continue;
    for (const auto& [topic, config] : group.topics) topics.insert(topic);
  }
  return topics;
}

ByName<BrokerGroup> RouteTable::Groups() const {
  ByName<BrokerGroup> groups;
  for (const auto& [name, group] : groups_) groups[name] = group.brokers;
  return groups;
}

}  // namespace hotfire::broker
