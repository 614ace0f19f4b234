// The keys of one producer or consumer group, against each other, its topic and the brokers.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/filter/filter.h"
#include "hotfire/scenarios/plan/choices.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/refusal.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios::internal {
namespace {

using namespace std::chrono_literals;
using broker::MessageType;

// RocketMQ separates properties with control characters.
void CheckLabel(const Path& path, std::string_view what, std::string_view text) {
  const auto control = [](unsigned char letter) { return letter < ' '; };
  if (text.empty() || text.size() > limits::kLabel || Trim(text) != text || !IsUtf8(text) ||
      std::ranges::any_of(text, control)) {
    Refuse(path, fmt::format("{} takes 1 to {} bytes of printable text, not {}", what,
                             limits::kLabel, Quote(text)));
  }
}

void CheckMembers(const Path& path, const ClientGroupPlan& group) {
  for (const auto& [number, member] : group.members) {
    const Path own = Below(Below(path, "members"), std::to_string(number));
    if (number < 0 || number >= group.count) {
      Refuse(own, fmt::format("there is no member {}: with count {} they are numbered 0 to {}",
                              number, group.count, group.count - 1));
    }
    if (member.client_id.empty()) continue;
    CheckLabel(Below(own, "client-id"), "client-id", member.client_id);
    if (!group.shares_client.empty()) {
      Refuse(Below(own, "client-id"), fmt::format("the client is that of {}, so its id goes there",
                                                  Quote(group.shares_client)));
    }
  }
}

void CheckTags(const Path& path, const std::vector<std::string>& tags) {
  for (const std::string& tag : tags) {
    CheckLabel(path, "a tag", tag);
    if (tag == "*" || tag.find("||") < tag.size() || tag.find(',') < tag.size()) {
      Refuse(path, Quote(tag) + " is not one tag; list them, as in [a, b]");
    }
  }
}

void CheckDelay(const Path& path, Duration delay, const broker::BrokerSettings& broker) {
  if (delay < 0s || delay > limits::kDuration || delay % 1ms != 0s) {
    Refuse(path, "delay must be whole milliseconds, up to 30 days");
  }
  if (!broker.version.has_timers) {
    Refuse(path, "RocketMQ 4.9 has no timer messages; use delay-level");
  }
  if (!broker.timer_wheel_enable) Refuse(path, "delay needs timerWheelEnable; use delay-level");
  if (delay > std::chrono::seconds(broker.timer_max_delay_sec)) {
    Refuse(path, fmt::format("a broker refuses a delay over timerMaxDelaySec, which is {}",
                             broker.timer_max_delay_sec));
  }
}

void CheckTransaction(const Path& path, const TransactionPlan& transaction) {
  if (uint64_t{transaction.commit.per_million} + transaction.rollback.per_million >
      Chance::kCertain) {
    Refuse(path, "commit and rollback add up to more than 100%");
  }
  CheckShortTime(Below(path, "takes"), transaction.takes);
  CheckShortTime(Below(path, "checker-takes"), transaction.checker_takes);
  CheckShortTime(Below(path, "immunity"), transaction.immunity);
  if (transaction.immunity % 1s != 0s) {
    Refuse(Below(path, "immunity"), "immunity must be whole seconds, as in RocketMQ");
  }
}

// The key that delays the producer's messages, if any does.
std::string_view DelayKey(const ProducerPlan& producer) {
  if (producer.delay != 0s) return "delay";
  return producer.delay_level > 0 ? "delay-level" : "";
}

void CheckCombination(const Path& path, const ProducerPlan& producer) {
  const auto exclude = [&](std::string_view key, std::string_view other) {
    if (other.empty()) return;
    Refuse(Below(path, key), fmt::format("'{}' cannot go with '{}'", key, other));
  };
  if (producer.delay != 0s && producer.delay_level > 0) exclude("delay", "delay-level");
  if (producer.batch > 1 && producer.transaction) exclude("batch", "transaction");
  if (producer.batch == 1 && !producer.transaction) return;
  const std::string_view key = producer.transaction ? "transaction" : "batch";
  exclude(key, DelayKey(producer));
  if (producer.send == SendMode::kOneway ||
      (producer.transaction && producer.send != SendMode::kSync)) {
    exclude(key, fmt::format("send: {}", kSendModes[static_cast<size_t>(producer.send)]));
  }
}

void CheckType(const Path& path, const ProducerPlan& producer, const TopicPlan& topic) {
  if (topic.type == MessageType::kUnspecified) return;
  const auto refuse = [&](std::string_view key, std::string_view problem) {
    Refuse(Below(path, key), fmt::format("the topic {} has type {}, so {} {}", Quote(topic.name),
                                         kMessageTypes[static_cast<size_t>(topic.type)],
                                         Quote(producer.name), problem));
  };
  const std::string_view delay = DelayKey(producer);
  if (producer.transaction && topic.type != MessageType::kTransaction) {
    refuse("transaction", "cannot send it transactions");
  }
  if (!delay.empty() && topic.type != MessageType::kDelay) {
    refuse(delay, "cannot send it delayed messages");
  }
  if (topic.type == MessageType::kFifo && producer.keys == 0) refuse("keys", "needs 'keys'");
  if (topic.type == MessageType::kDelay && delay.empty()) {
    refuse("delay", "needs 'delay' or 'delay-level'");
  }
  if (topic.type == MessageType::kTransaction && !producer.transaction) {
    refuse("transaction", "needs 'transaction'");
  }
}

void CheckFilter(const Path& owner, const FilterPlan& filter, const Masters& masters) {
  const bool is_sql = filter.type == broker::FilterType::kSql92;
  const Path path = Below(owner, is_sql ? "sql" : "filter");
  const sim::Status status = broker::Filter::Parse(filter.type, filter.expression).status();
  if (!status.ok()) {
    Refuse(path, fmt::format("{} {}: {}", path.back(), Quote(filter.expression),
                             Escape(sim::MessageOf(status))));
  }
  if (is_sql && !std::ranges::all_of(masters, &broker::BrokerSettings::enable_property_filter)) {
    Refuse(path, "sql needs 'enablePropertyFilter: true' in the cluster's config");
  }
}

void CheckFailures(const Path& path, Chance fails, bool pulls) {
  if (fails.per_million > Chance::kCertain) Refuse(path, "a share must be at most 100%");
  if (pulls && fails.per_million > 0) {
    Refuse(path, "'fails' cannot go with 'kind: pull', which has no listener to fail");
  }
}

void CheckSimple(const Path& path, const ConsumerPlan& consumer, const Masters& masters) {
  const Path kind = Below(path, "kind");
  if (consumer.orderly || consumer.broadcasting) {
    const std::string_view key = consumer.orderly ? "orderly" : "model";
    Refuse(Below(path, key),
           fmt::format("'{}' cannot go with 'kind: simple', whose members share every queue",
                       consumer.orderly ? "orderly" : "model: broadcasting"));
  }
  if (consumer.name.size() + consumer.topic.size() >= limits::kConsumerName) {
    Refuse(path, fmt::format("the group's name and its topic's are over {} characters together, "
                             "too long for its retry topic",
                             limits::kConsumerName - 1));
  }
  for (const broker::BrokerSettings& master : masters) {
    if (!master.version.has_timers) Refuse(kind, "'kind: simple' needs RocketMQ 5");
    if (!master.timer_wheel_enable) Refuse(kind, "'kind: simple' needs timerWheelEnable");
    if (master.timer_max_delay_sec <= 300) {
      Refuse(kind, "'kind: simple' needs a timerMaxDelaySec over 300, the longest invisible time");
    }
  }
}

}  // namespace

void CheckKeys(const ProducerPlan& producer, const TopicPlan& topic, const Masters& masters) {
  const Path path = {"producers", producer.name};
  CheckMembers(path, producer);
  for (const auto& [number, member] : producer.members) {
    if (member == MemberPlan{member.client_id}) continue;
    Refuse(Below(path, "members"), "a producer's member can differ only in its client-id");
  }
  CheckCount(Below(path, "batch"), producer.batch, 1, limits::kBatch);
  CheckCount(Below(path, "keys"), producer.keys, 0, limits::kKeys);
  CheckCount(Below(path, "delay-level"), producer.delay_level, 0, limits::kDelayLevel);
  if (producer.messages == 0U) Refuse(Below(path, "messages"), "messages must be at least 1");
  CheckTags(Below(path, "tags"), producer.tags);
  CheckCombination(path, producer);
  for (const broker::BrokerSettings& master : masters) {
    if (producer.delay != 0s) CheckDelay(Below(path, "delay"), producer.delay, master);
  }
  if (producer.transaction) CheckTransaction(Below(path, "transaction"), *producer.transaction);
  CheckType(path, producer, topic);
}

void CheckKeys(const ConsumerPlan& consumer, const Masters& masters) {
  const Path path = {"consumers", consumer.name};
  if (consumer.name.size() > limits::kConsumerName) {
    Refuse(path,
           fmt::format("the group name {} is over {} characters, too long for its retry topic",
                       Quote(consumer.name), limits::kConsumerName));
  }
  if (consumer.pops) CheckSimple(path, consumer, masters);
  CheckMembers(path, consumer);
  CheckShortTime(Below(path, "takes"), consumer.takes);
  CheckFilter(path, consumer.filter, masters);
  CheckFailures(Below(path, "fails"), consumer.fails, consumer.pulls);
  CheckCount(Below(path, "max-retries"), consumer.max_retries.value_or(0), 0, limits::kRetries);
  if (consumer.pulls && (consumer.orderly || consumer.max_retries)) {
    const std::string_view key = consumer.orderly ? "orderly" : "max-retries";
    Refuse(Below(path, key),
           fmt::format("'{}' cannot go with 'kind: pull', which neither locks nor retries", key));
  }
  for (const auto& [number, member] : consumer.members) {
    const Path own = Below(Below(path, "members"), std::to_string(number));
    if (member.takes) CheckShortTime(Below(own, "takes"), *member.takes);
    if (member.filter) CheckFilter(own, *member.filter, masters);
    if (member.fails) CheckFailures(Below(own, "fails"), *member.fails, consumer.pulls);
  }
}

}  // namespace hotfire::scenarios::internal
