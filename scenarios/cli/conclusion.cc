#include "hotfire/scenarios/cli/conclusion.h"

#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/interruption.h"
#include "hotfire/scenarios/cli/publish.h"

namespace hotfire::cli {

sim::Status Begin(const Arguments& arguments) {
  CatchSignals();
  return PublishUnfinished(arguments);
}

void Present(const Arguments& arguments, reports::ScenarioReport scenario, size_t total,
             reports::Report& report) {
  std::FILE* prose = ProseStream(arguments);
  const bool is_whole_sweep = total == 1 && scenario.runs > 1;
  Print(prose, ToText(scenario, reports::ColourFor(prose),
                      is_whole_sweep ? reports::Silent::kNamed : reports::Silent::kCounted));
  if (total > 1) Print(prose, "\n");
  report.scenarios.push_back(std::move(scenario));
}

ExitStatus Conclude(const Arguments& arguments, reports::Report report, size_t total,
                    sim::Status status) {
  report.finished = status.ok();
  status.Update(Publish(arguments, report));
  report.finished = status.ok();
  std::FILE* prose = ProseStream(arguments);
  if (total > 1) Print(prose, Conclusion(report, reports::ColourFor(prose)));
  if (arguments.json) Print(stdout, ToJson(report));
  return status.ok() ? ExitStatusOf(report) : Unfinished(status);
}

}  // namespace hotfire::cli
