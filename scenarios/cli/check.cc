#include "hotfire/scenarios/cli/check.h"

#include "hotfire/scenarios/cli/console.h"

namespace hotfire::cli {

ExitStatus ReportServed(const Arguments&, const std::string&, const model::observed::History&,
                        std::span<const model::Invariant>) {
  Complain("the verdict is not built yet");
  return ExitStatus::kHeld;
}

ExitStatus Check(const Arguments& /*arguments*/) {
  Complain("'check' is not built yet");
  return ExitStatus::kUnfinished;
}

}  // namespace hotfire::cli
