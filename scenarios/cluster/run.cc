#include "hotfire/scenarios/cluster/run.h"

#include <ranges>

#include "hotfire/model/judge.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/cluster/injector.h"
#include "hotfire/scenarios/cluster/onlooker.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

constexpr int kMostExtensions = 3;  // Of a drain.
// In bytes. A slave that keeps up is still behind by a little, and by turns by less.
constexpr uint64_t kClearGain = 64 << 10;

// The bytes that slaves without controllers have yet to copy.
uint64_t CopyBacklog(const model::History& history) {
  uint64_t backlog = 0;
  for (const model::Shard& shard : history.shards) {
    if (shard.has_controller || shard.replicas.size() == 1) continue;
    const auto last = std::ranges::find(history.appends.rbegin(), history.appends.rend(),
                                        shard.master().node, &model::Append::node);
    if (last == history.appends.rend()) continue;
    for (const model::Replica& slave : shard.replicas | std::views::drop(1))
      backlog += last->log_end() - std::min(last->log_end(), slave.furthest_copy);
  }
  return backlog;
}

// A member that cleanup keeps overtaking gets on with no call of its listener.
Duration LastMoveForward(const model::History& history) {
  Duration last{0};
  for (const model::Tenure& tenure : history.tenures) {
    if (tenure.moved_to > tenure.last_pulled_from) last = std::max(last, tenure.moved_at);
  }
  return last;
}

// Runs until the cluster has settled and its stores have then stood still, until it has stalled
// for too long, or until `limit`.
void Drain(const Plan& plan, Cluster& cluster, Duration limit) {
  sim::World& world = cluster.world();
  Workloads& workloads = cluster.workloads();
  model::History& history = cluster.recorder().history();
  const auto run_for = [&](Duration span) { world.RunFor(std::min(span, limit - world.now())); };
  // It takes a pass over the history, so it is asked again only at the time that it gave, or when
  // the drain is twice as old.
  Duration staged{0};
  Duration asked{0};
  const auto is_staging = [&] {
    if (world.now() >= staged || world.now() - plan.duration >= 2 * (asked - plan.duration)) {
      asked = world.now();
      staged = model::StagedUntil(history);
    }
    return world.now() < staged;
  };
  // A broker that its disk has kept from starting tries again some seconds later.
  Duration restarted{0};
  for (const model::Disturbance& span : history.disturbances) {
    if (span.kind == model::Disturbance::Kind::kDisk && !span.slowness &&
        span.to != model::kForever)
      restarted = std::max(restarted, span.to);
  }
  const auto is_settled = [&] {
    return world.now() >= restarted && workloads.busy == 0 && !cluster.admin().busy() &&
           !is_staging() && model::HasSettled(history);
  };
  // Checks go on storing transactions in the drain, and a slave may be far behind. So its limit is
  // worked out again as it passes.
  Duration gained = plan.duration;  // When a slave was last seen to gain on its master.
  const auto work_out = [&] { return std::min(limit, gained + DrainLimit(plan, history)); };
  Duration deadline = work_out();
  int extensions = 0;
  const auto has_time = [&] {
    if (world.now() >= deadline && extensions++ < kMostExtensions) deadline = work_out();
    return world.now() < deadline;
  };
  const Duration patience = Patience(plan, history);
  const Duration stillness = Stillness(plan);
  uint64_t progress = 0;
  uint64_t backlog = CopyBacklog(history);
  uint64_t peak = backlog;  // Since the last gain.
  Duration progressed = world.now();
  while (has_time() && world.now() < progressed + patience) {
    // It looks less often as time goes by, so that a long drain costs few looks.
    run_for(std::max<Duration>(250ms, (world.now() - plan.duration) / 16));
    if (std::exchange(progress, workloads.progress) != workloads.progress || workloads.busy > 0)
      progressed = world.now();
    const uint64_t left = CopyBacklog(history);
    if (left > 0 && left + kClearGain < peak) gained = world.now();
    peak = gained == world.now() || left == 0 ? left : std::max(peak, left);
    if (world.now() >= progressed + patience) {
      progressed =
          std::max({progressed, model::StagedUntil(history), gained, LastMoveForward(history)});
      if (left < std::exchange(backlog, left) && left > 0)
        progressed = std::max(progressed, world.now());
    }
    if (!is_settled()) continue;
    workloads.probing = false;
    cluster.admin().Audit();
    const std::pair before(cluster.disks().writes(), workloads.calls);
    run_for(stillness);
    if (std::pair(cluster.disks().writes(), workloads.calls) == before && is_settled()) return;
  }
  // The last probes need time to reach the slaves, which may first have to reconnect.
  workloads.probing = false;
  history.gave_up = world.now();
  if (world.now() < limit) cluster.admin().Audit();
  run_for(stillness + 15s);
}

}  // namespace

RunResult RunPlan(const Plan& plan, const RunOptions& options) {
  Onlooker* const onlooker = options.onlooker;
  ClusterOptions setup{.world = {.observers = options.observers}};
  model::Witness witness;
  if (onlooker != nullptr) {
    onlooker->Prepare(setup);
    witness = [onlooker](model::Anomaly anomaly) { onlooker->Notice(std::move(anomaly)); };
  }
  Cluster cluster(plan, std::move(setup));
  if (onlooker != nullptr) onlooker->Begin(cluster);
  Injector injector(plan, cluster);
  sim::World& world = cluster.world();
  model::History& history = cluster.recorder().history();

  world.At(plan.duration, [&] { injector.HealAll(); });

  const Duration limit = options.until.value_or(model::kForever);
  world.RunFor(std::min(plan.duration, limit));
  if (world.now() < limit) Drain(plan, cluster, limit);
  history.ended = world.now();
  // A disk is otherwise measured only before a write.
  for (model::NodeId node = 0; node < history.nodes.size(); ++node) cluster.disks().NoteUsage(node);

  RunResult result{.digest = world.digest(),
                   .events = world.events(),
                   .simulated = world.now(),
                   .unfired_steps = injector.Unfired()};
  for (const sim::Site& site : sim::AllSites()) result.site_hits.push_back(world.Hits(site));
  result.faults.resize(kSteps.size());
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const StepKind kind = plan.steps[index].kind;
    if (InfoOf(kind).is_fault && !std::ranges::binary_search(result.unfired_steps, index)) {
      ++result.faults[static_cast<size_t>(kind)];
    }
  }
  if (world.now() == limit) {
    result.verdict.counts = model::CountSoFar(history);
  } else {
    result.verdict = model::Judge(history, plan.require, std::move(witness));
    const auto is_one_way = [](const ProducerPlan& group) {
      return group.send == SendMode::kOneway;
    };
    if (std::ranges::all_of(plan.producers, is_one_way)) result.verdict.outages.clear();
  }
  if (onlooker != nullptr) onlooker->End(result.verdict, world.now() != limit);
  return result;
}

}  // namespace hotfire::scenarios
