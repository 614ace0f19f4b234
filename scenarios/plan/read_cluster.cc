// The cluster and its topics.
#include "hotfire/scenarios/plan/choices.h"
#include "hotfire/scenarios/plan/conf_groups.h"
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

broker::Version VersionOf(const Value& value) {
  if (const auto version = ParseVersion(TextOf(value))) return *version;
  value.Refuse("rocketmq takes 4.9 or 5, not " + Quote(value.text));
}

std::vector<BrokerPlan> ReadBrokers(const Value& section) {
  std::vector<BrokerPlan> brokers;
  for (const Value& item : ItemsOf(section)) {
    const Fields fields(item, "in a broker", Words("group config"));
    fields.Read("group", brokers.emplace_back().group, TextOf);
    fields.Read("config", brokers.back().config, OverridesOf);
  }
  return brokers;
}

TopicPlan ReadTopic(const Value& entry) {
  const Fields fields(entry, "in a topic", Words("queues type auto-create"));
  TopicPlan topic{.name = entry.key};
  fields.Read("queues", topic.queues, CountOf);
  fields.Choose("type", topic.type, kMessageTypes);
  fields.Read("auto-create", topic.auto_created, FlagOf);
  return topic;
}

}  // namespace

Overrides OverridesOf(const Value& value) {
  Overrides overrides;
  for (const Value& map : ItemsOf(value)) {
    for (const Value& entry : EntriesOf(map)) overrides.emplace_back(entry.key, TextOf(entry));
  }
  return overrides;
}

ClusterPlan ReadCluster(const Value& section, ConfContext& context) {
  RefuseMisplaced(section, broker::BrokerSettings::Keys(), "config");
  const Fields fields(section, "in cluster", Words(kClusterKeys));
  ClusterPlan cluster;
  fields.Read("nameservers", cluster.nameservers, CountOf);
  fields.Read("groups", cluster.groups, CountOf);
  fields.Read("replicas", cluster.replicas, CountOf);
  fields.Read("disk", cluster.disk, ParseBytes);
  fields.Read("rocketmq", cluster.rocketmq, VersionOf);
  fields.Read("config", cluster.config, OverridesOf);
  fields.Read("brokers", cluster.brokers, ReadBrokers);
  fields.Read("controllers", cluster.controllers, CountOf);
  const Value* conf = fields.Find("conf");
  const bool has_files = conf != nullptr && !ItemsOf(*conf).empty();
  if (!has_files && cluster.brokers.empty()) return cluster;
  for (const std::string_view key :
       Words(has_files ? "groups replicas brokers" : "groups replicas")) {
    const Value* value = fields.Find(key);
    if (value == nullptr) continue;
    value->Refuse(Quote(key) + " cannot go with '" + (has_files ? "conf" : "brokers") +
                  "', which says what brokers there are");
  }
  for (const auto& [key, value] : cluster.config) context.overridden.push_back(key);
  if (has_files) cluster.brokers = ReadConf(*conf, cluster.rocketmq, context);
  return cluster;
}

std::optional<Variation> ReadVariation(const Value& root, const Plan& plan) {
  const Value* cluster = root.Find("cluster");
  const Value* vary = cluster == nullptr ? nullptr : cluster->Find("vary");
  if (vary == nullptr || !FlagOf(*vary)) return std::nullopt;
  const auto lacks = [](const Value& map, std::string_view key) {
    return map.Find(key) == nullptr;
  };
  const bool has_files = !plan.cluster.brokers.empty();
  return Variation{.nameservers = lacks(*cluster, "nameservers"),
                   .groups = !has_files && lacks(*cluster, "groups"),
                   .replicas = !has_files && lacks(*cluster, "replicas"),
                   .controllers = !has_files && lacks(*cluster, "controllers"),
                   .disk = lacks(*cluster, "disk"),
                   .rocketmq = !has_files && lacks(*cluster, "rocketmq"),
                   .producers = lacks(root, "producers"),
                   .consumers = lacks(root, "consumers"),
                   .duration = lacks(root, "duration") && plan.steps.empty(),
                   .final_heal = lacks(root, "final-heal")};
}

std::vector<TopicPlan> ReadTopics(const Value& section) {
  std::vector<TopicPlan> topics;
  for (const Value& item : ItemsOf(section)) {
    if (item.kind != Value::Kind::kMap) {
      topics.push_back({.name = TextOf(item)});
      continue;
    }
    // `- name: orders` is a common guess, and deserves better than a complaint about "name".
    if (const Value* name = item.Find("name"); name != nullptr && !name->text.empty()) {
      name->Refuse("a topic's name is its key, as in 'topics: {orders: {queues: 4}}'");
    }
    for (const Value& entry : item.items) topics.push_back(ReadTopic(entry));
  }
  return topics;
}

}  // namespace hotfire::scenarios
