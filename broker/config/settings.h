// The broker's and the client's settings, with Apache RocketMQ's names and defaults.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/broker/config/version.h"
#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::broker {

enum class FlushDiskType { kAsyncFlush, kSyncFlush };
enum class BrokerRole { kAsyncMaster, kSyncMaster, kSlave };

enum class RequestMode { kPull, kPop };

enum class Allocation { kAverage, kCircle, kConsistentHash };

using Millis = std::chrono::milliseconds;

std::vector<Millis> DefaultDelayLevels();

// The keys of broker.conf.
struct BrokerSettings {
  // Takes a key in Apache's spelling, with times in milliseconds. Fails with kNotFound for a key
  // that is not here, and kInvalidArgument, saying what it takes, for a bad value.
  sim::Status Set(std::string_view key, std::string_view value);
  static std::vector<std::string_view> Keys();
  static BrokerSettings DefaultsOf(Version version);

  // The disk usage, in percent, above which each thing happens.
  struct Marks {
    int64_t expire;  // Expired files go at any hour.
    int64_t force;   // Unexpired files go too.
    int64_t refuse;  // Puts are refused, until usage is back at `force`.
  };
  Marks DiskMarks() const;

  VersionTraits version;

  FlushDiskType flush_disk_type = FlushDiskType::kAsyncFlush;
  Millis sync_flush_timeout{5'000};
  Millis flush_interval_commit_log{500};
  int64_t flush_commit_log_least_pages = 4;
  Millis flush_commit_log_thorough_interval{10'000};
  Millis flush_interval_consume_queue{1'000};
  int64_t flush_consume_queue_least_pages = 2;
  Millis flush_consume_queue_thorough_interval{60'000};
  Millis flush_consumer_offset_interval{5'000};

  int64_t mapped_file_size_commit_log = 1 << 30;
  int64_t mapped_file_size_consume_queue = 6'000'000;
  int64_t max_message_size = 4 << 20;
  bool check_crc_on_recover = true;
  int64_t max_transfer_bytes_on_message_in_memory = 256 << 10;
  int64_t max_transfer_count_on_message_in_memory = 32;

  BrokerRole broker_role = BrokerRole::kAsyncMaster;
  Millis slave_timeout{3'000};
  int64_t total_replicas = 1;        // As in Apache, it does not set the count of copies.
  int64_t min_in_sync_replicas = 1;  // Only in controller mode.
  int64_t in_sync_replicas = 1;
  int64_t ha_max_gap_not_in_sync = 256 << 20;
  Millis ha_send_heartbeat_interval{5'000};
  Millis ha_housekeeping_interval{20'000};
  int64_t ha_transfer_batch_size = 32 << 10;
  bool slave_read_enable = false;

  bool enable_controller_mode = false;
  bool all_ack_in_sync_state_set = false;
  Millis ha_max_time_slave_not_catchup{15'000};
  Millis check_sync_state_set_period{5'000};
  Millis sync_broker_metadata_period{5'000};
  Millis sync_controller_metadata_period{10'000};
  Millis broker_heartbeat_interval{1'000};
  Millis controller_heart_beat_timeout_mills{10'000};
  int64_t broker_election_priority = INT32_MAX;
  // The controllers' own.
  bool enable_elect_unclean_master = false;
  bool notify_broker_role_changed = true;
  Millis scan_not_active_broker_interval{5'000};

  Millis register_name_server_period{30'000};
  bool broker_fast_failure_enable = true;
  Millis wait_time_mills_in_send_queue{200};
  bool notify_consumer_ids_changed_enable = true;
  Millis channel_expired_timeout{120'000};

  int64_t file_reserved_time = 72;  // Hours.
  std::string delete_when = "04";   // Hours of the day, separated by ';'. The time zone is UTC.
  // Percentages, as written. DiskMarks() gives those in effect.
  int64_t disk_max_used_space_ratio = 75;
  int64_t disk_space_clean_forcibly_ratio = 85;
  int64_t disk_space_warning_level_ratio = 90;
  bool clean_file_forcibly_enable = true;
  Millis clean_resource_interval{10'000};
  int64_t delete_file_batch_max = 10;

  bool message_index_enable = true;
  int64_t max_hash_slot_num = 5'000'000;
  int64_t max_index_num = 20'000'000;

  int64_t broker_permission = 6;
  bool auto_create_topic_enable = true;
  int64_t default_topic_queue_nums = 8;
  bool auto_create_subscription_group = true;
  bool enable_property_filter = false;
  bool trace_topic_enable = false;
  bool use_server_side_reset_offset = true;  // Where the version has it.

  Millis transaction_time_out{6'000};
  Millis transaction_check_interval{30'000};  // DefaultsOf gives 4.9's.
  int64_t transaction_check_max = 15;
  Millis transaction_op_batch_interval{3'000};
  bool reject_transaction_message = false;

  std::vector<Millis> message_delay_level = DefaultDelayLevels();  // Level n is at n - 1.
  Millis flush_delay_offset_interval{10'000};
  bool timer_wheel_enable = true;  // Where the version has it.
  Millis timer_precision_ms{1'000};
  int64_t timer_max_delay_sec = 259'200;
  Millis timer_flush_interval_ms{1'000};
  bool recall_message_enable = false;

  RequestMode default_message_request_mode = RequestMode::kPull;
  int64_t revive_queue_num = 8;
  Millis revive_interval{1'000};
  bool enable_pop_message_threshold = false;
  int64_t pop_inflight_message_threshold = 10'000;
};

// The Java client's settings.
struct ClientSettings {
  // As BrokerSettings::Set.
  sim::Status Set(std::string_view key, std::string_view value);
  static std::vector<std::string_view> Keys();

  VersionTraits version;

  bool binary_headers = false;  // serializeType: JSON or ROCKETMQ.
  Millis poll_name_server_interval{30'000};
  Millis heartbeat_broker_interval{30'000};

  Millis send_msg_timeout{3'000};
  int64_t retry_times_when_send_failed = 2;
  bool retry_another_broker_when_not_store_ok = false;
  int64_t max_message_size = 4 << 20;
  int64_t retry_times_when_send_async_failed = 2;
  int64_t compress_msg_body_over_howmuch = 4'096;
  int64_t default_topic_queue_nums = 4;
  int64_t check_thread_pool_min_size = 1;
  int64_t check_request_hold_max = 2'000;

  Millis persist_consumer_offset_interval{5'000};
  Millis pull_time_delay_mills_when_exception{3'000};
  int64_t consume_thread_min = 20;
  int64_t pull_batch_size = 32;
  int64_t pull_threshold_for_queue = 1'000;
  int64_t pull_threshold_size_for_queue = 100;  // MiB.
  int64_t consume_concurrently_max_span = 2'000;
  Allocation allocate_message_queue_strategy = Allocation::kAverage;
  int64_t consume_timeout = 15;  // Minutes.
  Millis suspend_current_queue_time_millis{1'000};
  Millis auto_commit_interval_millis{5'000};
  Millis pop_invisible_time{60'000};
  int64_t pop_batch_nums = 32;
};

}  // namespace hotfire::broker
