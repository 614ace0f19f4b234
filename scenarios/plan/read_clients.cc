// Producer and consumer groups.
#include <fmt/core.h>

#include "hotfire/scenarios/plan/choices.h"
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

std::optional<FilterPlan> FilterOf(const Fields& fields) {
  const Value* tags = fields.Find("filter");
  if (const Value* sql = fields.Find("sql")) {
    if (tags != nullptr) sql->Refuse("give either 'filter' or 'sql'; SQL92 can name TAGS");
    return FilterPlan{broker::FilterType::kSql92, TextOf(*sql)};
  }
  if (tags == nullptr) return std::nullopt;
  if (tags->kind == Value::Kind::kList) tags->Refuse("filter takes tags as text, as in \"a || b\"");
  return TextOf(*tags).empty() ? FilterPlan{} : FilterPlan{.expression = tags->text};
}

void ReadMembers(const Value& section, std::string_view keys, ClientGroupPlan& group) {
  for (const Value& entry : EntriesOf(section)) {
    if (!ParseCount(entry.key).ok()) {
      entry.Refuse("members are numbered from 0, as in {1: {client-id: x}}, not " +
                   Quote(entry.key));
    }
    const Fields fields(entry, "in a member", Words(keys));
    MemberPlan member{.filter = FilterOf(fields)};
    fields.Read("client-id", member.client_id, TextOf);
    fields.Read("takes", member.takes, ParseDuration);
    fields.Read("fails", member.fails, ParseShare);
    const int number = CountOf({.kind = Value::Kind::kText, .text = entry.key});
    if (!group.members.emplace(number, member).second) {
      entry.Refuse(fmt::format("member {} is given twice", number));
    }
  }
}

void ReadGroup(const Value& entry, const Fields& fields, const std::vector<TopicPlan>& topics,
               std::string_view member_keys, ClientGroupPlan& group) {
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
  if (const Value* members = fields.Find("members")) ReadMembers(*members, member_keys, group);
  if (const Value* host = fields.Find("shares-client");
      host != nullptr && !ItemsOf(*host).empty()) {
    group.shares_client = TextOf(*host);
  }
}

// The first share that is left out takes what the others leave.
void ReadShares(const Value& section, const Fields& fields, TransactionPlan& transaction) {
  Chance unknown;
  Chance* open = nullptr;
  uint32_t total = 0;
  for (const auto& [key, share] : {std::pair{"commit", &transaction.commit},
                                   {"rollback", &transaction.rollback},
                                   {"unknown", &unknown}}) {
    *share = {};
    fields.Read(key, *share, ParseShare);
    total += share->per_million;
    if (open == nullptr && fields.Find(key) == nullptr) open = share;
  }
  if (total > Chance::kCertain || (open == nullptr && total < Chance::kCertain)) {
    section.Refuse(
        fmt::format("commit, rollback and unknown add up to {}, not 100%", FormatPercent(total)));
  }
  if (open != nullptr) open->per_million = Chance::kCertain - total;
}

TransactionPlan ReadTransaction(const Value& section) {
  const Fields fields(section, "in a transaction",
                      Words("commit rollback unknown checker takes immunity checker-takes"));
  TransactionPlan transaction;
  ReadShares(section, fields, transaction);
  fields.Read("takes", transaction.takes, ParseDuration);
  fields.Read("immunity", transaction.immunity, ParseDuration);
  fields.Choose("checker", transaction.checker, kCheckerKinds);
  fields.Read("checker-takes", transaction.checker_takes, ParseDuration);
  if (const Value* stall = fields.Find("checker-takes");
      stall != nullptr && transaction.checker != CheckerKind::kSlow) {
    stall->Refuse("checker-takes needs 'checker: slow'");
  }
  return transaction;
}

ProducerPlan ReadProducer(const Value& entry, const std::vector<TopicPlan>& topics) {
  RefuseMisplaced(entry, broker::ClientSettings::Keys(), "client");
  RefuseMisplaced(entry, Words("commit rollback unknown checker immunity"), "transaction");
  const Fields fields(entry, "in a producer",
                      Words("topic count rate size messages client send batch tags keys delay "
                            "delay-level transaction members shares-client"));
  ProducerPlan producer;
  ReadGroup(entry, fields, topics, "client-id", producer);
  fields.Read("rate", producer.rate, ParseRate);
  fields.Read("size", producer.size, ParseBytes);
  fields.Read("messages", producer.messages, ParseCount);
  fields.Choose("send", producer.send, kSendModes);
  fields.Read("batch", producer.batch, CountOf);
  if (const Value* tags = fields.Find("tags")) {
    for (const Value& tag : ItemsOf(*tags)) producer.tags.push_back(TextOf(tag));
  }
  fields.Read("keys", producer.keys, CountOf);
  fields.Read("delay", producer.delay, ParseDuration);
  fields.Read("delay-level", producer.delay_level, CountOf);
  // Even with nothing in it, this key asks for transactions.
  fields.Read("transaction", producer.transaction, ReadTransaction);
  return producer;
}

// Two of the Java client's settings are also keys of the group, which is where they are kept.
void LiftClientSettings(const Fields& fields, ConsumerPlan& consumer) {
  const Value* client = fields.Find("client");
  if (client == nullptr) return;
  const auto lift = [&](const Value& map, std::string_view name, std::string_view key) {
    const Value* value = map.Find(name);
    if (value != nullptr && fields.Find(key) != nullptr) {
      value->Refuse(Quote(name) + " and " + Quote(key) + " are one setting; keep one of them");
    }
    std::erase_if(consumer.client, [&](const auto& setting) { return setting.first == name; });
    return value;
  };
  for (const Value& map : ItemsOf(*client)) {
    if (const Value* limit = lift(map, "maxReconsumeTimes", "max-retries")) {
      consumer.max_retries = TextOf(*limit) == "-1" ? std::nullopt : std::optional(CountOf(*limit));
    }
    if (const Value* from = lift(map, "consumeFromWhere", "from")) {
      consumer.from_first =
          ChoiceOf(*from, "starting point",
                   Words("consume-from-first-offset consume-from-last-offset")) == 0;
    }
  }
}

ConsumerPlan ReadConsumer(const Value& entry, const std::vector<TopicPlan>& topics) {
  RefuseMisplaced(entry, broker::ClientSettings::Keys(), "client");
  const Fields fields(entry, "in a consumer",
                      Words("topic count from takes client kind model orderly filter sql fails "
                            "max-retries members shares-client"));
  ConsumerPlan consumer;
  ReadGroup(entry, fields, topics, "client-id filter sql takes fails", consumer);
  if (const Value* from = fields.Find("from")) {
    consumer.from_first = ChoiceOf(*from, "starting point", Words("first last")) == 0;
  }
  fields.Read("takes", consumer.takes, ParseDuration);
  if (const Value* kind = fields.Find("kind")) {
    const size_t choice = ChoiceOf(*kind, "kind", Words("push pull simple"));
    consumer.pulls = choice == 1;
    consumer.pops = choice == 2;
  }
  fields.Choose("model", consumer.broadcasting, Words("clustering broadcasting"));
  fields.Read("orderly", consumer.orderly, FlagOf);
  consumer.filter = FilterOf(fields).value_or(FilterPlan{});
  fields.Read("fails", consumer.fails, ParseShare);
  fields.Read("max-retries", consumer.max_retries, CountOf);
  LiftClientSettings(fields, consumer);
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

std::vector<ProducerPlan> ReadProducers(const Value* section,
                                        const std::vector<TopicPlan>& topics) {
  return ReadGroups(section, topics, "-producer", ReadProducer);
}

std::vector<ConsumerPlan> ReadConsumers(const Value* section,
                                        const std::vector<TopicPlan>& topics) {
  return ReadGroups(section, topics, "-consumer", ReadConsumer);
}

}  // namespace hotfire::scenarios
