#include "hotfire/scenarios/cluster/run.h"

#include "hotfire/model/judge.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/cluster/injector.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

// Runs until the cluster has settled and its stores have then stood still, or until `limit`.
void Drain(const Plan& plan, Cluster& cluster, Duration limit) {
  sim::World& world = cluster.world();
  const model::History& history = cluster.recorder().history();
  const auto run_for = [&](Duration span) { world.RunFor(std::min(span, limit - world.now())); };
  const Duration deadline = plan.duration + DrainLimit(plan, history.sends.size());
  const Duration stillness = 1500ms + Aftermath(plan);
  while (world.now() < std::min(deadline, limit)) {
    // It looks less often as time goes by, so that a long drain costs few looks.
    run_for(std::max<Duration>(250ms, (world.now() - plan.duration) / 16));
    if (!model::HasSettled(history)) continue;
    cluster.workloads().EndProbes();
    const uint64_t writes = cluster.recorder().writes();
    run_for(stillness);
    if (cluster.recorder().writes() == writes && model::HasSettled(history)) return;
  }
  // The last probes need time to reach the slaves, which may first have to reconnect.
  cluster.workloads().EndProbes();
  run_for(stillness + 15s);
}

}  // namespace

RunResult RunPlan(const Plan& plan, const RunOptions& options) {
  Cluster cluster(plan, options.observers);
  Injector injector(plan, cluster);
  sim::World& world = cluster.world();
  model::History& history = cluster.recorder().history();

  const Duration limit = options.until.value_or(model::kForever);
  world.RunFor(std::min(plan.duration, limit));
  if (world.now() < limit) Drain(plan, cluster, limit);
  history.ended = world.now();

  RunResult result{.digest = world.digest(),
                   .events = world.events(),
                   .simulated = world.now(),
                   .unfired_steps = injector.Unfired()};
  for (const sim::Site& site : sim::AllSites()) result.site_hits.push_back(world.Hits(site));
  if (world.now() == limit) {
    result.verdict.counts = model::CountSoFar(history);
  } else {
    result.verdict = model::Judge(history, plan.require);
  }
  return result;
}

}  // namespace hotfire::scenarios
