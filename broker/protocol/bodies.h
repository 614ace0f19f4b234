// The JSON bodies of requests and replies. The topic and offset tables are also the broker's
// config files. Each Decode yields none if the text is malformed.
#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/json.h"
#include "hotfire/sim/runtime/address.h"

namespace hotfire::broker {

// Sorted, so that iteration is the same in every run, and searchable by std::string_view.
struct NameLess {
  using is_transparent = void;
  bool operator()(std::string_view one, std::string_view other) const {
    // Most names differ in their first byte, which is compared without a call.
    if (one.empty() || other.empty() || one.front() == other.front()) return one < other;
    return std::char_traits<char>::lt(one.front(), other.front());
  }
};
template <typename Value>
using ByName = absl::btree_map<std::string, Value, NameLess>;

// The attribute message.type. Only the client enforces it.
enum class MessageType : uint8_t { kUnspecified, kNormal, kFifo, kDelay, kTransaction };

// "FIFO" and so on. Any other name, such as MIXED, parses as kUnspecified.
std::string_view NameOf(MessageType type);
MessageType ParseMessageType(std::string_view name);

struct TopicConfig {
  static constexpr int32_t kInheritable = 1;
  static constexpr int32_t kWritable = 2;
  static constexpr int32_t kReadable = 4;

  bool operator==(const TopicConfig&) const = default;

  int32_t read_queues = 0;
  int32_t write_queues = 0;
  int32_t permissions = kReadable | kWritable;
  MessageType type =
      MessageType::kUnspecified;  // Routes carry neither it nor what follows the flag.
  int32_t sys_flag = 0;
  bool order = false;
  bool multi_tag = false;
  ByName<std::string> other_attributes;
};

// The reply to request 351.
sim::Buffer EncodeTopicConfig(std::string_view name, const TopicConfig& config);
std::optional<TopicConfig> DecodeTopicConfig(JsonReader json);

// Tells one state of a table from another.
struct DataVersion {
  bool operator==(const DataVersion&) const = default;

  int64_t version_counter = 0;
  int64_t version_timestamp = 0;
  int64_t state_version = 0;  // In controller mode, the master epoch that the broker knows.
};

sim::Buffer EncodeDataVersion(const DataVersion& version);
std::optional<DataVersion> DecodeDataVersion(JsonReader json);

struct TopicTable : DataVersion {
  bool operator==(const TopicTable&) const = default;

  ByName<TopicConfig> topics;
};

sim::Buffer EncodeTopics(const TopicTable& table);
std::optional<TopicTable> DecodeTopics(JsonReader json);
// The same table, as a broker's registration wraps it.
sim::Buffer EncodeRegistration(const TopicTable& table);
std::optional<TopicTable> DecodeRegistration(JsonReader json);

// By "topic@group", then by queue id.
using OffsetTable = ByName<absl::btree_map<int32_t, int64_t>>;

sim::Buffer EncodeOffsets(const OffsetTable& table);
std::optional<OffsetTable> DecodeOffsets(JsonReader json);

// By delay level.
using DelayOffsets = absl::btree_map<int32_t, int64_t>;

sim::Buffer EncodeDelayOffsets(const DelayOffsets& offsets);
std::optional<DelayOffsets> DecodeDelayOffsets(JsonReader json);

struct BrokerGroup {
  bool operator==(const BrokerGroup&) const = default;

  std::string cluster;
  absl::btree_map<int64_t, sim::Address> members;  // By broker id.
};

// Standard JSON has its ids in quotes.
void WriteBrokerGroup(JsonWriter& json, std::string_view name, const BrokerGroup& group,
                      bool standard_json);

// Where one topic lives. Both maps are by broker name.
struct Route {
  bool operator==(const Route&) const = default;

  ByName<BrokerGroup> brokers;
  ByName<TopicConfig> queues;
};

sim::Buffer EncodeRoute(const Route& route, bool standard_json);
std::optional<Route> DecodeRoute(JsonReader json);

struct QueueName {
  auto operator<=>(const QueueName&) const = default;
  QueueHeader header() const { return {topic, id, broker}; }

  std::string topic;
  std::string broker;
  int32_t id = 0;
};

JsonWriter& WriteQueue(JsonWriter& json, const QueueName& queue);

// Of the requests to lock and to unlock.
struct LockRequest {
  bool operator==(const LockRequest&) const = default;

  std::string group;
  std::string client_id;
  std::vector<QueueName> queues;
};

sim::Buffer EncodeLockRequest(const LockRequest& request);
std::optional<LockRequest> DecodeLockRequest(JsonReader json);
sim::Buffer EncodeLockedQueues(const std::vector<QueueName>& queues);
std::optional<std::vector<QueueName>> DecodeLockedQueues(JsonReader json);

// Of a reset, and of a broadcasting consumer's own file.
using QueueOffsets = absl::btree_map<QueueName, int64_t>;

void WriteQueueOffsets(JsonWriter& json, const QueueOffsets& offsets);
sim::Buffer EncodeQueueOffsets(const QueueOffsets& offsets);
std::optional<QueueOffsets> DecodeQueueOffsets(JsonReader json);

// A consumer group's settings on a broker.
struct GroupConfig {
  bool operator==(const GroupConfig&) const = default;

  std::string name;
  bool consume_enable = true;
  int32_t retry_max_times = 16;
  int32_t retry_queues = 1;
  bool broadcast_enable = true;
  bool notifies_members = true;
  int32_t sys_flag = 0;
  // These are only kept, for tools to read.
  bool from_min_enable = true;
  bool orderly = false;
  int32_t broker_id = 0;
  int32_t broker_id_when_slow = 1;
  int32_t timeout_minutes = 15;
};

sim::Buffer EncodeGroupConfig(const GroupConfig& config);
std::optional<GroupConfig> DecodeGroupConfig(JsonReader json);

using GroupTable = ByName<GroupConfig>;

sim::Buffer EncodeGroups(const GroupTable& groups);
std::optional<GroupTable> DecodeGroups(JsonReader json);

enum class FilterType : uint8_t { kTag, kSql92 };

// "TAG" or "SQL92". Any other name parses as kTag.
std::string_view NameOf(FilterType type);
FilterType ParseFilterType(std::string_view name);

// The tags of "a || b". "*" has none.
std::vector<std::string_view> SplitTags(std::string_view expression);

struct Subscription {
  bool operator==(const Subscription&) const = default;

  std::string topic;
  std::string expression = "*";
  int64_t version = 0;
  FilterType type = FilterType::kTag;
};

void WriteSubscription(JsonWriter& json, const Subscription& subscription);

struct Heartbeat {
  struct Consumer {
    bool operator==(const Consumer&) const = default;

    std::string group;
    bool from_first = false;
    std::vector<Subscription> subscriptions;
    bool broadcasting = false;
    bool pulls = false;  // CONSUME_ACTIVELY.
    bool pops = false;
    bool from_timestamp = false;
  };

  bool operator==(const Heartbeat&) const = default;

  std::string client_id;
  std::vector<std::string> producer_groups;
  std::vector<Consumer> consumers;
  // A client that sets this may leave its subscriptions out while they stay the same.
  int64_t fingerprint = 0;
  bool without_subscriptions = false;
};

// The members of an object that say how a group consumes.
void WriteManner(JsonWriter& json, const Heartbeat::Consumer& consumer);
sim::Buffer EncodeHeartbeat(const Heartbeat& heartbeat);
std::optional<Heartbeat> DecodeHeartbeat(JsonReader json);

// Of request 46. It names no topic if there is nothing to check.
std::optional<Subscription> DecodeSubscriptionCheck(JsonReader json);

sim::Buffer EncodeConsumerList(const std::vector<std::string>& client_ids);
std::optional<std::vector<std::string>> DecodeConsumerList(JsonReader json);

}  // namespace hotfire::broker
