#include "hotfire/sim/world/inode.h"

#include <algorithm>
#include <cstring>

namespace hotfire::sim {
namespace {

constexpr uint64_t kSectorsPerPage = kPageSize / kSectorSize;

// Calls visit(page index, begin, end) for each page's share of the range.
template <typename Visit>
void ForEachPage(uint64_t offset, uint64_t count, Visit visit) {
  for (const uint64_t end = offset + count; offset < end;) {
    const uint64_t stop = std::min(end, (offset / kPageSize + 1) * kPageSize);
    visit(offset / kPageSize, offset, stop);
    offset = stop;
  }
}

}  // namespace

PageBytes& Inode::Page::Own() {
  if (held.use_count() > 1) held = NewPage(*held);
  return *held;
}

uint64_t Inode::stored_end() const {
  return pages_.empty() ? 0 : std::min(size_, (pages_.rbegin()->first + 1) * kPageSize);
}

Inode::Page* Inode::FindPage(uint64_t index) {
  auto& [recent_index, recent_page] = recent_[index % recent_.size()];
  if (recent_page != nullptr && recent_index == index) return recent_page;
  if (pages_.empty() || index > pages_.rbegin()->first) return nullptr;
  const auto found = pages_.find(index);
  if (found == pages_.end()) return nullptr;
  recent_index = index;
  return recent_page = found->second.get();
}

Inode::Page& Inode::MakePage(uint64_t index) {
  if (Page* page = FindPage(index)) return *page;
  Page& page = *pages_.emplace_hint(pages_.end(), index, std::make_unique<Page>())->second;
  recent_[index % recent_.size()] = {index, &page};
  return page;
}

size_t Inode::Read(uint64_t offset, std::span<char> into) {
  const size_t count = offset < size_ ? std::min<uint64_t>(into.size(), size_ - offset) : 0;
  ForEachPage(offset, count, [&](uint64_t index, uint64_t begin, uint64_t end) {
    char* to = &into[begin - offset];
    if (const Page* page = FindPage(index)) {
      std::memcpy(to, &page->bytes()[begin % kPageSize], end - begin);
    } else {
      std::memset(to, 0, end - begin);
    }
  });
  return count;
}

size_t Inode::Fitting(uint64_t offset, size_t count, uint64_t free) {
  if (count + 2 * kPageSize <= free) return count;
  uint64_t needed = 0;
  size_t fitting = 0;
  ForEachPage(offset, count, [&](uint64_t index, uint64_t /*begin*/, uint64_t end) {
    if (FindPage(index) == nullptr) needed += kPageSize;
    if (needed <= free) fitting = end - offset;
  });
  return fitting;
}

void Inode::SaveSectors(Page& page, uint64_t begin, uint64_t end) {
  for (uint64_t sector = begin / kSectorSize; sector * kSectorSize < end; ++sector) {
    const auto bit = static_cast<uint8_t>(1U << (sector % kSectorsPerPage));
    if ((page.saved & bit) != 0) continue;
    OldSector old;
    if ((page.written & bit) != 0) {
      old = std::make_unique_for_overwrite<Sector>();
      std::memcpy(old->bytes.data(), &page.bytes()[sector * kSectorSize % kPageSize], kSectorSize);
    }
    undo_.push_back({sector, std::move(old)});
    page.saved |= bit;
    page.written |= bit;
  }
}

void Inode::Write(uint64_t offset, std::string_view bytes, SharedPages& shared) {
  ForEachPage(offset, bytes.size(), [&](uint64_t index, uint64_t begin, uint64_t end) {
    Page& page = MakePage(index);
    SaveSectors(page, begin, end);
    std::memcpy(&page.Own()[begin % kPageSize], &bytes[begin - offset], end - begin);
    if (end % kPageSize == 0) shared.Offer(index, page.held);
    size_ = std::max(size_, end);
  });
}

void Inode::Resize(uint64_t size) {
  if (size < size_) {
    for (auto at = pages_.lower_bound(size / kPageSize); at != pages_.end(); ++at) {
      SaveSectors(*at->second, std::max(size, at->first * kPageSize), (at->first + 1) * kPageSize);
    }
    // A cut that a failed sync abandoned is made again, although its pages are gone.
    for (auto at = abandoned_.lower_bound(size / kSectorSize); at != abandoned_.end(); ++at) {
      if (FindPage(at->first / kSectorsPerPage) == nullptr) undo_.push_back({at->first, nullptr});
    }
    DropPagesFrom(size);
  }
  size_ = size;
}

void Inode::DropPagesFrom(uint64_t offset) {
  recent_ = {};
  pages_.erase(pages_.lower_bound((offset + kPageSize - 1) / kPageSize), pages_.end());
  if (Page* page = FindPage(offset / kPageSize)) {
    std::memset(&page->Own()[offset % kPageSize], 0, kPageSize - offset % kPageSize);
  }
}

Inode::Mark Inode::BeginSync() {
  // From here a write saves its sector again, since this sync does not cover it.
  for (size_t index = std::max(marked_, retired_) - retired_; index < undo_.size(); ++index) {
    if (Page* page = FindPage(undo_[index].sector / kSectorsPerPage)) page->saved = 0;
  }
  marked_ = retired_ + undo_.size();
  return {marked_, size_, ++turns_, abandonments_};
}

template <typename Settle>
void Inode::Retire(Mark mark, Settle settle) {
  if (mark.changes <= retired_) return;
  const auto end = undo_.begin() + static_cast<ptrdiff_t>(mark.changes - retired_);
  std::for_each(undo_.begin(), end, settle);
  undo_.erase(undo_.begin(), end);
  retired_ = mark.changes;
}

void Inode::FinishSync(Mark mark) {
  Retire(mark, [&](const Undo& undo) {
    if (!abandoned_.empty()) abandoned_.erase(undo.sector);
  });
  if (mark.turn < durable_turn_) return;
  durable_turn_ = mark.turn;
  durable_size_ = mark.size;
}

void Inode::AbandonSync(Mark mark) {
  if (mark.changes > retired_) ++abandonments_;
  Retire(mark, [&](Undo& undo) { abandoned_.try_emplace(undo.sector, std::move(undo.old)); });
}

void Inode::Restore(uint64_t sector, size_t from, const OldSector& old,
                    std::vector<ByteRange>& changed) {
  if (!old && FindPage(sector / kSectorsPerPage) == nullptr) return;
  Page& page = MakePage(sector / kSectorsPerPage);
  page.written |= 1U << (sector % kSectorsPerPage);
  PageBytes& bytes = page.Own();
  ByteRange range;
  for (uint64_t at = sector * kSectorSize + from; at < (sector + 1) * kSectorSize; ++at) {
    const char before = old ? old->bytes[at % kSectorSize] : '\0';
    if (std::exchange(bytes[at % kPageSize], before) == before) continue;
    if (range.end == 0) range.begin = at;
    range.end = at + 1;
  }
  if (range.end != 0) changed.push_back(range);
}

absl::btree_map<uint64_t, size_t> Inode::DrawSurvivors(Random& random, Chance kept,
                                                       PowerLossOptions options) const {
  absl::btree_map<uint64_t, size_t> new_bytes;
  for (const Undo& undo : undo_) {
    const auto [entry, first] = new_bytes.try_emplace(undo.sector, kSectorSize);
    if (!first || !options.drops_sectors || random.Happens(kept)) continue;
    const bool torn = options.tears && random.Happens(Chance::OneIn(8));
    entry->second = torn ? random.Below(kSectorSize) : 0;
    if (!options.reorders) break;
  }
  return new_bytes;
}

std::vector<ByteRange> Inode::LosePower(Random& random, Chance kept, PowerLossOptions options) {
  absl::btree_map<uint64_t, size_t> new_bytes = DrawSurvivors(random, kept, options);
  AbandonSync(BeginSync());
  std::vector<ByteRange> changed;
  for (const auto& [sector, old] : abandoned_) Restore(sector, new_bytes[sector], old, changed);
  abandoned_.clear();

  const uint64_t cached_size = size_;
  if (size_ != durable_size_ && options.drops_sizes && !random.Happens(kept)) size_ = durable_size_;
  const auto [shorter, longer] = std::minmax(size_, cached_size);
  std::erase_if(changed, [&](ByteRange range) { return range.begin >= shorter; });
  if (!changed.empty()) changed.back().end = std::min(changed.back().end, shorter);
  if (shorter < longer) changed.push_back({shorter, longer});
  DropPagesFrom(size_);
  FinishSync(BeginSync());
  return changed;
}

std::vector<ByteRange> Inode::StoredRanges() const {
  std::vector<ByteRange> ranges;
  for (const auto& [index, page] : pages_) {
    const size_t used =
        std::string_view(page->bytes().data(), kPageSize).find_last_not_of('\0') + 1;
    if (used > 0) ranges.push_back({index * kPageSize, index * kPageSize + used});
  }
  return ranges;
}

void Inode::FlipBit(uint64_t offset, unsigned bit) {
  Page& page = MakePage(offset / kPageSize);
  page.written |= 1U << (offset / kSectorSize % kSectorsPerPage);
  char& byte = page.Own()[offset % kPageSize];
  byte = static_cast<char>(byte ^ (1U << bit));
}

}  // namespace hotfire::sim
