#include "hotfire/scenarios/audit/bench.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/grouping.h"
#include "hotfire/reports/text.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::audit {
namespace {

using model::Invariant;
using reports::AuditRow;
using reports::Problem;
using reports::Seconds;
using scenarios::ClusterPlan;
using scenarios::Plan;

// The workload leaves shorter gaps by itself.
constexpr sim::Duration kShortestOutage = std::chrono::seconds(2);

void AddToRow(uint64_t seed, const Trial& trial, AuditRow& row) {
  ++row.runs;
  for (const auto& [name, member] : model::kCountFields) row.counts.*member += trial.counts.*member;
  row.counts.faults -= kAbsences;
  row.latency_seconds += Seconds(trial.timings.latency);
  const sim::Duration silence = trial.timings.silence;
  const std::array<double, reports::kHarms.size()> harms = {
      static_cast<double>(trial.counts.lost), static_cast<double>(trial.counts.duplicated),
      static_cast<double>(trial.counts.reordered),
      silence < kShortestOutage ? 0 : Seconds(silence)};
  for (size_t harm = 0; harm < harms.size(); ++harm) {
    reports::AuditCell& cell = row.cells[harm];
    cell.runs += harms[harm] > 0 ? 1 : 0;
    cell.total += harms[harm];
    if (harms[harm] <= cell.most) continue;
    cell = {cell.runs, cell.total, harms[harm], seed, *trial.digest};
    for (const Problem& problem : trial.problems) {
      if (harm >= kCounted.size() || problem.invariant != NameOf(kCounted[harm])) continue;
      // The audit's own `require` is nothing that the reader asked for.
      cell.cause = problem.cause.substr(0, problem.excuse ? problem.cause.rfind(" (") : SIZE_MAX);
    }
  }
}

void AddToScenario(const Trial& trial, reports::ScenarioReport& scenario) {
  ++scenario.runs;
  scenario.digest = sim::HashBytes(fmt::format("{} {}", scenario.digest, trial.digest.value_or(0)));
  scenario.events += trial.events;
  scenario.simulated_seconds += trial.simulated_seconds;
  scenario.cpu_seconds += trial.cpu_seconds;
  std::ranges::transform(scenario.excused, trial.excused, scenario.excused.begin(), std::plus());
}

}  // namespace

AuditRow Bench::Sweep(std::span<const ClusterPlan> stages, Fault fault, Seeds seeds,
                      const std::vector<Invariant>& require, reports::ScenarioReport& scenario) {
  const auto& [name, about] = kFaults[static_cast<size_t>(fault)];
  AuditRow row{name, about};
  if (!status_.ok() || stages.empty()) return row;
  const auto plan_of = [&](uint64_t index) {
    Plan plan = PlanOf(stages, fault, seeds.first + index);
    plan.require = require;
    return plan;
  };
  const auto is_excused = [&](const Problem& problem) {
    return problem.excuse && std::ranges::none_of(require, [&](Invariant invariant) {
             return NameOf(invariant) == problem.invariant;
           });
  };
  const auto take = [&](uint64_t index, const Trial& trial) {
    const uint64_t seed = seeds.first + index;
    if (trial.digest) AddToRow(seed, trial, row);
    AddToScenario(trial, scenario);
    reports::Failure failure{seed, trial.digest, trial.problems};
    std::erase_if(failure.problems, is_excused);
    if (failure.problems.empty()) return;
    status_.Update(workshop_.save(scenario.name, plan_of(index), failure));
    scenario.failures.push_back(std::move(failure));
  };
  status_.Update(workshop_.run(seeds.count, plan_of, take));
  row.latency_seconds /= static_cast<double>(std::max<uint64_t>(row.counts.acked, 1));
  scenario.first_seed = seeds.first;
  scenario.counts = row.counts;
  scenario.finished = status_.ok();
  scenario.findings = reports::GroupByCause(scenario.failures);
  return row;
}

AuditRow Bench::Tabulate(const std::string& name, const ClusterPlan& cluster, Fault fault,
                         Seeds seeds, const std::vector<Invariant>& require) {
  const std::vector<ClusterPlan> stages = StagesOf(cluster, fault);
  AuditRow row = Sweep(stages, fault, seeds, require, runs_.scenarios.emplace_back(name));
  for (size_t harm = 0; harm < row.cells.size(); ++harm) {
    reports::AuditCell& cell = row.cells[harm];
    if (cell.runs == 0) continue;
    Plan plan = PlanOf(stages, fault, cell.seed);
    // So its replay tells the story of that very harm.
    if (harm < kCounted.size()) plan.require = {kCounted[harm]};
    reports::Failure run{cell.seed, cell.digest};
    status_.Update(workshop_.save(fmt::format("{}-{}", name, reports::kHarms[harm]), plan, run));
    cell.repro = run.repro;
  }
  return row;
}

AuditRow Bench::Try(const ClusterPlan& cluster, Fault fault, Seeds seeds) {
  reports::ScenarioReport scenario{fmt::format("remedy-{}", NameOf(fault))};
  AuditRow row = Sweep(StagesOf(cluster, fault), fault, seeds, {}, scenario);
  if (scenario.Failed()) runs_.scenarios.push_back(std::move(scenario));
  return row;
}

}  // namespace hotfire::audit
