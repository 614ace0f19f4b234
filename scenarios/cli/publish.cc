#include "hotfire/scenarios/cli/publish.h"

namespace hotfire::cli {

sim::Status Publish(const Arguments& /*arguments*/, const reports::Report& /*report*/,
                    const Extras& /*extras*/) {
  return {};
}

}  // namespace hotfire::cli
