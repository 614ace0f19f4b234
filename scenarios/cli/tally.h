// From a scenario's runs to its report and its repro files.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/totals.h"
#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/search/seed_run.h"

namespace hotfire::cli {

// A scenario with its Totals, for a command that keeps them no longer than that.
class Tally {
 public:
  explicit Tally(const scenarios::Scenario& scenario)
      : scenario_(scenario), totals_(TotalsFor(scenario)) {}

  reports::Failure* Add(const sim::SeedResult& result) {
    return AddRun(scenario_, result, totals_);
  }
  Totals& totals() { return totals_; }
  reports::ScenarioReport Finish(uint64_t digest, bool whole_sweep) && {
    return ReportOf(std::move(totals_), digest, whole_sweep);
  }

 private:
  const scenarios::Scenario& scenario_;
  Totals totals_;
};

// Writes the failure's repro file, and gives the failure its path and its replay command.
sim::Status SaveRepro(const Arguments& arguments, const scenarios::Scenario& scenario,
                      reports::Failure& failure);

// The same for a file whose name begins with `name`, and whose text is at hand.
sim::Status SaveRepro(const Arguments& arguments, const std::string& name, std::string_view text,
                      reports::Failure& failure);

// The same for a file that exists.
void PointAtRepro(const Arguments& arguments, const std::string& path, reports::Failure& failure);

}  // namespace hotfire::cli
