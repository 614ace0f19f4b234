#include "hotfire/scenarios/observe/facts.h"

#include <absl/container/btree_set.h>
#include <fmt/format.h>

#include "hotfire/model/observed/causes.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {
namespace {

using observed::Event;
using Disturbance = model::Disturbance;

// The keys that the checks depend on.
Overrides ConfigOf(const broker::BrokerSettings& settings) {
  const auto text = [](auto value) { return fmt::format("{}", value); };
  std::vector<std::string> levels;
  for (const broker::Millis level : settings.message_delay_level) {
    levels.push_back(fmt::format("{}s", level.count() / 1'000));
    // The key takes no count over 100,000.
    for (const auto& [unit, letter] :
         {std::pair(60'000, 'm'), {3'600'000, 'h'}, {86'400'000, 'd'}}) {
      if (level.count() % unit == 0) levels.back() = text(level.count() / unit) + letter;
    }
  }
  const bool sync = settings.flush_disk_type == broker::FlushDiskType::kSyncFlush;
  return {
      {"flushDiskType", sync ? "SYNC_FLUSH" : "ASYNC_FLUSH"},
      {"flushIntervalCommitLog", text(settings.flush_interval_commit_log.count())},
      {"flushCommitLogThoroughInterval", text(settings.flush_commit_log_thorough_interval.count())},
      {"flushConsumerOffsetInterval", text(settings.flush_consumer_offset_interval.count())},
      {"messageDelayLevel", fmt::format("{}", fmt::join(levels, " "))},
      {"timerPrecisionMs", text(settings.timer_precision_ms.count())},
      {"enableControllerMode", text(settings.enable_controller_mode)},
      {"allAckInSyncStateSet", text(settings.all_ack_in_sync_state_set)},
      {"minInSyncReplicas", text(settings.min_in_sync_replicas)},
      {"enableElectUncleanMaster", text(settings.enable_elect_unclean_master)},
  };
}

class FaultLog {
 public:
  explicit FaultLog(Notebook& notebook)
      : notebook_(notebook), run_(notebook.cluster.recorder().history()) {
    for (const Disturbance& span : run_.disturbances) {
      Duration& end = ends_[span.from];
      end = std::max(end, span.to);
    }
    for (const model::Damage& damage : run_.damages) {
      if (damage.kind == model::Damage::Kind::kPowerLoss) tears_.emplace(damage.at, damage.node);
    }
  }

  void Write() {
    for (const model::Intervention& step : run_.interventions) AddStep(step);
    // What no step began at that moment: the end of a graceful stop, a crash, or a full disk.
    for (const Disturbance& span : run_.disturbances) {
      if (struck_.contains(std::pair(span.from, span.node))) continue;
      using enum Disturbance::Kind;
      if (span.kind == kStopped) Add("stop", {span.node}, span.from, span.to);
      if (span.kind == kCrashed) Add("kill", {span.node}, span.from, span.to);
      if (span.kind == kDisk) Add(observed::kDiskFullFault, {span.node}, span.from, span.to);
    }
    for (const model::Removal& removal : run_.removals) {
      Add(observed::kCleanupFault, {removal.node}, removal.at, removal.at);
    }
  }

 private:
  void AddStep(const model::Intervention& step) {
    const std::string_view text = step.text;
    const std::string_view kind = text.substr(0, text.find(' '));
    if (kind == NameOf(StepKind::kResetOffset)) {
      const observed::Name group = notebook_.NameOf(text.substr(text.rfind(' ') + 1));
      notebook_.history.events.push_back(
          {.at = step.at, .group = group, .kind = observed::Kind::kReset});
    }
    if (kind == "stop" || std::ranges::count(FaultKinds(), kind) == 0) return;
    for (const NodeId node : step.nodes) struck_.emplace(step.at, node);
    // A frame is lost whenever the next one comes, and a clock stays where it was put.
    const bool lingers = kind.starts_with("lose-") || kind == "clock";
    // An isolation lists all the others after its own node.
    const std::vector<NodeId> nodes = kind == "isolate" ? std::vector{step.nodes[0]} : step.nodes;
    Add(kind, nodes, step.at, lingers ? model::kForever : std::max(step.at, ends_[step.at]));
  }

  void Add(std::string_view kind, const std::vector<NodeId>& nodes, Duration at, Duration until) {
    Event fault{.at = at, .label = notebook_.NameOf(kind), .kind = observed::Kind::kFault};
    if (until > at) fault.until = std::min(until, notebook_.cluster.world().now());
    std::vector<std::string_view> names;
    names.reserve(nodes.size());
    for (const NodeId node : nodes) names.emplace_back(run_.nodes[node]);
    fault.client = notebook_.NameOf(fmt::format("{}", fmt::join(names, " ")));
    if (nodes.size() == 1 && notebook_.cluster.planned()[nodes[0]].kind == NodeKind::kBroker) {
      fault.broker = notebook_.NameOf(notebook_.cluster.planned()[nodes[0]].group_name);
      fault.torn = kind == "power-loss" && tears_.contains(std::pair(at, nodes[0]));
    }
    notebook_.history.events.push_back(fault);
  }

  Notebook& notebook_;
  const model::History& run_;
  absl::btree_map<Duration, Duration> ends_;  // Of the disturbances that began at each time.
  absl::btree_set<std::pair<Duration, NodeId>> tears_;
  absl::btree_set<std::pair<Duration, NodeId>> struck_;
};

}  // namespace

void NoteSettings(Notebook& notebook) {
  std::vector<observed::Broker>& brokers = notebook.history.brokers;
  brokers.emplace_back();
  for (const PlannedNode& node : notebook.cluster.planned()) {
    if (node.kind != NodeKind::kBroker) continue;
    if (node.member > 0) {
      ++brokers.back().replicas;
    } else {
      brokers.push_back({.name = notebook.NameOf(node.group_name),
                         .config = ConfigOf(BrokerSettingsOf(notebook.plan, node))});
    }
  }
  for (observed::Broker& broker : brokers) {
    const sim::Status status = DeriveContract(broker);
    HOTFIRE_ASSERT(status.ok());
  }
}

void NoteFaults(Notebook& notebook) { FaultLog(notebook).Write(); }

}  // namespace hotfire::scenarios
