// The hash slots of an index file, in memory that grows with the slots in use and not with the
// millions that the file has.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace hotfire::broker {

class SlotTable {
 public:
  struct Cell {
    uint32_t slot = 0;
    uint32_t entry = 0;  // Zero if the cell is free.
  };

  SlotTable() : SlotTable(0) {}
  // With room for so many slots.
  explicit SlotTable(size_t slots) : cells_(std::bit_ceil(16 + slots * 3 / 2)) {}

  uint32_t size() const { return size_; }

  uint32_t Get(uint32_t slot) const { return cells_[PlaceOf(slot)].entry; }

  // Yields the entry that the slot held before, or zero.
  uint32_t Set(uint32_t slot, uint32_t entry) {
    if (size_ >= cells_.size() / 4 * 3) Grow();
    const Cell old = std::exchange(cells_[PlaceOf(slot)], {slot, entry});
    if (old.entry == 0) ++size_;
    return old.entry;
  }

  // In no order, and with the free ones.
  const std::vector<Cell>& cells() const { return cells_; }

 private:
  size_t PlaceOf(uint32_t slot) const {
    // Similar keys have neighbouring slots, which the multiplication scatters.
    size_t place = slot * uint64_t{0x9e3779b97f4a7c15} >> 32;
    for (;; ++place) {
      place &= cells_.size() - 1;
      if (cells_[place].entry == 0 || cells_[place].slot == slot) return place;
    }
  }

  void Grow() {
    for (const Cell cell : std::exchange(cells_, std::vector<Cell>(2 * cells_.size()))) {
      if (cell.entry != 0) cells_[PlaceOf(cell.slot)] = cell;
    }
  }

  std::vector<Cell> cells_;
  uint32_t size_ = 0;
};

}  // namespace hotfire::broker
