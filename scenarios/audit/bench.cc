#include "hotfire/scenarios/audit/bench.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/text.h"

namespace hotfire::audit {
namespace {

using model::Invariant;
using reports::AuditRow;
using reports::Seconds;
using scenarios::ClusterPlan;
using scenarios::Plan;

// The workload leaves shorter gaps by itself.
constexpr sim::Duration kShortestOutage = std::chrono::seconds(2);

void Add(const Trial& trial, AuditRow& row) {
  ++row.runs;
  for (const auto& [name, member] : model::kCountFields) row.counts.*member += trial.counts.*member;
  row.counts.faults -= kAbsences;
  const auto& [latency, silence, causes] = trial.measures;
  row.latency_seconds += Seconds(latency);
  const std::array<double, reports::kHarms.size()> harms = {
      static_cast<double>(trial.counts.lost), static_cast<double>(trial.counts.duplicated),
      static_cast<double>(trial.counts.reordered),
      silence < kShortestOutage ? 0 : Seconds(silence)};
  for (size_t harm = 0; harm < harms.size(); ++harm) {
    reports::AuditCell& cell = row.cells[harm];
    cell.runs += harms[harm] > 0 ? 1 : 0;
    cell.total += harms[harm];
    if (harms[harm] <= cell.most) continue;
    cell = {cell.runs, cell.total, harms[harm], trial.seed, trial.digest};
    if (harm < causes.size()) cell.cause = causes[harm];
  }
}

}  // namespace

AuditRow Bench::Sweep(std::span<const ClusterPlan> stages, Fault fault, Seeds seeds,
                      const std::vector<Invariant>& require, reports::ScenarioReport& scenario) {
  const auto& [name, about] = kFaults[static_cast<size_t>(fault)];
  AuditRow row{name, about};
  if (!status_.ok() || stages.empty()) return row;
  const auto plan_of = [&](uint64_t seed) {
    Plan plan = PlanOf(stages, fault, seed);
    plan.require = require;
    return plan;
  };
  sim::StatusOr<reports::ScenarioReport> swept =
      workshop_.sweep(scenario.name, seeds, plan_of, [&](const Trial& trial) { Add(trial, row); });
  status_.Update(swept.status());
  if (swept.ok()) scenario = *std::move(swept);
  row.latency_seconds /= static_cast<double>(std::max<uint64_t>(row.counts.acked, 1));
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
    const sim::StatusOr<std::string> path =
        workshop_.save(fmt::format("{}-{}", name, reports::kHarms[harm]), plan, cell.digest);
    status_.Update(path.status());
    cell.repro = path.value_or("");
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
