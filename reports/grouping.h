// Groups failures by cause, so that many bad seeds read as one finding.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

// The problem's words without what differs from run to run, such as numbers and names.
std::string CauseOf(const Problem& problem);

// By each failure's first problem, in the order of their first seeds. None is shrunk.
std::vector<Finding> GroupByCause(std::span<const Failure> failures);

}  // namespace hotfire::reports
