// Writes report.html, junit.xml and summary.md to --out.
#pragma once

#include <string>
#include <vector>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// What the page shows beside the report.
struct Extras {
  std::string audit_json;
  std::vector<std::string> repros;  // The files of runs that get a timeline, passing or not.
  std::string recorded;             // A run that is already packed, and takes the place of all.
};

// The first few findings get a timeline, each from a replay of its repro file in a worker process.
// One that cannot be replayed goes without. An unfinished report has none, and so is quick to write.
sim::Status Publish(const Arguments& arguments, const reports::Report& report,
                    const Extras& extras = {});

}  // namespace hotfire::cli
