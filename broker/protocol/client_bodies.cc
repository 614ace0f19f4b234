// The codecs of bodies.h that speak of clients: heartbeats, groups, locks and resets.
#include <algorithm>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/json_object.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kFromFirst = "CONSUME_FROM_FIRST_OFFSET";
constexpr std::string_view kFromTime = "CONSUME_FROM_TIMESTAMP";
constexpr std::string_view kPops = "CONSUME_POP";
constexpr std::string_view kPulls = "CONSUME_ACTIVELY";
constexpr std::string_view kBroadcasting = "BROADCASTING";

void WriteConsumer(JsonWriter& json, const Heartbeat::Consumer& consumer) {
  WriteManner(json.Begin('{').Key("groupName").String(consumer.group), consumer);
  json.Key("subscriptionDataSet").Begin('[');
  for (const Subscription& each : consumer.subscriptions) WriteSubscription(json, each);
  json.End(']').Key("unitMode").Boolean(false).End('}');
}

void ReadSubscription(JsonReader& json, Subscription& subscription) {
  json.Object([&](std::string_view key) {
    if (key == "topic") subscription.topic = json.Text();
    if (key == "subString") subscription.expression = json.Text();
    if (key == "subVersion") subscription.version = json.Integer();
    if (key == "expressionType") subscription.type = ParseFilterType(json.Text());
  });
}

void ReadConsumer(JsonReader& json, Heartbeat::Consumer& consumer) {
  json.Object([&](std::string_view key) {
    if (key == "subscriptionDataSet") {
      json.Array([&] { ReadSubscription(json, consumer.subscriptions.emplace_back()); });
    } else if (key == "consumeFromWhere") {
      const std::string_view start = json.Text();
      consumer.from_first = start == kFromFirst;
      consumer.from_timestamp = start == kFromTime;
    } else if (key == "consumeType") {
      const std::string_view type = json.Text();
      consumer.pulls = type == kPulls;
      consumer.pops = type == kPops;
    }
    if (key == "groupName") consumer.group = json.Text();
    if (key == "messageModel") consumer.broadcasting = json.Text() == kBroadcasting;
  });
}

QueueName ReadQueue(JsonReader& json) {
  QueueName queue;
  json.Object([&](std::string_view key) {
    if (key == "brokerName") queue.broker = json.Text();
    if (key == "queueId") queue.id = static_cast<int32_t>(json.Integer());
    if (key == "topic") queue.topic = json.Text();
  });
  return queue;
}

void WriteQueues(JsonWriter& json, const std::vector<QueueName>& queues) {
  json.Begin('[');
  for (const QueueName& queue : queues) WriteQueue(json, queue);
  json.End(']');
}

void VisitGroup(auto& config, auto flag, auto number) {
  number("brokerId", config.broker_id);
  flag("consumeBroadcastEnable", config.broadcast_enable);
  flag("consumeEnable", config.consume_enable);
  flag("consumeFromMinEnable", config.from_min_enable);
  flag("consumeMessageOrderly", config.orderly);
  number("consumeTimeoutMinute", config.timeout_minutes);
  number("groupSysFlag", config.sys_flag);
  flag("notifyConsumerIdsChangedEnable", config.notifies_members);
  number("retryMaxTimes", config.retry_max_times);
  number("retryQueueNums", config.retry_queues);
  number("whichBrokerWhenConsumeSlowly", config.broker_id_when_slow);
}

void WriteGroup(JsonWriter& json, const GroupConfig& config) {
  json.PlainKey("groupName").String(config.name);
  VisitGroup(
      config, [&](std::string_view key, bool value) { json.PlainKey(key).Boolean(value); },
      [&](std::string_view key, int32_t value) { json.PlainKey(key).Integer(value); });
}

void ReadGroup(JsonReader& json, std::string_view key, GroupConfig& config) {
  if (key == "groupName") config.name = json.Text();
  VisitGroup(
      config,
      [&](std::string_view name, bool& value) {
        if (key == name) value = json.Text() == "true";
      },
      [&](std::string_view name, int32_t& value) {
        if (key == name) value = static_cast<int32_t>(json.Integer());
      });
}

}  // namespace

JsonWriter& WriteQueue(JsonWriter& json, const QueueName& queue) {
  json.Begin('{').Key("brokerName").String(queue.broker).Key("queueId").Integer(queue.id);
  return json.Key("topic").String(queue.topic).End('}');
}

void WriteSubscription(JsonWriter& json, const Subscription& subscription) {
  const std::vector<std::string_view> tags = subscription.type == FilterType::kTag
                                                 ? SplitTags(subscription.expression)
                                                 : std::vector<std::string_view>();
  json.Begin('{').Key("classFilterMode").Boolean(false).Key("codeSet").Begin('[');
  for (const std::string_view tag : tags) json.Integer(JavaHash(tag));
  json.End(']').Key("expressionType").String(NameOf(subscription.type));
  json.Key("subString").String(subscription.expression);
  json.Key("subVersion").Integer(subscription.version).Key("tagsSet").Begin('[');
  for (const std::string_view tag : tags) json.String(tag);
  json.End(']').Key("topic").String(subscription.topic).End('}');
}

void WriteManner(JsonWriter& json, const Heartbeat::Consumer& consumer) {
  const std::string_view start = consumer.from_timestamp ? kFromTime : "CONSUME_FROM_LAST_OFFSET";
  const std::string_view type = consumer.pops ? kPops : "CONSUME_PASSIVELY";
  json.Key("consumeFromWhere").String(consumer.from_first ? kFromFirst : start);
  json.Key("consumeType").String(consumer.pulls ? kPulls : type);
  json.Key("messageModel").String(consumer.broadcasting ? kBroadcasting : "CLUSTERING");
}

std::string_view NameOf(FilterType type) { return type == FilterType::kSql92 ? "SQL92" : "TAG"; }

FilterType ParseFilterType(std::string_view name) {
  return name == NameOf(FilterType::kSql92) ? FilterType::kSql92 : FilterType::kTag;
}

std::vector<std::string_view> SplitTags(std::string_view expression) {
  std::vector<std::string_view> tags;
  if (expression == "*") return tags;
  while (!expression.empty()) {
    std::string_view tag = expression.substr(0, expression.find("||"));
    expression.remove_prefix(std::min(expression.size(), tag.size() + 2));
    // Java's trim.
    while (!tag.empty() && static_cast<uint8_t>(tag.front()) <= ' ') tag.remove_prefix(1);
    while (!tag.empty() && static_cast<uint8_t>(tag.back()) <= ' ') tag.remove_suffix(1);
    if (!tag.empty()) tags.push_back(tag);
  }
  return tags;
}

sim::Buffer EncodeHeartbeat(const Heartbeat& heartbeat) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("clientID").String(heartbeat.client_id).Key("consumerDataSet").Begin('[');
    for (const Heartbeat::Consumer& consumer : heartbeat.consumers) WriteConsumer(json, consumer);
    json.End(']').Key("producerDataSet").Begin('[');
    for (const std::string& group : heartbeat.producer_groups) {
      json.Begin('{').Key("groupName").String(group).End('}');
    }
    json.End(']');
  });
}

std::optional<Heartbeat> DecodeHeartbeat(JsonReader json) {
  return DecodeObject<Heartbeat>(json, [&](Heartbeat& heartbeat, std::string_view key) {
    if (key == "clientID") heartbeat.client_id = json.Text();
    if (key == "heartbeatFingerprint") heartbeat.fingerprint = json.Integer();
    if (key == "withoutSub") heartbeat.without_subscriptions = json.Text() == "true";
    if (key == "consumerDataSet") {
      json.Array([&] { ReadConsumer(json, heartbeat.consumers.emplace_back()); });
    }
    if (key != "producerDataSet") return;
    json.Array([&] {
      json.Object([&](std::string_view part) {
        if (part == "groupName") heartbeat.producer_groups.emplace_back(json.Text());
      });
    });
  });
}

std::optional<Subscription> DecodeSubscriptionCheck(JsonReader json) {
  return DecodeObject<Subscription>(json, [&](Subscription& subscription, std::string_view key) {
    if (key == "subscriptionData") ReadSubscription(json, subscription);
  });
}

sim::Buffer EncodeConsumerList(const std::vector<std::string>& client_ids) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("consumerIdList").Begin('[');
    for (const std::string& id : client_ids) json.String(id);
    json.End(']');
  });
}

std::optional<std::vector<std::string>> DecodeConsumerList(JsonReader json) {
  using Ids = std::vector<std::string>;
  return DecodeObject<Ids>(json, [&](Ids& ids, std::string_view key) {
    if (key == "consumerIdList") json.Array([&] { ids.emplace_back(json.Text()); });
  });
}

sim::Buffer EncodeLockRequest(const LockRequest& request) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("clientId").String(request.client_id).Key("consumerGroup").String(request.group);
    WriteQueues(json.Key("mqSet"), request.queues);
  });
}

std::optional<LockRequest> DecodeLockRequest(JsonReader json) {
  return DecodeObject<LockRequest>(json, [&](LockRequest& request, std::string_view key) {
    if (key == "clientId") request.client_id = json.Text();
    if (key == "consumerGroup") request.group = json.Text();
    if (key == "mqSet") json.Array([&] { request.queues.push_back(ReadQueue(json)); });
  });
}

sim::Buffer EncodeLockedQueues(const std::vector<QueueName>& queues) {
  return EncodeObject([&](JsonWriter& json) { WriteQueues(json.Key("lockOKMQSet"), queues); });
}

std::optional<std::vector<QueueName>> DecodeLockedQueues(JsonReader json) {
  using Queues = std::vector<QueueName>;
  return DecodeObject<Queues>(json, [&](Queues& queues, std::string_view key) {
    if (key == "lockOKMQSet") json.Array([&] { queues.push_back(ReadQueue(json)); });
  });
}

void WriteQueueOffsets(JsonWriter& json, const QueueOffsets& offsets) {
  json.Begin('{');
  for (const auto& [queue, offset] : offsets) WriteQueue(json, queue).Colon().Integer(offset);
  json.End('}');
}

sim::Buffer EncodeQueueOffsets(const QueueOffsets& offsets) {
  return EncodeObject(
      [&](JsonWriter& json) { WriteQueueOffsets(json.Key("offsetTable"), offsets); });
}

std::optional<QueueOffsets> DecodeQueueOffsets(JsonReader json) {
  return DecodeObject<QueueOffsets>(json, [&](QueueOffsets& offsets, std::string_view key) {
    if (key != "offsetTable" && key != "messageQueueTable") return;  // The second is a client's.
    QueueName queue;
    json.Pairs([&] { queue = ReadQueue(json); }, [&] { offsets[queue] = json.Integer(); });
  });
}

sim::Buffer EncodeGroupConfig(const GroupConfig& config) {
  return EncodeObject([&](JsonWriter& json) { WriteGroup(json, config); });
}

std::optional<GroupConfig> DecodeGroupConfig(JsonReader json) {
  return DecodeObject<GroupConfig>(
      json, [&](GroupConfig& config, std::string_view key) { ReadGroup(json, key, config); });
}

sim::Buffer EncodeGroups(const GroupTable& groups) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("subscriptionGroupTable").Begin('{');
    for (const auto& [name, config] : groups) {
      WriteGroup(json.Key(name).Begin('{'), config);
      json.End('}');
    }
    json.End('}');
  });
}

std::optional<GroupTable> DecodeGroups(JsonReader json) {
  return DecodeObject<GroupTable>(json, [&](GroupTable& groups, std::string_view key) {
    if (key != "subscriptionGroupTable") return;
    json.Object([&](std::string_view name) {
      GroupConfig& config = groups[std::string(name)];
      json.Object([&](std::string_view part) { ReadGroup(json, part, config); });
    });
  });
}

}  // namespace hotfire::broker
