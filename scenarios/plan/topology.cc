#include "hotfire/scenarios/plan/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::scenarios {
namespace {

// A key that the settings lack is one of Apache's that has no bearing on delivery.
template <typename Settings>
void Apply(const Overrides& overrides, Settings& settings) {
  for (const auto& [key, value] : overrides) {
    const sim::Status status = settings.Set(key, value);
    HOTFIRE_ASSERT(status.ok() || absl::IsNotFound(status));
  }
}

std::string BrokerGroupName(int group) {
  std::string letters;
  for (++group; group > 0; group = (group - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('a' + (group - 1) % 26));
  }
  return "broker-" + letters;
}

void AddNodes(const std::string& name, NodeKind kind, int group, int count,
              std::vector<PlannedNode>& nodes) {
  for (int member = 0; member < count; ++member) {
    nodes.push_back({fmt::format("{}-{}", name, member), kind, group, member, name});
  }
}

template <typename Group>
void AddClients(const std::vector<Group>& groups, NodeKind kind, std::vector<PlannedNode>& nodes) {
  for (int index = 0; index < std::ssize(groups); ++index) {
    const Group& group = groups[index];
    if (group.shares_client.empty()) AddNodes(group.name, kind, index, group.count, nodes);
  }
}

template <typename Group>
void AddGuests(const std::vector<Group>& groups, NodeKind kind, PlannedNode& node) {
  for (int index = 0; index < std::ssize(groups); ++index) {
    const Group& group = groups[index];
    if (group.shares_client == node.group_name && node.member < group.count) {
      node.residents.push_back({kind, index, node.member});
    }
  }
}

}  // namespace

std::vector<BrokerGroup> BrokerGroupsOf(const ClusterPlan& cluster) {
  std::vector<BrokerGroup> groups;
  for (const BrokerPlan& broker : cluster.brokers) {
    auto group = std::ranges::find(groups, broker.group, &BrokerGroup::name);
    if (group == groups.end()) group = groups.insert(group, {broker.group, 0});
    ++group->replicas;
  }
  for (int group = 0; cluster.brokers.empty() && group < cluster.groups; ++group) {
    groups.push_back({BrokerGroupName(group), cluster.replicas});
  }
  return groups;
}

const ClientGroupPlan* FindGroup(const Plan& plan, std::string_view name) {
  const auto producer = std::ranges::find(plan.producers, name, &ProducerPlan::name);
  if (producer != plan.producers.end()) return &*producer;
  const auto consumer = std::ranges::find(plan.consumers, name, &ConsumerPlan::name);
  return consumer != plan.consumers.end() ? &*consumer : nullptr;
}

int ControllersOf(const ClusterPlan& cluster) {
  if (cluster.controllers > 0) return cluster.controllers;
  broker::BrokerSettings settings;
  if (!cluster.brokers.empty()) Apply(cluster.brokers.front().config, settings);
  Apply(cluster.config, settings);
  return settings.enable_controller_mode ? 3 : 0;
}

std::vector<PlannedNode> NodesOf(const Plan& plan) {
  std::vector<PlannedNode> nodes;
  AddNodes("namesrv", NodeKind::kNameserver, 0, plan.cluster.nameservers, nodes);
  for (int index = 0; const BrokerGroup& group : BrokerGroupsOf(plan.cluster)) {
    AddNodes(group.name, NodeKind::kBroker, index++, group.replicas, nodes);
  }
  AddNodes("controller", NodeKind::kController, 0, ControllersOf(plan.cluster), nodes);
  const size_t servers = nodes.size();
  AddClients(plan.producers, NodeKind::kProducer, nodes);
  AddClients(plan.consumers, NodeKind::kConsumer, nodes);
  for (size_t index = servers; index < nodes.size(); ++index) {
    PlannedNode& node = nodes[index];
    node.residents.push_back({node.kind, node.group, node.member});
    AddGuests(plan.producers, NodeKind::kProducer, node);
    AddGuests(plan.consumers, NodeKind::kConsumer, node);
  }
  return nodes;
}

std::string RoleOf(const PlannedNode& node, bool leads) {
  if (node.kind == NodeKind::kBroker) return node.group_name + (leads ? ".master" : ".slave");
  if (node.kind == NodeKind::kController)
    return node.group_name + (leads ? ".leader" : ".follower");
  return "";
}

std::vector<size_t> Candidates(const std::vector<PlannedNode>& nodes, std::string_view target,
                               const std::function<bool(size_t)>& leads) {
  std::vector<size_t> found;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const PlannedNode& node = nodes[index];
    const std::string role = RoleOf(node, leads ? leads(index) : node.member == 0);
    if (node.name == target || (!role.empty() && role == target)) found.push_back(index);
  }
  return found;
}

broker::BrokerSettings BrokerSettingsOf(const Plan& plan, const PlannedNode& broker) {
  auto settings = broker::BrokerSettings::DefaultsOf(plan.cluster.rocketmq);
  for (int member = 0; const BrokerPlan& own : plan.cluster.brokers) {
    if (own.group == broker.group_name && member++ == broker.member) Apply(own.config, settings);
  }
  Apply(plan.cluster.config, settings);
  if (broker.member > 0) settings.broker_role = broker::BrokerRole::kSlave;
  settings.enable_controller_mode |= plan.cluster.controllers > 0;
  return settings;
}

broker::BrokerSettings ControllerSettingsOf(const Plan& plan) {
  broker::BrokerSettings settings;
  Apply(plan.cluster.config, settings);
  return settings;
}

broker::ClientSettings ClientSettingsOf(const Plan& plan, const ClientGroupPlan& group) {
  broker::ClientSettings settings{.version = broker::VersionTraits::Of(plan.cluster.rocketmq)};
  const bool shares = !group.shares_client.empty();
  Apply((shares ? *FindGroup(plan, group.shares_client) : group).client, settings);
  return settings;
}

bool HandsBack(const Plan& plan, const ConsumerPlan& consumer) {
  if (consumer.pulls || consumer.broadcasting) return false;
  if (consumer.orderly && !consumer.max_retries) return false;
  const std::chrono::minutes timeout(ClientSettingsOf(plan, consumer).consume_timeout);
  bool fails = consumer.own_listener || consumer.fails != Chance{} || consumer.takes >= timeout;
  for (const auto& [number, member] : consumer.members) {
    fails |= member.fails.value_or(Chance{}) != Chance{} || member.takes >= timeout;
  }
  return fails;
}

std::vector<RequestKind> RequestsOf(const Plan& plan) {
  std::set<std::string_view> names = {"register-broker"};
  if (ControllersOf(plan.cluster) > 0) {
    names.insert(
        {"controller-heartbeat", "alter-sync-set", "elect-master", "replica-info", "role-changed"});
  }
  if (!plan.producers.empty() || !plan.consumers.empty()) {
    names.insert({"route", "heartbeat", "unregister"});
  }
  for (const ProducerPlan& producer : plan.producers) {
    names.insert("send");
    if (producer.transaction) names.insert({"end-transaction", "check-transaction"});
  }
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (consumer.pops) {
      names.insert({"pop", "ack", "change-invisible-time"});
      if (HandsBack(plan, consumer)) names.insert("send-back");
      continue;
    }
    names.insert({"pull", "consumers-changed"});
    if (!consumer.from_first) names.insert("max-offset");
    if (consumer.broadcasting) continue;
    names.insert({"query-offset", "update-offset", "consumer-list"});
    if (consumer.orderly) names.insert({"lock", "unlock"});
    if (!consumer.orderly && HandsBack(plan, consumer)) names.insert("send-back");
  }
  std::vector<RequestKind> kinds;
  std::ranges::copy_if(kRequestKinds, std::back_inserter(kinds),
                       [&](const RequestKind& kind) { return names.contains(kind.name); });
  return kinds;
}

}  // namespace hotfire::scenarios
