// The settings that `vary` draws. Every value is one under which the cluster is meant to work: no
// timeout is shorter than the heartbeat that it waits for.
#include <algorithm>
#include <span>

#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/vary.h"

namespace hotfire::scenarios {
namespace {

struct Knob {
  std::string_view key;
  std::string_view values;  // Separated by spaces.
};

constexpr auto kStoreKnobs = std::to_array<Knob>({
    {"syncFlushTimeout", "200 1000"},
    {"flushIntervalCommitLog", "50 2000"},
    {"flushCommitLogLeastPages", "0 1 50"},
    {"flushCommitLogThoroughInterval", "1000 30000"},
    {"flushIntervalConsumeQueue", "100 5000"},
    {"flushConsumeQueueLeastPages", "0 1"},
    {"flushConsumeQueueThoroughInterval", "0 3000"},
    {"flushConsumerOffsetInterval", "500 1000 30000"},
    {"maxMessageSize", "8192 16384"},
    {"maxTransferBytesOnMessageInMemory", "1 1000"},
    {"maxTransferCountOnMessageInMemory", "1 3"},
    {"maxHashSlotNum", "1 16"},
    {"maxIndexNum", "20 200"},
});

constexpr auto kServerKnobs = std::to_array<Knob>({
    {"registerNameServerPeriod", "10000 60000"},
    {"waitTimeMillsInSendQueue", "20 2000"},
    {"defaultTopicQueueNums", "1 2"},
    {"useServerSideResetOffset", "false"},
    {"transactionTimeOut", "1000 3000"},
    {"transactionOpBatchInterval", "200"},
    {"timerPrecisionMs", "100 200 500"},
    {"timerFlushIntervalMs", "200 5000"},
    {"reviveQueueNum", "1 2"},
    {"reviveInterval", "300 3000"},
});

// Each takes a safeguard away, so they are drawn more rarely.
constexpr auto kSwitches = std::to_array<Knob>({
    {"checkCRCOnRecover", "false"},
    {"brokerFastFailureEnable", "false"},
    {"notifyConsumerIdsChangedEnable", "false"},
    {"messageIndexEnable", "false"},
});

constexpr auto kReplicationKnobs = std::to_array<Knob>({
    {"slaveTimeout", "300 1000 10000"},
    {"haMaxGapNotInSync", "4096"},
    {"haSendHeartbeatInterval", "1000 2000"},
    {"haHousekeepingInterval", "8000 40000"},
    {"haTransferBatchSize", "100 500 2000"},
    {"slaveReadEnable", "true"},
});

constexpr auto kControllerKnobs = std::to_array<Knob>({
    {"checkSyncStateSetPeriod", "1000 2000"},
    {"syncBrokerMetadataPeriod", "1000 10000"},
    {"syncControllerMetadataPeriod", "2000"},
    {"haMaxTimeSlaveNotCatchup", "6000 8000"},
});

constexpr auto kCleanupKnobs = std::to_array<Knob>({
    {"diskMaxUsedSpaceRatio", "10 50"},
    {"cleanResourceInterval", "500 1000 3000"},
    {"deleteFileBatchMax", "1 3 100"},
});

constexpr auto kClientKnobs = std::to_array<Knob>({
    {"pollNameServerInterval", "2000 5000 10000"},
    {"heartbeatBrokerInterval", "5000 10000"},
});

constexpr auto kProducerKnobs = std::to_array<Knob>({
    {"sendMsgTimeout", "500 1000 10000"},
    {"retryTimesWhenSendFailed", "0 1 5"},
    {"retryTimesWhenSendAsyncFailed", "0 5"},
    {"retryAnotherBrokerWhenNotStoreOK", "true"},
    {"compressMsgBodyOverHowmuch", "512"},
    {"defaultTopicQueueNums", "1 2"},
    {"checkThreadPoolMinSize", "4"},
    {"checkRequestHoldMax", "1 4"},
});

constexpr auto kConsumerKnobs = std::to_array<Knob>({
    {"allocateMessageQueueStrategy", "AVG_BY_CIRCLE CONSISTENT_HASH"},
    {"persistConsumerOffsetInterval", "500 1000 20000"},
    {"autoCommitIntervalMillis", "1000"},
    {"pullTimeDelayMillsWhenException", "300 1000"},
    {"pullBatchSize", "1 4"},
    {"pullThresholdForQueue", "2 10"},
    {"consumeThreadMin", "1 2"},
    {"consumeConcurrentlyMaxSpan", "3"},
    {"consumeTimeout", "1"},
    {"suspendCurrentQueueTimeMillis", "100 3000"},
    {"popBatchNums", "1 4"},
});

// Adds to a list of settings, and leaves alone each key that the user has set.
class Tuner {
 public:
  Tuner(Dice& dice, Overrides& settings, std::span<const BrokerPlan> files = {})
      : dice_(dice), settings_(settings), files_(files) {}

  // False if the scenario has set it itself.
  bool Set(std::string_view key, std::string_view value) {
    const auto has_key = [&](const Overrides& settings) {
      return std::ranges::count(settings, key, &Overrides::value_type::first) > 0;
    };
    if (has_key(settings_) || std::ranges::any_of(files_, has_key, &BrokerPlan::config))
      return false;
    settings_.emplace_back(key, value);
    return true;
  }

  void Draw(Knob knob, uint32_t percent = 100) {
    if (!dice_.Percent(percent)) return;
    const std::vector<std::string_view> values = Words(knob.values);
    Set(knob.key, dice_.Pick(values));
  }

  void DrawEach(std::span<const Knob> knobs, uint32_t percent) {
    for (const Knob knob : knobs) Draw(knob, percent);
  }

 private:
  Dice& dice_;
  Overrides& settings_;
  std::span<const BrokerPlan> files_;
};

// Some seeds stay near the defaults, and some leave few of them.
uint32_t DrawDensity(Dice& dice) { return dice.OneOf({5, 15, 30, 50}); }

// The more that the settings promise, the fewer anomalies have an excuse.
void VaryDurability(Dice& dice, const ClusterPlan& cluster, Tuner& tuner) {
  tuner.Draw({"flushDiskType", "SYNC_FLUSH"}, 50);
  if (ControllersOf(cluster) > 0) {
    if (dice.Percent(70)) {
      tuner.Set("allAckInSyncStateSet", "true");
      tuner.Draw({"minInSyncReplicas", "2"}, cluster.replicas > 1 ? 40 : 0);
    } else {
      tuner.Draw({"inSyncReplicas", "2"}, cluster.replicas > 1 ? 50 : 0);
    }
    tuner.Draw({"enableElectUncleanMaster", "true"}, 15);
    tuner.Draw({"notifyBrokerRoleChanged", "false"}, 10);
    // Quick elections, so that a short run can hold several.
    tuner.Draw({"controllerHeartBeatTimeoutMills", "2500 4000"}, 70);
    tuner.Draw({"scanNotActiveBrokerInterval", "500 1000"}, 70);
  } else if (cluster.replicas > 1 && dice.Percent(60)) {
    tuner.Set("brokerRole", "SYNC_MASTER");
    tuner.Draw({"inSyncReplicas", cluster.replicas > 2 ? "2 2 3" : "2"}, 90);
  }
}

void VaryStorage(Dice& dice, bool disk_is_open, Plan& plan, Tuner& tuner) {
  const bool is_tight = disk_is_open && dice.OneIn(5);
  if (is_tight) plan.cluster.disk = uint64_t{512 << 10} << dice.Below(3);
  // A broker first cleans up after a minute.
  const bool expires = plan.duration > std::chrono::minutes(1) && dice.OneIn(2);
  tuner.Draw({"mappedFileSizeCommitLog", "4096 4096 8192 20000 32768"},
             is_tight || expires ? 100 : 60);
  tuner.Draw({"mappedFileSizeConsumeQueue", "40 200 200 2000"}, is_tight ? 100 : 60);
  tuner.Draw({"fileReservedTime", "0 0 0 1"}, expires ? 100 : 5);
  tuner.Draw({"deleteWhen", "00 22;23;00;01 22;23;00;01"}, expires ? 90 : 5);
  tuner.DrawEach(kCleanupKnobs, is_tight || expires ? 60 : 5);
  tuner.Draw({"cleanFileForciblyEnable", "false"}, is_tight ? 10 : 0);
}

}  // namespace

void VaryBrokerSettings(Dice& dice, Variation open, Plan& plan) {
  ClusterPlan& cluster = plan.cluster;
  Tuner tuner(dice, cluster.config, cluster.brokers);
  VaryDurability(dice, cluster, tuner);
  VaryStorage(dice, open.disk, plan, tuner);
  const uint32_t density = DrawDensity(dice);
  tuner.DrawEach(kStoreKnobs, density);
  tuner.DrawEach(kServerKnobs, density);
  tuner.DrawEach(kSwitches, density / 4);
  if (cluster.replicas > 1 || !cluster.brokers.empty())
    tuner.DrawEach(kReplicationKnobs, 10 + density);
  if (ControllersOf(cluster) > 0) tuner.DrawEach(kControllerKnobs, 30 + density);
  // Apache's own checks and retries take up to hours, in which little happens.
  tuner.Draw({"flushDelayOffsetInterval", "300 1000 1000 3000 30000"}, 70);
  if (dice.Percent(80)) {
    tuner.Set("messageDelayLevel",
              dice.OneOf({"1s 2s 3s 4s 5s", "1s 5s 1s 2s 7s 3s", "2s 10s 1s"}));
  }
  tuner.Draw({"recallMessageEnable", "true"}, 50);
  if (dice.OneIn(3)) {
    tuner.Set("enablePopMessageThreshold", "true");
    tuner.Draw({"popInflightMessageThreshold", "1 3 8"});
  }
  if (open.consumers) tuner.Draw({"enablePropertyFilter", "true"}, 15);
}

void VaryScans(Dice& dice, Variation open, Plan& plan) {
  Tuner tuner(dice, plan.cluster.config, plan.cluster.brokers);
  const auto transacts = [](const ProducerPlan& group) { return group.transaction.has_value(); };
  if (!open.producers || std::ranges::none_of(plan.producers, transacts) || dice.OneIn(2)) {
    tuner.Draw({"transactionCheckMax", "1 3 5"}, 80);
    return tuner.Draw({"transactionCheckInterval", "1000 3000 10000"}, 90);
  }
  // Each scan appends an immune half again, and counts as a check.
  // A failover multiplies those, and almost any fault can cause one.
  const int interval = ControllersOf(plan.cluster) > 0 ? 200 : dice.OneOf({10, 30, 100});
  const bool is_fast = tuner.Set("transactionCheckInterval", std::to_string(interval));
  const int checks = (is_fast ? 1'000 / interval : 0) + dice.OneOf({1, 3, 5});
  tuner.Set("transactionCheckMax", std::to_string(checks));
  constexpr uint64_t kMostScanned = 60;
  for (ProducerPlan& group : plan.producers) {
    if (!group.transaction) continue;
    group.messages = std::min(group.messages.value_or(kMostScanned), kMostScanned);
    const bool leaves_it_to_checks = dice.OneIn(2);
    if (leaves_it_to_checks) group.transaction->commit = group.transaction->rollback = {};
    if (leaves_it_to_checks || group.transaction->immunity.count() > 0) {
      group.transaction->immunity = std::chrono::seconds(1);
    }
  }
}

void VaryClientSettings(Dice& dice, Plan& plan) {
  const uint32_t density = DrawDensity(dice);
  const auto vary = [&](ClientGroupPlan& group, std::span<const Knob> knobs) {
    if (!group.shares_client.empty()) return;
    Tuner tuner(dice, group.client);
    tuner.Draw({"serializeType", "ROCKETMQ"}, 70);
    // Where there is more than one group to choose from, a route has more to say.
    tuner.DrawEach(kClientKnobs, (plan.cluster.groups > 1 ? 50 : 20) + density);
    tuner.DrawEach(knobs, density);
  };
  for (ProducerPlan& group : plan.producers) vary(group, kProducerKnobs);
  for (ConsumerPlan& group : plan.consumers) {
    vary(group, kConsumerKnobs);
    const auto is_slow = [](const auto& member) {
      return member.second.takes > std::chrono::minutes(1);
    };
    if (group.shares_client.empty() && std::ranges::any_of(group.members, is_slow))
      Tuner(dice, group.client).Draw({"consumeTimeout", "1"}, 70);
    if (group.pops && group.shares_client.empty()) {
      Tuner(dice, group.client).Draw({"popInvisibleTime", "5000 5000 10000"}, 90);
    }
  }
}

}  // namespace hotfire::scenarios
