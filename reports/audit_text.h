// An audit as text for people.
#pragma once

#include <string>

#include "hotfire/reports/audit.h"
#include "hotfire/reports/colour.h"

namespace hotfire::reports {

// The lines that do not do what they say, each with its correction. Empty if there are none.
std::string MisreadLines(const AuditReport& report, Colour colour);

// All that is known before the first run, beginning with those lines.
std::string Opening(const AuditReport& report, bool lists_every_line, Colour colour);

// The table, the remedies, the repro files and the verdict.
std::string Findings(const AuditReport& report, Colour colour);

}  // namespace hotfire::reports
