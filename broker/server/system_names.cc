#include "hotfire/broker/server/system_names.h"

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kSelfTest = "SELF_TEST_TOPIC";
constexpr std::string_view kOffsetMoved = "OFFSET_MOVED_EVENT";
constexpr std::string_view kTrace = "RMQ_SYS_TRACE_TOPIC";

constexpr std::array kClosedToSends = {topic::kSchedule,  topic::kHalf, topic::kOp,
                                       topic::kAbandoned, kSelfTest,    kOffsetMoved};

constexpr auto kGroups = std::to_array<std::string_view>(
    {"TOOLS_CONSUMER", "FILTERSRV_CONSUMER", "SELF_TEST_C_GROUP", "CID_ONS-HTTP-PROXY",
     "CID_ONSAPI_PULL", "CID_ONSAPI_PERMISSION", "CID_ONSAPI_OWNER", "CID_RMQ_SYS_TRANS"});

}  // namespace

bool IsSystemTopic(std::string_view name) {
  return std::ranges::count(kClosedToSends, name) > 0 || name.starts_with("rmq_sys_");
}

ByName<TopicConfig> BuiltInTopics(const BrokerOptions& options) {
  constexpr int32_t kUsual = TopicConfig::kReadable | TopicConfig::kWritable;
  constexpr int32_t kAll = kUsual | TopicConfig::kInheritable;
  const BrokerSettings& settings = options.settings;
  ByName<TopicConfig> topics;
  const auto add = [&](std::string_view name, int64_t queues, int32_t permissions) {
    const auto count = static_cast<int32_t>(queues);
    topics[std::string(name)] = {count, count, permissions};
  };
  add(kSelfTest, 1, kUsual);
  add(kOffsetMoved, 1, kUsual);
  add("BenchmarkTest", 1'024, kUsual);
  add(topic::kSchedule, 18, kUsual);  // However many levels there are.
  add(options.cluster, 16, kAll);
  add(options.name, 1, kAll);
  add(options.cluster + "_REPLY_TOPIC", 1, kUsual);
  if (settings.auto_create_topic_enable) {
    add(topic::kAutoCreate, settings.default_topic_queue_nums, kAll);
  }
  if (settings.trace_topic_enable) add(kTrace, 1, kUsual);
  if (!settings.version.lists_inner_topics) return topics;
  add(topic::kHalf, 1, kUsual);
  add(topic::kOp, 1, kUsual);
  add("rmq_sys_REVIVE_LOG_" + options.cluster, settings.revive_queue_num, kUsual);
  add("rmq_sys_SYNC_BROKER_MEMBER_" + options.name, 1, TopicConfig::kInheritable);
  if (settings.timer_wheel_enable) add(topic::kTimer, 1, kUsual);
  return topics;
}

std::span<const std::string_view> BuiltInGroups() { return kGroups; }

Names ReservedTopics(const BrokerOptions& options) {
  Names names{std::string(topic::kAutoCreate), std::string(kTrace), "CHECKPOINT_TOPIC"};
  for (const std::string_view name : kClosedToSends) names.emplace(name);
  for (const auto& [name, config] : BuiltInTopics(options)) names.insert(name);
  return names;
}

}  // namespace hotfire::broker
