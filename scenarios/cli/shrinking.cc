#include "hotfire/scenarios/cli/shrinking.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/grouping.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/interruption.h"
#include "hotfire/scenarios/cli/nearby.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/tally.h"
#include "hotfire/scenarios/cli/totals.h"
#include "hotfire/scenarios/plan/brief_repro.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/shrink_moves.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::cli {
namespace {

using scenarios::Plan;
using scenarios::Scenario;

constexpr size_t kMostFindingsShrunk = 10;
constexpr uint64_t kRunsForAFinding = 2'000;
constexpr uint64_t kEventsForARun = 25'000;  // In the mean, so that a large Plan gets fewer runs.

reports::RunSize SizeOf(const Plan& plan, const sim::SeedResult& result) {
  reports::RunSize size{.nodes = NodesOf(plan).size(),
                        .settings = plan.cluster.config.size(),
                        .seconds = reports::Seconds(plan.duration)};
  for (const scenarios::Step& step : plan.steps) {
    if (step.kind != scenarios::StepKind::kStart && step.kind != scenarios::StepKind::kHeal) {
      ++size.faults;
    }
  }
  for (const auto& broker : plan.cluster.brokers) size.settings += broker.config.size();
  for (const auto& group : plan.producers) size.settings += group.client.size();
  for (const auto& group : plan.consumers) size.settings += group.client.size();
  if (result.returned()) size.messages = DecodeResult(result.payload).verdict.counts.sent;
  return size;
}

sim::Outcome RunCandidate(const Plan& candidate, uint64_t seed, const sim::Observers& observers) {
  Plan plan = candidate;
  plan.seed = seed;
  return OutcomeOf(plan, {.observers = observers});
}

}  // namespace

sim::Status ShrinkRepro(const Arguments& arguments, const Scenario& repro, uint64_t runs,
                        sim::SeedResult& result, std::optional<reports::Shrunk>& shrunk) {
  const reports::Problem original = FailureOf(result, repro.plan).problems[0];
  Print(stderr, fmt::format("{}: shrinking seed {} ({})\n", reports::Printable(repro.name),
                            result.seed, original.invariant));
  const std::vector<std::string> names = LastingNamesIn(repro.plan);
  const sim::ShrinkOptions options{
      .is_same =
          [&](const sim::SeedResult& other) {
            return HasSameCause(original, FailureOf(other, repro.plan).problems[0], names);
          },
      .runs = runs,
      .events = std::min(runs, UINT64_MAX / kEventsForARun) * kEventsForARun,
      .events_of = [](const sim::SeedResult& run) { return DecodeResult(run.payload).events; },
      .jobs = arguments.jobs.value_or(0),
      .cancelled = [] { return interrupted != 0; }};
  sim::Shrunk<Plan> small =
      sim::Shrink<Plan>(repro.plan, result, RunCandidate, scenarios::ShrinkStages(), options);
  small.smallest.seed = small.result.seed;

  reports::Shrunk made{.failure = FailureOf(small.result, repro.plan),
                       .from = SizeOf(repro.plan, result),
                       .to = SizeOf(small.smallest, small.result),
                       .runs = small.runs,
                       .cpu_seconds = reports::Seconds(small.cpu)};
  const Scenario heading{
      .name = repro.name,
      .about = reports::Printable(original.invariant + ": " + made.failure.problems[0].what)};
  made.text = WriteBriefRepro(heading, small.smallest, made.failure.digest.value_or(0));
  sim::Status saved = SaveRepro(arguments, repro.name + "-shrunk", made.text, made.failure);
  if (!saved.ok()) return saved;
  shrunk = std::move(made);
  result = std::move(small.result);
  return small.status;
}

sim::Status ShrinkFindings(const Arguments& arguments, reports::ScenarioReport& report) {
  if (arguments.no_shrink) return {};
  const size_t count = std::min(report.findings.size(), kMostFindingsShrunk);
  for (reports::Finding& finding : std::span(report.findings).first(count)) {
    const reports::Failure& example = report.failures[finding.example];
    if (example.problems.at(0).invariant == NameOf(sim::Ending::kOutOfMemory)) {
      report.notes.push_back(
          fmt::format("seed {} was not shrunk, since each try could fill the memory; 'hotfire "
                      "shrink REPRO' tries",
                      example.seed));
      continue;
    }
    const auto loaded = scenarios::LoadScenarios(example.repro);
    if (!loaded.ok()) return loaded.status();
    const Scenario& repro = loaded->front();
    Totals unused;
    sim::StatusOr<sim::SeedResult> result = RunRepro(arguments, repro, unused);
    if (!result.ok()) return result.status();
    if (result->passed()) {
      report.notes.push_back(
          fmt::format("seed {} passed when it ran again, and so was not shrunk", repro.plan.seed));
      continue;
    }
    sim::Status status = ShrinkRepro(arguments, repro, kRunsForAFinding, *result, finding.shrunk);
    if (!status.ok()) return status;
  }
  if (count < report.findings.size()) {
    report.notes.push_back(fmt::format(
        "only the first {} findings were shrunk; 'hotfire shrink REPRO' does any other", count));
  }
  return {};
}

}  // namespace hotfire::cli
