#include "hotfire/scenarios/trace/tracer.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hotfire/reports/text.h"
#include "hotfire/scenarios/trace/tracing_tap.h"

namespace hotfire::scenarios {
namespace {

using model::kNone;
using reports::Event;
using reports::Span;

constexpr size_t kMostAnomaliesAlike = 10'000;

std::string_view FieldOf(const sim::LogRecord& record, std::string_view key) {
  const auto found = std::ranges::find(record.fields, key, &sim::LogField::key);
  return found == record.fields.end() ? std::string_view() : found->value;
}

// The role that a log line announces, which is empty once the process has ended.
std::optional<std::string_view> RoleIn(const sim::LogRecord& record, const PlannedNode& node,
                                       bool elects) {
  for (const std::string_view ending : {"kill", "power-loss", "wipe-disk", "exit"}) {
    if (record.event == ending) return "";
  }
  if (node.kind == NodeKind::kController) {
    if (record.event == "raft-leader") return "leader";
    if (record.event == "raft-resigned" || record.event == "start") return "follower";
  } else if (node.kind == NodeKind::kBroker) {
    if (record.event == "role") return FieldOf(record, "now");
    if (record.event == "start" && !elects) return node.member == 0 ? "master" : "slave";
  }
  return std::nullopt;
}

// The step that began a disturbance, if one did.
const model::Intervention* StepBehind(const model::History& history,
                                      const model::Disturbance& disturbance) {
  for (const model::Intervention& step : std::ranges::equal_range(
           history.interventions, disturbance.from, {}, &model::Intervention::at)) {
    if (step.is_fault && std::ranges::count(step.nodes, disturbance.node) > 0) return &step;
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> TracedNodesOf(const Plan& plan) {
  std::vector<std::string> names;
  for (PlannedNode& node : NodesOf(plan)) names.push_back(std::move(node.name));
  names.emplace_back("admin");
  return names;
}

Tracer::Tracer(const Plan& plan, JournalOptions options,
               std::function<void(const TracedRun&)> on_end)
    : planned_(NodesOf(plan)),
      elects_(ControllersOf(plan.cluster) > 0),
      journal_(TracedNodesOf(plan), std::move(options), recording_.events),
      on_end_(std::move(on_end)) {
  for (const std::string& name : journal_.nodes()) recording_.lanes.push_back({name});
}

void Tracer::Prepare(ClusterOptions& options) {
  options.world.observers.log = [this](const sim::LogRecord& record) { NoteLog(record); };
  options.world.observers.trace = [this](const sim::TraceEvent& event) {
    CatchUp();
    if (event.kind == sim::EventKind::kWrite) NoteDiskUse(event.node - 1);
  };
  if (journal_.is_idle()) return;
  options.wrap_tap = [this](Recorder& recorder, sim::TapFactory inner) {
    return TraceFrames(journal_, recorder, std::move(inner));
  };
}

void Tracer::Begin(Cluster& cluster) {
  cluster_ = &cluster;
  for (const model::Shard& shard : cluster.recorder().history().shards) {
    for (const model::Replica& replica : shard.replicas) {
      const model::Contract& marks = replica.contract;
      recording_.disks.push_back(
          {replica.node, {marks.expire_mark, marks.force_mark, marks.refuse_mark}});
      NoteDiskUse(replica.node);
    }
  }
}

void Tracer::NoteLog(const sim::LogRecord& record) {
  CatchUp();
  const auto node = static_cast<NodeId>(std::ranges::find(journal_.nodes(), record.node) -
                                        journal_.nodes().begin());
  HOTFIRE_ASSERT(node < journal_.nodes().size());
  if (node < planned_.size()) NoteRole(node, record);
  NoteDiskUse(node);
  MessageId message = kNone;
  if (!absl::SimpleAtoi(std::string(FieldOf(record, "message")), &message)) {
    message = cluster_ ? cluster_->recorder().catalog().FindMessage(FieldOf(record, "id")) : kNone;
  }
  journal_.Add({.at = record.at, .node = node, .name = record.event},
               std::span(&message, message == kNone ? 0 : 1), record.fields);
}

// A role is the node's own belief, so a deposed master that has yet to hear of it shows as master.
void Tracer::NoteRole(NodeId node, const sim::LogRecord& record) {
  const std::optional<std::string_view> role = RoleIn(record, planned_[node], elects_);
  if (!role) return;
  std::vector<Span>& spans = recording_.lanes[node].spans;
  if (!spans.empty() && spans.back().to == model::kForever) {
    if (spans.back().label == *role) return;
    spans.back().to = record.at;
  }
  if (role->empty()) return;
  const bool leads = *role == "master" || *role == "leader";
  spans.push_back({.from = record.at,
                   .kind = leads ? Span::Kind::kLeads : Span::Kind::kFollows,
                   .label = std::string(*role)});
}

// The history gains appends and steps with no call to us, so each event first looks for new ones.
void Tracer::CatchUp() {
  if (cluster_ == nullptr) return;
  const model::History& history = cluster_->recorder().history();
  for (; appends_ < history.appends.size(); ++appends_) {
    const model::Append& append = history.appends[appends_];
    if (append.queue == kNone) continue;
    const model::Queue& queue = history.queues[append.queue];
    journal_.Add(
        {.at = append.at, .kind = Event::Kind::kAppend, .node = append.node, .name = "append"},
        std::span(&append.message, append.message == kNone ? 0 : 1),
        {{"topic", queue.topic},
         {"queue", std::to_string(queue.number)},
         {"offset", std::to_string(append.offset)},
         {"log-offset", std::to_string(append.log_offset)}});
  }
  for (; steps_ < history.interventions.size(); ++steps_) {
    const model::Intervention& step = history.interventions[steps_];
    for (const NodeId node : step.nodes.empty() ? std::vector{reports::kNoPlace} : step.nodes) {
      journal_.Add({.at = step.at, .kind = Event::Kind::kStep, .node = node, .name = "step"}, {},
                   {{"what", step.text}});
      NoteDiskUse(node, step.at);
    }
  }
}

void Tracer::NoteDiskUse(NodeId node, std::optional<Duration> at) {
  const auto disk = std::ranges::find(recording_.disks, node, &reports::DiskUse::node);
  if (cluster_ == nullptr || disk == recording_.disks.end()) return;
  const auto [used, capacity] = cluster_->node(node).disk().usage();
  disk->used.Set(at.value_or(cluster_->world().now()),
                 std::llround(1e4 * static_cast<double>(used) / static_cast<double>(capacity)));
}

void Tracer::Notice(model::Anomaly anomaly) {
  if (++anomalies_alike_[{anomaly.invariant, anomaly.reason.excuse}] > kMostAnomaliesAlike) {
    ++anomalies_unlisted_;
  } else {
    const std::pair rank(!anomaly.is_violation, anomaly.invariant);
    anomalies_.emplace(rank, std::move(anomaly));
  }
}

void Tracer::AddFaultSpans(const model::History& history) {
  using Kind = model::Disturbance::Kind;
  constexpr std::array kLabels = {"down", "stop", "pause", "disk full", "clock", "network"};
  for (const model::Disturbance& disturbance : history.disturbances) {
    const model::Intervention* step = StepBehind(history, disturbance);
    // The model also counts a lost frame or a new topic as a disturbance of the network.
    if (disturbance.to == disturbance.from || (disturbance.kind == Kind::kNetwork && !step))
      continue;
    Span span{disturbance.from, disturbance.to,
              disturbance.kind <= Kind::kStopped ? Span::Kind::kDown : Span::Kind::kImpaired,
              kLabels.at(static_cast<size_t>(disturbance.kind))};
    if (step != nullptr) span.label = step->text.substr(0, step->text.find(' '));
    for (const NodeId node : step ? step->nodes : std::vector{disturbance.node}) {
      recording_.lanes[node].spans.push_back(span);
    }
  }
}

void Tracer::End(const model::Verdict& verdict, bool judged) {
  CatchUp();
  Cluster& cluster = *std::exchange(cluster_, nullptr);
  const model::History& history = cluster.recorder().history();
  AddFaultSpans(history);
  for (auto& [rank, anomaly] : anomalies_) recording_.anomalies.push_back(std::move(anomaly));
  recording_.counts = verdict.counts;
  recording_.notes = journal_.Notes();
  if (anomalies_unlisted_ > 0) {
    recording_.notes.push_back(fmt::format("{} further anomalies are counted, but not listed.",
                                           reports::Grouped(anomalies_unlisted_)));
  }
  if (!judged) {
    recording_.notes.push_back(
        fmt::format("The run was stopped at {}, and not judged.", sim::ToString(history.ended)));
  }
  const model::Evidence evidence(history);
  on_end_({recording_, model::Lives(evidence, judged), cluster, judged});
}

}  // namespace hotfire::scenarios
