// An observed history as JSON Lines, which docs/history.md describes.
#pragma once

#include <functional>
#include <istream>
#include <span>
#include <string_view>

#include "hotfire/model/observed/history.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

// Fails with kInvalidArgument, and a message that begins "FILE:LINE: ".
sim::StatusOr<model::observed::History> ReadHistory(std::istream& in, std::string_view file);

// Calls `write` with each line. `required` adds to the history's own requirements.
void WriteHistory(const model::observed::History& history,
                  std::span<const model::Invariant> required,
                  const std::function<void(std::string_view)>& write);

// Gives each event the line on which WriteHistory puts it.
void NumberLines(model::observed::History& history);

}  // namespace hotfire::scenarios
