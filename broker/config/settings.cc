#include "hotfire/broker/config/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace hotfire::broker {
namespace {

constexpr int64_t kJavaIntMax = std::numeric_limits<int32_t>::max();

struct Range {
  int64_t least = 1;
  int64_t most = kJavaIntMax;
};

// Each table calls visit(key, field) or visit(key, field, its range or its names).
template <typename Visit>
void VisitCoreKeys(BrokerSettings& s, Visit& visit) {
  visit("flushDiskType", s.flush_disk_type, std::array{"ASYNC_FLUSH", "SYNC_FLUSH"});
  visit("syncFlushTimeout", s.sync_flush_timeout);
  visit("flushIntervalCommitLog", s.flush_interval_commit_log);
  visit("flushCommitLogLeastPages", s.flush_commit_log_least_pages, Range{0});
  visit("flushCommitLogThoroughInterval", s.flush_commit_log_thorough_interval, Range{0});
  visit("flushIntervalConsumeQueue", s.flush_interval_consume_queue);
  visit("flushConsumeQueueLeastPages", s.flush_consume_queue_least_pages, Range{0});
  visit("flushConsumeQueueThoroughInterval", s.flush_consume_queue_thorough_interval, Range{0});
  visit("flushConsumerOffsetInterval", s.flush_consumer_offset_interval);
  visit("mappedFileSizeCommitLog", s.mapped_file_size_commit_log, Range{512});
  visit("mappedFileSizeConsumeQueue", s.mapped_file_size_consume_queue);
  visit("maxMessageSize", s.max_message_size, Range{1, 15 << 20});
  visit("checkCRCOnRecover", s.check_crc_on_recover);
  visit("maxTransferBytesOnMessageInMemory", s.max_transfer_bytes_on_message_in_memory,
        Range{1, 15 << 20});
  visit("maxTransferCountOnMessageInMemory", s.max_transfer_count_on_message_in_memory);
  visit("brokerRole", s.broker_role, std::array{"ASYNC_MASTER", "SYNC_MASTER", "SLAVE"});
  visit("slaveTimeout", s.slave_timeout);
  visit("totalReplicas", s.total_replicas);
  visit("inSyncReplicas", s.in_sync_replicas);
  visit("minInSyncReplicas", s.min_in_sync_replicas);
  visit("haMaxGapNotInSync", s.ha_max_gap_not_in_sync);
  visit("haSlaveFallbehindMax", s.ha_max_gap_not_in_sync);  // Its name in 4.9.
  visit("haSendHeartbeatInterval", s.ha_send_heartbeat_interval);
  visit("haHousekeepingInterval", s.ha_housekeeping_interval);
  visit("haTransferBatchSize", s.ha_transfer_batch_size, Range{1, 4 << 20});
  visit("slaveReadEnable", s.slave_read_enable);
  visit("registerNameServerPeriod", s.register_name_server_period);
  visit("brokerFastFailureEnable", s.broker_fast_failure_enable);
  visit("waitTimeMillsInSendQueue", s.wait_time_mills_in_send_queue);
  visit("notifyConsumerIdsChangedEnable", s.notify_consumer_ids_changed_enable);
  visit("channelExpiredTimeout", s.channel_expired_timeout);
}

template <typename Visit>
void VisitControllerKeys(BrokerSettings& s, Visit& visit) {
  visit("enableControllerMode", s.enable_controller_mode);
  visit("allAckInSyncStateSet", s.all_ack_in_sync_state_set);
  visit("haMaxTimeSlaveNotCatchup", s.ha_max_time_slave_not_catchup);
  visit("checkSyncStateSetPeriod", s.check_sync_state_set_period);
  visit("syncBrokerMetadataPeriod", s.sync_broker_metadata_period);
  visit("syncControllerMetadataPeriod", s.sync_controller_metadata_period);
  visit("brokerHeartbeatInterval", s.broker_heartbeat_interval);
  visit("controllerHeartBeatTimeoutMills", s.controller_heart_beat_timeout_mills);
  visit("brokerElectionPriority", s.broker_election_priority, Range{0});
  visit("enableElectUncleanMaster", s.enable_elect_unclean_master);
  visit("notifyBrokerRoleChanged", s.notify_broker_role_changed);
  visit("scanNotActiveBrokerInterval", s.scan_not_active_broker_interval);
}

template <typename Visit>
void VisitRetentionKeys(BrokerSettings& s, Visit& visit) {
  visit("fileReservedTime", s.file_reserved_time, Range{0, 1'000'000});
  visit("deleteWhen", s.delete_when);
  visit("diskMaxUsedSpaceRatio", s.disk_max_used_space_ratio, Range{0});
  visit("diskSpaceCleanForciblyRatio", s.disk_space_clean_forcibly_ratio, Range{0});
  visit("diskSpaceWarningLevelRatio", s.disk_space_warning_level_ratio, Range{0});
  visit("cleanFileForciblyEnable", s.clean_file_forcibly_enable);
  visit("cleanResourceInterval", s.clean_resource_interval);
  visit("deleteFileBatchMax", s.delete_file_batch_max);
  visit("messageIndexEnable", s.message_index_enable);
  visit("maxHashSlotNum", s.max_hash_slot_num);
  visit("maxIndexNum", s.max_index_num, Range{2});
}

template <typename Visit>
void VisitDeliveryKeys(BrokerSettings& s, Visit& visit) {
  visit("brokerPermission", s.broker_permission, Range{0, 7});
  visit("autoCreateTopicEnable", s.auto_create_topic_enable);
  visit("defaultTopicQueueNums", s.default_topic_queue_nums, Range{1, 1024});
  visit("autoCreateSubscriptionGroup", s.auto_create_subscription_group);
  visit("enablePropertyFilter", s.enable_property_filter);
  visit("traceTopicEnable", s.trace_topic_enable);
  visit("useServerSideResetOffset", s.use_server_side_reset_offset);
  visit("transactionTimeOut", s.transaction_time_out, Range{0});
  visit("transactionCheckInterval", s.transaction_check_interval);
  visit("transactionCheckMax", s.transaction_check_max, Range{0});
  visit("transactionOpBatchInterval", s.transaction_op_batch_interval);
  visit("rejectTransactionMessage", s.reject_transaction_message);
  visit("messageDelayLevel", s.message_delay_level);
  visit("flushDelayOffsetInterval", s.flush_delay_offset_interval);
  visit("timerWheelEnable", s.timer_wheel_enable);
  visit("timerPrecisionMs", s.timer_precision_ms);
  visit("timerMaxDelaySec", s.timer_max_delay_sec);
  visit("timerFlushIntervalMs", s.timer_flush_interval_ms);
  visit("recallMessageEnable", s.recall_message_enable);
  visit("defaultMessageRequestMode", s.default_message_request_mode, std::array{"PULL", "POP"});
  visit("reviveQueueNum", s.revive_queue_num, Range{1, 64});
  visit("reviveInterval", s.revive_interval);
  visit("enablePopMessageThreshold", s.enable_pop_message_threshold);
  visit("popInflightMessageThreshold", s.pop_inflight_message_threshold, Range{0});
}

template <typename Visit>
void VisitKeys(BrokerSettings& s, Visit&& visit) {
  VisitCoreKeys(s, visit);
  VisitControllerKeys(s, visit);
  VisitRetentionKeys(s, visit);
  VisitDeliveryKeys(s, visit);
}

template <typename Visit>
void VisitKeys(ClientSettings& s, Visit&& visit) {
  visit("serializeType", s.binary_headers, std::array{"JSON", "ROCKETMQ"});
  visit("pollNameServerInterval", s.poll_name_server_interval);
  visit("heartbeatBrokerInterval", s.heartbeat_broker_interval);
  visit("sendMsgTimeout", s.send_msg_timeout);
  visit("retryTimesWhenSendFailed", s.retry_times_when_send_failed, Range{0, 1000});
  visit("retryAnotherBrokerWhenNotStoreOK", s.retry_another_broker_when_not_store_ok);
  visit("maxMessageSize", s.max_message_size, Range{1, 15 << 20});
  visit("persistConsumerOffsetInterval", s.persist_consumer_offset_interval);
  visit("pullTimeDelayMillsWhenException", s.pull_time_delay_mills_when_exception);
  visit("consumeThreadMin", s.consume_thread_min, Range{1, 1000});
  visit("pullBatchSize", s.pull_batch_size, Range{1, 1024});
  visit("pullThresholdForQueue", s.pull_threshold_for_queue, Range{1, 65535});
  visit("pullThresholdSizeForQueue", s.pull_threshold_size_for_queue, Range{1, 1024});
  visit("consumeConcurrentlyMaxSpan", s.consume_concurrently_max_span, Range{1, 65535});
  visit("retryTimesWhenSendAsyncFailed", s.retry_times_when_send_async_failed, Range{0, 1000});
  visit("compressMsgBodyOverHowmuch", s.compress_msg_body_over_howmuch);
  visit("defaultTopicQueueNums", s.default_topic_queue_nums, Range{1, 1024});
  visit("checkThreadPoolMinSize", s.check_thread_pool_min_size, Range{1, 1000});
  visit("checkRequestHoldMax", s.check_request_hold_max);
  visit("allocateMessageQueueStrategy", s.allocate_message_queue_strategy,
        std::array{"AVG", "AVG_BY_CIRCLE", "CONSISTENT_HASH"});
  visit("consumeTimeout", s.consume_timeout, Range{1, 100'000});
  visit("suspendCurrentQueueTimeMillis", s.suspend_current_queue_time_millis, Range{10, 30'000});
  visit("autoCommitIntervalMillis", s.auto_commit_interval_millis, Range{1'000});
  visit("popInvisibleTime", s.pop_invisible_time, Range{5'000, 300'000});
  visit("popBatchNums", s.pop_batch_nums, Range{1, 32});
}

// Each Parse returns what the setting takes if `text` is not that, and else nothing.
std::string Parse(std::string_view text, int64_t& field, Range range = {}) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  if (!whole || number < range.least || number > range.most) {
    return fmt::format("a whole number from {} to {}", range.least, range.most);
  }
  field = number;
  return "";
}

std::string Parse(std::string_view text, Millis& field, Range range = {}) {
  int64_t count = field.count();
  const std::string takes = Parse(text, count, range);
  field = Millis(count);
  return takes.empty() ? "" : "milliseconds, as " + takes;
}

template <typename Enum, size_t Count>
std::string Parse(std::string_view text, Enum& field, std::array<const char*, Count> names) {
  const auto folded = [](char letter) {
    return letter >= 'a' && letter <= 'z' ? letter - 32 : letter;
  };
  std::string takes;
  for (size_t index = 0; index < Count; ++index) {
    if (std::ranges::equal(text, std::string_view(names[index]), {}, folded, folded)) {
      field = static_cast<Enum>(index);
      return "";
    }
    takes += fmt::format("{}{}", index == 0 ? "" : index + 1 < Count ? ", " : " or ", names[index]);
  }
  return takes;
}

std::string Parse(std::string_view text, bool& field) {
  return Parse(text, field, std::array{"false", "true"});
}

std::string Parse(std::string_view text, std::string& field) {
  field = text;
  return "";
}

std::string Parse(std::string_view text, std::vector<Millis>& field) {
  constexpr std::string_view kUnits = "smhd";
  constexpr std::array<int64_t, 4> kSeconds = {1, 60, 3'600, 86'400};
  std::vector<Millis> levels;
  for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find(' ', begin), text.size());
    const size_t unit = end > begin ? kUnits.find(text[end - 1]) : kUnits.npos;
    int64_t count = 0;
    if (unit == kUnits.npos ||
        !Parse(text.substr(begin, end - begin - 1), count, {0, 100'000}).empty()) {
      return "times such as '1s 5m 2h 1d', with one space between them";
    }
    levels.emplace_back(std::chrono::seconds(count * kSeconds[unit]));
  }
  field = std::move(levels);
  return "";
}

template <typename Settings>
sim::Status SetKey(Settings& settings, std::string_view key, std::string_view value) {
  bool found = false;
  std::string takes;
  VisitKeys(settings, [&](std::string_view name, auto& field, auto... limits) {
    if (name != key) return;
    found = true;
    takes = Parse(value, field, limits...);
  });
  if (!found) return absl::NotFoundError(fmt::format("no setting '{}'", key));
  if (takes.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} takes {}, not '{}'", key, takes, value));
}

template <typename Settings>
std::vector<std::string_view> KeysOf() {
  std::vector<std::string_view> keys;
  Settings settings;
  VisitKeys(settings,
            [&](std::string_view name, const auto&... /*rest*/) { keys.push_back(name); });
  return keys;
}

}  // namespace

std::vector<Millis> DefaultDelayLevels() {
  std::vector<Millis> levels;
  Parse("1s 5s 10s 30s 1m 2m 3m 4m 5m 6m 7m 8m 9m 10m 20m 30m 1h 2h", levels);
  return levels;
}

BrokerSettings BrokerSettings::DefaultsOf(Version version) {
  BrokerSettings settings{.version = VersionTraits::Of(version)};
  settings.transaction_check_interval = settings.version.transaction_check_interval;
  return settings;
}

BrokerSettings::Marks BrokerSettings::DiskMarks() const {
  const BrokerSettings& source = version.reads_disk_marks ? *this : BrokerSettings();
  return {.expire = std::clamp<int64_t>(disk_max_used_space_ratio, 10, 95),
          .force = std::clamp<int64_t>(source.disk_space_clean_forcibly_ratio, 30, 85),
          .refuse = std::clamp<int64_t>(source.disk_space_warning_level_ratio, 35, 90)};
}

sim::Status BrokerSettings::Set(std::string_view key, std::string_view value) {
  return SetKey(*this, key, value);
}
std::vector<std::string_view> BrokerSettings::Keys() { return KeysOf<BrokerSettings>(); }

sim::Status ClientSettings::Set(std::string_view key, std::string_view value) {
  return SetKey(*this, key, value);
}
std::vector<std::string_view> ClientSettings::Keys() { return KeysOf<ClientSettings>(); }

}  // namespace hotfire::broker
