// The happens-before graph of sends and their consumption: cycles in an observed order.
#pragma once

#include <span>
#include <vector>

#include "hotfire/model/findings.h"

namespace hotfire::model {

// `messages` were acknowledged, and are in the order of their consumption. One precedes another if
// it was acknowledged before the other was sent. Yields the sets that lie on a cycle of these two
// orders, each still in the order of consumption.
std::vector<std::vector<MessageId>> FindCycles(const History& history,
                                               std::span<const MessageId> messages);

}  // namespace hotfire::model
