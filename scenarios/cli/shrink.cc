// hotfire shrink: the smallest Plan that fails as a repro file does.
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/conclusion.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/nearby.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/shrinking.h"

namespace hotfire::cli {
namespace {

using scenarios::Scenario;

constexpr uint64_t kRuns = 20'000;

// The report is of the small run.
sim::Status ShrinkAndPresent(const Arguments& arguments, const Scenario& repro,
                             reports::Report& report) {
  Totals totals = TotalsFor(repro);
  const sim::StatusOr<sim::SeedResult> result = RunRepro(arguments, repro, totals);
  if (!result.ok()) return result.status();
  if (result->passed()) {
    AddRun(repro, *result, totals);
    totals.notes.emplace_back("the run passes, so there is nothing to shrink");
    Present(arguments, ReportOf(std::move(totals), result->digest, false), 1, report);
    return {};
  }
  std::optional<reports::Shrunk> shrunk;
  sim::SeedResult small = *result;
  sim::Status status = ShrinkRepro(arguments, repro, arguments.runs.value_or(kRuns), small, shrunk);
  if (!shrunk) return status;

  // The steps and the digest were the large run's.
  totals.unfired.clear();
  totals.repro_digest.reset();
  *AddRun(repro, small, totals) = shrunk->failure;
  reports::ScenarioReport scenario = ReportOf(std::move(totals), small.digest, false);
  scenario.findings.at(0).shrunk = std::move(shrunk);
  scenario.finished = status.ok();
  Present(arguments, std::move(scenario), 1, report);
  return status;
}

}  // namespace

ExitStatus Shrink(const Arguments& arguments) {
  sim::StatusOr<Scenario> repro = LoadOneRun(arguments, "shrink");
  if (!repro.ok()) return BadInput(repro.status());
  if (const sim::Status status = Begin(arguments); !status.ok()) return CannotBegin(status);
  reports::Report report;
  const sim::Status status = ShrinkAndPresent(arguments, *repro, report);
  return Conclude(arguments, std::move(report), 1, status);
}

}  // namespace hotfire::cli
