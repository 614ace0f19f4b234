#include "hotfire/scenarios/cli/totals.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>

#include "hotfire/reports/grouping.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/idle_parts.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::cli {
namespace {

using reports::Seconds;
using scenarios::Plan;
using scenarios::RunResult;
using scenarios::Scenario;

// A replay shows the rest.
std::string LastLines(std::string_view output) {
  constexpr size_t kMostBytes = 2000;
  if (output.size() <= kMostBytes) return std::string(output);
  output.remove_prefix(output.size() - kMostBytes);
  return std::string(output.substr(output.substr(0, kMostBytes / 2).find('\n') + 1));
}

std::string Describe(const scenarios::Step& step) {
  if (step.when.empty()) return fmt::format("{} {}", NameOf(step.kind), step.request);
  return fmt::format("{} when {}{}", NameOf(step.kind), step.when,
                     step.nth > 1 ? fmt::format(", nth {}", step.nth) : "");
}

std::vector<std::string> NamesIn(const Plan& plan) {
  std::vector<std::string> names = LastingNamesIn(plan);
  for (const auto& group : BrokerGroupsOf(plan.cluster)) names.push_back(group.name);
  return names;
}

template <typename From, typename To>
void AddEach(const From& from, To& to) {
  for (size_t index = 0; index < from.size(); ++index) to.at(index) += from[index];
}

// Of a RunResult or of other Totals.
void AddFigures(const auto& run, const auto& verdict, Totals& totals) {
  totals.simulated += run.simulated;
  totals.events += run.events;
  for (const auto& [name, member] : model::kCountFields) {
    totals.counts.*member += verdict.counts.*member;
  }
  AddEach(verdict.excused, totals.excused);
  AddEach(run.site_hits, totals.site_hits);
  AddEach(run.faults, totals.faults);
}

void AddOutages(const OutageTotals& more, Totals& totals) {
  const auto all = std::ranges::lower_bound(totals.outages, more.fault, {}, &OutageTotals::fault);
  if (all == totals.outages.end() || all->fault != more.fault) {
    totals.outages.insert(all, more);
    return;
  }
  if (more.first_seed < all->first_seed) {
    all->first_seed = more.first_seed;
    all->first_place = more.first_place;
  }
  if (std::tie(more.longest, all->longest_seed) > std::tie(all->longest, more.longest_seed)) {
    all->longest = more.longest;
    all->longest_seed = more.longest_seed;
  }
  all->count += more.count;
  all->total += more.total;
  all->unended += more.unended;
}

void AddOutages(const Scenario& scenario, uint64_t seed, std::span<const model::Outage> outages,
                Totals& totals) {
  for (uint64_t place = 0; const auto& [fault, at, length_us, ended] : outages) {
    const sim::Duration length(length_us);
    const uint64_t unended = ended ? 0 : 1;
    // Chaos names other nodes in each run.
    const std::string name = scenario.chaos.empty() ? fault : fault.substr(0, fault.find(' '));
    AddOutages({name, seed, place++, 1, length, length, seed, unended}, totals);
    if (totals.runs > 1) continue;
    totals.first_outages.push_back(
        {fault, Seconds(sim::Duration(at)), 1, Seconds(length), Seconds(length), seed, unended});
  }
}

std::vector<reports::Outages> OutagesOf(Totals& totals) {
  if (totals.runs == 1) return std::move(totals.first_outages);
  std::ranges::sort(totals.outages, {}, [](const OutageTotals& each) {
    return std::pair(each.first_seed, each.first_place);
  });
  std::vector<reports::Outages> outages;
  outages.reserve(totals.outages.size());
  for (const OutageTotals& each : totals.outages) {
    outages.push_back({each.fault, std::nullopt, each.count, Seconds(each.total),
                       Seconds(each.longest), each.longest_seed, each.unended});
  }
  return outages;
}

uint64_t TotalOf(const reports::ScenarioReport& report, std::string_view quantity) {
  std::optional<uint64_t> total;
  for (const auto& [name, member] : model::kCountFields) {
    if (quantity == name) total = report.counts.*member;
  }
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    if (quantity == fmt::format("excused.{}", model::kExcuses[excuse].name)) {
      total = report.excused[excuse];
    }
  }
  for (const auto& [name, kind, hits] : report.sites) {
    if (kind == sim::SiteKind::kProbe && quantity == fmt::format("probe.{}", name)) total = hits;
  }
  HOTFIRE_ASSERT(total.has_value());  // The scenario's reader knows the same names.
  return *total;
}

bool Holds(double mean, char comparison, double value) {
  if (comparison == '=') return mean == value;
  return comparison == '<' ? mean < value : mean > value;
}

}  // namespace

std::vector<std::string> LastingNamesIn(const Plan& plan) {
  std::vector<std::string> names;
  const auto add = [&](const auto& parts) {
    for (const auto& part : parts) names.push_back(part.name);
  };
  add(plan.topics);
  add(plan.producers);
  add(plan.consumers);
  return names;
}

Totals TotalsFor(const Scenario& scenario) {
  const Plan& plan = scenario.plan;
  Totals totals{.name = scenario.name,
                .notes = scenario.notes,
                .expect = scenario.expect,
                .repro_digest = scenario.digest};
  for (const scenarios::Step& step : plan.steps) totals.steps.push_back(Describe(step));
  totals.site_hits.resize(sim::AllSites().size());
  totals.faults.resize(scenarios::kSteps.size());
  totals.unfired.resize(plan.steps.size());
  std::ranges::move(IdlePartsOf(scenario), std::back_inserter(totals.notes));
  return totals;
}

reports::Failure FailureOf(const sim::SeedResult& result, const Plan& plan) {
  reports::Failure failure{.seed = result.seed};
  if (result.ending != sim::Ending::kFailed) {
    failure.problems.push_back({std::string(NameOf(result.ending)), result.message});
  }
  if (result.returned()) {
    failure.digest = result.digest;
    for (const model::Violation& each : DecodeResult(result.payload).verdict.violations) {
      failure.problems.push_back({std::string(NameOf(each.invariant)), each.what, each.cause,
                                  each.count, each.slice, each.excuse});
    }
  } else {
    failure.output = LastLines(result.output);
  }
  HOTFIRE_ASSERT(!failure.problems.empty());
  const std::vector<std::string> names = NamesIn(plan);
  for (reports::Problem& problem : failure.problems) problem.shape = ShapeOf(problem, names);
  return failure;
}

reports::Failure* AddRun(const Scenario& scenario, const sim::SeedResult& result, Totals& totals) {
  if (totals.runs++ == 0) totals.first_seed = result.seed;
  totals.cpu += result.cpu;
  if (result.returned()) {
    const RunResult run = DecodeResult(result.payload);
    ++totals.returned;
    AddFigures(run, run.verdict, totals);
    AddOutages(scenario, result.seed, run.verdict.outages, totals);
    for (const size_t step : run.unfired_steps) {
      if (step < totals.unfired.size()) ++totals.unfired[step];  // The steps after those are chaos.
    }
  }
  if (result.passed()) return nullptr;
  return &totals.failures.emplace_back(FailureOf(result, PlanFor(scenario, result.seed)));
}

void AddTotals(Totals other, Totals& totals) {
  if (other.runs > 0 && (totals.runs == 0 || other.first_seed < totals.first_seed)) {
    totals.first_seed = other.first_seed;
    totals.first_outages = std::move(other.first_outages);
  }
  totals.runs += other.runs;
  totals.returned += other.returned;
  totals.cpu += other.cpu;
  AddFigures(other, other, totals);
  AddEach(other.unfired, totals.unfired);
  for (const OutageTotals& outages : other.outages) AddOutages(outages, totals);
  std::ranges::move(other.failures, std::back_inserter(totals.failures));
}

reports::ScenarioReport ReportOf(Totals totals, uint64_t digest, bool whole_sweep) {
  std::ranges::sort(totals.failures, {}, &reports::Failure::seed);
  reports::ScenarioReport report{.name = std::move(totals.name),
                                 .file = std::move(totals.file),
                                 .first_seed = totals.first_seed,
                                 .runs = totals.runs,
                                 .digest = digest,
                                 .nearby_seeds = totals.nearby_seeds,
                                 .simulated_seconds = Seconds(totals.simulated),
                                 .cpu_seconds = Seconds(totals.cpu),
                                 .events = totals.events,
                                 .counts = totals.counts,
                                 .excused = totals.excused,
                                 .outages = OutagesOf(totals),
                                 .failures = std::move(totals.failures),
                                 .judges_expectations = whole_sweep && totals.returned > 1,
                                 .notes = std::move(totals.notes)};
  if (totals.returned > 0) report.repro_digest = totals.repro_digest;
  report.findings = GroupByCause(report.failures);
  for (size_t index = 0; const sim::Site& site : sim::AllSites()) {
    report.sites.push_back({site.name, site.kind, totals.site_hits[index++]});
  }
  std::ranges::sort(report.sites, {}, &reports::SiteHits::name);
  for (size_t kind = 0; kind < totals.faults.size(); ++kind) {
    if (totals.faults[kind] == 0) continue;
    report.faults[std::string(scenarios::kSteps[kind].name)] = totals.faults[kind];
  }
  for (const auto& [quantity, comparison, value] : totals.expect) {
    const double mean = static_cast<double>(TotalOf(report, quantity)) /
                        static_cast<double>(std::max<uint64_t>(totals.returned, 1));
    report.expectations.push_back(
        {quantity, fmt::format("{}{}", comparison, value), mean, Holds(mean, comparison, value)});
  }
  for (size_t step = 0; step < totals.unfired.size(); ++step) {
    if (totals.unfired[step] == 0) continue;
    report.unfired_steps.push_back({step + 1, totals.steps[step], totals.unfired[step]});
  }
  return report;
}

}  // namespace hotfire::cli
