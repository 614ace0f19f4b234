// Writes summary.json, report.html, junit.xml and summary.md to --out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotfire/reports/page.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// What the page shows beside the report.
struct Extras {
  std::string audit_json;           // It takes the place of the summary.
  std::vector<std::string> repros;  // The files of runs that get a timeline, passing or not.
  std::optional<reports::PageRun> recorded;  // A replay's own run, which takes the place of all.
  std::string audit_text;                    // It takes the place of summary.md's table.
};

// "power-loss, seed 7"
std::string TitleOfRun(std::string_view scenario, uint64_t seed);

// The first few findings get a timeline, each from a replay of its repro file in a worker process.
// One that cannot be replayed goes without. An unfinished report has none, and so is quick to
// write. If any file cannot be written, none is left that shows a pass.
sim::Status Publish(const Arguments& arguments, const reports::Report& report, Extras extras = {});

// Removes an earlier command's reports, or says that it cannot. A pass there must not stand for
// this command if it is killed.
void WithdrawReports(const Arguments& arguments);

// Does that and writes unfinished reports, which shows at once whether the folder can be written.
sim::Status PublishUnfinished(const Arguments& arguments, Extras extras = {});

// For a failure of that: a full disk is no mistake in the command, as any other is.
ExitStatus CannotBegin(const sim::Status& status);

}  // namespace hotfire::cli
