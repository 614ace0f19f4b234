#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"

namespace hotfire::cli {

ExitStatus Check(const Arguments& /*arguments*/) {
  Complain("'check' is not built yet");
  return ExitStatus::kUnfinished;
}

}  // namespace hotfire::cli
