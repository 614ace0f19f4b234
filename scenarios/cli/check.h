// The verdict on an observed history, as `check` and `serve` both give it.
#pragma once

#include <span>
#include <string>

#include "hotfire/model/observed/history.h"
#include "hotfire/model/verdict.h"
#include "hotfire/scenarios/cli/commands.h"

namespace hotfire::cli {

inline constexpr const char* kServedHistory = "history.jsonl";

// Judges the history, prints the verdict, and writes history.jsonl and the reports to --out.
// Yields kHeld, kViolation, or kUnfinished if a file could not be written or a requirement could
// not be judged. Without --require, a history in which no client did anything holds.
ExitStatus ReportServed(const Arguments& arguments, const std::string& name,
                        const model::observed::History& history,
                        std::span<const model::Invariant> required);

}  // namespace hotfire::cli
