// The JSON Schema of scenario files, which lets an editor complete and check them.
#pragma once

#include "hotfire/scenarios/cli/commands.h"

namespace hotfire::cli {

ExitStatus PrintSchema(const Arguments& arguments);

}  // namespace hotfire::cli
