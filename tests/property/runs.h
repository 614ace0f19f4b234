// Reads a scenario, and says how a run of it came out.
#pragma once

#include <fmt/core.h>

#include <stdexcept>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/sim/runtime/site.h"

namespace hotfire::scenarios {

inline Scenario Read(std::string_view yaml, std::string_view name) {
  sim::StatusOr<Scenario> scenario = ParseScenario(yaml, name);
  if (!scenario.ok()) throw std::runtime_error(scenario.status().ToString());
  return *std::move(scenario);
}

// Empty if the run holds. Else its violations, and then its repro file.
inline std::string Failure(const Scenario& scenario, const Plan& plan, const RunResult& result) {
  std::string text;
  for (const model::Violation& violation : result.verdict.violations) {
    text +=
        fmt::format("# {}: {}; {}\n", NameOf(violation.invariant), violation.what, violation.cause);
  }
  return text.empty() ? text : text + WriteRepro(scenario, plan, result.digest);
}

// A count, an excuse, a probe, or one of two differences.
inline int64_t Figure(const RunResult& result, std::string_view name) {
  const model::Counts& counts = result.verdict.counts;
  if (name == "failed") return static_cast<int64_t>(counts.sent - counts.acked);
  if (name == "consumed-unacked") return static_cast<int64_t>(counts.consumed - counts.acked);
  for (const auto& [field, member] : model::kCountFields) {
    if (field == name) return static_cast<int64_t>(counts.*member);
  }
  for (size_t index = 0; index < model::kExcuses.size(); ++index) {
    if (model::kExcuses[index].name == name) {
      return static_cast<int64_t>(result.verdict.excused[index]);
    }
  }
  size_t index = 0;
  for (const sim::Site& site : sim::AllSites()) {
    if (site.name == name) return static_cast<int64_t>(result.site_hits[index]);
    ++index;
  }
  throw std::invalid_argument(std::string(name));
}

}  // namespace hotfire::scenarios
