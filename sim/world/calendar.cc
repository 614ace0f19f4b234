#include "hotfire/sim/world/calendar.h"

#include <utility>

#include "hotfire/sim/world/prefetch.h"

namespace hotfire::sim {

Calendar::~Calendar() {
  while (!present_.empty()) present_.TakeFirst();
  for (Level& level : levels_) {
    while (!level.empty()) level.TakeFirst();
  }
}

int64_t Calendar::QuietUntil() const {
  if (!present_.empty()) return now_;
  for (unsigned index = 0; index < levels_.size(); ++index) {
    if (levels_[index].empty()) continue;
    const unsigned shift = index * kBits;
    return ((now_ >> (shift + kBits) << kBits) + levels_[index].First()) << shift;
  }
  return kEnd;
}

void Calendar::Rank(Links& head) {
  for (Links* at = head.next[Links::kFront]; at != &head;) {
    auto& wakeup = static_cast<Wakeup&>(*std::exchange(at, at->next[Links::kFront]));
    present_.Add(wakeup.rank, wakeup);
  }
}

bool Calendar::Refill(int64_t limit) {
  for (unsigned index = 1; index < levels_.size(); ++index) {
    Level& level = levels_[index];
    if (level.empty()) continue;
    const unsigned slot = level.First();
    Links& head = level.slots[slot];
    if (head.alone()) {
      level.Vacate(slot);
      return true;
    }
    const unsigned shift = index * kBits;
    const int64_t begin = ((now_ >> (shift + kBits) << kBits) + slot) << shift;
    if (begin > limit) return false;
    level.Vacate(slot);
    Links* at = head.next[Links::kFront];
    // A lone wakeup goes straight to the finest level.
    const int64_t first_due = static_cast<Wakeup*>(at)->due;
    now_ = at == head.next[Links::kBack] && first_due <= limit ? first_due : begin;
    while (at != &head) {
      auto& wakeup = static_cast<Wakeup&>(*std::exchange(at, at->next[Links::kFront]));
      PrefetchTarget(wakeup.target());
      AddByTime(wakeup);
    }
    return true;
  }
  return false;
}

}  // namespace hotfire::sim
