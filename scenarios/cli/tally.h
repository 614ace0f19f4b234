// Adds up the runs of one scenario into its report.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::cli {

class Tally {
 public:
  explicit Tally(const scenarios::Scenario& scenario);

  // Takes a result of ProgramOf(scenario). Returns its failure, if it has one, with no repro yet.
  reports::Failure* Add(const sim::SeedResult& result);

  uint64_t runs() const { return report_.runs; }
  uint64_t failed() const { return report_.failures.size(); }

  // `expect` binds only a whole sweep of several seeds.
  reports::ScenarioReport Finish(uint64_t digest, bool whole_sweep) &&;

 private:
  void AddTotals(const scenarios::RunResult& run);
  void AddOutages(uint64_t seed, std::span<const model::Outage> outages);
  uint64_t TotalOf(std::string_view quantity) const;

  const scenarios::Scenario& scenario_;
  reports::ScenarioReport report_;
  std::map<std::string, size_t> outage_places_;  // In the report's list.
  std::vector<reports::Outages> first_outages_;  // Each one of the first run.
  uint64_t returned_ = 0;          // Runs that reached their end, and so are in the totals.
  std::vector<uint64_t> unfired_;  // For each of the scenario's own steps, in how many of those.
};

// Writes the failure's repro file, and gives the failure its path and its replay command.
sim::Status SaveRepro(const Arguments& arguments, const scenarios::Scenario& scenario,
                      reports::Failure& failure);

// The same for a file that exists.
void PointAtRepro(const Arguments& arguments, const std::string& path, reports::Failure& failure);

}  // namespace hotfire::cli
