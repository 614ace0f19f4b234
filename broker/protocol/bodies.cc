#include "hotfire/broker/protocol/bodies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {
namespace {

constexpr std::array<std::string_view, 5> kTypeNames = {"UNSPECIFIED", "NORMAL", "FIFO", "DELAY",
                                                        "TRANSACTION"};

void WriteConfig(JsonWriter& json, const TopicConfig& config) {
  json.Key("perm").Integer(config.permissions).Key("readQueueNums").Integer(config.read_queues);
  json.Key("topicSysFlag")
      .Integer(config.sys_flag)
      .Key("writeQueueNums")
      .Integer(config.write_queues);
}

void ReadConfig(JsonReader& json, std::string_view key, TopicConfig& config) {
  if (key == "perm") config.permissions = static_cast<int32_t>(json.Integer());
  if (key == "readQueueNums") config.read_queues = static_cast<int32_t>(json.Integer());
  if (key == "writeQueueNums") config.write_queues = static_cast<int32_t>(json.Integer());
  if (key == "topicSysFlag") config.sys_flag = static_cast<int32_t>(json.Integer());
  if (key == "order") config.order = json.Text() == "true";
  if (key == "topicFilterType") config.multi_tag = json.Text() == "MULTI_TAG";
  if (key != "attributes") return;
  json.Object([&](std::string_view name) {
    if (name == "message.type") {
      config.type = ParseMessageType(json.Text());
    } else {
      config.other_attributes[std::string(name)] = json.Text();
    }
  });
}

void WriteTopic(JsonWriter& json, std::string_view name, const TopicConfig& config) {
  const bool typed = config.type != MessageType::kUnspecified;
  if (typed || !config.other_attributes.empty()) {
    json.PlainKey("attributes").Begin('{');
    if (typed) json.Key("message.type").String(NameOf(config.type));
    for (const auto& [key, value] : config.other_attributes) json.Key(key).String(value);
    json.End('}');
  }
  json.PlainKey("order").Boolean(config.order);
  json.PlainKey("topicFilterType").String(config.multi_tag ? "MULTI_TAG" : "SINGLE_TAG");
  json.PlainKey("topicName").String(name);
  WriteConfig(json, config);
}

void WriteNumbered(JsonWriter& json, const absl::btree_map<int32_t, int64_t>& offsets) {
  json.Begin('{');
  for (const auto& [number, offset] : offsets) json.BareKey(number).Integer(offset);
  json.End('}');
}

void ReadNumbered(JsonReader& json, absl::btree_map<int32_t, int64_t>& offsets) {
  json.Object([&](std::string_view key) {
    const auto number = static_cast<int32_t>(json.AsInteger(key));
    offsets[number] = json.Integer();
  });
}

JsonWriter& WriteVersion(JsonWriter& json, const DataVersion& version) {
  json.Key("counter").Integer(version.version_counter);
  if (version.state_version != 0) json.Key("stateVersion").Integer(version.state_version);
  return json.Key("timestamp").Integer(version.version_timestamp);
}

void ReadVersion(JsonReader& json, std::string_view key, DataVersion& version) {
  if (key == "counter") version.version_counter = json.Integer();
  if (key == "stateVersion") version.state_version = json.Integer();
  if (key == "timestamp") version.version_timestamp = json.Integer();
}

void WriteTopics(JsonWriter& json, const TopicTable& table) {
  WriteVersion(json.Key("dataVersion").Begin('{'), table).End('}');
  json.Key("topicConfigTable").Begin('{');
  for (const auto& [name, config] : table.topics) {
    WriteTopic(json.Key(name).Begin('{'), name, config);
    json.End('}');
  }
  json.End('}');
}

void ReadTopics(JsonReader& json, std::string_view key, TopicTable& table) {
  if (key == "dataVersion") {
    json.Object([&](std::string_view part) { ReadVersion(json, part, table); });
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

}  // namespace

std::string_view NameOf(MessageType type) { return kTypeNames[static_cast<size_t>(type)]; }

MessageType ParseMessageType(std::string_view name) {
  const auto* found = std::ranges::find(kTypeNames, name);
  return static_cast<MessageType>(found == kTypeNames.end() ? 0 : found - kTypeNames.begin());
}

sim::Buffer EncodeTopicConfig(std::string_view name, const TopicConfig& config) {
  return EncodeObject([&](JsonWriter& json) { WriteTopic(json, name, config); });
}

std::optional<TopicConfig> DecodeTopicConfig(JsonReader json) {
  return DecodeObject<TopicConfig>(
      json, [&](TopicConfig& config, std::string_view key) { ReadConfig(json, key, config); });
}

sim::Buffer EncodeDataVersion(const DataVersion& version) {
  return EncodeObject([&](JsonWriter& json) { WriteVersion(json, version); });
}

std::optional<DataVersion> DecodeDataVersion(JsonReader json) {
  return DecodeObject<DataVersion>(
      json, [&](DataVersion& version, std::string_view key) { ReadVersion(json, key, version); });
}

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
    for (const auto& [name, offsets] : table) WriteNumbered(json.Key(name), offsets);
    json.End('}');
  });
}

std::optional<OffsetTable> DecodeOffsets(JsonReader json) {
  return DecodeObject<OffsetTable>(json, [&](OffsetTable& table, std::string_view key) {
    if (key != "offsetTable") return;
    json.Object([&](std::string_view name) { ReadNumbered(json, table[std::string(name)]); });
  });
}

sim::Buffer EncodeDelayOffsets(const DelayOffsets& offsets) {
  return EncodeObject([&](JsonWriter& json) { WriteNumbered(json.Key("offsetTable"), offsets); });
}

std::optional<DelayOffsets> DecodeDelayOffsets(JsonReader json) {
  return DecodeObject<DelayOffsets>(json, [&](DelayOffsets& offsets, std::string_view key) {
    if (key == "offsetTable") ReadNumbered(json, offsets);
  });
}

void WriteBrokerGroup(JsonWriter& json, std::string_view name, const BrokerGroup& group,
                      bool standard_json) {
  json.Begin('{').Key("brokerAddrs").Begin('{');
  for (const auto& [id, address] : group.members) {
    (standard_json ? json.Key(fmt::to_string(id)) : json.BareKey(id)).String(ToString(address));
  }
  json.End('}').Key("brokerName").String(name).Key("cluster").String(group.cluster).End('}');
}

sim::Buffer EncodeRoute(const Route& route, bool standard_json) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("brokerDatas").Begin('[');
    for (const auto& [name, group] : route.brokers) {
      WriteBrokerGroup(json, name, group, standard_json);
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

}  // namespace hotfire::broker
