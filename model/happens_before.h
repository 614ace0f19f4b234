// The happens-before graph: cycles in an observed order, and what led up to an anomaly.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/model/findings.h"

namespace hotfire::model {

// `messages` were acknowledged, and are in the order of their consumption. One precedes another if
// it was acknowledged before the other was sent. Yields the sets that lie on a cycle of these two
// orders, each still in the order of consumption.
std::vector<std::vector<MessageId>> FindCycles(const History& history,
                                               std::span<const MessageId> messages);

// The steps and the message's own events that the anomaly can have come from, one to a line.
std::vector<std::string> SliceOf(const History& history, Subject subject);

}  // namespace hotfire::model
