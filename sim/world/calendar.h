// The queue of future wakeups: a calendar of several levels, each 1,024 times coarser than the one
// below. Adding and cancelling take constant time, and idle stretches are skipped, not ticked.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "hotfire/sim/runtime/wakeup.h"

namespace hotfire::sim {

class Calendar {
 public:
  // The last microsecond that it can hold, some 36,000 years on.
  static constexpr int64_t kEnd = (int64_t{1} << 60) - 1;

  Calendar() {}  // NOLINT(modernize-use-equals-default): `= default` would zero every slot.
  Calendar(const Calendar&) = delete;
  Calendar& operator=(const Calendar&) = delete;
  ~Calendar();

  int64_t now() const { return now_; }

  // `wakeup` is in no list and is due now or later. `end` is where it joins those due with it.
  void Add(Wakeup& wakeup, unsigned end) {
    const unsigned level =
        (std::bit_width(static_cast<uint64_t>(wakeup.due ^ now_) | 1) - 1) / kBits;
    levels_[level].Use(SlotOf(wakeup.due, level)).Push(wakeup, end);
  }

  // Moves time to the earliest wakeup and takes it, from `end` of those due with it.
  // Null if none is due by `limit`; time then stands somewhere up to the limit.
  Wakeup* Take(int64_t limit, unsigned end) {
    Level& finest = levels_[0];
    while (true) {
      if (finest.empty()) {
        if (!Refill(limit)) return nullptr;
        continue;
      }
      const unsigned slot = finest.First();
      Links& head = finest.slots[slot];
      if (head.alone()) {  // All were cancelled.
        finest.Vacate(slot);
        continue;
      }
      auto* wakeup = static_cast<Wakeup*>(head.next[end]);
      if (wakeup->due > limit) return nullptr;
      now_ = wakeup->due;
      wakeup->Unlink();
      if (head.alone()) finest.Vacate(slot);
      return wakeup;
    }
  }

  // Only after Take(time) has returned null.
  void SkipTo(int64_t time) { now_ = time; }

 private:
  static constexpr unsigned kBits = 10;
  static constexpr unsigned kSlots = 1 << kBits;

  // A slot is initialised only while its bit is set.
  struct Level {
    bool empty() const { return used_words == 0; }
    unsigned First() const {
      const unsigned word = std::countr_zero(used_words);
      return word * 64 + std::countr_zero(used[word]);
    }
    Links& Use(unsigned slot) {
      const uint64_t bit = uint64_t{1} << (slot % 64);
      if ((used[slot / 64] & bit) == 0) {
        slots[slot].Reset();
        used[slot / 64] |= bit;
        used_words |= 1U << (slot / 64);
      }
      return slots[slot];
    }
    void Vacate(unsigned slot) {
      used[slot / 64] &= ~(uint64_t{1} << (slot % 64));
      used_words &= ~(static_cast<uint32_t>(used[slot / 64] == 0) << (slot / 64));
    }

    uint32_t used_words = 0;
    std::array<uint64_t, kSlots / 64> used{};
    std::array<Links, kSlots> slots;
  };

  static unsigned SlotOf(int64_t time, unsigned level) {
    return (time >> (level * kBits)) % kSlots;
  }

  // Spreads the earliest coarse slot over the finer levels. False if none begins by `limit`.
  bool Refill(int64_t limit);

  int64_t now_ = 0;
  std::array<Level, 6> levels_;
};

}  // namespace hotfire::sim
