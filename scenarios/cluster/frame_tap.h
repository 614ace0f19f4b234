// Sits on each remoting connection. It shows the frames to a watch, and drops the whole ones
// that lose-request and lose-reply ask for.
#pragma once

#include <absl/container/btree_map.h>

#include "hotfire/scenarios/cluster/control_watch.h"

namespace hotfire::scenarios {

// How many more frames to drop, by request code.
struct FrameLosses {
  using Counts = absl::btree_map<int32_t, uint64_t>;

  // Whether so many were left to take.
  static bool Take(Counts& counts, int32_t code, uint64_t count = 1);

  Counts requests;
  Counts replies;
};

// The arguments must outlive the world. Connections that have no controller at either end are left
// to `others`, if it is set.
sim::TapFactory TapFrames(Recorder& recorder, Government& government, FrameLosses& losses,
                          sim::TapFactory others);

}  // namespace hotfire::scenarios
