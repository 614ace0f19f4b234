// What a seed of `vary` concentrates its faults on. Faults that are spread evenly seldom meet.
#pragma once

#include <optional>
#include <vector>

#include "hotfire/scenarios/plan/dice.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {

struct Theme {
  std::vector<StepKind> kinds;  // Empty leaves the choice open.
  // Most faults strike a node of this kind, and always the same one.
  std::optional<NodeKind> victim;
  std::optional<NodeKind> bystander;  // Is often struck while the victim is down.
  bool is_brief = false;              // Nodes are back before anyone has given up on them.
  bool lags = false;               // The victim is a master, and one of its slaves is kept behind.
  int64_t times = 1;               // As many faults as usual.
  uint32_t slow_disk_percent = 0;  // Of seeds in which the victim's disk is slow throughout.
};

// Only faults that come late can meet a cleanup.
Theme DrawTheme(Dice& dice, const Plan& plan, bool is_late);

}  // namespace hotfire::scenarios
