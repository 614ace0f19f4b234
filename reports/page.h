// report.html: one file that needs nothing else. Its parts are in reports/page.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

inline constexpr size_t kMostFindingsOnPage = 50;  // For each scenario.

struct PageRun {
  std::string title;
  std::string repro;   // By which findings and an audit's cells lead to it.
  std::string packed;  // From PackRun.
};

struct Page {
  std::vector<PageRun> runs;
  bool opens_run = false;  // At the first of them, and not at the overview.
  std::string audit_json;
};

void WritePage(const Report& report, const Page& page,
               const std::function<void(std::string_view)>& sink);

// The build makes these from reports/page and from the chart library.
extern const std::string_view kPageTemplate;
extern const std::string_view kChartLibrary;

}  // namespace hotfire::reports
