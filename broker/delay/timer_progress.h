// Which of the timer topic's messages have fired, in a few numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hotfire/broker/protocol/json.h"

namespace hotfire::broker {

// Timers fire in this order.
struct Timer {
  auto operator<=>(const Timer&) const = default;

  int64_t slot = 0;    // When it begins, in milliseconds.
  int64_t offset = 0;  // In the timer topic's queue.
};

struct TimerProgress {
  // Of the messages at offsets below `known`, all up to `last` have fired.
  struct Mark {
    bool operator==(const Mark&) const = default;

    int64_t known = 0;
    Timer last;
  };

  bool operator==(const TimerProgress&) const = default;

  bool HasFired(Timer timer) const;
  void Advance(Mark mark, int64_t first_unfired);
  // Forgets what it says of the offsets from `end` on.
  void CutAt(int64_t end);

  int64_t first = 0;        // Every message before this offset has fired.
  std::vector<Mark> marks;  // More than one only if timers came late, as after a clock step back.
};

sim::Buffer EncodeTimerProgress(const TimerProgress& progress);
std::optional<TimerProgress> DecodeTimerProgress(JsonReader json);

}  // namespace hotfire::broker
