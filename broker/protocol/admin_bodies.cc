#include "hotfire/broker/protocol/admin_bodies.h"

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {
namespace {

void WriteNames(JsonWriter& json, const Names& names) {
  json.Begin('[');
  for (const std::string& name : names) json.String(name);
  json.End(']');
}

}  // namespace

sim::Buffer EncodeTopicList(const Names& topics, std::string_view broker_address) {
  return EncodeObject([&](JsonWriter& json) {
    if (!broker_address.empty()) json.Key("brokerAddr").String(broker_address);
    WriteNames(json.Key("topicList"), topics);
  });
}

sim::Buffer EncodeGroupList(const Names& groups) {
  return EncodeObject([&](JsonWriter& json) { WriteNames(json.Key("groupList"), groups); });
}

sim::Buffer EncodeValues(const ByName<std::string>& values) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("table").Begin('{');
    for (const auto& [key, value] : values) json.Key(key).String(value);
    json.End('}');
  });
}

sim::Buffer EncodeClusters(const ByName<BrokerGroup>& groups) {
  return EncodeObject([&](JsonWriter& json) {
    ByName<Names> clusters;
    json.Key("brokerAddrTable").Begin('{');
    for (const auto& [name, group] : groups) {
      WriteBrokerGroup(json.Key(name), name, group, false);
      clusters[group.cluster].insert(name);
    }
    json.End('}').Key("clusterAddrTable").Begin('{');
    for (const auto& [cluster, names] : clusters) WriteNames(json.Key(cluster), names);
    json.End('}');
  });
}

sim::Buffer EncodeGroupMembers(std::string_view name, const BrokerGroup& group) {
  return EncodeObject([&](JsonWriter& json) {
    WriteBrokerGroup(json.Key("brokerMemberGroup"), name, group, false);
  });
}

sim::Buffer EncodeTopicStats(std::span<const QueueStats> queues) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("offsetTable").Begin('{');
    for (const QueueStats& stats : queues) {
      WriteQueue(json, stats.queue).Colon().Begin('{');
      json.Key("lastUpdateTimestamp").Integer(stats.last_stored);
      json.Key("maxOffset").Integer(stats.max).Key("minOffset").Integer(stats.min).End('}');
    }
    json.End('}');
  });
}

sim::Buffer EncodeConsumeStats(std::span<const QueueProgress> queues) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("offsetTable").Begin('{');
    for (const QueueProgress& progress : queues) {
      WriteQueue(json, progress.queue).Colon().Begin('{');
      json.Key("brokerOffset").Integer(progress.max);
      json.Key("consumerOffset").Integer(progress.committed);
      json.Key("lastTimestamp").Integer(progress.last_stored);
      json.Key("pullOffset").Integer(progress.pulled).End('}');
    }
    json.End('}');
  });
}

sim::Buffer EncodeMemberOffsets(const ByName<QueueOffsets>& members) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("consumerTable").Begin('{');
    for (const auto& [client_id, offsets] : members)
      WriteQueueOffsets(json.Key(client_id), offsets);
    json.End('}');
  });
}

sim::Buffer EncodeConnections(std::span<const ClientInfo> clients,
                              const Heartbeat::Consumer* consumer) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("connectionSet").Begin('[');
    for (const ClientInfo& client : clients) {
      json.Begin('{').Key("clientAddr").String(ToString(client.address));
      json.Key("clientId").String(client.id).Key("language").String(client.language);
      json.Key("version").Integer(client.version).End('}');
    }
    json.End(']');
    if (consumer == nullptr) return;
    WriteManner(json, *consumer);
    json.Key("subscriptionTable").Begin('{');
    for (const Subscription& subscription : consumer->subscriptions) {
      WriteSubscription(json.Key(subscription.topic), subscription);
    }
    json.End('}');
  });
}

}  // namespace hotfire::broker
