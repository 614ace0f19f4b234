// The attributes of a topic, and the changes to them that an operator writes: "+a=1,-b".
#pragma once

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

// Fails with kUnimplemented for the type MIXED, and otherwise with kInvalidArgument. `config` may
// then have changed in part.
sim::Status ChangeAttributes(TopicConfig& config, std::string_view changes, bool is_new);

}  // namespace hotfire::broker
