// Scenario and repro files. A refusal names file and line, and whatever is accepted gives a Plan
// that its repro file holds.
#include <absl/strings/ascii.h>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {
namespace {

// `conf` would read whichever real file the input names.
bool MayNameFiles(std::string_view yaml) {
  for (size_t at = 0; (at = yaml.find("conf", at)) != yaml.npos; ++at) {
    if (!yaml.substr(at).starts_with("config")) return true;
  }
  return false;
}

}  // namespace

void Try(std::string_view input) {
  if (MayNameFiles(input)) return;
  const sim::StatusOr<scenarios::Scenario> scenario = scenarios::ParseScenario(input, "x");
  if (!scenario.ok()) {
    const std::string_view message = sim::MessageOf(scenario.status());
    HOTFIRE_ASSERT(message.starts_with("x:") && absl::ascii_isdigit(message.at(2)));
    return;
  }
  const scenarios::Plan plan = PlanFor(*scenario, 1);
  const auto repro = scenarios::ParseScenario(WriteRepro(*scenario, plan, 0), "x");
  HOTFIRE_ASSERT(repro.value().plan == plan);
}

}  // namespace hotfire::fuzz
