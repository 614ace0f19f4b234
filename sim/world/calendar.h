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

  // Wakeups that are due together go by rank, lowest first, and then in the order added.
  static constexpr unsigned kRanks = 64;

  Calendar() {}  // NOLINT(modernize-use-equals-default): `= default` would zero every slot.
  Calendar(const Calendar&) = delete;
  Calendar& operator=(const Calendar&) = delete;
  ~Calendar();

  int64_t now() const { return now_; }

  // `wakeup` is in no list and is due now or later.
  void Add(Wakeup& wakeup) {
    if (wakeup.due == now_) return present_.Add(wakeup.rank, wakeup);
    AddByTime(wakeup);
  }

  // Moves time to the earliest wakeup and takes it. Null if none is due by `limit`, which is now
  // or later; time then stands somewhere up to the limit.
  Wakeup* Take(int64_t limit) {
    Level& finest = levels_[0];
    while (true) {
      if (!present_.empty()) {
        if (Wakeup* wakeup = present_.TakeFirst()) return wakeup;
      } else if (finest.empty()) {
        if (!Refill(limit)) return nullptr;
      } else {
        const unsigned slot = finest.First();
        const int64_t due = now_ >> kBits << kBits | slot;
        if (due > limit) return nullptr;
        finest.Vacate(slot);
        Links& head = finest.slots[slot];
        if (head.alone()) continue;  // All were cancelled.
        now_ = due;
        if (Wakeup* wakeup = TakeIfLone(head)) return wakeup;
        Rank(head);
      }
    }
  }

  // Probably the next to be taken, if that is near. Only for prefetching.
  const Wakeup* Guess() const {
    const Level& finest = levels_[0];
    if (finest.empty()) return nullptr;
    const Links& head = finest.slots[finest.First()];
    return head.alone() ? nullptr : static_cast<const Wakeup*>(head.next[Links::kFront]);
  }

  // No wakeup is due before this, though there may be none then either.
  int64_t QuietUntil() const;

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
    void Add(unsigned slot, Wakeup& wakeup) {
      const uint64_t bit = uint64_t{1} << (slot % 64);
      if ((used[slot / 64] & bit) == 0) {
        slots[slot].Reset();
        used[slot / 64] |= bit;
        used_words |= 1U << (slot / 64);
      }
      slots[slot].Push(wakeup, Links::kBack);
    }
    // Null if all in the first slot were cancelled.
    Wakeup* TakeFirst() {
      const unsigned slot = First();
      Links& head = slots[slot];
      Links* first = head.next[Links::kFront];
      if (first == head.next[Links::kBack]) Vacate(slot);
      if (first == &head) return nullptr;
      first->Unlink();
      return static_cast<Wakeup*>(first);
    }
    void Vacate(unsigned slot) {
      used[slot / 64] &= ~(uint64_t{1} << (slot % 64));
      used_words &= ~(static_cast<uint32_t>(used[slot / 64] == 0) << (slot / 64));
    }

    uint32_t used_words = 0;
    std::array<uint64_t, kSlots / 64> used{};
    std::array<Links, kSlots> slots;
  };

  void AddByTime(Wakeup& wakeup) {
    const int64_t differing = wakeup.due ^ now_;
    const unsigned level = differing < kSlots * kSlots
                               ? differing >= kSlots
                               : (std::bit_width(static_cast<uint64_t>(differing)) - 1) / kBits;
    levels_[level].Add(static_cast<uint64_t>(wakeup.due) >> (level * kBits) & (kSlots - 1), wakeup);
  }

  // For a slot that is vacated but not empty.
  static Wakeup* TakeIfLone(Links& head) {
    Links* first = head.next[Links::kFront];
    if (first != head.next[Links::kBack]) return nullptr;
    first->Reset();
    return static_cast<Wakeup*>(first);
  }

  // Moves a vacated slot's wakeups, which are due now, to `present_`.
  void Rank(Links& head);
  // Spreads the earliest coarse slot over the finer levels. False if none begins by `limit`.
  bool Refill(int64_t limit);

  int64_t now_ = 0;
  Level present_;  // Those that are due now, with a slot for each rank.
  std::array<Level, 6> levels_;
};

}  // namespace hotfire::sim
