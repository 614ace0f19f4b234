// What one broker's settings promise.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <vector>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::model {

using sim::Duration;

inline constexpr Duration kForever = Duration::max();

struct Contract {
  // Levels count from 1, and a higher one than the last means the last.
  Duration DelayOf(int64_t level) const {
    return delay_levels[std::clamp<int64_t>(level, 1, std::ssize(delay_levels)) - 1];
  }

  bool readable = true;
  bool sync_flush = false;
  bool hides_unflushed = false;  // Under sync_flush, a master serves only what is durable.
  bool checks_crc = true;        // In recovery.
  bool limits_pops = false;      // Messages in flight can keep later ones from a pop.
  size_t copies_needed = 1;      // For an acknowledgement, the master's included.
  // These three are for controller mode.
  bool all_ack = false;
  size_t min_in_sync = 1;
  bool elects_unclean = false;
  uint64_t log_segment = 1 << 30;
  uint64_t queue_segment = 6'000'000;

  // Each is the longest that something may take while no fault disturbs it.
  Duration flush{0};  // Of any record.
  uint64_t full_flush_pages = 0;
  Duration full_flush{0};  // Of a record with full_flush_pages behind it.
  Duration save_offsets{0};
  Duration save_delays{0};
  Duration save_timers{0};
  Duration revive{0};        // From the end of an invisible time to the retry.
  Duration note_commit{0};   // Of a transaction.
  Duration copy_offsets{0};  // From a master to its slave.
  Duration put_wait{0};      // For the disk and the slaves, after which a pop goes on regardless.

  std::vector<Duration> delay_levels = {Duration(0)};
  Duration timer_precision{0};
  Duration transaction_timeout{0};
  Duration check_interval{1};
  int64_t check_limit = 0;

  Duration reserved = kForever;  // The age at which a file expires.
  std::bitset<24> delete_hours;
  Duration clean_interval{0};
  // Disk usage in percent, above which expired files go at any hour, others go too, and puts fail.
  int64_t expire_mark = 100;
  int64_t force_mark = 100;
  int64_t refuse_mark = 100;
  bool forces_cleanup = true;
};

}  // namespace hotfire::model
