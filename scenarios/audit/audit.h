// From an operator's conf files to what that deployment loses, repeats and reorders. See
// docs/audit.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/bench.h"

namespace hotfire::audit {

// The command line's words.
struct Request {
  std::vector<std::string> paths;
  std::string rocketmq = "5";
  std::vector<std::string> settings;
  std::vector<std::string> requirements;
  std::vector<std::string> faults;
  uint64_t first_seed = 1;
  std::optional<uint64_t> seeds;
};

// The runs to make.
struct Agenda {
  scenarios::ClusterPlan cluster;
  std::optional<scenarios::ClusterPlan> baseline;  // Without --set, if that changes anything.
  std::vector<Fault> faults;
  Seeds seeds;
  std::vector<model::Invariant> require;
};

// Fills all of the report that takes no run. Fails with kInvalidArgument; the report then has the
// files' lines, if they could be read, since a misread one may be the cause.
sim::StatusOr<Agenda> Prepare(const Request& request, reports::AuditReport& report);

// Fills the rest. Fails as the workshop does.
sim::Status Conduct(const Agenda& agenda, const Workshop& workshop, reports::AuditReport& report);

}  // namespace hotfire::audit
