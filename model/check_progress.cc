// progress and routes-converge: what must come about once faults have healed.
#include <absl/container/btree_set.h>
#include <fmt/core.h>

#include <ranges>

#include "hotfire/model/checks.h"
#include "hotfire/model/judge.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

// Of a slave, with the send that then waits for it.
constexpr Duration kReconnection = std::chrono::seconds(30);

struct Stall {
  std::string what;
  uint32_t shard = 0;
  bool awaits_slaves = false;  // The master appends, but does not acknowledge.
  const Replica* laggard = nullptr;
  const Append* undispatched = nullptr;  // It is in the laggard's log, but not in its queue.
  uint32_t group = kNone;                // That has not drained `queue`.
  QueueId queue = kNone;
  const Probe* unlisted = nullptr;  // It was acknowledged.
};

QueueReader MasterQueue(const History& history, QueueId queue) {
  return {history, history.MasterOf(queue), queue};
}

void FindFailedSends(const History& history, std::vector<Stall>& stalls) {
  for (const Probe& probe : history.probes) {
    const uint32_t shard = history.queues[probe.queue].shard;
    QueueReader queue = MasterQueue(history, probe.queue);
    // Cleanup may have taken the entry, but never the queue's last file.
    const bool listed =
        probe.acked && history.removals.empty() ? queue.Has(*probe.acked) : !queue.IsEmpty();
    if (probe.acked && listed) continue;
    const char* failure = probe.acked ? "had not reached its queue" : "had not been acknowledged";
    stalls.push_back({fmt::format("a send from {} to {} {}", history.nodes[probe.producer],
                                  history.shards[shard].name, failure),
                      shard, listed});
    if (probe.acked) stalls.back().unlisted = &probe;
  }
}

void FindLaggingSlaves(const History& history, std::vector<Stall>& stalls) {
  std::vector<bool> done(history.shards.size());
  size_t left = done.size();
  for (auto last = history.appends.rbegin(); last != history.appends.rend() && left > 0; ++last) {
    if (done[last->shard] || last->queue == kNone || history.queues[last->queue].deleted) continue;
    // The master's last record need be neither the last that it wrote, nor its own.
    const Replica& master = history.shards[last->shard].master();
    SegmentReader log(master, std::string(kLogFolder), master.contract.log_segment, 0);
    if (Hash(log.At(last->log_offset, last->size)) != last->hash) continue;
    done[last->shard] = true;
    --left;
    for (const Replica& replica : history.shards[last->shard].replicas) {
      // A deposed master's own log may be as long, until it truncates.
      const bool has_log = ReadLog(replica).Reaches(last->log_end());
      const bool has_it = has_log && (!history.shards[last->shard].has_controller ||
                                      QueueReader(history, replica, last->queue).Lists(*last));
      if (!replica.healed || has_it) continue;
      stalls.push_back(
          {fmt::format("the {} of {} had not reached offset {}", has_log ? "queues" : "log",
                       history.nodes[replica.node], last->log_end()),
           last->shard, false, &replica, has_log ? &*last : nullptr});
    }
  }
}

// Where the tenure has shown, since the healing, that it stands.
std::optional<int64_t> PositionOf(const History& history, const Tenure& tenure) {
  if (history.groups[tenure.group].broadcasting) {
    if (tenure.last_pull < history.healed) return std::nullopt;
    return tenure.last_pulled_from;
  }
  const auto last = std::find_if(tenure.commits.rbegin(), tenure.commits.rend(),
                                 [](const Commit& commit) { return commit.read != kForever; });
  if (last == tenure.commits.rend() || last->read < history.healed ||
      last->broker != history.MasterOf(tenure.queue).node) {
    return std::nullopt;
  }
  return last->offset;
}

void FindUndrainedQueues(const History& history, std::vector<Stall>& stalls) {
  absl::btree_set<std::pair<uint32_t, QueueId>> drained;
  for (const Tenure& tenure : history.tenures) {
    const std::optional<int64_t> position = PositionOf(history, tenure);
    if (position && MasterQueue(history, tenure.queue).EndsAt(*position)) {
      drained.emplace(tenure.group, tenure.queue);
    }
  }
  for (QueueId id = 0; id < history.queues.size(); ++id) {
    const Queue& queue = history.queues[id];
    if (!queue.is_consumed() || MasterQueue(history, id).IsEmpty()) continue;
    for (uint32_t group = 0; group < history.groups.size(); ++group) {
      const uint32_t owner =
          queue.role == Queue::Role::kRetry ? group : history.groups[group].topic;
      if (owner != queue.owner || drained.contains({group, id})) continue;
      if (history.groups[group].pops && HasPoppedAll(history, group, id)) continue;
      stalls.push_back({.what = fmt::format("{} had not drained {}", history.groups[group].name,
                                            NameOfQueue(history, id)),
                        .shard = queue.shard,
                        .group = group,
                        .queue = id});
    }
  }
}

// No commit shows that a broadcasting member has yet to work through what it has pulled.
bool MayHoldBacklog(const History& history) {
  absl::btree_map<std::pair<uint32_t, QueueId>, const Tenure*> latest;
  for (const Tenure& tenure : history.tenures) {
    const Group& group = history.groups[tenure.group];
    if (group.broadcasting) latest[{tenure.group, tenure.queue}] = &tenure;
  }
  return std::ranges::any_of(latest | std::views::values, [&](const Tenure* tenure) {
    int64_t next = tenure->start;
    for (const Delivery& call : tenure->deliveries) next = std::max(next, call.offset + 1);
    if (next >= tenure->last_pulled_from) return false;
    const auto& filter = history.groups[tenure->group].members.front().filter;
    return std::ranges::any_of(history.appends, [&](const Append& append) {
      return append.queue == tenure->queue && append.offset >= next && append.message != kNone &&
             (!filter || filter(append.message));
    });
  });
}

bool HasTooFewReplicas(const History& history, const Stall& stall) {
  const Shard& shard = history.shards[stall.shard];
  const Contract& contract = shard.master().contract;
  return (stall.awaits_slaves ? contract.copies_needed : contract.min_in_sync) >
         shard.replicas.size();
}

// A master has nothing to send to a slave whose log ends before its own begins.
Reason WhyBehind(const Evidence& evidence, uint32_t shard, const Replica& slave) {
  const std::vector<const Copy*>& log = evidence.copies.LogOf(shard);
  const auto kept = std::ranges::find(log, nullptr, &Copy::cleaned);
  if (kept != log.begin()) {
    // It also needs the unused bytes after the marker that ends a segment.
    const uint64_t segment = slave.contract.log_segment;
    const uint64_t next = (kept[-1]->log_offset / segment + 1) * segment;
    const Duration from = kept[-1]->at;
    const Duration to = kept[-1]->cleaned->at;
    const bool may_have_failed = evidence.timeline.LongestQuiet(slave.node, from, to) < to - from;
    const bool lacks_blank =
        kept[-1]->log_end() <= slave.furthest_copy &&
        (slave.furthest_copy < next || (slave.furthest_copy == next && may_have_failed));
    if (!ReadLog(slave).Reaches(kept[-1]->log_end()) || lacks_blank)
      return evidence.WhyRemoved(*kept[-1]->cleaned);
  }
  return FirstExcuse([&] { return evidence.WhyFull(slave); },
                     [&] { return evidence.WhyOutOfSpace(slave); });
}

Reason WhyStalled(const Evidence& evidence, const Stall& stall) {
  const Shard& shard = evidence.history.shards[stall.shard];
  const Contract& contract = shard.master().contract;
  const size_t needed = std::max(contract.copies_needed, contract.min_in_sync);
  if (stall.group != kNone) return evidence.WhyUndrained(stall.group, stall.queue);
  if (stall.unlisted != nullptr) {
    // A master that was still shutting down took it, and then cut its log.
    Reason lost = evidence.copies.WhyLostAt(stall.unlisted->queue, *stall.unlisted->acked);
    const NodeId node = shard.master().node;
    if (lost.excuse == Excuse::kBitFlip &&
        evidence.timeline.FirstDown(node, evidence.history.healed, kForever) != nullptr)
      return lost;
  }
  Reason master = evidence.WhyOutOfService(stall.shard);
  if (master.excuse == Excuse::kNoElectableReplica) return master;
  if (stall.laggard != nullptr) {
    // An empty slave starts at the master's last file, and one that is full may have left it empty.
    const std::vector<const Copy*>& log = evidence.copies.LogOf(stall.shard);
    const bool has_nothing_to_copy = !log.empty() && log.back()->queue == kNone &&
                                     !ReadLog(*stall.laggard).HasSegmentOf(log.back()->log_offset);
    return FirstExcuse(
        [&] { return WhyBehind(evidence, stall.shard, *stall.laggard); },
        [&] { return has_nothing_to_copy ? master : Reason(); },
        [&] {
          return stall.undispatched == nullptr
                     ? Reason()
                     : evidence.copies.WhyUnlisted(*stall.undispatched, *stall.laggard);
        },
        [&] {
          // It may be longer only by the unused end of a segment.
          const bool is_ahead =
              !log.empty() && stall.laggard->furthest_copy > log.back()->log_end();
          return is_ahead ? evidence.WhySlavesAhead(stall.shard, evidence.history.ended) : Reason();
        });
  }
  if (HasTooFewReplicas(evidence.history, stall)) {
    return {Excuse::kTooFewReplicas, fmt::format("a send needs {} copies", needed)};
  }
  if ((stall.awaits_slaves || shard.has_controller) && needed > 1) {
    if (Reason slaves = evidence.WhySlavesLag(stall.shard); slaves.excuse) return slaves;
  }
  return master;
}

}  // namespace

Reason Evidence::WhySlavesAhead(uint32_t shard, Duration at) const {
  // The master's log may have caught up only just before.
  const std::vector<const Copy*>& log = copies.LogOf(shard);
  const auto recent = std::ranges::lower_bound(log, at - kReconnection, {}, &Copy::at);
  const uint64_t end = recent == log.begin() ? 0 : recent[-1]->log_end();
  for (const Cut& cut : copies.cuts()) {
    if (cut.shard == shard && cut.reason.excuse && cut.end > end && cut.first->at <= at) {
      return {Excuse::kDivergedSlave, cut.reason.text};
    }
  }
  return {};
}

Reason Evidence::WhySlavesLag(uint32_t shard) const {
  const auto [known, added] = slave_lags.try_emplace(shard);
  if (!added) return known->second;
  const Shard& group = history.shards[shard];
  // A run goes on for a while after its last probe.
  const std::vector<const Copy*>& log = copies.LogOf(shard);
  const Duration tried =
      std::max(log.empty() ? history.ended : log.back()->at, history.ended - kReconnection);
  for (const Replica& slave : group.replicas) {
    if (&slave == &group.master()) continue;
    Reason reason =
        FirstExcuse([&] { return group.has_controller ? Reason() : WhySlavesAhead(shard, tried); },
                    [&] { return WhyBehind(*this, shard, slave); });
    if (reason.excuse) return known->second = reason;
  }
  return {};
}

Reason Evidence::WhySendsStall(uint32_t shard) const {
  const auto got_through = [&](const Probe& probe) {
    return probe.acked && history.queues[probe.queue].shard == shard;
  };
  if (std::ranges::none_of(history.probes, got_through))
    return WhyStalled(*this, {.shard = shard, .awaits_slaves = true});
  // After the probes, cleanup or a full disk may have left a slave that every send needs behind.
  const Shard& group = history.shards[shard];
  const Contract& contract = group.master().contract;
  const SyncSet* set = LatestSetOf(history, shard);
  if (group.has_controller ? set == nullptr || set->members.size() >= contract.min_in_sync
                           : contract.copies_needed < group.replicas.size())
    return {};
  Reason lag = WhySlavesLag(shard);
  return lag.excuse == (group.has_controller ? Excuse::kDiskFull : Excuse::kCleanup) ? lag
                                                                                     : Reason();
}

bool HasSettled(const History& history) {
  std::vector<Stall> stalls;
  FindFailedSends(history, stalls);
  std::erase_if(stalls, [&](const Stall& stall) { return HasTooFewReplicas(history, stall); });
  if (stalls.empty()) FindLaggingSlaves(history, stalls);
  if (stalls.empty()) FindUndrainedQueues(history, stalls);
  return stalls.empty() && !MayHoldBacklog(history);
}

void CheckProgress(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  if (!history.expects_progress) return;
  std::vector<Stall> stalls;
  FindFailedSends(history, stalls);
  FindLaggingSlaves(history, stalls);
  FindUndrainedQueues(history, stalls);
  for (const Stall& stall : stalls) {
    findings.Add(Invariant::kProgress, {kNone, stall.queue, stall.group},
                 WhyStalled(evidence, stall), [&] {
                   return fmt::format("{} after the faults healed, {}",
                                      Time(history.ended - history.healed), stall.what);
                 });
  }
}

void CheckRoutesConverge(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Sighting& sighting : history.sightings) {
    if (sighting.on_demand) continue;
    for (uint32_t shard = 0; shard < history.shards.size(); ++shard) {
      if (std::ranges::count(sighting.shards, shard) > 0) continue;
      findings.Add(Invariant::kRoutesConverge, {}, evidence.WhyOutOfService(shard), [&] {
        return fmt::format("{} after the faults healed, {} did not route {} to {}",
                           Time(history.ended - history.healed), history.nodes[sighting.nameserver],
                           history.topics[sighting.topic],
                           history.nodes[history.shards[shard].master().node]);
      });
    }
  }
}

}  // namespace hotfire::model
