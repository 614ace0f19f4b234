#include "hotfire/model/happens_before.h"

#include <fmt/core.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>
#include <numeric>
#include <tuple>

namespace hotfire::model {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

constexpr size_t kSliceLines = 12;

// The events that bear on one subject. Each edge runs from an effect to a cause.
class Slice {
 public:
  Slice(const History& history, Subject subject) : history_(history), subject_(subject) {
    for (const Intervention& step : history.interventions) Add(step.at, step.nodes, step.text);
    if (subject.message != kNone) FollowMessage();
    std::vector<NodeId> scene;
    if (subject.queue != kNone) {
      const uint32_t shard = history.queues[subject.queue].shard;
      for (const Replica& replica : history.shards[shard].replicas) scene.push_back(replica.node);
      for (const Election& election : history.elections) {
        if (election.shard != shard || election.epoch == 1) continue;
        Add(election.at, {election.node},
            fmt::format("{} is elected master, in epoch {}", history.nodes[election.node],
                        election.epoch));
      }
    }
    if (subject.group != kNone) {
      for (const Member& member : history.groups[subject.group].members)
        scene.push_back(member.node);
    }
    anomaly_ = Add(subject.at, scene, "");
  }

  std::vector<std::string> Lines() {
    std::vector<size_t> order(events_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t event) { return std::pair(events_[event].at, event); });
    // On each node an event follows the one before. An event with no node is on all of them.
    std::vector<std::optional<size_t>> latest(history_.nodes.size());
    for (const size_t event : order) {
      for (NodeId node = 0; node < latest.size(); ++node) {
        const std::vector<NodeId>& nodes = events_[event].nodes;
        if (!nodes.empty() && std::ranges::count(nodes, node) == 0) continue;
        if (const auto before = std::exchange(latest[node], event))
          boost::add_edge(event, *before, graph_);
      }
    }
    std::vector<boost::default_color_type> colors(events_.size());
    boost::breadth_first_search(graph_, anomaly_, boost::color_map(colors.data()));
    std::vector<std::string> lines;
    for (const size_t event : order) {
      if (event == anomaly_ || colors[event] == boost::white_color) continue;
      lines.push_back(Time(events_[event].at) + " " + events_[event].text);
    }
    if (lines.size() > kSliceLines) {
      const size_t skipped = lines.size() - kSliceLines + 1;
      lines.erase(lines.begin() + kSliceLines / 2,
                  lines.begin() + static_cast<ptrdiff_t>(kSliceLines / 2 + skipped - 1));
      lines[kSliceLines / 2] = fmt::format("and {} more, until", skipped);
    }
    return lines;
  }

 private:
  struct Event {
    Duration at;
    std::vector<NodeId> nodes;
    std::string text;
  };

  size_t Add(Duration at, std::vector<NodeId> nodes, std::string text,
             std::optional<size_t> cause = {}) {
    events_.push_back({at, std::move(nodes), std::move(text)});
    const size_t event = boost::add_vertex(graph_);
    if (cause) boost::add_edge(event, *cause, graph_);
    return event;
  }

  void FollowMessage() {
    const Send& send = history_.sends[subject_.message];
    const size_t sent =
        Add(send.began, {send.producer},
            fmt::format("{} sends message {}", history_.nodes[send.producer], subject_.message));
    for (const Append& append : history_.appends) {
      if (append.message != subject_.message) continue;
      const Replica& master = history_.WriterOf(append);
      const std::string& name = history_.nodes[master.node];
      const size_t stored = Add(
          append.at, {master.node},
          fmt::format("{} appends it as offset {} of {}/{}", name, append.offset,
                      history_.queues[append.queue].topic, history_.queues[append.queue].number),
          sent);
      const auto removal = std::ranges::find_if(history_.removals, [&](const Removal& file) {
        return file.node == master.node && file.at >= append.at &&
               append.log_offset - file.log_offset < master.contract.log_segment;
      });
      if (removal != history_.removals.end())
        Add(removal->at, {master.node}, name + " deletes its file");
      FollowDeliveries(append, stored);
    }
  }

  void FollowDeliveries(const Append& append, size_t stored) {
    for (const Tenure& tenure : history_.tenures) {
      if (tenure.queue != append.queue) continue;
      for (const Finish& finish : tenure.finishes) {
        const Delivery& delivery = tenure.deliveries[finish.delivery];
        if (delivery.message != append.message || delivery.offset != append.offset) continue;
        Add(finish.at, {tenure.member},
            history_.nodes[tenure.member] + (finish.failed ? " fails it" : " consumes it"), stored);
      }
    }
  }

  const History& history_;
  Subject subject_;
  std::vector<Event> events_;
  Graph graph_;
  size_t anomaly_ = 0;
};

}  // namespace

std::vector<std::vector<MessageId>> FindCycles(const History& history,
                                               std::span<const MessageId> messages) {
  // Real time is a chain of moments, so that the edges grow only as fast as the messages.
  std::vector<std::tuple<Duration, bool, size_t>>
      moments;  // When, whether a send, of which message.
  for (size_t index = 0; index < messages.size(); ++index) {
    moments.emplace_back(history.sends[messages[index]].acked, false, index);
    moments.emplace_back(history.sends[messages[index]].began, true, index);
  }
  std::ranges::sort(moments);
  Graph graph(messages.size() + moments.size());
  for (size_t index = 1; index < messages.size(); ++index) boost::add_edge(index - 1, index, graph);
  for (size_t vertex = messages.size(); const auto& [at, is_send, message] : moments) {
    if (vertex > messages.size()) boost::add_edge(vertex - 1, vertex, graph);
    boost::add_edge(is_send ? vertex : message, is_send ? message : vertex, graph);
    ++vertex;
  }
  std::vector<size_t> component(boost::num_vertices(graph));
  boost::strong_components(graph, component.data());
  // A cycle takes in every message that was consumed between two of its own.
  std::vector<std::vector<MessageId>> cycles;
  for (size_t begin = 0, end = 0; begin < messages.size(); begin = end) {
    while (end < messages.size() && component[end] == component[begin]) ++end;
    if (end - begin > 1) cycles.emplace_back(&messages[begin], &messages[end - 1] + 1);
  }
  return cycles;
}

std::vector<std::string> SliceOf(const History& history, Subject subject) {
  return Slice(history, subject).Lines();
}

}  // namespace hotfire::model
