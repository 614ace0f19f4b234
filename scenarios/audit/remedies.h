// The search for the smallest change of settings that removes a loss.
#pragma once

#include <span>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/bench.h"

namespace hotfire::audit {

// Adds a remedy for each row of the report's table that loses messages, and tries them together.
// `faults` are those of the rows. A remedy has lost nothing under any of the seeds.
void FindRemedies(const scenarios::ClusterPlan& cluster, std::span<const Fault> faults, Seeds seeds,
                  Bench& bench, reports::AuditReport& report);

}  // namespace hotfire::audit
