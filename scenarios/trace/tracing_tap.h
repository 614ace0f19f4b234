// Writes a connection's frames into the journal, and leaves the bytes to the tap that it wraps.
#pragma once

#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/scenarios/trace/journal.h"
#include "hotfire/sim/world/stream_tap.h"

namespace hotfire::scenarios {

// Shows remoting frames, and the messages that a master sends to a slave. Raft's traffic is left
// out. `inner` may yield null. The other two must outlive the world.
sim::TapFactory TraceFrames(Journal& journal, Recorder& recorder, sim::TapFactory inner);

}  // namespace hotfire::scenarios
