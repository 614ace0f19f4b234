#include "hotfire/scenarios/cluster/bounds.h"

#include <algorithm>
#include <charconv>

#include "hotfire/broker/client/push_consumer.h"
#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSlack = 1s;
constexpr Duration kFirstRound = 10s;  // Of a process's periodic jobs.
constexpr Duration kLongestRegistration = 60s;
constexpr Duration kPullTimeout = 30s;
constexpr Duration kLockLife = 60s;
constexpr Duration kControlledCopy = 10s;  // Of a master's offsets, in controller mode.
constexpr Duration kReviveGrace = 2s;
constexpr Duration kUsualPutWait = 5s;
constexpr Duration kRoundTrip = 5ms;

constexpr Duration kLongestDrain = std::chrono::days(3'650);

Duration SlowestClientRound(const Plan& plan) {
  Duration slowest{0};
  const auto include = [&](const ClientGroupPlan& group) {
    const broker::ClientSettings client = ClientSettingsOf(plan, group);
    slowest = std::max<Duration>(slowest, client.poll_name_server_interval +
                                              client.heartbeat_broker_interval +
                                              client.pull_time_delay_mills_when_exception);
  };
  std::ranges::for_each(plan.producers, include);
  std::ranges::for_each(plan.consumers, include);
  return slowest;
}

std::bitset<24> HoursIn(std::string_view list) {
  std::bitset<24> hours;
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find(';', begin), list.size());
    size_t hour = hours.size();
    std::from_chars(list.data() + begin, list.data() + end, hour);
    if (hour < hours.size()) hours.set(hour);
  }
  return hours;
}

Duration SlowestListener(const ConsumerPlan& group) {
  Duration takes = group.takes;
  for (const auto& [index, member] : group.members)
    takes = std::max(takes, member.takes.value_or(0s));
  return takes;
}

Duration Times(Duration each, int64_t count) {
  return each > 0s && count > kLongestDrain / each ? kLongestDrain : each * count;
}

}  // namespace

model::Contract ContractOf(const broker::BrokerSettings& settings) {
  const bool sync_flush = settings.flush_disk_type == broker::FlushDiskType::kSyncFlush;
  const bool controlled = settings.enable_controller_mode;
  const bool all_ack = controlled && settings.all_ack_in_sync_state_set;
  const bool waits =
      controlled ? !all_ack : settings.broker_role == broker::BrokerRole::kSyncMaster;
  const int64_t copies = settings.version.always_waits_for_slave ? 2 : settings.in_sync_replicas;
  // A round may just have begun, and the flush of the next takes time too.
  const Duration round = sync_flush ? kSlack : 3 * settings.flush_interval_commit_log + kSlack;
  const auto saved_within = [](Duration interval) {
    return std::max(interval, kFirstRound) + kSlack;
  };
  const broker::BrokerSettings::Marks marks = settings.DiskMarks();
  return {
      .readable = (settings.broker_permission & broker::TopicConfig::kReadable) != 0,
      .sync_flush = sync_flush,
      .hides_unflushed = settings.version.hides_unflushed,
      .checks_crc = settings.check_crc_on_recover,
      .limits_pops = settings.enable_pop_message_threshold,
      .copies_needed = static_cast<size_t>(waits ? copies : 1),
      .all_ack = all_ack,
      .min_in_sync = static_cast<size_t>(controlled ? settings.min_in_sync_replicas : 1),
      .elects_unclean = settings.enable_elect_unclean_master,
      .log_segment = static_cast<uint64_t>(settings.mapped_file_size_commit_log),
      .queue_segment = static_cast<uint64_t>(settings.mapped_file_size_consume_queue),
      .flush = sync_flush ? round : round + settings.flush_commit_log_thorough_interval,
      .full_flush_pages = static_cast<uint64_t>(settings.flush_commit_log_least_pages),
      .full_flush = round,
      .save_offsets = saved_within(settings.flush_consumer_offset_interval),
      .save_delays = saved_within(settings.flush_delay_offset_interval),
      .save_timers = settings.timer_flush_interval_ms + settings.timer_precision_ms + kSlack,
      .revive = kReviveGrace + settings.timer_precision_ms + settings.revive_interval + 2 * kSlack,
      .note_commit = settings.transaction_op_batch_interval + 2 * kSlack,
      .copy_offsets =
          (controlled ? kControlledCopy : settings.version.slave_sync_interval) + kSlack,
      .put_wait =
          std::max<Duration>({kUsualPutWait, settings.slave_timeout, settings.sync_flush_timeout}),
      .delay_levels = {settings.message_delay_level.begin(), settings.message_delay_level.end()},
      .timer_precision = settings.timer_precision_ms,
      .transaction_timeout = settings.transaction_time_out,
      .check_interval = settings.transaction_check_interval,
      .check_limit = settings.transaction_check_max,
      .reserved = std::chrono::hours(settings.file_reserved_time),
      .delete_hours = HoursIn(settings.delete_when),
      .clean_interval = settings.clean_resource_interval,
      .expire_mark = marks.expire,
      .force_mark = marks.force,
      .refuse_mark = marks.refuse,
      .forces_cleanup = settings.clean_file_forcibly_enable,
  };
}

void SetClusterBounds(const Plan& plan, model::History& history) {
  Duration expiry = broker::kBrokerExpiry;
  for (const PlannedNode& node : NodesOf(plan)) {
    if (node.kind != NodeKind::kBroker) continue;
    const broker::BrokerSettings settings = BrokerSettingsOf(plan, node);
    expiry =
        std::max<Duration>({expiry, settings.channel_expired_timeout,
                            settings.ha_housekeeping_interval, settings.clean_resource_interval});
    if (!settings.enable_controller_mode) continue;
    expiry = std::max<Duration>(
        expiry,
        settings.controller_heart_beat_timeout_mills + settings.scan_not_active_broker_interval +
            settings.sync_broker_metadata_period + settings.sync_controller_metadata_period +
            settings.ha_max_time_slave_not_catchup + settings.check_sync_state_set_period);
  }
  history.handover = broker::PushConsumer::kRebalanceInterval + 5 * kSlack;
  history.convergence = expiry + broker::ConsumerGroups::kScanInterval + kLongestRegistration +
                        SlowestClientRound(plan) + history.handover;
  for (const ProducerPlan& group : plan.producers) {
    if (!group.transaction) continue;
    history.longest_immunity = std::max(history.longest_immunity, group.transaction->immunity);
  }
  for (const Step& step : plan.steps) {
    if (step.kind != StepKind::kClock) continue;
    const Duration drifted = plan.duration / 1'000'000 * std::abs(step.drift_per_million);
    history.clock_offsets = std::min(history.clock_offsets + std::chrono::abs(step.by) + drifted,
                                     model::kLongestClockWait);
  }
}

Duration CommitBound(const Plan& plan, const ConsumerPlan& group) {
  const broker::ClientSettings settings = ClientSettingsOf(plan, group);
  Duration bound = settings.persist_consumer_offset_interval + broker::Caller::kUsualTimeout;
  if (group.broadcasting) bound += kFirstRound;
  // A pull consumer commits only as it polls.
  if (group.pulls) {
    bound += kFirstRound + settings.auto_commit_interval_millis +
             settings.pull_batch_size * SlowestListener(group);
  }
  return bound;
}

std::optional<int32_t> RetryLimitOf(const ConsumerPlan& group) {
  return group.orderly ? group.max_retries
                       : group.max_retries.value_or(broker::GroupConfig().retry_max_times);
}

Duration Aftermath(const Plan& plan) {
  Duration longest{0};
  for (const Step& step : plan.steps) {
    if (step.kind == StepKind::kSlowDisk || step.kind == StepKind::kSlowLink)
      longest = std::max(longest, step.by);
  }
  return longest;
}

Duration Stillness(const Plan& plan) {
  Duration pause{0};
  for (const ConsumerPlan& group : plan.consumers) {
    // No commit shows that such a member is only pausing before a retry.
    if (!group.broadcasting || !group.orderly) continue;
    pause = std::max(pause,
                     ClientSettingsOf(plan, group).suspend_current_queue_time_millis + kFirstRound);
  }
  return 1500ms + Aftermath(plan) + pause;
}

Duration Patience(const Plan& plan, const model::History& history) {
  Duration commit{0};
  for (const model::Group& group : history.groups) commit = std::max(commit, group.commit);
  return 2 * Aftermath(plan) + history.convergence + kPullTimeout + kLockLife + commit;
}

Duration DrainLimit(const Plan& plan, const model::History& history) {
  Duration longest_level{0};
  Duration staging{0};
  Duration revive{0};
  bool limits_pops = false;
  for (const model::Shard& shard : history.shards) {
    const model::Contract& contract = shard.master().contract;
    longest_level = std::max(longest_level, std::ranges::max(contract.delay_levels));
    revive = std::max(revive, contract.revive);
    limits_pops |= contract.limits_pops;
    const Duration check =
        2 * contract.check_interval + contract.transaction_timeout + history.longest_immunity;
    staging = std::max({staging, longest_level, Times(check, contract.check_limit + 2)});
  }
  for (const ProducerPlan& group : plan.producers) {
    staging = std::max(staging, group.delay + (group.transaction ? group.transaction->takes : 0s));
  }
  // The sends of one key wait for each other, and each for its local transaction.
  Duration queued{0};
  for (const ProducerPlan& group : plan.producers) {
    if (group.keys == 0 || !group.transaction) continue;
    const Duration each_period =
        Times(group.transaction->takes, static_cast<int64_t>(group.rate.messages));
    queued = std::max(queued, Times(each_period, plan.duration / group.rate.period + 1));
  }
  // A transaction that is checked often can be stored as often.
  int64_t messages = 0;
  for (const model::Send& send : history.sends) messages += std::max<int64_t>(send.commits_read, 1);
  Duration backlog{0};
  for (const ConsumerPlan& group : plan.consumers) {
    // One member may get every message, each twice, and with every retry.
    const int64_t attempts = RetryLimitOf(group).value_or(100) + int64_t{1};
    const Duration call = SlowestListener(group) + kRoundTrip +
                          ClientSettingsOf(plan, group).suspend_current_queue_time_millis;
    // A change of the invisible time that comes after its end makes one more.
    const bool is_late =
        group.pops && SlowestListener(group) > ClientSettingsOf(plan, group).pop_invisible_time;
    const auto changes = [](const model::AckRequest& request) {
      return request.invisible.has_value();
    };
    const int64_t forks = is_late ? std::ranges::count_if(history.ack_requests, changes) : 0;
    const Duration all = Times(Times(call, attempts), 2 * messages + forks);
    const Duration between =
        group.pops ? 2 * ClientSettingsOf(plan, group).pop_invisible_time + revive : longest_level;
    // Under a limit on those in flight, each that fails may keep the rest waiting.
    const int64_t turns = group.pops && limits_pops ? std::max<int64_t>(messages, 1) : 1;
    const Duration waits = Times(between, attempts + (group.pops ? 1 : 0));
    backlog = std::max(backlog, all + Times(waits, turns));
  }
  return 2 * Patience(plan, history) + history.clock_offsets + queued + staging + backlog;
}

}  // namespace hotfire::scenarios
