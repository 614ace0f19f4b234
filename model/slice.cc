#include "hotfire/model/slice.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <numeric>

#include "hotfire/model/step_words.h"

namespace hotfire::model {
namespace {

using Kind = Episode::Kind;
using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

constexpr size_t kStoryLines = 10;

// The events that bear on one subject. Each edge runs from an effect to a cause.
class Slicer {
 public:
  Slicer(const Lives& lives, const Subject& subject)
      : history_(lives.evidence().history), subject_(subject) {
    std::vector<Episode> life;
    if (subject.message != kNone) life = lives.Of(subject.message, subject.group);
    if (subject.message != kNone && subject.group != kNone) {
      if (auto overtaking = lives.Overtaking(subject.message, subject.group))
        life.push_back(*std::move(overtaking));
    }
    AddSteps(life);
    AddHealing();
    std::vector<NodeId> scene = SetScene();
    // Once a broker has dropped the message, what else strikes that group is beside the point.
    const auto drops_it = [&](const Episode& episode) {
      return episode.kind == Kind::kHarm && IsBroker(episode.node);
    };
    if (subject.at == kForever && std::ranges::any_of(life, drops_it)) {
      std::erase_if(scene, [&](NodeId node) { return IsBroker(node); });
      if (scene.empty()) scene.push_back(life.back().node);
    }
    const size_t first = events_.size();
    for (Episode& episode : life) {
      if (episode.cause) boost::add_edge(events_.size(), first + *episode.cause, graph_);
      const NodeId node = episode.node;
      Add({node}, std::move(episode));
    }
    anomaly_ = Add(std::move(scene), {.at = subject.at});
    for (size_t event = first; event < anomaly_; ++event) {
      if (events_[event].episode.at <= subject.at) own_.push_back(event);
    }
  }

  Slice Cut() && {
    std::vector<size_t> order(events_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](size_t event) { return std::pair(events_[event].episode.at, event); });
    ChainNodes(order);
    // All of the message's life so far belongs to the story, whether or not it led anywhere.
    std::vector<size_t> roots = own_;
    roots.push_back(anomaly_);
    std::vector<boost::default_color_type> colors(events_.size());
    boost::queue<size_t> queue;
    boost::breadth_first_visit(graph_, roots.begin(), roots.end(), queue,
                               boost::default_bfs_visitor(), colors.data());
    std::erase_if(order, [&](size_t event) { return colors[event] == boost::white_color; });

    Slice slice;
    std::vector<size_t> places(events_.size());
    for (const size_t event : order) {
      places[event] = slice.episodes.size();
      if (event != anomaly_) slice.episodes.push_back(std::move(events_[event].episode));
    }
    for (const size_t effect : order) {
      for (const size_t cause : boost::make_iterator_range(adjacent_vertices(effect, graph_))) {
        slice.edges.emplace_back(places[cause], places[effect]);
      }
    }
    std::ranges::sort(slice.edges);
    slice.edges.erase(std::ranges::unique(slice.edges).begin(), slice.edges.end());
    return slice;
  }

 private:
  struct Event {
    std::vector<NodeId> nodes;  // None if it is on all of them.
    Episode episode;
  };

  size_t Add(std::vector<NodeId> nodes, Episode episode) {
    events_.push_back({std::move(nodes), std::move(episode)});
    while (boost::num_vertices(graph_) < events_.size()) boost::add_vertex(graph_);
    return events_.size() - 1;
  }

  bool IsBroker(NodeId node) const {
    return std::ranges::any_of(history_.shards,
                               [&](const Shard& shard) { return shard.Has(node); });
  }

  void AddSteps(std::span<const Episode> life) {
    for (const Intervention& step : history_.interventions) {
      const NodeId node = step.nodes.empty() ? kNone : step.nodes.front();
      const std::string text = Reword(history_, step);
      // The life tells of a step that struck the message, and says more.
      const auto tells_it = [&](const Episode& own) {
        return own.at == step.at && own.text.starts_with(text);
      };
      if (std::ranges::any_of(life, tells_it)) continue;
      Add(step.nodes, {step.at, node, step.is_fault ? Kind::kFault : Kind::kPlain, text});
    }
  }

  void AddHealing() {
    for (const Disturbance& ended : history_.disturbances) {
      if (ended.to != history_.healed || ended.to == kForever || ended.to == ended.from) continue;
      const bool was_down = ended.kind <= Disturbance::Kind::kStopped;
      Add({ended.node}, {ended.to, ended.node, Kind::kPlain,
                         fmt::format("the faults end: {} {}", history_.nodes[ended.node],
                                     was_down ? "starts again" : "is healed")});
    }
  }

  // Yields the nodes on which the anomaly shows.
  std::vector<NodeId> SetScene() {
    std::vector<NodeId> scene;
    if (subject_.queue != kNone) {
      const uint32_t shard = history_.queues[subject_.queue].shard;
      for (const Replica& replica : history_.shards[shard].replicas) scene.push_back(replica.node);
      for (const Election& election : history_.elections) {
        if (election.shard != shard || election.epoch == 1) continue;
        Add(scene, {election.at, election.node, Kind::kFault,
                    fmt::format("{} is elected master, in epoch {}", history_.nodes[election.node],
                                election.epoch)});
      }
    }
    if (subject_.group != kNone) {
      for (const Member& member : history_.groups[subject_.group].members) {
        scene.push_back(member.node);
      }
    }
    return scene;
  }

  // On each node an event follows the one before.
  void ChainNodes(std::span<const size_t> order) {
    std::vector<NodeId> all(history_.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::optional<size_t>> latest(all.size());
    for (const size_t event : order) {
      for (const NodeId node : events_[event].nodes.empty() ? all : events_[event].nodes) {
        const std::optional<size_t> before = std::exchange(latest[node], event);
        if (before && *before != event) boost::add_edge(event, *before, graph_);
      }
    }
  }

  const History& history_;
  const Subject& subject_;
  std::vector<Event> events_;
  std::vector<size_t> own_;  // The message's, up to the anomaly.
  Graph graph_;
  size_t anomaly_ = 0;
};

// For each episode. The lower, the more the story needs it.
std::vector<int> RanksOf(const std::vector<Episode>& all, std::string_view cause) {
  std::vector<int> ranks;
  bool is_sent = false;
  for (const Episode& episode : all) {
    is_sent |= episode.is_own;
    const bool is_fault = episode.kind == Kind::kFault;
    const bool is_named =
        !episode.is_own && cause.find(" " + Time(episode.at)) != std::string_view::npos;
    if (episode.kind == Kind::kHarm || is_named) {
      ranks.push_back(0);
    } else {
      ranks.push_back(episode.is_own ? 1 : is_fault ? 2 : is_sent ? 3 : 4);
    }
  }
  // The last two faults before the first harm are the likeliest to have done it.
  size_t place = std::ranges::find(all, Kind::kHarm, &Episode::kind) - all.begin();
  for (int wanted = 2; wanted > 0 && place-- > 0;) {
    if (all[place].kind != Kind::kFault) continue;
    ranks[place] = 0;
    --wanted;
  }
  return ranks;
}

}  // namespace

Slice SliceOf(const Lives& lives, const Subject& subject) { return Slicer(lives, subject).Cut(); }

std::vector<std::string> Retell(const Slice& slice, std::string_view cause) {
  const std::vector<Episode>& all = slice.episodes;
  std::vector<size_t> kept(all.size());
  std::iota(kept.begin(), kept.end(), 0);
  if (all.size() > kStoryLines) {
    // Of equals, those nearest to the story's beginning or its end.
    const ptrdiff_t begin = std::ranges::find_if(all, &Episode::is_own) - all.begin();
    const std::vector<int> ranks = RanksOf(all, cause);
    std::ranges::sort(kept, {}, [&](size_t place) {
      const auto index = static_cast<ptrdiff_t>(place);
      return std::tuple(ranks[place], std::min(std::abs(index - begin), std::ssize(all) - index),
                        index);
    });
    kept.resize(kStoryLines - 1);
    std::ranges::sort(kept);
  }
  std::vector<std::string> lines;
  lines.reserve(kStoryLines);
  for (const size_t place : kept) lines.push_back(ToString(all[place]));
  if (kept.size() < all.size()) {
    lines.push_back(fmt::format("({} lesser events are left out)", all.size() - kept.size()));
  }
  return lines;
}

}  // namespace hotfire::model
