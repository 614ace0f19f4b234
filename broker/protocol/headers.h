// The fields of each request and reply. Their views show the frame that they were parsed from.
#pragma once

#include <cstdint>
#include <string_view>

#include "hotfire/broker/protocol/frame.h"

namespace hotfire::broker {

// Request 310 has one-letter keys.
struct SendHeader {
  static void Fields(auto& self, auto visit) { Named(self, visit, true); }
  static void Named(auto& self, auto visit, bool brief) {
    visit(brief ? "a" : "producerGroup", self.producer_group);
    visit(brief ? "b" : "topic", self.topic);
    visit(brief ? "c" : "defaultTopic", self.default_topic);
    visit(brief ? "d" : "defaultTopicQueueNums", self.default_topic_queues);
    visit(brief ? "e" : "queueId", self.queue_id);
    visit(brief ? "f" : "sysFlag", self.sys_flag);
    visit(brief ? "g" : "bornTimestamp", self.born_timestamp);
    visit(brief ? "h" : "flag", self.flag);
    visit(brief ? "i" : "properties", self.properties, kMayLack);
    visit(brief ? "j" : "reconsumeTimes", self.reconsume_times, kMayLack);
    visit(brief ? "m" : "batch", self.batch, kMayLack);
    visit(brief ? "n" : "bname", self.broker_name, kMayLack);
  }

  std::string_view producer_group;
  std::string_view topic;
  std::string_view default_topic = "TBW102";
  int32_t default_topic_queues = 4;
  int32_t queue_id = 0;
  int32_t sys_flag = 0;
  int64_t born_timestamp = 0;
  int32_t flag = 0;
  std::string_view properties;
  int32_t reconsume_times = 0;
  bool batch = false;
  std::string_view broker_name;
};

// Request 10 spells them out.
struct SendV1Header : SendHeader {
  static void Fields(auto& self, auto visit) { Named(self, visit, false); }
};

struct SendReply {
  static void Fields(auto& self, auto visit) {
    visit("msgId", self.offset_id);
    visit("queueId", self.queue_id);
    visit("queueOffset", self.queue_offset);
  }

  std::string_view offset_id;
  int32_t queue_id = 0;
  int64_t queue_offset = 0;
};

// Of the requests for a queue's least and greatest offset.
struct QueueHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("queueId", self.queue_id);
    visit("bname", self.broker_name, kMayLack);
  }

  std::string_view topic;
  int32_t queue_id = 0;
  std::string_view broker_name;
};

struct QueryOffsetHeader {
  static void Fields(auto& self, auto visit) {
    visit("consumerGroup", self.group);
    QueueHeader::Fields(self.queue, visit);
  }

  std::string_view group;
  QueueHeader queue;
};

struct UpdateOffsetHeader {
  static void Fields(auto& self, auto visit) {
    QueryOffsetHeader::Fields(self, visit);
    visit("commitOffset", self.commit_offset);
  }

  std::string_view group;
  QueueHeader queue;
  int64_t commit_offset = 0;
};

struct OffsetReply {
  static void Fields(auto& self, auto visit) { visit("offset", self.offset); }

  int64_t offset = 0;
};

struct PullHeader {
  static constexpr int32_t kCommits = 1;
  static constexpr int32_t kSuspends = 2;
  static constexpr int32_t kHasSubscription = 4;

  static void Fields(auto& self, auto visit) {
    UpdateOffsetHeader::Fields(self, visit);
    visit("queueOffset", self.queue_offset);
    visit("maxMsgNums", self.max_messages);
    visit("sysFlag", self.sys_flag);
    visit("suspendTimeoutMillis", self.suspend_millis);
    visit("subVersion", self.subscription_version);
    visit("expressionType", self.expression_type, kMayLack);
    visit("subscription", self.subscription, kMayLack);
  }

  std::string_view group;
  QueueHeader queue;
  int64_t commit_offset = 0;
  int64_t queue_offset = 0;
  int32_t max_messages = 0;
  int32_t sys_flag = 0;
  int64_t suspend_millis = 0;
  int64_t subscription_version = 0;
  std::string_view expression_type;
  std::string_view subscription;
};

struct PullReply {
  static void Fields(auto& self, auto visit) {
    visit("nextBeginOffset", self.next_offset);
    visit("minOffset", self.min_offset);
    visit("maxOffset", self.max_offset);
    visit("suggestWhichBrokerId", self.suggested_broker);
  }

  int64_t next_offset = 0;
  int64_t min_offset = 0;
  int64_t max_offset = 0;
  int64_t suggested_broker = 0;
};

// Of the request for a group's members, and of the notice that they changed.
struct GroupHeader {
  static void Fields(auto& self, auto visit) { visit("consumerGroup", self.group); }

  std::string_view group;
};

struct UnregisterClientHeader {
  static void Fields(auto& self, auto visit) {
    visit("clientID", self.client_id);
    visit("producerGroup", self.producer_group, kMayLack);
    visit("consumerGroup", self.consumer_group, kMayLack);
  }

  std::string_view client_id;
  std::string_view producer_group;
  std::string_view consumer_group;
};

struct UnregisterBrokerHeader {
  static void Fields(auto& self, auto visit) {
    visit("brokerName", self.name);
    visit("brokerAddr", self.address);
    visit("clusterName", self.cluster);
    visit("brokerId", self.id);
  }

  std::string_view name;
  std::string_view address;
  std::string_view cluster;
  int64_t id = 0;
};

struct RegisterBrokerHeader {
  static void Fields(auto& self, auto visit) {
    UnregisterBrokerHeader::Fields(self.broker, visit);
    visit("haServerAddr", self.replication_address);
    visit("compressed", self.compressed);
    visit("bodyCrc32", self.body_crc);
  }

  UnregisterBrokerHeader broker;
  std::string_view replication_address;
  bool compressed = false;
  int32_t body_crc = 0;  // Zero is unchecked.
};

// Tells a slave where its master is, if the nameserver knows.
struct RegisterBrokerReply {
  static void Fields(auto& self, auto visit) {
    visit("masterAddr", self.master_address, kMayLack);
    visit("haServerAddr", self.replication_address, kMayLack);
  }

  std::string_view master_address;
  std::string_view replication_address;
};

struct RouteHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("acceptStandardJsonOnly", self.standard_json, kMayLack);
  }

  std::string_view topic;
  bool standard_json = false;
};

}  // namespace hotfire::broker
