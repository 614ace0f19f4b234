#include "hotfire/scenarios/audit/faults.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::audit {
namespace {

using namespace std::chrono_literals;
using scenarios::BrokerPlan;
using scenarios::ClusterPlan;
using scenarios::NodeKind;
using scenarios::Plan;
using scenarios::PlannedNode;
using scenarios::Step;
using scenarios::StepKind;
using scenarios::Target;
using sim::Duration;

// Longer than a controller takes to replace a master.
constexpr Duration kDown = 30s;
// A producer asks for new routes every 30 s.
constexpr Duration kAftermath = 36s;
// Cleanup takes whole files and never the last, so the backlog must span several.
constexpr int64_t kSmallSegment = 16 << 10;

// Each topic has one group, so that the counts are of messages. One group keeps up, and so has
// offsets to lose. One is away, and so has messages to lose. One reads keys in order, and is away
// while they may move.
void AddWorkload(Plan& plan, Duration strike) {
  plan.topics = {{"live", 1}, {"backlog", 1}, {"keyed", 2}};
  plan.producers = {{{.name = "sender", .topic = "live"}, {3, 1s}},
                    {{.name = "backlog-sender", .topic = "backlog"}, {4, 1s}},
                    {{.name = "keyed-sender", .topic = "keyed"}, {2, 1s}}};
  plan.producers[1].shares_client = plan.producers[2].shares_client = "sender";
  plan.producers[2].keys = 4;
  plan.consumers = {{{.name = "live-reader", .topic = "live"}},
                    {{.name = "late-reader", .topic = "backlog"}},
                    {{.name = "orderly-reader", .topic = "keyed"}}};
  plan.consumers[2].orderly = true;
  plan.consumers[2].takes = 20ms;
  plan.steps = {{.kind = StepKind::kStop, .at = 2s, .node = "late-reader-0"},
                {.kind = StepKind::kStop, .at = strike - 4s, .node = "orderly-reader-0"}};
}

class Striker {
 public:
  Striker(Plan& plan, uint64_t form, Duration at, sim::Random random)
      : plan_(plan),
        form_(form),
        at_(at),
        random_(random),
        group_(BrokerGroupsOf(plan.cluster).front()),
        master_(group_.name + ".master"),
        slaves_(group_.name + ".slave") {}

  void Strike(Fault fault) {
    switch (fault) {
      case Fault::kNone:
        return;
      case Fault::kKill:
        return Crash(StepKind::kKill);
      case Fault::kPowerLoss:
        return Crash(StepKind::kPowerLoss);
      case Fault::kWipeDisk:
        return Crash(StepKind::kWipeDisk);
      case Fault::kPartition:
        return CutOff();
      case Fault::kFillDisk:
        ShrinkSegments();
        Add(StepKind::kFillDisk, master_).share =
            sim::Chance::Percent(std::array{88, 95, 88, 100}[form_]);
        return;
      case Fault::kClock:
        return StepClock();
      case Fault::kPowerLossAfterRead: {
        Step& step = Add(StepKind::kPowerLoss, master_);
        step.when = "client.consumed";
        step.on = "live-reader-0";
        return;
      }
      case Fault::kBriefPowerLoss:
        Add(StepKind::kPowerLoss, master_).lasts = 3s;
        return;
      case Fault::kSlaveDown:
        Add(StepKind::kPowerLoss, slaves_);
        return;
      case Fault::kLonePowerLoss:
        for (int slave = 1; slave < group_.replicas; ++slave) {
          Step& step = Add(StepKind::kKill, slaves_);
          step.at -= kDown;
          step.lasts = 2 * kDown;
        }
        Add(StepKind::kPowerLoss, master_);
        return;
      case Fault::kGroupPowerLoss:
        return BlackOut();
    }
  }

 private:
  Step& Add(StepKind kind, Target node) {
    return plan_.steps.emplace_back(
        Step{.kind = kind, .at = at_, .lasts = kDown, .node = std::move(node)});
  }

  // An idle master has nothing in flight and its slaves have all that it has. A busy one is caught
  // with a write half done, and with writes that it has yet to send them.
  void Crash(StepKind kind) {
    // Only an election makes a slave's lag matter.
    if (group_.replicas > 1 && ControllersOf(plan_.cluster) > 0 && form_ != 3) {
      // Mere latency would not do: what is on the wire outlives its sender.
      const Duration lag = random_.Between(1'000, 2'000) * 1ms;
      plan_.steps.push_back({.kind = StepKind::kPartition,
                             .at = at_ - lag,
                             .lasts = lag + 500ms,
                             .sides = {{master_}, {slaves_}}});
    }
    Add(kind, master_).when = std::array{"", "broker.acknowledging", "store.appended", ""}[form_];
  }

  // A slave acknowledges before it flushes, which shows if it is back before its master.
  void BlackOut() {
    const bool is_staggered = form_ % 2 == 0;
    Add(StepKind::kPowerLoss, master_).at += is_staggered ? 1s : 0s;
    for (int slave = 1; slave < group_.replicas; ++slave) {
      Step& step = Add(StepKind::kPowerLoss, slaves_);
      if (!is_staggered) continue;
      step.lasts = kDown / 2;
      // A role that waits for a fault point is resolved at once, so only one slave can.
      if (slave == 1) step.when = "store.flushing";
      if (slave > 1) step.at += 1s;
    }
  }

  // A master that its clients still reach goes on taking their messages.
  void CutOff() {
    if (form_ % 2 == 1) {
      Add(StepKind::kIsolate, master_);
      return;
    }
    std::vector<Target> servers;
    if (group_.replicas > 1) servers.push_back(slaves_);
    for (const PlannedNode& node : NodesOf(plan_)) {
      if (node.kind == NodeKind::kNameserver || node.kind == NodeKind::kController) {
        servers.push_back(node.name);
      }
    }
    Add(StepKind::kPartition, "").sides = {{master_}, servers};
  }

  // Files expire only in an hour of deleteWhen, and a run starts at midnight.
  void StepClock() {
    const std::string hours = ShrinkSegments().delete_when;
    unsigned hour = 0;
    std::from_chars(hours.data(), hours.data() + hours.size(), hour);
    const Duration week = std::chrono::days(7) + std::chrono::hours(hour % 24) + 10min;
    Add(StepKind::kClock, master_).by = std::array<Duration, kForms>{week, -1h, week, 8h}[form_];
  }

  // Returns the master's settings.
  broker::BrokerSettings ShrinkSegments() {
    broker::BrokerSettings master = BrokerSettingsOf(
        plan_, {.kind = NodeKind::kBroker, .member = 0, .group_name = group_.name});
    const int64_t size = std::min(master.mapped_file_size_commit_log, kSmallSegment);
    plan_.cluster.config.emplace_back("mappedFileSizeCommitLog", std::to_string(size));
    return master;
  }

  Plan& plan_;
  uint64_t form_;
  Duration at_;
  sim::Random random_;
  scenarios::BrokerGroup group_;
  Target master_;
  Target slaves_;
};

}  // namespace

std::vector<ClusterPlan> StagesOf(const ClusterPlan& cluster, Fault fault) {
  const std::vector<scenarios::BrokerGroup> groups = BrokerGroupsOf(cluster);
  std::vector<ClusterPlan> stages;
  std::set<std::vector<scenarios::Overrides>> seen;
  for (size_t index = 0; index < groups.size(); ++index) {
    if (NeedsSlaves(fault) && groups[index].replicas == 1) continue;
    ClusterPlan stage = cluster;
    stage.brokers.clear();
    const auto add = [&](const scenarios::BrokerGroup& group) {
      std::ranges::copy_if(cluster.brokers, std::back_inserter(stage.brokers),
                           [&](const BrokerPlan& each) { return each.group == group.name; });
    };
    add(groups[index]);
    std::vector<scenarios::Overrides> settings;
    for (const BrokerPlan& each : stage.brokers)
      std::ranges::sort(settings.emplace_back(each.config));
    if (!seen.insert(std::move(settings)).second) continue;
    if (groups.size() > 1) add(groups[(index + 1) % groups.size()]);
    stages.push_back(std::move(stage));
  }
  return stages;
}

Plan PlanOf(std::span<const ClusterPlan> stages, Fault fault, uint64_t seed) {
  Plan plan{.seed = seed, .cluster = stages[(seed - 1) % stages.size()]};
  sim::Random random = sim::Random(seed).Fork("audit");
  // Over a whole period of the clients' polls. The first cleanup is 60 s after the start.
  Duration at = random.Between(15'000, 45'000) * 1ms;
  if (ActsThroughCleanup(fault)) at = random.Between(35'000, 55'000) * 1ms;
  if (fault == Fault::kLonePowerLoss) at += kDown;
  plan.duration = std::chrono::ceil<std::chrono::seconds>(at + kDown + kAftermath);
  AddWorkload(plan, at);
  Striker(plan, (seed - 1) / stages.size() % kForms, at, random).Strike(fault);
  return plan;
}

}  // namespace hotfire::audit
