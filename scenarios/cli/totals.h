// The runs of one scenario, added up. Totals need no scenario to become a report, and are whole
// numbers, so that those of a sweep's parts add up to exactly those of the sweep.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::cli {

struct OutageTotals {
  std::string fault;
  uint64_t first_seed = 0;   // Where it was first seen,
  uint64_t first_place = 0;  // and where among that run's outages.
  uint64_t count = 0;
  sim::Duration total{0};
  sim::Duration longest{0};
  uint64_t longest_seed = 0;
  uint64_t unended = 0;
};

struct Totals {
  // Of the scenario.
  std::string name;
  std::string file;  // As in ScenarioReport.
  std::vector<std::string> notes;
  std::vector<scenarios::Expectation> expect;
  std::vector<std::string> steps;  // In words.
  std::optional<uint64_t> repro_digest;

  uint64_t first_seed = 0;
  uint64_t runs = 0;
  uint64_t returned = 0;  // Runs that reached their end, and so are in the figures below.
  uint64_t nearby_seeds = 0;
  sim::Duration cpu{0};
  sim::Duration simulated{0};
  uint64_t events = 0;
  model::Counts counts;
  std::array<uint64_t, model::kExcuses.size()> excused{};
  std::vector<uint64_t> site_hits;
  std::vector<uint64_t> faults;                 // By StepKind.
  std::vector<uint64_t> unfired;                // For each of `steps`, in how many runs.
  std::vector<OutageTotals> outages;            // In the order of their names.
  std::vector<reports::Outages> first_outages;  // Each one of the first run.
  std::vector<reports::Failure> failures;
};

// Of its topics and client groups, which shrinking never renames, as it may a broker group.
std::vector<std::string> LastingNamesIn(const scenarios::Plan& plan);

// Of no runs yet.
Totals TotalsFor(const scenarios::Scenario& scenario);

// Takes a result of ProgramOf(scenario). Returns its failure, if it has one, with no repro yet.
reports::Failure* AddRun(const scenarios::Scenario& scenario, const sim::SeedResult& result,
                         Totals& totals);

// `other` is of the same scenario under other seeds.
void AddTotals(Totals other, Totals& totals);

// `expect` binds only a whole sweep of several seeds.
reports::ScenarioReport ReportOf(Totals totals, uint64_t digest, bool whole_sweep);

// `result` has not passed, and `plan` is what was run, or has all of its names.
reports::Failure FailureOf(const sim::SeedResult& result, const scenarios::Plan& plan);

}  // namespace hotfire::cli
