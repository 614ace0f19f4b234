// What controllers decided.
#pragma once

#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// What a controller was seen to say. Each is news from the first frame that carries it.
struct Decree {
  uint32_t shard = 0;
  int32_t epoch = 0;
  Duration at{0};
  Duration learned = kForever;  // When the master first read it.
};

struct Election : Decree {
  NodeId node = 0;
  bool was_in_sync = true;
};

// The members that may be elected. An identity lasts only as long as its node's disk.
struct SyncSet : Decree {
  struct Identity {
    bool operator==(const Identity&) const = default;

    NodeId node = 0;
    Duration since{0};
  };

  std::vector<Identity> members;
};

}  // namespace hotfire::model
