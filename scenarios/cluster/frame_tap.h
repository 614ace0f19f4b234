// Sits on each remoting connection. It shows the frames to a WireWatch, and drops the whole ones
// that lose-request and lose-reply ask for.
#pragma once

#include <absl/container/btree_map.h>

#include "hotfire/scenarios/cluster/recorder.h"

namespace hotfire::scenarios {

// How many more frames to drop, by request code.
struct FrameLosses {
  absl::btree_map<int32_t, uint64_t> requests;
  absl::btree_map<int32_t, uint64_t> replies;
};

// Both arguments must outlive the world.
sim::TapFactory TapFrames(Recorder& recorder, FrameLosses& losses);

}  // namespace hotfire::scenarios
