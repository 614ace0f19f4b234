// Where Apache RocketMQ 4.9 behaves otherwise than 5.x. No other code asks which version it is.
#pragma once

#include <chrono>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::broker {

enum class Version { k4_9, k5 };

struct VersionTraits {
  static constexpr VersionTraits Of(Version version) {
    using namespace std::chrono_literals;
    if (version == Version::k5) return {};
    return {.protocol_version = 409,
            .closes_last_property = false,
            .hides_unflushed = false,
            .always_waits_for_slave = true,
            .slave_refuses_pulls = false,
            .slave_refuses_sends_as_busy = false,
            .retries_busy_sends = false,
            .slave_registers_topics = false,
            .spaces_rebalances = false,
            .heartbeats_on_connect = false,
            .reads_disk_marks = false,
            .has_timers = false,
            .batches_transaction_ops = false,
            .refuses_ends_after_immunity = false,
            .resets_offsets_itself = false,
            .dead_letters_while_locked = false,
            .dead_letters_at_limit = true,
            .starts_empty_queue_at_zero = true,
            .trims_settings = false,
            .stamps_messages = false,
            .checks_commits = false,
            .lists_inner_topics = false,
            .invalid_parameter_code = 1,
            .transaction_check_interval = 60s,
            .offset_moved_delay = 10s,
            .first_pull_delay = 0s,
            .broker_scan_interval = 10s,
            .slave_sync_interval = 10s};
  }

  int protocol_version = 479;
  bool closes_last_property = true;  // A record's properties end in 0x02.
  bool hides_unflushed = true;       // Under SYNC_FLUSH, consumers see only what is flushed.
  // SYNC_MASTER waits for one slave whatever inSyncReplicas says, and answers at once without one.
  bool always_waits_for_slave = false;
  bool slave_refuses_pulls = true;  // Unless slaveReadEnable is set.
  bool slave_refuses_sends_as_busy = true;
  bool retries_busy_sends = true;
  bool slave_registers_topics = true;  // If it has the lowest id in its group.
  bool spaces_rebalances = true;       // At least 1 s apart, and again in 1 s if unfinished.
  bool heartbeats_on_connect = true;
  bool reads_disk_marks = true;  // The two upper ones, from broker.conf.
  bool has_timers = true;
  bool batches_transaction_ops = true;
  bool refuses_ends_after_immunity = true;
  bool resets_offsets_itself = true;  // Rather than by telling the consumers.
  bool dead_letters_while_locked =
      true;                            // A plain send to a retry topic, if the group holds a lock.
  bool dead_letters_at_limit = false;  // Such a send, rather than only above the limit.
  bool starts_empty_queue_at_zero = false;  // For a group with no offset, in place of code 22.
  bool trims_settings = true;               // The strings and enums of broker.conf.
  bool stamps_messages = true;     // Keeps WAIT, and adds MSG_REGION, TRACE_ON and a lacking id.
  bool checks_commits = true;      // Their group and topic must exist.
  bool lists_inner_topics = true;  // Those of transactions, timers and pop have routes.
  int invalid_parameter_code = 29;
  std::chrono::seconds transaction_check_interval{30};  // Its default.
  sim::Duration offset_moved_delay{0};                  // Before a consumer acts on code 21.
  sim::Duration first_pull_delay = std::chrono::milliseconds(500);  // After taking a queue.
  sim::Duration broker_scan_interval = std::chrono::seconds(5);
  sim::Duration slave_sync_interval = std::chrono::seconds(60);
};

}  // namespace hotfire::broker
