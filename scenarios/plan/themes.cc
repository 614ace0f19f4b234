#include "hotfire/scenarios/plan/themes.h"

#include <algorithm>

namespace hotfire::scenarios {
namespace {

using enum StepKind;

Theme OfDisks(std::vector<StepKind> kinds) {
  return {.kinds = std::move(kinds), .victim = NodeKind::kBroker, .slow_disk_percent = 60};
}

broker::BrokerSettings MasterSettingsOf(const Plan& plan) {
  return BrokerSettingsOf(plan, NodesOf({.cluster = plan.cluster})[plan.cluster.nameservers]);
}

// Each suits only some clusters and workloads.
std::vector<Theme> ThemesFor(const Plan& plan) {
  std::vector<Theme> themes;
  const auto consumes = [&](auto is) { return std::ranges::any_of(plan.consumers, is); };
  if (MasterSettingsOf(plan).flush_disk_type == broker::FlushDiskType::kAsyncFlush) {
    // The log loses its tail, under all that has been noted about it elsewhere.
    themes.push_back({.kinds = {kPowerLoss}, .victim = NodeKind::kBroker, .is_brief = true});
  }
  if (BrokerGroupsOf(plan.cluster).front().replicas > 1) {
    themes.push_back({.kinds = {kKill, kKill, kPowerLoss, kStop},
                      .victim = NodeKind::kBroker,
                      .is_brief = true,
                      .lags = true});
  }
  if (ControllersOf(plan.cluster) > 0) {
    // Members come and go by asking a controller, and may not hear what it has decided.
    themes.push_back({.kinds = {kLoseReply, kLoseReply, kKill, kResetConnections}});
  }
  if (ControllersOf(plan.cluster) >= 3) {
    // A controller's log is written seldom, and mostly as leaders and masters change.
    themes.push_back({.kinds = {kPowerLoss, kPowerLoss, kFlipBit, kStop},
                      .victim = NodeKind::kController,
                      .is_brief = true,
                      .slow_disk_percent = 70});
    // One that falls behind, or starts again in the midst of an election, stands against the rest.
    themes.push_back({.kinds = {kKill, kKill, kPowerLoss, kIsolate, kSlowLink},
                      .victim = NodeKind::kController,
                      .bystander = NodeKind::kController,
                      .is_brief = true,
                      .times = 2});
  }
  if (consumes([](const ConsumerPlan& group) { return group.count > 1 && !group.pops; })) {
    // Queues change hands, and back, while requests for them are out.
    themes.push_back({.kinds = {kStop, kKill, kResetConnections},
                      .victim = NodeKind::kConsumer,
                      .is_brief = true,
                      .times = 3});
  }
  if (consumes([](const ConsumerPlan& group) { return group.count > 1 && group.orderly; })) {
    // A member that is out of reach loses its locks, and has to know so by itself.
    themes.push_back(
        {.kinds = {kIsolate, kIsolate, kResetConnections}, .victim = NodeKind::kConsumer});
  }
  if (consumes([](const ConsumerPlan& group) { return group.pops; })) {
    // A pop is many calls to the disk, between which anything may come.
    themes.push_back({.kinds = {kSlowDisk, kLoseReply, kLoseRequest, kKill},
                      .victim = NodeKind::kBroker,
                      .slow_disk_percent = 100});
  }
  return themes;
}

bool ReadsBack(const Plan& plan) {
  const auto transacts = [](const ProducerPlan& group) { return group.transaction.has_value(); };
  return std::ranges::any_of(plan.producers, transacts) ||
         std::ranges::any_of(plan.consumers, &ConsumerPlan::pops);
}

}  // namespace

Theme DrawTheme(Dice& dice, const Plan& plan, bool is_late) {
  if (is_late && dice.Percent(35)) {
    return dice.OneIn(2) ? OfDisks({kSlowDisk, kFillDisk}) : Theme{{kClock, kFillDisk, kKill}};
  }
  // Files expire by their own times and the clock's, and a power loss can undo half of a cleanup.
  if (is_late && MasterSettingsOf(plan).file_reserved_time <= 1 && dice.Percent(40)) {
    if (dice.OneIn(3))
      return {.kinds = {kPowerLoss}, .victim = NodeKind::kBroker, .is_brief = true};
    // A group that has fallen behind reads the very files that go.
    if (dice.OneIn(3))
      return {.kinds = {kStop, kPause}, .victim = NodeKind::kConsumer, .slow_disk_percent = 100};
    return {.kinds = {kClock, kClock, kClock, kStop}, .victim = NodeKind::kBroker};
  }
  // By now a slave has copied its master's tables more than once, and may be asked for them.
  if (is_late && BrokerGroupsOf(plan.cluster).front().replicas > 1 && dice.OneIn(6)) {
    return {.kinds = {kKill, kStop}, .victim = NodeKind::kBroker, .bystander = NodeKind::kConsumer};
  }
  const std::vector<Theme> particular = ThemesFor(plan);
  if (dice.Percent(std::min<size_t>(18 * particular.size(), 50))) return dice.Pick(particular);
  // Few flips land in a record that the broker has yet to read again, and fewer in its header.
  // A restart cuts the log there, so most are left alone.
  if (dice.Percent(ReadsBack(plan) ? 10 : 4)) {
    return {.kinds = {kFlipBit, kFlipBit, kFlipBit, kFlipBit, kFlipBit, kStop},
            .victim = NodeKind::kBroker,
            .times = 5};
  }
  if (dice.Percent(55)) return {};
  // Kinds that strike at one part of the system, and the crashes that show what they did to it.
  return dice.OneOf<Theme>({
      OfDisks({kSlowDisk, kDiskError, kPowerLoss}),
      OfDisks({kSlowDisk, kFillDisk, kClock}),
      OfDisks({kSlowDisk, kKill, kPowerLoss, kStop}),
      {{kKill, kPowerLoss, kStop, kPause}},
      {{kPowerLoss}},
      {{kPartition, kIsolate, kSlowLink, kResetConnections, kKill}},
      {{kLoseRequest, kLoseReply, kKill, kStop}},
  });
}

}  // namespace hotfire::scenarios
