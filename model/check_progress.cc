// progress: once faults have healed, sends succeed, groups drain and slaves catch up.
#include <absl/container/btree_set.h>
#include <fmt/core.h>

#include "hotfire/model/checks.h"
#include "hotfire/model/judge.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

// Of a slave, with the send that then waits for it and the quiet end of the run.
constexpr Duration kReconnection = std::chrono::seconds(30);

struct Stall {
  std::string what;
  uint32_t shard = 0;
  bool awaits_slaves = false;  // The master appends, but does not acknowledge.
};

QueueReader MasterQueue(const History& history, QueueId queue) {
  return {history, history.shards[history.queues[queue].shard].master(), queue};
}

void FindFailedSends(const History& history, std::vector<Stall>& stalls) {
  for (const Probe& probe : history.probes) {
    const uint32_t shard = history.queues[probe.queue].shard;
    const bool listed = MasterQueue(history, probe.queue).Has(probe.acked.value_or(0));
    if (probe.acked && listed) continue;
    const char* failure = probe.acked ? "had not reached its queue" : "had not been acknowledged";
    stalls.push_back({fmt::format("a send from {} to {} {}", history.nodes[probe.producer],
                                  history.shards[shard].name, failure),
                      shard, listed});
  }
}

void FindLaggingSlaves(const History& history, std::vector<Stall>& stalls) {
  std::vector<bool> done(history.shards.size());
  size_t left = done.size();
  for (auto last = history.appends.rbegin(); last != history.appends.rend() && left > 0; ++last) {
    if (done[last->shard] || last->queue == kNone) continue;
    done[last->shard] = true;
    --left;
    for (const Replica& replica : history.shards[last->shard].replicas) {
      if (ReadLog(history, replica).Reaches(last->log_end())) continue;
      stalls.push_back({fmt::format("the log of {} had not reached offset {}",
                                    history.nodes[replica.node], last->log_end()),
                        last->shard});
    }
  }
}

void FindUndrainedQueues(const History& history, std::vector<Stall>& stalls) {
  absl::btree_set<std::pair<uint32_t, QueueId>> drained;
  for (const Tenure& tenure : history.tenures) {
    const NodeId master = history.shards[history.queues[tenure.queue].shard].master().node;
    const auto last = std::find_if(tenure.commits.rbegin(), tenure.commits.rend(),
                                   [](const Commit& commit) { return commit.read != kForever; });
    if (last == tenure.commits.rend() || last->read < history.healed) continue;
    QueueReader queue = MasterQueue(history, tenure.queue);
    if (last->broker == master && queue.Has(last->offset - 1) && !queue.Has(last->offset)) {
      drained.emplace(tenure.group, tenure.queue);
    }
  }
  for (QueueId queue = 0; queue < history.queues.size(); ++queue) {
    if (!MasterQueue(history, queue).Has(0)) continue;
    for (uint32_t group = 0; group < history.groups.size(); ++group) {
      const auto& [name, topic, commit] = history.groups[group];
      if (history.topics[topic] != history.queues[queue].topic) continue;
      if (drained.contains({group, queue})) continue;
      stalls.push_back({fmt::format("{} had not drained {}", name, NameOfQueue(history, queue)),
                        history.queues[queue].shard});
    }
  }
}

bool HasTooFewReplicas(const History& history, const Stall& stall) {
  return stall.awaits_slaves &&
         history.contract.copies_needed > history.shards[stall.shard].replicas.size();
}

// A master turns away a slave whose log is longer than its own.
Reason WhyStalled(const Evidence& evidence, const Stall& stall) {
  const History& history = evidence.history;
  if (HasTooFewReplicas(history, stall)) {
    return {Excuse::kTooFewReplicas,
            fmt::format("a send needs {} copies", history.contract.copies_needed)};
  }
  if (!stall.awaits_slaves || history.contract.copies_needed == 1) return {};
  // The probes lengthen the master's log, so it may have caught up as the run was ending.
  const std::vector<Copy*>& log = evidence.copies.LogOf(stall.shard);
  const auto recent = std::ranges::lower_bound(log, history.ended - kReconnection, {}, &Copy::at);
  const uint64_t end = recent == log.begin() ? 0 : recent[-1]->log_end();
  for (const Cut& cut : evidence.copies.cuts()) {
    if (cut.shard == stall.shard && cut.reason.excuse && cut.end > end) {
      return {Excuse::kDivergedSlave, cut.reason.text};
    }
  }
  return {};
}

}  // namespace

bool HasSettled(const History& history) {
  std::vector<Stall> stalls;
  FindFailedSends(history, stalls);
  std::erase_if(stalls, [&](const Stall& stall) { return HasTooFewReplicas(history, stall); });
  if (stalls.empty()) FindLaggingSlaves(history, stalls);
  if (stalls.empty()) FindUndrainedQueues(history, stalls);
  return stalls.empty();
}

void CheckProgress(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  std::vector<Stall> stalls;
  FindFailedSends(history, stalls);
  FindLaggingSlaves(history, stalls);
  FindUndrainedQueues(history, stalls);
  for (const Stall& stall : stalls) {
    findings.Add(Invariant::kProgress, WhyStalled(evidence, stall), [&] {
      return fmt::format("{} after the faults healed, {}", Time(history.ended - history.healed),
                         stall.what);
    });
  }
}

}  // namespace hotfire::model
