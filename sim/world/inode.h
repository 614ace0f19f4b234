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
#include "hotfire/sim/world/options.h"
#include "hotfire/sim/world/shared_pages.h"

namespace hotfire::sim {

inline constexpr uint64_t kSectorSize = 512;

struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

class Inode {
 public:
  // The changes that a sync covers: those made before it began.
  struct Mark {
    uint64_t changes;
    uint64_t size;
    uint64_t turn;
    uint64_t abandonments;
  };

  uint64_t size() const { return size_; }
  uint64_t space() const { return pages_.size() * kPageSize; }
  // Every byte from here on is zero.
  uint64_t stored_end() const;
  bool dirty() const { return !undo_.empty() || size_ != durable_size_; }

  size_t Read(uint64_t offset, std::span<char> into);
  // How many of `count` bytes from `offset` can be written in `free` more bytes of space.
  size_t Fitting(uint64_t offset, size_t count, uint64_t free);
  // Offers `shared` each page whose end it reaches.
  void Write(uint64_t offset, std::string_view bytes, SharedPages& shared);
  void Resize(uint64_t size);

  Mark BeginSync();
  void FinishSync(Mark mark);
  // Marks the sectors clean without saving them, as Linux does after a failed writeback.
  void AbandonSync(Mark mark);
  // Whether another sync has abandoned sectors since, so that this one cannot keep its promise.
  bool Spoiled(Mark mark) const { return mark.abandonments != abandonments_; }

  // `kept` is the odds for the size and for each unsynced sector. Returns the ranges that now read
  // differently, in order.
  std::vector<ByteRange> LosePower(Random& random, Chance kept, PowerLossOptions options);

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
    const PageBytes& bytes() const { return *held; }
    // For a change, which no other file may see.
    PageBytes& Own();

    std::shared_ptr<PageBytes> held = NewPage(kZeroPage);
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
  // By unsynced sector: how much of its front survives a power loss.
  absl::btree_map<uint64_t, size_t> DrawSurvivors(Random& random, Chance kept,
                                                  PowerLossOptions options) const;
  void Restore(uint64_t sector, size_t from, const OldSector& old, std::vector<ByteRange>& changed);

  absl::btree_map<uint64_t, std::unique_ptr<Page>> pages_;
  // By the low bits of the index. Most reads are of what was just written.
  std::array<std::pair<uint64_t, Page*>, 32> recent_{};
  uint64_t size_ = 0;
  uint64_t durable_size_ = 0;
  std::vector<Undo> undo_;  // Oldest first.
  uint64_t retired_ = 0;    // How many records have left its front.
  uint64_t marked_ = 0;     // How many records the last mark covers.
  uint64_t turns_ = 0;
  uint64_t durable_turn_ = 0;
  uint64_t abandonments_ = 0;
  absl::btree_map<uint64_t, OldSector> abandoned_;  // What the disk really holds, by sector.
};

}  // namespace hotfire::sim
