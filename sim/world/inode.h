// One simulated file: what the page cache shows, and how that differs from what is durable.
// Only pages that were written exist, so a sparse file costs what it holds.
#pragma once

#include <absl/container/btree_map.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/pool.h"
#include "hotfire/sim/runtime/random.h"

namespace hotfire::sim {

inline constexpr uint64_t kSectorSize = 512;
inline constexpr uint64_t kPageSize = 4096;

struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

// The odds for each unsynced sector, size and name at one power loss.
struct Survival {
  Chance kept;
  Chance torn;  // Of the sectors that are not kept: the front is new and the rest old.
};

class Inode {
 public:
  // The changes that a sync covers: those made before it began.
  struct Mark {
    uint64_t changes;
    uint64_t size;
    uint64_t turn;
  };

  uint64_t size() const { return size_; }
  uint64_t space() const { return pages_.size() * kPageSize; }
  // Every byte from here on is zero.
  uint64_t stored_end() const;
  bool dirty() const { return !undo_.empty() || size_ != durable_size_; }

  size_t Read(uint64_t offset, std::span<char> into);
  uint64_t SpaceNeeded(uint64_t offset, size_t count);
  void Write(uint64_t offset, std::string_view bytes);
  void Resize(uint64_t size);

  Mark BeginSync();
  void FinishSync(Mark mark);
  // Marks the sectors clean without saving them, as Linux does after a failed writeback.
  void AbandonSync(Mark mark);

  // Returns the ranges that now read differently, in order.
  std::vector<ByteRange> LosePower(Random& random, Survival survival);

  // Where the data in each page ends, trailing zeros aside.
  std::vector<ByteRange> StoredRanges() const;
  void FlipBit(uint64_t offset, unsigned bit);

  // For the disk that holds it.
  std::string path;          // Empty once removed.
  std::string durable_path;  // Empty while no durable entry names it.
  uint64_t last_durable_entry = 0;
  WallTime modified;
  Duration writeback_at{0};

 private:
  struct Page : Pooled {
    std::array<char, kPageSize> bytes{};
    uint8_t written = 0;  // A bit per sector: it may hold more than zeros.
    uint8_t saved = 0;    // A bit per sector: its old contents are in `undo_`, since the last mark.
  };
  struct Sector : Pooled {
    std::array<char, kSectorSize> bytes;
  };
  using OldSector = std::unique_ptr<Sector>;  // Null for zeros.
  struct Undo {
    uint64_t sector;
    OldSector old;
  };

  Page* FindPage(uint64_t index);
  Page& MakePage(uint64_t index);
  void SaveSectors(Page& page, uint64_t begin, uint64_t end);
  void DropPagesFrom(uint64_t offset);
  // Removes the undo records that `mark` covers, handing each to `settle`.
  template <typename Settle>
  void Retire(Mark mark, Settle settle);
  void Restore(uint64_t sector, size_t from, const OldSector& old, std::vector<ByteRange>& changed);

  absl::btree_map<uint64_t, std::unique_ptr<Page>> pages_;
  uint64_t recent_index_ = 0;
  Page* recent_page_ = nullptr;
  uint64_t size_ = 0;
  uint64_t durable_size_ = 0;
  std::vector<Undo> undo_;  // Oldest first.
  uint64_t retired_ = 0;    // How many records have left its front.
  uint64_t marked_ = 0;     // How many records the last mark covers.
  uint64_t turns_ = 0;
  uint64_t durable_turn_ = 0;
  absl::btree_map<uint64_t, OldSector> abandoned_;  // What the disk really holds, by sector.
};

}  // namespace hotfire::sim
