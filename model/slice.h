// The causal slice: the part of the happens-before graph that leads to an anomaly.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hotfire/model/life.h"

namespace hotfire::model {

struct Slice {
  // The steps, elections and episodes of the message, in the order of time.
  std::vector<Episode> episodes;
  // From a cause to its effect. The anomaly itself stands as `episodes.size()`.
  std::vector<std::pair<size_t, size_t>> edges;
};

Slice SliceOf(const Lives& lives, const Subject& subject);

// At most ten lines, each with its time. A long slice keeps the harm, the message's first and last
// episodes, the faults that came just before the harm, and the steps whose times `cause` names.
std::vector<std::string> Retell(const Slice& slice, std::string_view cause);

}  // namespace hotfire::model
