// The fields of the requests that only Apache's clients and tools make. See headers.h.
#pragma once

#include "hotfire/broker/protocol/headers.h"

namespace hotfire::broker {

struct HeartbeatReply {
  static void Fields(auto& self, auto visit) {
    visit("IS_SUPPORT_HEART_BEAT_V2", self.takes_brief_ones);
    visit("IS_SUB_CHANGE", self.wants_subscriptions);
  }

  bool takes_brief_ones = true;
  bool wants_subscriptions = true;
};

struct FullQueryOffsetHeader : QueryOffsetHeader {
  static void Fields(auto& self, auto visit) {
    QueryOffsetHeader::Fields(self, visit);
    visit("setZeroIfNotFound", self.zero_if_not_found, kMayLack);
  }

  bool zero_if_not_found = true;
};

// Of a pull that is refused with code 16.
struct ForbiddenReply {
  static constexpr int32_t kBroker = 1;
  static constexpr int32_t kGroup = 2;
  static constexpr int32_t kTopic = 3;
  static constexpr int32_t kBroadcasting = 4;

  static void Fields(auto& self, auto visit) { visit("forbiddenType", self.type); }

  int32_t type = 0;
};

// Takes a responder's message to the client that waits for it.
struct PushReplyHeader {
  static void Fields(auto& self, auto visit) {
    SendV1Header::Fields(self.sent, visit);
    visit("reconsumeTimes", self.reconsume_times);
    visit("unitMode", self.unit_mode);
    visit("bornHost", self.born_host);
    visit("storeHost", self.store_host);
    visit("storeTimestamp", self.store_timestamp);
  }

  SendHeader sent;
  int32_t reconsume_times = 0;  // Apache's client needs it even when it is zero.
  bool unit_mode = false;
  std::string_view born_host;
  std::string_view store_host;
  int64_t store_timestamp = 0;
};

struct RecallHeader {
  static void Fields(auto& self, auto visit) {
    visit("producerGroup", self.producer_group, kMayLack);
    visit("topic", self.topic);
    visit("recallHandle", self.handle);
  }

  std::string_view producer_group;
  std::string_view topic;
  std::string_view handle;
};

struct RecallReply {
  static void Fields(auto& self, auto visit) {
    visit("msgId", self.unique_key);
    visit("MSG_REGION", self.region);
  }

  std::string_view unique_key;
  std::string_view region;
};

struct TimeReply {
  static void Fields(auto& self, auto visit) { visit("timestamp", self.timestamp); }

  int64_t timestamp = 0;
};

// Of the requests for a group's config and for its topics.
struct NamedGroupHeader {
  static void Fields(auto& self, auto visit) { visit("group", self.group); }

  std::string_view group;
};

struct DeleteGroupHeader {
  static void Fields(auto& self, auto visit) {
    visit("groupName", self.group);
    visit("cleanOffset", self.with_offsets, kMayLack);
  }

  std::string_view group;
  bool with_offsets = false;
};

struct ProducerGroupHeader {
  static void Fields(auto& self, auto visit) { visit("producerGroup", self.group); }

  std::string_view group;
};

struct ConsumeStatsHeader {
  static void Fields(auto& self, auto visit) {
    visit("consumerGroup", self.group);
    visit("topic", self.topic, kMayLack);
    visit("topicList", self.topics, kMayLack);
  }

  std::string_view group;
  std::string_view topic;   // With neither, each topic for which the group has offsets.
  std::string_view topics;  // "a;b"
};

// Of a request for one member's running state, or that it consume a message now. The broker passes
// both on.
struct MemberHeader {
  static void Fields(auto& self, auto visit) {
    visit("consumerGroup", self.group);
    visit("clientId", self.client_id);
    visit("jstackEnable", self.with_stacks, kMayLack);
    visit("msgId", self.offset_id, kMayLack);
    visit("topic", self.topic, kMayLack);
    visit("brokerName", self.broker_name, kMayLack);
  }

  std::string_view group;
  std::string_view client_id;
  bool with_stacks = false;
  std::string_view offset_id;
  std::string_view topic;
  std::string_view broker_name;
};

// Of the request for the offsets that members hold, and of the one that the broker makes of each.
struct MemberOffsetsHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("group", self.group);
    visit("clientAddr", self.client_id, kMayLack);
  }

  std::string_view topic;
  std::string_view group;
  std::string_view client_id;  // Empty is every member.
};

struct DeleteRouteHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("clusterName", self.cluster, kMayLack);
  }

  std::string_view topic;
  std::string_view cluster;  // Empty is every cluster.
};

struct ClusterHeader {
  static void Fields(auto& self, auto visit) { visit("cluster", self.cluster); }

  std::string_view cluster;
};

// Of the requests to a nameserver about one group of brokers.
struct NamedBrokersHeader {
  static void Fields(auto& self, auto visit) {
    visit("brokerName", self.name);
    visit("clusterName", self.cluster, kMayLack);
    visit("brokerAddr", self.address, kMayLack);
  }

  std::string_view name;
  std::string_view cluster;
  std::string_view address;
};

struct WritePermissionReply {
  static void Fields(auto& self, auto visit) {
    visit("wipeTopicCount", self.wiped, kMayLack);
    visit("addTopicCount", self.added, kMayLack);
  }

  std::optional<int32_t> wiped;
  std::optional<int32_t> added;
};

struct DataVersionReply {
  static void Fields(auto& self, auto visit) { visit("changed", self.changed); }

  bool changed = false;
};

// Of the requests to a nameserver's store of keys and values.
struct ValueHeader {
  static void Fields(auto& self, auto visit) {
    visit("namespace", self.space);
    visit("key", self.key, kMayLack);
    visit("value", self.value, kMayLack);
  }

  std::string_view space;
  std::string_view key;
  std::string_view value;
};

struct ValueReply {
  static void Fields(auto& self, auto visit) { visit("value", self.value); }

  std::string_view value;
};

}  // namespace hotfire::broker
