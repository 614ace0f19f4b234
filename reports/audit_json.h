// An audit as JSON, in the form that docs/audit.md gives.
#pragma once

#include <string>

#include "hotfire/reports/audit.h"

namespace hotfire::reports {

std::string ToJson(const AuditReport& report);

}  // namespace hotfire::reports
