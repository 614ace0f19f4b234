// The cluster, its topics and its clients.
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

// A map, or a list of maps in which a later setting overrides an earlier one.
Overrides OverridesOf(const Value& value) {
  Overrides overrides;
  for (const Value& map : ItemsOf(value)) {
    for (const Value& entry : EntriesOf(map)) overrides.emplace_back(entry.key, TextOf(entry));
  }
  return overrides;
}

broker::Version VersionOf(const Value& value) {
  const std::string version = Fold(TextOf(value)) + ".";
  if (version.find_first_not_of("0123456789.x") == std::string::npos) {
    if (version.starts_with("4.9.")) return broker::Version::k4_9;
    if (version.starts_with("5.")) return broker::Version::k5;
  }
  value.Refuse("rocketmq takes 4.9 or 5, not " + Quote(value.text));
}

bool MatchesEveryTag(const Value& filter) { return TextOf(filter).empty() || filter.text == "*"; }

void ReadGroup(const Value& entry, const Fields& fields, const std::vector<TopicPlan>& topics,
               ClientGroupPlan& group) {
  group.name = entry.key;
  if (const Value* topic = fields.Find("topic")) {
    group.topic = TextOf(*topic);
  } else if (topics.size() == 1) {
    group.topic = topics[0].name;
  } else if (topics.size() > 1) {
    entry.Refuse(Quote(entry.key) + " needs a 'topic', since there are several");
  }
  fields.Read("count", group.count, CountOf);
  fields.Read("client", group.client, OverridesOf);
  fields.OnlyEmpty("members");
  fields.OnlyEmpty("shares-client");
}

ProducerPlan ReadProducer(const Value& entry, const std::vector<TopicPlan>& topics) {
  RefuseMisplaced(entry, broker::ClientSettings::Keys(), "client");
  const Fields fields(entry, "in a producer",
                      Words("topic count rate size client send batch tags keys delay delay-level "
                            "transaction members shares-client"));
  ProducerPlan producer;
  ReadGroup(entry, fields, topics, producer);
  fields.Read("rate", producer.rate, ParseRate);
  fields.Read("size", producer.size, ParseBytes);
  fields.OnlyFirstOf("send", "sync async oneway");
  fields.Only("batch", 1, CountOf);
  fields.OnlyEmpty("tags");
  fields.Only("keys", 0, CountOf);
  fields.Only("delay", Duration(0), ParseDuration);
  fields.Only("delay-level", 0, CountOf);
  // Even with nothing in it, this key asks for transactions.
  if (const Value* value = fields.Find("transaction")) RefuseUnsupported(*value, "'transaction'");
  return producer;
}

ConsumerPlan ReadConsumer(const Value& entry, const std::vector<TopicPlan>& topics) {
  RefuseMisplaced(entry, broker::ClientSettings::Keys(), "client");
  const Fields fields(entry, "in a consumer",
                      Words("topic count from takes client kind model orderly filter fails "
                            "max-retries members shares-client"));
  ConsumerPlan consumer;
  ReadGroup(entry, fields, topics, consumer);
  if (const Value* from = fields.Find("from")) {
    consumer.from_first = ChoiceOf(*from, "starting point", Words("first last")) == 0;
  }
  fields.Read("takes", consumer.takes, ParseDuration);
  fields.OnlyFirstOf("kind", "push pull simple");
  fields.OnlyFirstOf("model", "clustering broadcasting");
  fields.Only("orderly", false, FlagOf);
  fields.Only("filter", true, MatchesEveryTag);
  fields.Only("fails", Chance{}, ParseShare);
  fields.Only("max-retries", 16, CountOf);
  return consumer;
}

template <typename Group>
std::vector<Group> ReadGroups(const Value* section, const std::vector<TopicPlan>& topics,
                              const std::string& default_suffix,
                              Group (*read)(const Value&, const std::vector<TopicPlan>&)) {
  std::vector<Group> groups;
  if (section == nullptr) {
    for (const TopicPlan& topic : topics) {
      groups.emplace_back().name = topic.name + default_suffix;
      groups.back().topic = topic.name;
    }
    return groups;
  }
  if (section->kind == Value::Kind::kEmpty) {
    section->Refuse(Quote(section->key) +
                    " has no value; write {} for none, or leave it out for one to each topic");
  }
  for (const Value& entry : EntriesOf(*section)) groups.push_back(read(entry, topics));
  return groups;
}

}  // namespace

ClusterPlan ReadCluster(const Value& section) {
  RefuseMisplaced(section, broker::BrokerSettings::Keys(), "config");
  const Fields fields(section, "in cluster", Words(kClusterKeys));
  ClusterPlan cluster;
  fields.Read("nameservers", cluster.nameservers, CountOf);
  fields.Read("groups", cluster.groups, CountOf);
  fields.Read("replicas", cluster.replicas, CountOf);
  fields.Read("disk", cluster.disk, ParseBytes);
  fields.Read("rocketmq", cluster.rocketmq, VersionOf);
  fields.Read("config", cluster.config, OverridesOf);
  fields.Only("controllers", 0, CountOf);
  fields.OnlyEmpty("conf");
  fields.Only("vary", false, FlagOf);
  return cluster;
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
    for (const Value& entry : item.items) {
      const Fields fields(entry, "in a topic", Words("queues type"));
      topics.push_back({.name = entry.key});
      fields.Read("queues", topics.back().queues, CountOf);
      fields.OnlyFirstOf("type", "normal fifo delay transaction");
    }
  }
  return topics;
}

std::vector<ProducerPlan> ReadProducers(const Value* section,
                                        const std::vector<TopicPlan>& topics) {
  return ReadGroups(section, topics, "-producer", ReadProducer);
}

std::vector<ConsumerPlan> ReadConsumers(const Value* section,
                                        const std::vector<TopicPlan>& topics) {
  return ReadGroups(section, topics, "-consumer", ReadConsumer);
}

}  // namespace hotfire::scenarios
