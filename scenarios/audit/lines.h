// The account of every line: what Apache makes of it, and how to correct it.
#pragma once

#include <vector>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/files.h"

namespace hotfire::audit {

// Of the brokers' files, then the nameservers' and the controllers'. Secrets are hidden.
std::vector<reports::AuditLine> AccountFor(const Files& files, broker::Version version);

}  // namespace hotfire::audit
