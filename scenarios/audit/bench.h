// Runs a cluster under a fault, and adds up what the runs did.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/faults.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::audit {

// What a loss, a duplicate and a reordering break, in the order of reports::Harm.
inline constexpr std::array kCounted = {model::Invariant::kNoLoss, model::Invariant::kNoDuplicates, model::Invariant::kOrder};

// What an audit measures of a run beyond its verdict.
struct Timings {
  sim::Duration latency{0};  // The sum over the acknowledged sends.
  // The longest time in which the first broker group acknowledged nothing, from kWarmUp until the
  // producers stopped.
  sim::Duration silence{0};
};

struct Trial {
  std::optional<uint64_t> digest;  // None if the run did not reach its end.
  model::Counts counts;
  Timings timings;
  uint64_t events = 0;
  double simulated_seconds = 0;
  double cpu_seconds = 0;
  std::array<uint64_t, model::kExcuses.size()> excused{};
  // Each with no excuse; then the first loss, duplicate and reordering, and the first anomaly of
  // each invariant that the Plan requires, with their excuses.
  std::vector<reports::Problem> problems;
};

// The world outside: worker processes, and the folder of --out.
struct Workshop {
  // Calls `take` with the run of each plan(0) to plan(count - 1), in that order.
  std::function<sim::Status(uint64_t count, const std::function<scenarios::Plan(uint64_t)>& plan,
                            const std::function<void(uint64_t, const Trial&)>& take)>
      run;
  // Writes the run's repro file, and gives the failure its path and its replay command.
  std::function<sim::Status(const std::string& name, const scenarios::Plan&, reports::Failure&)>
      save;
};

struct Seeds {
  uint64_t first = 1;
  uint64_t count = 1;
};

// The first failure of the workshop's is kept, and each sweep after it is empty.
class Bench {
 public:
  // Runs that fail go to `runs`.
  Bench(const Workshop& workshop, reports::Report& runs) : workshop_(workshop), runs_(runs) {}

  // A row of the table, with a repro file for each cell that is not zero. `name` is its scenario's.
  reports::AuditRow Tabulate(const std::string& name, const scenarios::ClusterPlan& cluster,
                             Fault fault, Seeds seeds, const std::vector<model::Invariant>& require);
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
