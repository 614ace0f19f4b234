// Wakeups in the order of their deadlines.
#pragma once

#include <cstddef>
#include <map>

#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/runtime/wakeup.h"

namespace hotfire::sim {

// A wakeup that is cancelled leaves without a word, so its deadline stays behind as an empty list.
class TimerQueue {
 public:
  void Add(Wakeup& wakeup, Instant deadline) {
    if (lists_.size() >= sweep_at_) {
      std::erase_if(lists_, [](const auto& entry) { return entry.second.empty(); });
      sweep_at_ = 2 * lists_.size() + kFirstSweep;
    }
    lists_[deadline].PushBack(wakeup);
  }

  Instant NextDeadline() {
    while (!lists_.empty() && lists_.begin()->second.empty()) lists_.erase(lists_.begin());
    return lists_.empty() ? kNever : lists_.begin()->first;
  }

  void MoveDue(Instant now, List<Wakeup>& to) {
    while (NextDeadline() <= now) to.PushBack(lists_.begin()->second.front());
  }

 private:
  static constexpr size_t kFirstSweep = 256;

  std::map<Instant, List<Wakeup>> lists_;
  size_t sweep_at_ = kFirstSweep;
};

}  // namespace hotfire::sim
