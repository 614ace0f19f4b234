// The model's entry points.
#pragma once

#include <span>

#include "hotfire/model/findings.h"

namespace hotfire::model {

// Checks a finished run against every invariant. Those in `required` accept no excuse.
Verdict Judge(const History& history, std::span<const Invariant> required = {},
              Witness witness = {});

// What can be counted of a run that was cut short.
Counts CountSoFar(const History& history);

// Whether, since the faults healed, all has happened that `progress` asks for and that can.
bool HasSettled(const History& history);

// Until when a delayed message, a popped one or an undecided transaction may still be waiting its
// turn.
Duration StagedUntil(const History& history);

}  // namespace hotfire::model
