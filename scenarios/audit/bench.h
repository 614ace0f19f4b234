// Runs a cluster under a fault, and adds up what the runs did.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/faults.h"
#include "hotfire/scenarios/audit/measures.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::audit {

struct Seeds {
  uint64_t first = 1;
  uint64_t count = 1;
};

// What an audit takes from a run that reached its end.
struct Trial {
  uint64_t seed = 0;
  uint64_t digest = 0;
  model::Counts counts;
  Measures measures;
};

// The world outside: worker processes, and the folder of --out.
struct Workshop {
  using Planner = std::function<scenarios::Plan(uint64_t seed)>;
  using Taker = std::function<void(const Trial&)>;

  // Runs each seed's Plan as `hotfire run` would, and gives the taker each in the order of seeds.
  std::function<sim::StatusOr<reports::ScenarioReport>(const std::string& name, Seeds,
                                                       const Planner&, const Taker&)>
      sweep;
  // Writes a run's repro file, and returns its path.
  std::function<sim::StatusOr<std::string>(const std::string& name, const scenarios::Plan&,
                                           uint64_t digest)>
      save;
};

// The first failure of the workshop's is kept, and each sweep after it is empty.
class Bench {
 public:
  // Runs that fail go to `runs`.
  Bench(const Workshop& workshop, reports::Report& runs) : workshop_(workshop), runs_(runs) {}

  // A row of the table, with a repro file for each cell that is not zero. `name` is its scenario's.
  reports::AuditRow Tabulate(const std::string& name, const scenarios::ClusterPlan& cluster,
                             Fault fault, Seeds seeds,
                             const std::vector<model::Invariant>& require);
  // Leaves no trace, unless a run breaks an invariant without an excuse.
  reports::AuditRow Try(const scenarios::ClusterPlan& cluster, Fault fault, Seeds seeds);

  const sim::Status& status() const { return status_; }

 private:
  reports::AuditRow Sweep(std::span<const scenarios::ClusterPlan> stages, Fault fault, Seeds seeds,
                          const std::vector<model::Invariant>& require,
                          reports::ScenarioReport& scenario);

  const Workshop& workshop_;
  reports::Report& runs_;
  sim::Status status_;
};

}  // namespace hotfire::audit
