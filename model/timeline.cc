#include "hotfire/model/timeline.h"

#include <algorithm>

namespace hotfire::model {

const SyncSet* LatestSetOf(const History& history, uint32_t shard) {
  const auto set = std::ranges::find(history.sync_sets.rbegin(), history.sync_sets.rend(), shard,
                                     &SyncSet::shard);
  return set == history.sync_sets.rend() ? nullptr : &*set;
}

std::vector<NodeId> ElectableIn(const History& history, const SyncSet& set) {
  std::vector<NodeId> electable;
  for (const SyncSet::Identity& member : set.members) {
    const auto wipes_it = [&](const Damage& damage) {
      return damage.kind == Damage::Kind::kWipe && damage.node == member.node &&
             damage.at >= member.since;
    };
    if (std::ranges::none_of(history.damages, wipes_it)) electable.push_back(member.node);
  }
  return electable;
}

bool HasVote(const History& history, NodeId controller, Duration by) {
  Duration wiped{0};
  for (const Damage& damage : history.damages) {
    if (damage.node == controller && damage.at <= by) wiped = damage.at;
  }
  return std::ranges::any_of(history.pledges, [&](const Pledge& pledge) {
    const bool shows_it =
        pledge.kind != Pledge::Kind::kKeeps && pledge.kind != Pledge::Kind::kWouldVote;
    return pledge.node == controller && shows_it && pledge.decided >= wiped && pledge.at <= by;
  });
}

Timeline::Timeline(const History& history)
    : history_(history),
      local_(history.nodes.size()),
      elections_(history.shards.size()),
      damages_(history.nodes.size()),
      usages_(history.nodes.size()) {
  only_produces_.resize(history.nodes.size());
  for (const Send& send : history.sends) only_produces_[send.producer] = true;
  for (const Group& group : history.groups) {
    for (const Member& member : group.members) only_produces_[member.node] = false;
  }
  for (const Election& election : history.elections)
    elections_[election.shard].push_back(&election);
  last_strays_.resize(history.elections.size(), Duration::min());
  for (size_t index = 0; !last_strays_.empty() && index < history.appends.size(); ++index) {
    const Append& append = history.appends[index];
    const std::vector<const Election*>& elections = elections_[append.shard];
    const auto next = std::ranges::upper_bound(elections, append.at, {}, &Election::at);
    if (next != elections.begin() && next[-1]->node != append.node)
      last_strays_[next[-1] - history.elections.data()] = append.at;
  }
  for (const Usage& usage : history.usages) usages_[usage.node].push_back(&usage);
  for (const Disturbance& span : history.disturbances) {
    if (span.kind != Disturbance::Kind::kNetwork) local_[span.node].push_back(&span);
  }
  for (const Damage& damage : history.damages) damages_[damage.node].push_back(&damage);
}

Duration Timeline::LongestQuiet(NodeId node, Duration from, Duration to) const {
  Duration longest{0};
  for (const Disturbance* span : local_[node]) {
    if (span->from >= to || from >= to) break;
    longest = std::max(longest, span->from - from);
    from = std::max(from, span->to);
  }
  return from < to ? std::max(longest, to - from) : longest;
}

std::optional<Duration> Timeline::SlownessIn(NodeId node, Duration from, Duration to) const {
  Duration slowness{0};
  for (const Disturbance* span : local_[node]) {
    if (span->from > to || span->to < from) continue;
    if (!span->slowness) return std::nullopt;
    slowness = std::max(slowness, *span->slowness);
  }
  return slowness;
}

bool Timeline::WasShardDisturbed(const Shard& shard, Duration from, Duration to) const {
  const auto is_member = [&](NodeId node) { return shard.Has(node); };
  const auto is_party = [&](NodeId node) {
    return is_member(node) || std::ranges::count(history_.controllers, node) > 0;
  };
  // A member that starts again waits for a controller.
  const auto holds_one_up = [&](const Disturbance& span) {
    return is_party(span.node) && std::ranges::any_of(shard.replicas, [&](const Replica& member) {
             return FirstAbsence(member.node, span.from, std::min(span.to, to)) != nullptr;
           });
  };
  return std::ranges::any_of(history_.disturbances, [&](const Disturbance& span) {
    if (span.from > to || span.to < from) return false;
    if (span.kind != Disturbance::Kind::kNetwork) return is_member(span.node) || holds_one_up(span);
    const auto& [one, other] = span.sides;
    if (one.empty()) return is_party(span.node);
    return (std::ranges::any_of(one, is_member) && std::ranges::any_of(other, is_party)) ||
           (std::ranges::any_of(one, is_party) && std::ranges::any_of(other, is_member));
  });
}

bool Timeline::HadTimeToSave(NodeId node, Duration from, Duration to, Duration bound) const {
  // A save is six calls, and may wait its turn behind a few others.
  constexpr int kCalls = 24;
  if (LongestQuiet(node, from, to) > bound) return true;
  if (UsageIn(node, {}, to).most > 100) return false;
  const std::optional<Duration> slowness = SlownessIn(node, from, to - Duration(1));
  return slowness && to - from > bound + kCalls * *slowness;
}

Duration Timeline::QuietBefore(Duration at) const {
  Duration quiet = kForever;
  for (const Disturbance& span : history_.disturbances) {
    if (span.from > at) break;
    if (span.kind != Disturbance::Kind::kNetwork && only_produces_[span.node]) continue;
    quiet = std::min(quiet, at - std::min(span.to, at));
  }
  return quiet;
}

const Disturbance* Timeline::FirstDown(NodeId node, Duration from, Duration to) const {
  const auto found = std::ranges::find_if(local_[node], [&](const Disturbance* span) {
    return span->kind <= Disturbance::Kind::kStopped && from <= span->from && span->from <= to;
  });
  return found == local_[node].end() ? nullptr : *found;
}

const Disturbance* Timeline::FirstAbsence(NodeId node, Duration from, Duration to) const {
  const auto found = std::ranges::find_if(local_[node], [&](const Disturbance* span) {
    return span->kind <= Disturbance::Kind::kStopped && from <= span->to && span->from <= to;
  });
  return found == local_[node].end() ? nullptr : *found;
}

Duration Timeline::ResumedAt(NodeId node, Duration at) const {
  // A task may be held up for this long at a fault point.
  constexpr Duration kStall = std::chrono::milliseconds(50);
  const auto found = std::ranges::find_if(local_[node], [&](const Disturbance* span) {
    return span->kind == Disturbance::Kind::kPaused && at <= span->from &&
           span->from <= at + kStall;
  });
  return found == local_[node].end() ? at : (*found)->to;
}

const Disturbance* Timeline::FirstClockFault(NodeId node, Duration by) const {
  const auto found = std::ranges::find(local_[node], Disturbance::Kind::kClock, &Disturbance::kind);
  return found == local_[node].end() || (*found)->from > by ? nullptr : *found;
}

Usage Timeline::UsageIn(NodeId node, Duration from, Duration to) const {
  const std::vector<const Usage*>& samples = usages_[node];
  auto sample = std::ranges::lower_bound(samples, from, {}, &Usage::at);
  Usage range = sample == samples.begin() ? Usage() : *sample[-1];
  for (; sample != samples.end() && (*sample)->at <= to; ++sample) {
    range.least = std::min(range.least, (*sample)->least);
    range.most = std::max(range.most, (*sample)->most);
  }
  return range;
}

const Damage* Timeline::FirstWipe(NodeId node, Duration from, Duration to) const {
  const auto found = std::ranges::find_if(damages_[node], [&](const Damage* damage) {
    return damage->kind == Damage::Kind::kWipe && from <= damage->at && damage->at <= to;
  });
  return found == damages_[node].end() ? nullptr : *found;
}

NodeId Timeline::MasterAt(uint32_t shard, Duration at) const {
  const std::vector<const Election*>& elections = elections_[shard];
  const auto later = std::ranges::upper_bound(elections, at, {}, &Election::at);
  return later == elections.begin() ? history_.shards[shard].replicas.front().node
                                    : later[-1]->node;
}

bool Timeline::WasWipedInOffice(uint32_t shard, Duration at) const {
  const std::vector<const Election*>& elections = elections_[shard];
  const auto later = std::ranges::upper_bound(elections, at, {}, &Election::at);
  return later != elections.begin() && FirstWipe(later[-1]->node, later[-1]->at, at) != nullptr;
}

bool Timeline::LeftOffice(uint32_t shard, NodeId master, Duration since) const {
  return FirstDown(master, since, kForever) != nullptr || MasterAt(shard, since) != master ||
         std::ranges::any_of(elections_[shard], [&](const Election* election) {
           return election->at >= since && election->node != master;
         });
}

const Election* Timeline::FailoverIn(uint32_t shard, Duration from, Duration to) const {
  // A new master needs a moment to take over.
  constexpr Duration kTakeover = std::chrono::seconds(1);
  const std::vector<const Election*>& elections = elections_[shard];
  for (size_t index = 1; index < elections.size() && elections[index]->at <= to; ++index) {
    const Election& election = *elections[index];
    const Duration next = index + 1 < elections.size() ? elections[index + 1]->at : kForever;
    if (from <= last_strays_[&election - history_.elections.data()]) return &election;
    if (LongestQuiet(election.node, std::min(election.learned, next), from) <= kTakeover &&
        from <= next) {
      return &election;
    }
  }
  return nullptr;
}

}  // namespace hotfire::model
