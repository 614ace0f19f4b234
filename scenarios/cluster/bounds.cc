#include "hotfire/scenarios/cluster/bounds.h"

#include <algorithm>

#include "hotfire/broker/client/push_consumer.h"
#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::PushConsumer;

constexpr Duration kSlack = 1s;
constexpr Duration kFirstRound = 10s;  // Of a broker's periodic jobs.
constexpr Duration kLongestRegistration = 60s;
constexpr Duration kPullTimeout = 30s;
constexpr Duration kRoundTrip = 5ms;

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

}  // namespace

model::Contract ContractOf(const Plan& plan) {
  const broker::BrokerSettings settings = MasterSettingsOf(plan);
  const bool sync_flush = settings.flush_disk_type == broker::FlushDiskType::kSyncFlush;
  const bool waits = settings.broker_role == broker::BrokerRole::kSyncMaster;
  const int64_t copies = settings.version.always_waits_for_slave ? 2 : settings.in_sync_replicas;
  // A round may just have begun, and the flush of the next takes time too.
  const Duration round = sync_flush ? kSlack : 3 * settings.flush_interval_commit_log + kSlack;
  const Duration handover = PushConsumer::kRebalanceInterval + 5 * kSlack;
  const Duration expiry =
      std::max<Duration>(broker::kBrokerExpiry, settings.channel_expired_timeout) +
      broker::ConsumerGroups::kScanInterval;
  return {
      .sync_flush = sync_flush,
      .hides_unflushed = settings.version.hides_unflushed,
      .copies_needed = static_cast<size_t>(waits ? copies : 1),
      .log_segment = static_cast<uint64_t>(settings.mapped_file_size_commit_log),
      .queue_segment = static_cast<uint64_t>(settings.mapped_file_size_consume_queue),
      .flush = sync_flush ? round : round + settings.flush_commit_log_thorough_interval,
      .full_flush_pages = static_cast<uint64_t>(settings.flush_commit_log_least_pages),
      .full_flush = round,
      .save_offsets =
          std::max<Duration>(settings.flush_consumer_offset_interval, kFirstRound) + kSlack,
      .copy_offsets = settings.version.slave_sync_interval + kSlack,
      .handover = handover,
      .convergence = expiry + kLongestRegistration + SlowestClientRound(plan) + handover,
  };
}

Duration CommitBound(const Plan& plan, const ConsumerPlan& group) {
  return ClientSettingsOf(plan, group).persist_consumer_offset_interval +
         broker::Caller::kUsualTimeout;
}

Duration Aftermath(const Plan& plan) {
  Duration longest{0};
  for (const Step& step : plan.steps) {
    if (step.kind == StepKind::kSlowDisk || step.kind == StepKind::kSlowLink) {
      longest = std::max(longest, step.by);
    }
  }
  return longest;
}

Duration DrainLimit(const Plan& plan, uint64_t messages) {
  Duration backlog{0};
  for (const ConsumerPlan& group : plan.consumers) {
    // One member may get every message, each twice.
    const int64_t threads = ClientSettingsOf(plan, group).consume_thread_min;
    const auto turns = static_cast<int64_t>(2 * messages);
    backlog = std::max(backlog, (turns / threads + 2) * group.takes + turns * kRoundTrip +
                                    CommitBound(plan, group));
  }
  const broker::BrokerSettings settings = MasterSettingsOf(plan);
  return 2 * Aftermath(plan) + ContractOf(plan).convergence + settings.ha_housekeeping_interval +
         kPullTimeout + backlog;
}

}  // namespace hotfire::scenarios
