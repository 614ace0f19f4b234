// The locks on queues that orderly members asked for and gave back.
#pragma once

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// A broker's grant or renewal, or a member's unlock.
struct LockFrame {
  bool grants = false;
  uint32_t group = 0;
  QueueId queue = 0;
  NodeId member = 0;
  NodeId broker = 0;
  Duration sent{0};
  Duration read = kForever;
};

}  // namespace hotfire::model
