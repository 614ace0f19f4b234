// Records what controllers promise each other: their votes, who leads, and what they hold.
#pragma once

#include <memory>

#include "hotfire/scenarios/cluster/recorder.h"

namespace hotfire::scenarios {

// For one connection. The recorder must outlive it.
std::unique_ptr<sim::StreamTap> WatchRaft(Recorder& recorder, NodeId caller, NodeId callee);

}  // namespace hotfire::scenarios
