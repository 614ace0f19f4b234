#include "hotfire/scenarios/trace/node_states.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hotfire/model/store_format.h"
#include "hotfire/reports/columns.h"
#include "hotfire/reports/text.h"

namespace hotfire::scenarios {
namespace {

using model::History;
using model::kNone;
using reports::Grouped;

// Offsets by what they are of, and then by queue number.
using Offsets = std::map<std::string, std::map<int32_t, int64_t>>;

void AddLines(const Offsets& all, std::vector<std::string>& lines) {
  for (const auto& [label, offsets] : all) {
    std::string& line = lines.emplace_back(label + ":");
    for (const auto& [number, offset] : offsets) line += fmt::format(" {}={}", number, offset);
  }
}

// The highest offset that a master has written is where to start looking.
int64_t EndOfQueue(const model::Evidence& evidence, const model::Replica& replica, QueueId queue) {
  model::QueueReader reader(evidence.history, replica, queue);
  int64_t end = 0;
  if (reader.IsEmpty()) return end;
  for (const model::Copy* copy : evidence.copies.AppendsTo(queue))
    end = std::max(end, copy->offset + 1);
  while (end > 0 && !reader.Has(end - 1)) --end;
  return end;
}

void DescribeBroker(const model::Evidence& evidence, uint32_t shard, sim::Node& node,
                    std::vector<std::string>& lines) {
  const History& history = evidence.history;
  const model::Replica& replica = history.shards[shard].On(node.id() - 1);
  const auto [used, capacity] = node.disk().usage();
  lines.push_back(fmt::format("disk {:.1f}% full, {}",
                              100.0 * static_cast<double>(used) / static_cast<double>(capacity),
                              reports::Counted(model::ReadLog(replica).CountFiles(), "log file")));
  Offsets ends;
  for (QueueId queue = 0; queue < history.queues.size(); ++queue) {
    const model::Queue& which = history.queues[queue];
    if (which.shard != shard || evidence.copies.AppendsTo(queue).empty()) continue;
    ends["queue ends of " + which.topic][which.number] = EndOfQueue(evidence, replica, queue);
  }
  AddLines(ends, lines);
  Offsets commits;
  for (const auto& [key, tenures] : evidence.successions) {
    const model::Commit* latest = nullptr;
    for (const model::Tenure* tenure : tenures) {
      for (const model::Commit& commit : tenure->commits) {
        if (commit.broker != replica.node || commit.read == model::kForever) continue;
        if (latest == nullptr || commit.turn > latest->turn) latest = &commit;
      }
    }
    if (latest == nullptr) continue;
    const model::Queue& queue = history.queues[key.second];
    commits[fmt::format("last commits from {} for {}", history.groups[key.first].name, queue.topic)]
           [queue.number] = latest->offset;
  }
  AddLines(commits, lines);
}

void DescribeProducer(const History& history, NodeId node, std::vector<std::string>& lines) {
  uint64_t sent = 0;
  uint64_t acked = 0;
  for (const model::Send& send : history.sends) {
    sent += send.producer == node ? 1 : 0;
    acked += send.producer == node && send.queue != kNone ? 1 : 0;
  }
  lines.push_back(fmt::format("sent {}, acknowledged {}", Grouped(sent), Grouped(acked)));
}

void DescribeConsumer(const model::Evidence& evidence, NodeId node,
                      std::vector<std::string>& lines) {
  const History& history = evidence.history;
  uint64_t calls = 0;
  uint64_t failed = 0;
  Offsets pulls;
  for (const auto& [key, tenures] : evidence.successions) {
    for (const model::Tenure* tenure : tenures) {
      if (tenure->member != node) continue;
      calls += tenure->finishes.size();
      failed += std::ranges::count(tenure->finishes, true, &model::Finish::failed);
    }
    const model::Tenure& last = *tenures.back();
    if (last.member != node || history.groups[key.first].pops) continue;
    const model::Queue& queue = history.queues[key.second];
    pulls[fmt::format("last pulls from {} on {}", queue.topic, history.shards[queue.shard].name)]
         [queue.number] = std::max(last.start, last.last_pulled_from);
  }
  lines.push_back(fmt::format("consumed {}, failed {}", Grouped(calls - failed), Grouped(failed)));
  AddLines(pulls, lines);
}

std::string ConditionOf(sim::Node& node, const reports::Lane& lane, Duration now) {
  std::string text = !node.powered()   ? "powered off"
                     : !node.running() ? "down"
                     : node.paused()   ? "paused"
                                       : "running";
  for (const reports::Span& span : lane.spans) {
    if (span.to <= now) continue;
    const std::string from = model::Time(span.from);
    text += span.kind == reports::Span::Kind::kDown
                ? fmt::format(" since {} ({})", from, span.label)
                : fmt::format(", {} since {}", span.label, from);
  }
  const Duration skew = node.clock().PeekWall() - (sim::ClockOptions().start + now);
  if (std::chrono::abs(skew) > 2 * sim::ClockOptions().skew_max) {
    text += fmt::format(", clock {} {}", model::Time(std::chrono::abs(skew)),
                        skew.count() < 0 ? "behind" : "ahead");
  }
  return text;
}

}  // namespace

std::string DescribeNodes(const TracedRun& run) {
  const model::Evidence& evidence = run.lives.evidence();
  const History& history = evidence.history;
  reports::Grid grid;
  for (NodeId id = 0; const PlannedNode& planned : run.cluster.planned()) {
    sim::Node& node = run.cluster.node(id);
    std::vector<std::string> lines = {ConditionOf(node, run.recording.lanes[id], history.ended)};
    const auto hosts = [&](NodeKind kind) {
      return std::ranges::count(planned.residents, kind, &Resident::kind) > 0;
    };
    if (planned.kind == NodeKind::kBroker) DescribeBroker(evidence, planned.group, node, lines);
    if (hosts(NodeKind::kProducer)) DescribeProducer(history, id, lines);
    if (hosts(NodeKind::kConsumer)) DescribeConsumer(evidence, id, lines);
    std::string name = planned.name;
    for (const std::string& line : lines) {
      grid.push_back({std::exchange(name, ""), reports::Printable(line)});
    }
    ++id;
  }
  return fmt::format("The nodes at {}\n{}", sim::ToString(history.ended), reports::Align(grid));
}

}  // namespace hotfire::scenarios
