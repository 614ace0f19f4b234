// One node's disk: a page cache over durable sectors, and the faults that can strike it.
// A kill leaves the cache alone. A power loss keeps, drops or tears whatever was not durable.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/disk.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/world/directory_tree.h"
#include "hotfire/sim/world/options.h"
#include "hotfire/sim/world/scheduler.h"
#include "hotfire/sim/world/virtual_clock.h"

namespace hotfire::sim {

// Bytes that a fault changed or took away.
struct DiskDamage {
  std::string path;
  ByteRange range;
  uint8_t flipped = 0;  // The mask of a flipped bit, in the range's one byte.
};

// The odds that a call fails with an I/O error.
struct DiskErrors {
  Chance read;   // Also Open, List, Stat and Usage.
  Chance write;  // Also Resize, Rename and Remove.
  Chance sync;   // Half of the failed syncs abandon their dirty sectors.
};

class VirtualDisk final : public Disk {
 public:
  using WriteObserver =
      std::function<void(std::string_view path, uint64_t offset, std::string_view bytes)>;

  using RemovalObserver = std::function<void(std::string_view path, WallTime modified)>;
  using SyncObserver = std::function<void(std::string_view path, Duration began)>;

  VirtualDisk(Host& host, Scheduler& scheduler, VirtualClock& clock, uint32_t node,
              const DiskOptions& options, Random random, SharedPages& shared_pages);

  // Faults. Node::PowerLoss and Node::WipeDisk are the other two.

  // Every call takes from half to all of `delay` longer, and writeback comes later too.
  void SetSlow(Duration delay);
  void SetErrors(DiskErrors errors);
  // Takes up space, as another program would, until this share is in use. Zero gives it back.
  void FillTo(Chance share);
  // Flips one bit of the data in the files whose paths begin with `prefix`, if there is any.
  std::optional<DiskDamage> FlipBit(std::string_view prefix = "");
  // Ends slowness and errors, and gives back the filled space.
  void Mend();

  // Setting up and looking on, from outside the node. These take no time and never fail.

  void set_capacity(uint64_t bytes) { options_.capacity = bytes; }
  DiskUsage usage() const { return {used_ + filler_, options_.capacity}; }
  void Install(const std::string& path, std::string_view contents);
  std::vector<std::string> Paths(std::string_view prefix = "") const;
  // Up to `most` bytes from `offset`, less any tail of the file that was never written.
  std::string Peek(std::string_view path, uint64_t offset = 0, size_t most = SIZE_MAX) const;
  // The observer sees each write just before it takes effect.
  void Observe(WriteObserver observer) { observer_ = std::move(observer); }
  // Likewise for each file that node code removes.
  void ObserveRemovals(RemovalObserver observer) { removal_observer_ = std::move(observer); }
  // It sees each sync of a file once that has succeeded.
  void ObserveSyncs(SyncObserver observer) { sync_observer_ = std::move(observer); }

  // The seam.

  Task<StatusOr<std::unique_ptr<File>>> Open(std::string path, OpenMode mode) override;
  Task<Status> Rename(std::string from, std::string to) override;
  Task<Status> Remove(std::string path) override;
  Task<StatusOr<std::vector<std::string>>> List(std::string directory) override;
  Task<Status> SyncDirectory(std::string directory) override;
  Task<StatusOr<DiskUsage>> Usage() override;

 private:
  friend class Node;
  friend class VirtualFile;

  std::vector<DiskDamage> LosePower();
  std::vector<DiskDamage> Wipe();

  // The wait of one call. One that the cache serves has none, unless the disk is slow.
  Host::Delay CacheDelay();
  Host::Delay SyncDelay();
  Status Attempt(Chance error) {
    const bool fails = error.per_million > 0 && random_.Happens(error);
    return fails ? absl::DataLossError("I/O error") : absl::OkStatus();
  }
  Status CheckNewPath(const std::string& path) const;

  // Writeback has no events: it is applied when next it could matter.
  Duration DrawWritebackTime();
  void WriteBack(Inode& inode);
  void WriteBackAll();
  // Wraps a change to a file, and keeps its times and the disk's usage.
  template <typename Change>
  void Modify(Inode& inode, Change change) {
    WriteBack(inode);
    if (!inode.dirty()) inode.writeback_at = DrawWritebackTime();
    const uint64_t before = inode.space();
    change();
    if (!inode.path.empty()) used_ += inode.space() - before;
    inode.modified = clock_.PeekWall();
  }
  void Name(const std::shared_ptr<Inode>& inode, const std::string& path);
  void RecordFault(std::string_view name, uint64_t detail);

  Host& host_;
  Scheduler& scheduler_;
  VirtualClock& clock_;
  uint32_t node_;
  DiskOptions options_;
  Random random_;
  SharedPages& shared_pages_;
  DirectoryTree tree_;
  uint64_t used_ = 0;
  uint64_t filler_ = 0;
  Duration slowness_{0};
  DiskErrors errors_;
  WriteObserver observer_;
  RemovalObserver removal_observer_;
  SyncObserver sync_observer_;
};

}  // namespace hotfire::sim
