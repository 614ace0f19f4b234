// The seam's side of the simulated disk: the calls that node code makes.
#include "hotfire/sim/world/virtual_disk.h"

namespace hotfire::sim {
namespace {

// A slow disk holds back writeback by this many times the delay of one call.
constexpr int kWritebackCalls = 100;

constexpr uint64_t kLargestFile = uint64_t{16} << 40;  // As on ext4.

Status TooLarge() { return absl::ResourceExhaustedError("a file cannot exceed 16 TiB"); }
Status NoSuchFile(const std::string& path) { return absl::NotFoundError("no such file: " + path); }

}  // namespace

class VirtualFile final : public File, public Pooled {
 public:
  VirtualFile(VirtualDisk& disk, std::shared_ptr<Inode> inode)
      : disk_(disk), inode_(std::move(inode)) {}

  Task<StatusOr<size_t>> Read(uint64_t offset, std::span<char> into) override {
    co_await disk_.CacheDelay();
    HOTFIRE_CO_TRY(disk_.Attempt(disk_.errors_.read));
    co_return inode_->Read(offset, into);
  }

  Task<Status> Write(uint64_t offset, std::string_view bytes) override {
    co_await disk_.CacheDelay();
    if (offset > kLargestFile || bytes.size() > kLargestFile - offset) co_return TooLarge();
    Status status = disk_.Attempt(disk_.errors_.write);
    // As on Linux, a write that fails stops at the edge of a page.
    if (!status.ok()) {
      const uint64_t stop = (offset + disk_.random_.Below(bytes.size())) / kPageSize * kPageSize;
      bytes = bytes.substr(0, std::max(stop, offset) - offset);
    }
    const size_t fitting = inode_->Fitting(offset, bytes.size(), FreeSpace());
    if (fitting < bytes.size()) status.Update(absl::ResourceExhaustedError("no space left"));
    if (fitting > 0) Store(offset, bytes.substr(0, fitting));
    co_return status;
  }

  Task<Status> Sync() override {
    disk_.WriteBack(*inode_);
    const Inode::Mark mark = inode_->BeginSync();
    const Duration began = disk_.scheduler_.now();
    co_await disk_.SyncDelay();
    if (inode_->Spoiled(mark)) co_return absl::DataLossError("I/O error");
    Status status = disk_.Attempt(disk_.errors_.sync);
    if (status.ok()) {
      inode_->FinishSync(mark);
      if (disk_.sync_observer_) disk_.sync_observer_(inode_->path, began);
    } else if (disk_.random_.Happens(Chance::OneIn(2))) {
      inode_->AbandonSync(mark);
    }
    co_return status;
  }

  Task<Status> Resize(uint64_t size) override {
    co_await disk_.CacheDelay();
    if (size > kLargestFile) co_return TooLarge();
    HOTFIRE_CO_TRY(disk_.Attempt(disk_.errors_.write));
    disk_.Modify(*inode_, [&] { inode_->Resize(size); });
    co_return absl::OkStatus();
  }

  Task<StatusOr<FileInfo>> Stat() override {
    co_await disk_.CacheDelay();
    HOTFIRE_CO_TRY(disk_.Attempt(disk_.errors_.read));
    co_return FileInfo{inode_->size(), inode_->modified};
  }

 private:
  uint64_t FreeSpace() const {
    const auto [used, capacity] = disk_.usage();
    return capacity - std::min(used, capacity);
  }

  void Store(uint64_t offset, std::string_view bytes) {
    if (disk_.observer_) disk_.observer_(inode_->path, offset, bytes);
    disk_.Modify(*inode_, [&] { inode_->Write(offset, bytes, disk_.shared_pages_); });
    disk_.scheduler_.Record(disk_.node_, EventKind::kWrite, HashBytes(bytes, offset));
  }

  VirtualDisk& disk_;
  std::shared_ptr<Inode> inode_;
};

VirtualDisk::VirtualDisk(Host& host, Scheduler& scheduler, VirtualClock& clock, uint32_t node,
                         const DiskOptions& options, Random random, SharedPages& shared_pages)
    : host_(host),
      scheduler_(scheduler),
      clock_(clock),
      node_(node),
      options_(options),
      random_(random),
      shared_pages_(shared_pages) {}

Task<StatusOr<std::unique_ptr<File>>> VirtualDisk::Open(std::string path, OpenMode mode) {
  HOTFIRE_CO_TRY(CheckPath(path));
  co_await CacheDelay();
  HOTFIRE_CO_TRY(Attempt(errors_.read));
  std::shared_ptr<Inode> inode = tree_.Find(path);
  if (!inode) {
    if (mode == OpenMode::kExisting) co_return NoSuchFile(path);
    HOTFIRE_CO_TRY(CheckNewPath(path));
    inode = std::make_shared<Inode>();
    inode->modified = clock_.PeekWall();
    Name(inode, path);
  }
  co_return std::make_unique<VirtualFile>(*this, std::move(inode));
}

Task<Status> VirtualDisk::Rename(std::string from, std::string to) {
  HOTFIRE_CO_TRY(CheckPath(from));
  HOTFIRE_CO_TRY(CheckPath(to));
  co_await CacheDelay();
  HOTFIRE_CO_TRY(Attempt(errors_.write));
  const std::shared_ptr<Inode> inode = tree_.Find(from);
  if (!inode) co_return NoSuchFile(from);
  HOTFIRE_CO_TRY(CheckNewPath(to));
  if (from != to) Name(inode, to);
  co_return absl::OkStatus();
}

Task<Status> VirtualDisk::Remove(std::string path) {
  HOTFIRE_CO_TRY(CheckPath(path));
  co_await CacheDelay();
  HOTFIRE_CO_TRY(Attempt(errors_.write));
  const std::shared_ptr<Inode> inode = tree_.Find(path);
  if (!inode) co_return NoSuchFile(path);
  if (removal_observer_) removal_observer_(path, inode->modified);
  Name(inode, "");
  co_return absl::OkStatus();
}

Task<StatusOr<std::vector<std::string>>> VirtualDisk::List(std::string directory) {
  if (!directory.empty()) HOTFIRE_CO_TRY(CheckPath(directory));
  co_await CacheDelay();
  HOTFIRE_CO_TRY(Attempt(errors_.read));
  co_return tree_.List(directory);
}

Task<Status> VirtualDisk::SyncDirectory(std::string directory) {
  if (!directory.empty()) HOTFIRE_CO_TRY(CheckPath(directory));
  const uint64_t changes = tree_.changes();
  co_await SyncDelay();
  HOTFIRE_CO_TRY(Attempt(errors_.sync));
  tree_.WriteBack(scheduler_.now());
  tree_.Sync(directory, changes);
  co_return absl::OkStatus();
}

Task<StatusOr<DiskUsage>> VirtualDisk::Usage() {
  co_await CacheDelay();
  HOTFIRE_CO_TRY(Attempt(errors_.read));
  co_return usage();
}

Host::Delay VirtualDisk::CacheDelay() {
  if (slowness_ == Duration(0)) return {host_, std::nullopt};
  return {host_, random_.Between(slowness_ / 2, slowness_)};
}

Host::Delay VirtualDisk::SyncDelay() {
  return {host_, random_.Between(options_.sync_min + slowness_ / 2, options_.sync_max + slowness_)};
}

Status VirtualDisk::CheckNewPath(const std::string& path) const {
  if (!tree_.Clashes(path)) return absl::OkStatus();
  return absl::InvalidArgumentError("a file and a directory cannot share a name: " + path);
}

Duration VirtualDisk::DrawWritebackTime() {
  return scheduler_.now() + slowness_ * kWritebackCalls +
         random_.Between(options_.writeback_min, options_.writeback_max);
}

void VirtualDisk::WriteBack(Inode& inode) {
  if (inode.writeback_at <= scheduler_.now() && inode.dirty()) inode.FinishSync(inode.BeginSync());
}

void VirtualDisk::WriteBackAll() {
  tree_.WriteBack(scheduler_.now());
  for (const auto& [path, inode] : tree_.files()) WriteBack(*inode);
}

void VirtualDisk::SetSlow(Duration delay) {
  RecordFault("slow-disk", delay.count());
  WriteBackAll();
  const Duration later = (delay - std::exchange(slowness_, delay)) * kWritebackCalls;
  tree_.PostponeWriteback(later);
  for (const auto& [path, inode] : tree_.files()) inode->writeback_at += later;
}

void VirtualDisk::Name(const std::shared_ptr<Inode>& inode, const std::string& path) {
  tree_.WriteBack(scheduler_.now());
  if (const std::shared_ptr<Inode> gone = path.empty() ? inode : tree_.Find(path)) {
    used_ -= gone->space();
  }
  tree_.Name(inode, path, DrawWritebackTime());
}

}  // namespace hotfire::sim
