// The world's side of the simulated disk: faults, setting up and looking on.
#include <algorithm>
#include <array>

#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/world/virtual_disk.h"

namespace hotfire::sim {

void VirtualDisk::RecordFault(std::string_view name, uint64_t detail) {
  scheduler_.Record(node_, EventKind::kFault, HashName(name) + detail);
}

void VirtualDisk::SetErrors(DiskErrors errors) {
  RecordFault("disk-error",
              errors.read.per_million + errors.write.per_million + errors.sync.per_million);
  errors_ = errors;
}

void VirtualDisk::FillTo(Chance share) {
  RecordFault("fill-disk", share.per_million);
  const auto target =
      static_cast<uint64_t>(__uint128_t{options_.capacity} * share.per_million / Chance::kCertain);
  filler_ = target - std::min(target, used_);
}

void VirtualDisk::Mend() {
  SetSlow(Duration(0));
  SetErrors({});
  FillTo({});
}

std::optional<DiskDamage> VirtualDisk::FlipBit(std::string_view prefix) {
  std::vector<std::pair<Inode*, ByteRange>> stored;
  uint64_t total = 0;
  for (const std::string& path : Paths(prefix)) {
    Inode& inode = *tree_.Find(path);
    for (const ByteRange range : inode.StoredRanges()) {
      stored.emplace_back(&inode, range);
      total += range.end - range.begin;
    }
  }
  uint64_t chosen = random_.Below(total);
  for (const auto& [inode, range] : stored) {
    const uint64_t offset = range.begin + chosen;
    if (offset < range.end) {
      const unsigned bit = random_.Below(8);
      inode->FlipBit(offset, bit);
      RecordFault("flip-bit", offset);
      return DiskDamage{inode->path, {offset, offset + 1}, static_cast<uint8_t>(1U << bit)};
    }
    chosen -= range.end - range.begin;
  }
  return std::nullopt;
}

std::vector<DiskDamage> VirtualDisk::LosePower() {
  WriteBackAll();
  // Odds that differ from one loss to the next reach both "all gone" and "one hole".
  static constexpr std::array<uint32_t, 5> kPercentKept = {0, 0, 50, 90, 99};
  const Chance kept = Chance::Percent(random_.Pick(kPercentKept));

  const DirectoryTree::Files before = tree_.files();
  tree_.LosePower(random_, options_.power_loss.drops_names ? kept : Chance{Chance::kCertain});
  std::vector<DiskDamage> damage;
  for (const auto& [path, inode] : before) {
    if (inode->path != path) damage.push_back({path, {0, inode->size()}});
  }
  used_ = 0;
  for (const auto& [path, inode] : tree_.files()) {
    WriteBack(*inode);  // A file that had been removed may be back.
    for (const ByteRange range : inode->LosePower(random_, kept, options_.power_loss)) {
      damage.push_back({path, range});
    }
    used_ += inode->space();
  }
  return damage;
}

std::vector<DiskDamage> VirtualDisk::Wipe() {
  RecordFault("wipe-disk", 0);
  std::vector<DiskDamage> damage;
  for (const auto& [path, inode] : tree_.files()) damage.push_back({path, {0, inode->size()}});
  tree_ = {};
  used_ = filler_ = 0;
  return damage;
}

void VirtualDisk::Install(const std::string& path, std::string_view contents) {
  HOTFIRE_ASSERT(CheckPath(path).ok() && !tree_.Clashes(path));
  const auto inode = std::make_shared<Inode>();
  Name(inode, path);
  Modify(*inode, [&] { inode->Write(0, contents, shared_pages_); });
  inode->FinishSync(inode->BeginSync());
  tree_.Sync(DirectoryOf(path), tree_.changes());
}

std::vector<std::string> VirtualDisk::Paths(std::string_view prefix) const {
  std::vector<std::string> paths;
  const DirectoryTree::Files& files = tree_.files();
  for (auto at = files.lower_bound(prefix); at != files.end() && at->first.starts_with(prefix);
       ++at) {
    paths.push_back(at->first);
  }
  return paths;
}

std::string VirtualDisk::Peek(std::string_view path, uint64_t offset, size_t most) const {
  const std::shared_ptr<Inode> inode = tree_.Find(path);
  if (!inode || offset >= inode->stored_end()) return "";
  std::string bytes(std::min<uint64_t>(most, inode->stored_end() - offset), '\0');
  inode->Read(offset, bytes);
  return bytes;
}

}  // namespace hotfire::sim
