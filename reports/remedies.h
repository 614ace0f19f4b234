// What would have prevented an anomaly.
#pragma once

#include <optional>
#include <string_view>

#include "hotfire/model/verdict.h"

namespace hotfire::reports {

// For an anomaly that has this excuse, or none. Empty if the table lacks the excuse.
std::string_view RemedyFor(std::optional<model::Excuse> excuse);

}  // namespace hotfire::reports
