#include "hotfire/scenarios/plan/topology.h"

#include <fmt/core.h>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::scenarios {
namespace {

template <typename Settings>
Settings SettingsOf(const Plan& plan, const Overrides& overrides) {
  Settings settings;
  settings.version = broker::VersionTraits::Of(plan.cluster.rocketmq);
  for (const auto& [key, value] : overrides) HOTFIRE_ASSERT(settings.Set(key, value).ok());
  return settings;
}

}  // namespace

std::string BrokerGroupName(int group) {
  std::string letters;
  for (++group; group > 0; group = (group - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('a' + (group - 1) % 26));
  }
  return "broker-" + letters;
}

std::vector<PlannedNode> NodesOf(const Plan& plan) {
  std::vector<PlannedNode> nodes;
  const auto add = [&](std::string_view prefix, NodeKind kind, int group, int count) {
    for (int member = 0; member < count; ++member) {
      nodes.push_back({fmt::format("{}-{}", prefix, member), kind, group, member});
    }
  };
  add("namesrv", NodeKind::kNameserver, 0, plan.cluster.nameservers);
  for (int group = 0; group < plan.cluster.groups; ++group) {
    add(BrokerGroupName(group), NodeKind::kBroker, group, plan.cluster.replicas);
  }
  for (int group = 0; const ProducerPlan& producer : plan.producers) {
    add(producer.name, NodeKind::kProducer, group++, producer.count);
  }
  for (int group = 0; const ConsumerPlan& consumer : plan.consumers) {
    add(consumer.name, NodeKind::kConsumer, group++, consumer.count);
  }
  return nodes;
}

std::string RoleOf(const PlannedNode& broker) {
  return BrokerGroupName(broker.group) + (broker.member == 0 ? ".master" : ".slave");
}

std::vector<size_t> Candidates(const std::vector<PlannedNode>& nodes, std::string_view target) {
  std::vector<size_t> found;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const PlannedNode& node = nodes[index];
    const bool has_role = node.kind == NodeKind::kBroker && target == RoleOf(node);
    if (node.name == target || has_role) found.push_back(index);
  }
  return found;
}

broker::BrokerSettings MasterSettingsOf(const Plan& plan) {
  return SettingsOf<broker::BrokerSettings>(plan, plan.cluster.config);
}

broker::ClientSettings ClientSettingsOf(const Plan& plan, const ClientGroupPlan& group) {
  return SettingsOf<broker::ClientSettings>(plan, group.client);
}

}  // namespace hotfire::scenarios
