// How the members of a group share out a topic's queues. Each works out its own share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/protocol/bodies.h"

namespace hotfire::broker {

// Both lists are sorted, and so is the result. Members with one id get the same share.
std::vector<QueueName> ShareOf(Allocation strategy, std::span<const QueueName> queues,
                               std::span<const std::string> members, const std::string& self);

}  // namespace hotfire::broker
