// Apache's SQL92 grammar. From loosest to tightest: OR; AND; =, <> and IS NULL; the other
// comparisons; NOT and signs. So `NOT a = 1` negates `a` alone.
#pragma once

#include "hotfire/broker/filter/condition.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

// Fails with kInvalidArgument, which names the column.
sim::StatusOr<Condition> ParseCondition(std::string_view text);

}  // namespace hotfire::broker
