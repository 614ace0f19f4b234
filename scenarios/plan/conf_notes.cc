#include "hotfire/scenarios/plan/conf_notes.h"

#include <fmt/core.h>

#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {

std::string SurpriseOf(const broker::ConfLine& line) {
  if (line.status == broker::ConfStatus::kUnsupported) return "is not supported: " + line.reason;
  if (line.status != broker::ConfStatus::kMisread) return "";
  if (line.effective == line.written) return "is taken by Apache as it stands: " + line.reason;
  return fmt::format("is read by Apache as {}: {}",
                     line.effective.empty() ? "its default" : Quote(line.effective), line.reason);
}

}  // namespace hotfire::scenarios
