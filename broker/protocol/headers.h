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
    visit(brief ? "l" : "maxReconsumeTimes", self.max_reconsume_times, kMayLack);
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
  std::optional<int32_t> max_reconsume_times;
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
    visit("MSG_REGION", self.region, kMayLack);
    visit("TRACE_ON", self.trace_on, kMayLack);
    visit("transactionId", self.unique_key, kMayLack);
    visit("recallHandle", self.recall_handle, kMayLack);
  }

  std::string_view offset_id;
  int32_t queue_id = 0;
  int64_t queue_offset = 0;
  std::string_view region;
  bool trace_on = false;
  std::string_view unique_key;
  std::string_view recall_handle;  // Of a message that waits for a timer.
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
    visit("topicSysFlag", self.topic_sys_flag, kMayLack);
    visit("groupSysFlag", self.group_sys_flag, kMayLack);
  }

  int64_t next_offset = 0;
  int64_t min_offset = 0;
  int64_t max_offset = 0;
  int64_t suggested_broker = 0;
  std::optional<int32_t> topic_sys_flag;
  std::optional<int32_t> group_sys_flag;
};

// Of the request for a group's members, and of the notice that they changed.
struct GroupHeader {
  static void Fields(auto& self, auto visit) { visit("consumerGroup", self.group); }

  std::string_view group;
};

struct SendBackHeader {
  static void Fields(auto& self, auto visit) {
    visit("offset", self.log_offset);
    visit("group", self.group);
    visit("delayLevel", self.delay_level);
    visit("originMsgId", self.origin_id, kMayLack);
    visit("originTopic", self.origin_topic, kMayLack);
    visit("maxReconsumeTimes", self.max_reconsume_times, kMayLack);
    visit("bname", self.broker_name, kMayLack);
  }

  int64_t log_offset = 0;
  std::string_view group;
  int32_t delay_level = 0;  // Zero leaves it to the broker. Below zero means the dead-letter queue.
  std::string_view origin_id;
  std::string_view origin_topic;
  std::optional<int32_t> max_reconsume_times;  // None leaves it to the group's retryMaxTimes.
  std::string_view broker_name;
};

// Names a half message. It is the whole header of a check, whose body is that record.
struct HalfHeader {
  static void Fields(auto& self, auto visit) {
    visit("tranStateTableOffset", self.queue_offset);
    visit("commitLogOffset", self.log_offset);
    visit("msgId", self.message_id, kMayLack);
    visit("transactionId", self.transaction_id, kMayLack);
    visit("bname", self.broker_name, kMayLack);
  }

  int64_t queue_offset = 0;
  int64_t log_offset = 0;
  std::string_view message_id;  // Its UNIQ_KEY.
  std::string_view transaction_id;
  std::string_view broker_name;
};

struct EndTransactionHeader {
  static constexpr int32_t kUnknown = 0;
  static constexpr int32_t kCommit = 8;
  static constexpr int32_t kRollback = 12;

  static void Fields(auto& self, auto visit) {
    visit("producerGroup", self.producer_group);
    visit("commitOrRollback", self.outcome);
    visit("fromTransactionCheck", self.from_check);
    HalfHeader::Fields(self.half, visit);
  }

  std::string_view producer_group;
  int32_t outcome = kUnknown;
  bool from_check = false;
  HalfHeader half;
};

struct QueryByKeyHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("key", self.key);
    visit("maxNum", self.most);
    visit("beginTimestamp", self.begin);
    visit("endTimestamp", self.end);
    visit("_UNIQUE_KEY_QUERY", self.unique, kMayLack);
  }

  std::string_view topic;
  std::string_view key;
  int32_t most = 0;
  int64_t begin = 0;
  int64_t end = 0;
  bool unique = false;  // `most` is then up to the broker.
};

struct QueryByKeyReply {
  static void Fields(auto& self, auto visit) {
    visit("indexLastUpdateTimestamp", self.index_time);
    visit("indexLastUpdatePhyoffset", self.index_offset);
  }

  int64_t index_time = 0;
  int64_t index_offset = 0;
};

struct ViewByIdHeader {
  static void Fields(auto& self, auto visit) { visit("offset", self.log_offset); }

  int64_t log_offset = 0;
};

struct SearchByTimeHeader {
  static void Fields(auto& self, auto visit) {
    QueueHeader::Fields(self.queue, visit);
    visit("timestamp", self.timestamp);
    visit("boundaryType", self.boundary, kMayLack);
  }

  QueueHeader queue;
  int64_t timestamp = 0;
  std::string_view boundary;  // "UPPER" asks for the last offset at or before the time.
};

// Of the request to a broker, and of the one that it makes of consumers.
struct ResetOffsetsHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("group", self.group);
    visit("timestamp", self.timestamp);
    visit("isForce", self.force);
    visit("queueId", self.queue_id, kMayLack);
    visit("offset", self.offset, kMayLack);
  }

  std::string_view topic;
  std::string_view group;
  int64_t timestamp = 0;
  bool force = true;                // An offset may also move forward.
  std::optional<int32_t> queue_id;  // None, or below zero, is every queue.
  std::string_view offset;          // For one queue, in place of the time, unless it is -1.
};

// Of the requests to delete a topic, and for its config.
struct TopicHeader {
  static void Fields(auto& self, auto visit) { visit("topic", self.topic); }

  std::string_view topic;
};

// It also changes a topic that exists.
struct CreateTopicHeader {
  static void Fields(auto& self, auto visit) {
    visit("topic", self.topic);
    visit("defaultTopic", self.default_topic);
    visit("readQueueNums", self.read_queues);
    visit("writeQueueNums", self.write_queues);
    visit("perm", self.permissions);
    visit("topicFilterType", self.filter_type);
    visit("order", self.order);
    visit("attributes", self.attributes, kMayLack);
    visit("topicSysFlag", self.sys_flag, kMayLack);
  }

  std::string_view topic;
  std::string_view default_topic = "TBW102";
  int32_t read_queues = 0;
  int32_t write_queues = 0;
  int32_t permissions = 6;
  std::string_view filter_type = "SINGLE_TAG";
  bool order = false;
  std::string_view attributes;  // "+message.type=FIFO"
  int32_t sys_flag = 0;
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
