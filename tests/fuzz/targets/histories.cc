// History files. A refusal names the file, and whatever is accepted can be judged and written.
#include <sstream>

#include "hotfire/model/observed/judge.h"
#include "hotfire/scenarios/observe/history_file.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {

void Try(std::string_view input) {
  std::istringstream file{std::string(input)};
  const sim::StatusOr<model::observed::History> history = scenarios::ReadHistory(file, "x");
  if (!history.ok()) {
    HOTFIRE_ASSERT(sim::MessageOf(history.status()).starts_with("x:"));
    return;
  }
  const model::Counts counts = Judge(*history).verdict.counts;
  HOTFIRE_ASSERT(counts.acked <= counts.sent);
  size_t lines = 0;
  scenarios::WriteHistory(*history, {}, [&](std::string_view /*line*/) { ++lines; });
  HOTFIRE_ASSERT(lines > history->events.size());
}

}  // namespace hotfire::fuzz
