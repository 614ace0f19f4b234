// Writes report.html, junit.xml and summary.md to --out.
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
  std::string audit_json;
  std::vector<std::string> repros;  // The files of runs that get a timeline, passing or not.
  std::optional<reports::PageRun> recorded;  // A replay's own run, which takes the place of all.
  std::string audit_text;                    // It takes the place of summary.md's table.
};

// "power-loss, seed 7"
std::string TitleOfRun(std::string_view scenario, uint64_t seed);

// The first few findings get a timeline, each from a replay of its repro file in a worker process.
// One that cannot be replayed goes without. An unfinished report has none, and so is quick to
// write.
sim::Status Publish(const Arguments& arguments, const reports::Report& report, Extras extras = {});

}  // namespace hotfire::cli
