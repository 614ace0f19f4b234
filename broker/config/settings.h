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

using Millis = std::chrono::milliseconds;

// The keys of broker.conf.
struct BrokerSettings {
  // Takes a key in Apache's spelling, with times in milliseconds. Fails with kNotFound for a key
  // that is not here, and kInvalidArgument, saying what it takes, for a bad value.
  sim::Status Set(std::string_view key, std::string_view value);
  static std::vector<std::string_view> Keys();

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
  // As in Apache, these two change nothing while masters are fixed.
  int64_t total_replicas = 1;
  int64_t min_in_sync_replicas = 1;
  int64_t in_sync_replicas = 1;
  int64_t ha_max_gap_not_in_sync = 256 << 20;
  Millis ha_send_heartbeat_interval{5'000};
  Millis ha_housekeeping_interval{20'000};
  int64_t ha_transfer_batch_size = 32 << 10;
  bool slave_read_enable = false;

  Millis register_name_server_period{30'000};
  bool broker_fast_failure_enable = true;
  Millis wait_time_mills_in_send_queue{200};
  bool notify_consumer_ids_changed_enable = true;
  Millis channel_expired_timeout{120'000};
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

  Millis persist_consumer_offset_interval{5'000};
  Millis pull_time_delay_mills_when_exception{3'000};
  int64_t consume_thread_min = 20;
  int64_t pull_batch_size = 32;
  int64_t pull_threshold_for_queue = 1'000;
  int64_t pull_threshold_size_for_queue = 100;  // MiB.
  int64_t consume_concurrently_max_span = 2'000;
};

}  // namespace hotfire::broker
