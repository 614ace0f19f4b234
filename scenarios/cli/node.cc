#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"

namespace hotfire::cli {

ExitStatus RunNode(const Arguments& /*arguments*/) {
  Complain("'node' is not built yet");
  return ExitStatus::kUnfinished;
}

}  // namespace hotfire::cli
