// What the commands print, and where.
#pragma once

#include <cstdio>
#include <string_view>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// Flushes, so that the text is out even if the next thing to happen is a crash.
void Print(std::FILE* stream, std::string_view text);

// Where text for people goes. --json keeps standard output for itself.
std::FILE* ProseStream(const Arguments& arguments);

void Complain(std::string_view message);
ExitStatus BadInput(const sim::Status& status);
ExitStatus Unfinished(const sim::Status& status);

ExitStatus ExitStatusOf(const reports::Report& report);

}  // namespace hotfire::cli
