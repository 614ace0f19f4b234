// Reports for continuous integration.
#pragma once

#include <string>
#include <string_view>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

// junit.xml: a case for each scenario. A report that is unfinished has an error, and never passes.
std::string ToJunit(const Report& report);

// In GitHub's flavour, and well inside its limit for a job's summary.
std::string ToMarkdown(const Report& report);
// For an audit, whose own text says more than its runs do.
std::string AuditToMarkdown(std::string_view text);

}  // namespace hotfire::reports
