#include "hotfire/broker/protocol/bodies.h"

#include <fmt/format.h>

namespace hotfire::broker {
namespace {

constexpr std::string_view kFromFirst = "CONSUME_FROM_FIRST_OFFSET";

// Has write(json) fill one object.
template <typename Write>
sim::Buffer EncodeObject(Write write) {
  sim::Buffer out;
  JsonWriter json(out);
  write(json.Begin('{'));
  json.End('}');
  return out;
}

// Has read(value, key) take each member of one object.
template <typename Value, typename Read>
std::optional<Value> DecodeObject(JsonReader& json, Read read) {
  Value value;
  json.Object([&](std::string_view key) { read(value, key); });
  return json.Finish() ? std::optional(std::move(value)) : std::nullopt;
}

void WriteConfig(JsonWriter& json, const TopicConfig& config) {
  json.Key("perm").Integer(config.permissions).Key("readQueueNums").Integer(config.read_queues);
  json.Key("topicSysFlag").Integer(0).Key("writeQueueNums").Integer(config.write_queues);
}

void ReadConfig(JsonReader& json, std::string_view key, TopicConfig& config) {
  if (key == "perm") config.permissions = static_cast<int32_t>(json.Integer());
  if (key == "readQueueNums") config.read_queues = static_cast<int32_t>(json.Integer());
  if (key == "writeQueueNums") config.write_queues = static_cast<int32_t>(json.Integer());
}

void WriteTopics(JsonWriter& json, const TopicTable& table) {
  json.Key("dataVersion").Begin('{').Key("counter").Integer(table.version_counter);
  json.Key("timestamp").Integer(table.version_timestamp).End('}');
  json.Key("topicConfigTable").Begin('{');
  for (const auto& [name, config] : table.topics) {
    json.Key(name).Begin('{').Key("order").Boolean(false);
    json.Key("topicFilterType").String("SINGLE_TAG").Key("topicName").String(name);
    WriteConfig(json, config);
    json.End('}');
  }
  json.End('}');
}

void ReadTopics(JsonReader& json, std::string_view key, TopicTable& table) {
  if (key == "dataVersion") {
    json.Object([&](std::string_view part) {
      if (part == "counter") table.version_counter = json.Integer();
      if (part == "timestamp") table.version_timestamp = json.Integer();
    });
  } else if (key == "topicConfigTable") {
    json.Object([&](std::string_view name) {
      TopicConfig& config = table.topics[std::string(name)];
      json.Object([&](std::string_view part) { ReadConfig(json, part, config); });
    });
  }
}

void ReadBrokerGroup(JsonReader& json, Route& route) {
  std::string_view name;
  BrokerGroup group;
  json.Object([&](std::string_view key) {
    if (key == "brokerName") name = json.Text();
    if (key == "cluster") group.cluster = json.Text();
    if (key != "brokerAddrs") return;
    json.Object([&](std::string_view id) {
      if (const auto address = sim::Address::Parse(json.Text())) {
        group.members[json.AsInteger(id)] = *address;
      }
    });
  });
  route.brokers[std::string(name)] = std::move(group);
}

void ReadQueues(JsonReader& json, Route& route) {
  std::string_view name;
  TopicConfig config;
  json.Object([&](std::string_view key) {
    if (key == "brokerName") name = json.Text();
    ReadConfig(json, key, config);
  });
  route.queues[std::string(name)] = config;
}

void WriteConsumer(JsonWriter& json, const Heartbeat::Consumer& consumer) {
  json.Begin('{').Key("consumeFromWhere");
  json.String(consumer.from_first ? kFromFirst : "CONSUME_FROM_LAST_OFFSET");
  json.Key("consumeType").String("CONSUME_PASSIVELY").Key("groupName").String(consumer.group);
  json.Key("messageModel").String("CLUSTERING").Key("subscriptionDataSet").Begin('[');
  for (const Subscription& subscription : consumer.subscriptions) {
    json.Begin('{').Key("classFilterMode").Boolean(false).Key("codeSet").Begin('[').End(']');
    json.Key("expressionType").String("TAG").Key("subString").String(subscription.expression);
    json.Key("subVersion").Integer(subscription.version).Key("tagsSet").Begin('[').End(']');
    json.Key("topic").String(subscription.topic).End('}');
  }
  json.End(']').Key("unitMode").Boolean(false).End('}');
}

void ReadConsumer(JsonReader& json, Heartbeat::Consumer& consumer) {
  json.Object([&](std::string_view key) {
    if (key == "groupName") consumer.group = json.Text();
    if (key == "consumeFromWhere") consumer.from_first = json.Text() == kFromFirst;
    if (key != "subscriptionDataSet") return;
    json.Array([&] {
      Subscription& subscription = consumer.subscriptions.emplace_back();
      json.Object([&](std::string_view part) {
        if (part == "topic") subscription.topic = json.Text();
        if (part == "subString") subscription.expression = json.Text();
        if (part == "subVersion") subscription.version = json.Integer();
      });
    });
  });
}

}  // namespace

sim::Buffer EncodeTopics(const TopicTable& table) {
  return EncodeObject([&](JsonWriter& json) { WriteTopics(json, table); });
}

std::optional<TopicTable> DecodeTopics(JsonReader json) {
  return DecodeObject<TopicTable>(
      json, [&](TopicTable& table, std::string_view key) { ReadTopics(json, key, table); });
}

sim::Buffer EncodeRegistration(const TopicTable& table) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("filterServerList").Begin('[').End(']');
    WriteTopics(json.Key("topicConfigSerializeWrapper").Begin('{'), table);
    json.End('}');
  });
}

std::optional<TopicTable> DecodeRegistration(JsonReader json) {
  return DecodeObject<TopicTable>(json, [&](TopicTable& table, std::string_view key) {
    if (key != "topicConfigSerializeWrapper") return;
    json.Object([&](std::string_view part) { ReadTopics(json, part, table); });
  });
}

sim::Buffer EncodeOffsets(const OffsetTable& table) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("offsetTable").Begin('{');
    for (const auto& [name, offsets] : table) {
      json.Key(name).Begin('{');
      for (const auto& [queue_id, offset] : offsets) json.BareKey(queue_id).Integer(offset);
      json.End('}');
    }
    json.End('}');
  });
}

std::optional<OffsetTable> DecodeOffsets(JsonReader json) {
  return DecodeObject<OffsetTable>(json, [&](OffsetTable& table, std::string_view key) {
    if (key != "offsetTable") return;
    json.Object([&](std::string_view name) {
      auto& offsets = table[std::string(name)];
      json.Object([&](std::string_view id) {
        const auto queue_id = static_cast<int32_t>(json.AsInteger(id));
        offsets[queue_id] = json.Integer();
      });
    });
  });
}

sim::Buffer EncodeRoute(const Route& route, bool standard_json) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("brokerDatas").Begin('[');
    for (const auto& [name, group] : route.brokers) {
      json.Begin('{').Key("brokerAddrs").Begin('{');
      for (const auto& [id, address] : group.members) {
        (standard_json ? json.Key(fmt::to_string(id)) : json.BareKey(id)).String(ToString(address));
      }
      json.End('}').Key("brokerName").String(name).Key("cluster").String(group.cluster).End('}');
    }
    json.End(']').Key("filterServerTable").Begin('{').End('}').Key("queueDatas").Begin('[');
    for (const auto& [name, config] : route.queues) {
      WriteConfig(json.Begin('{').Key("brokerName").String(name), config);
      json.End('}');
    }
    json.End(']');
  });
}

std::optional<Route> DecodeRoute(JsonReader json) {
  return DecodeObject<Route>(json, [&](Route& route, std::string_view key) {
    if (key == "brokerDatas") json.Array([&] { ReadBrokerGroup(json, route); });
    if (key == "queueDatas") json.Array([&] { ReadQueues(json, route); });
  });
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

}  // namespace hotfire::broker
