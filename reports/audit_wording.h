// The sentences of an audit, which the terminal and the page share.
#pragma once

#include <string>
#include <vector>

#include "hotfire/reports/audit.h"

namespace hotfire::reports {

inline constexpr std::string_view kWorkload =
    "Sends are synchronous. One consumer keeps up, and two are away until the fault is over. For "
    "fill-disk and clock the log's files are small, so that a backlog spans several.";

// "412 in 20 runs" or "none in 20 runs". An outage is the mean: "34s in 10 runs".
std::string Wording(const AuditRow& row, Harm harm);

// What to change and what came of it, then its cost, then any advice.
std::vector<std::string> Wording(const AuditRemedy& remedy);
std::string Wording(const AuditCombination& together);

// One sentence on which faults lose messages.
std::string VerdictOf(const AuditReport& report);

// The files of the cells, column by column, and so those of losses first.
std::vector<std::string> ReprosOf(const AuditReport& report);

// "a", "a and b", "a, b and c".
std::string Listed(const std::vector<std::string>& items);

}  // namespace hotfire::reports
