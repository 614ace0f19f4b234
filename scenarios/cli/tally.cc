#include "hotfire/scenarios/cli/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/grouping.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::cli {
namespace {

using reports::Seconds;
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
  return fmt::format("{} when {}{}", NameOf(step.kind), step.when,
                     step.nth > 1 ? fmt::format(", nth {}", step.nth) : "");
}

bool Holds(double mean, char comparison, double value) {
  if (comparison == '=') return mean == value;
  return comparison == '<' ? mean < value : mean > value;
}

}  // namespace

Tally::Tally(const Scenario& scenario)
    : scenario_(scenario),
      report_{.name = scenario.name, .notes = scenario.notes},
      unfired_(scenario.plan.steps.size()) {
  for (const sim::Site& site : sim::AllSites()) report_.sites.push_back({site.name, site.kind});
  const scenarios::Plan& plan = scenario.plan;
  if (std::ranges::count(plan.require, model::Invariant::kOrder) > 0 &&
      std::ranges::none_of(plan.consumers, &scenarios::ConsumerPlan::orderly)) {
    report_.notes.emplace_back(
        "order is required, but it binds only groups with 'orderly: true', and there is none");
  }
}

reports::Failure* Tally::Add(const sim::SeedResult& result) {
  if (report_.runs++ == 0) report_.first_seed = result.seed;
  report_.cpu_seconds += Seconds(result.cpu);
  reports::Failure failure{.seed = result.seed};
  if (!result.passed() && result.ending != sim::Ending::kFailed) {
    failure.problems.push_back({std::string(NameOf(result.ending)), result.message});
  }
  if (result.returned()) {
    const RunResult run = DecodeResult(result.payload);
    AddTotals(run);
    AddOutages(result.seed, run.verdict.outages);
    failure.digest = run.digest;
    for (const auto& [invariant, what, cause, slice, count, excuse, subject] :
         run.verdict.violations) {
      failure.problems.push_back(
          {std::string(NameOf(invariant)), what, cause, count, slice, excuse});
    }
  } else {
    failure.output = LastLines(result.output);
  }
  HOTFIRE_ASSERT(failure.problems.empty() == result.passed());
  return result.passed() ? nullptr : &report_.failures.emplace_back(std::move(failure));
}

void Tally::AddTotals(const RunResult& run) {
  ++returned_;
  report_.simulated_seconds += Seconds(run.simulated);
  report_.events += run.events;
  for (const auto& [name, member] : model::kCountFields) {
    report_.counts.*member += run.verdict.counts.*member;
  }
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    report_.excused[excuse] += run.verdict.excused[excuse];
  }
  for (size_t site = 0; site < run.site_hits.size(); ++site) {
    report_.sites.at(site).hits += run.site_hits[site];
  }
  for (size_t kind = 0; kind < run.faults.size(); ++kind) {
    if (run.faults[kind] == 0) continue;
    report_.faults[std::string(scenarios::kSteps[kind].name)] += run.faults[kind];
  }
  for (const size_t step : run.unfired_steps) {
    if (step < unfired_.size()) ++unfired_[step];  // The steps after those are chaos.
  }
}

void Tally::AddOutages(uint64_t seed, std::span<const model::Outage> outages) {
  for (const auto& [fault, at, length, ended] : outages) {
    const double seconds = Seconds(sim::Duration(length));
    // Chaos names other nodes in each run.
    const std::string name = scenario_.chaos.empty() ? fault : fault.substr(0, fault.find(' '));
    const auto [place, added] = outage_places_.try_emplace(name, report_.outages.size());
    if (added) report_.outages.push_back({.fault = name, .longest_seed = seed});
    reports::Outages& all = report_.outages[place->second];
    ++all.count;
    all.total_seconds += seconds;
    all.unended += ended ? 0 : 1;
    if (seconds > all.longest_seconds) {
      all.longest_seconds = seconds;
      all.longest_seed = seed;
    }
    if (returned_ > 1) continue;
    first_outages_.push_back(
        {fault, Seconds(sim::Duration(at)), 1, seconds, seconds, seed, ended ? 0U : 1U});
  }
}

uint64_t Tally::TotalOf(std::string_view quantity) const {
  std::optional<uint64_t> total;
  for (const auto& [name, member] : model::kCountFields) {
    if (quantity == name) total = report_.counts.*member;
  }
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    if (quantity == fmt::format("excused.{}", model::kExcuses[excuse].name)) {
      total = report_.excused[excuse];
    }
  }
  for (const auto& [name, kind, hits] : report_.sites) {
    if (kind == sim::SiteKind::kProbe && quantity == fmt::format("probe.{}", name)) total = hits;
  }
  HOTFIRE_ASSERT(total.has_value());  // The scenario's reader knows the same names.
  return *total;
}

reports::ScenarioReport Tally::Finish(uint64_t digest, bool whole_sweep) && {
  report_.digest = digest;
  report_.findings = GroupByCause(report_.failures);
  if (report_.runs == 1) report_.outages = std::move(first_outages_);
  if (returned_ > 0) report_.repro_digest = scenario_.digest;
  report_.judges_expectations = whole_sweep && returned_ > 1;
  for (const auto& [quantity, comparison, value] : scenario_.expect) {
    const double mean = static_cast<double>(TotalOf(quantity)) /
                        static_cast<double>(std::max<uint64_t>(returned_, 1));
    report_.expectations.push_back(
        {quantity, fmt::format("{}{}", comparison, value), mean, Holds(mean, comparison, value)});
  }
  for (size_t step = 0; step < unfired_.size(); ++step) {
    if (unfired_[step] == 0) continue;
    report_.unfired_steps.push_back(
        {step + 1, Describe(scenario_.plan.steps[step]), unfired_[step]});
  }
  std::ranges::sort(report_.sites, {}, &reports::SiteHits::name);
  return std::move(report_);
}

sim::Status SaveRepro(const Arguments& arguments, const Scenario& scenario,
                      reports::Failure& failure) {
  const std::string text = WriteRepro(scenario, PlanFor(scenario, failure.seed), failure.digest);
  const auto path = OutFolder(arguments).WriteRepro(scenario.name, failure.seed, text);
  if (path.ok()) PointAtRepro(arguments, *path, failure);
  return path.status();
}

void PointAtRepro(const Arguments& arguments, const std::string& path, reports::Failure& failure) {
  failure.repro = path;
  // It takes two runs to see this again, and `run` makes both.
  const bool twice = failure.problems.at(0).invariant == NameOf(sim::Ending::kNondeterministic);
  failure.replay = {arguments.program, twice ? "run" : "replay",
                    path.starts_with('-') ? "./" + path : path};
}

}  // namespace hotfire::cli
