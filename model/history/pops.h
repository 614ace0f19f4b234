// What simple consumers popped and acknowledged.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

// Names what one pop took from one queue, or one message whose invisible time was changed.
struct Claim {
  auto operator<=>(const Claim&) const = default;

  uint32_t group = 0;
  QueueId queue = 0;
  int64_t start = 0;
  int64_t pop_time = 0;  // In milliseconds, by the master's clock.
};

// A broker sent messages in reply to a pop.
struct Handout {
  Claim claim;
  uint32_t tenure = 0;
  Duration asked{0};
  Duration invisible{0};                                // As the request had it.
  std::vector<std::pair<int64_t, MessageId>> messages;  // With their offsets.
};

// An ack, or a change of the invisible time, which also ends the claim that it names.
struct AckRequest {
  Claim claim;
  int64_t offset = 0;
  std::optional<Duration> invisible;  // Of a change.
  NodeId broker = 0;
  Duration read = kForever;
  Duration answered = kForever;
  bool granted = false;
};

// One of the appends is a checkpoint or an ack, in the timer's queue or in the revive topic.
struct ReviveNote {
  uint32_t append = 0;
  Claim claim;
  std::optional<Duration> invisible;  // Of a checkpoint.
  std::vector<int64_t> offsets;
};

}  // namespace hotfire::model
