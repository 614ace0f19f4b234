#include "hotfire/sim/live/live_disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <limits>

namespace hotfire::sim {
namespace {

constexpr uint64_t kLargestFile = std::numeric_limits<off_t>::max();

Status Check(int result, std::string_view path) {
  return result == 0 ? absl::OkStatus() : DiskError(errno, path);
}

class LiveFile final : public File {
 public:
  LiveFile(Host& host, EventLoop& loop, Descriptor file, std::string path)
      : host_(host),
        loop_(loop),
        file_(std::make_shared<Descriptor>(std::move(file))),
        path_(std::move(path)) {}

  Task<StatusOr<size_t>> Read(uint64_t offset, std::span<char> into) override {
    const size_t most = std::min(into.size(), kLargestFile - std::min(offset, kLargestFile));
    size_t done = 0;
    while (done < most) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          ::pread(file_->get(), &into[done], most - done, static_cast<off_t>(offset + done)));
      if (count < 0) co_return DiskError(errno, path_);
      if (count == 0) break;
      done += count;
    }
    co_return done;
  }

  Task<Status> Write(uint64_t offset, std::string_view bytes) override {
    if (offset > kLargestFile - bytes.size()) co_return DiskError(EFBIG, path_);
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          ::pwrite(file_->get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
      if (count < 0) co_return DiskError(errno, path_);
      bytes.remove_prefix(count);
      offset += count;
    }
    co_return absl::OkStatus();
  }

  Task<Status> Sync() override {
    return loop_.Offload(host_, [file = file_, path = path_] {
      return Check(TEMP_FAILURE_RETRY(::fdatasync(file->get())), path);
    });
  }

  Task<Status> Resize(uint64_t size) override {
    if (size > kLargestFile) co_return DiskError(EFBIG, path_);
    co_return Check(TEMP_FAILURE_RETRY(::ftruncate(file_->get(), static_cast<off_t>(size))), path_);
  }

  Task<StatusOr<FileInfo>> Stat() override {
    struct stat info = {};
    HOTFIRE_CO_TRY(Check(::fstat(file_->get(), &info), path_));
    const Duration modified =
        std::chrono::seconds(info.st_mtim.tv_sec) + Duration(info.st_mtim.tv_nsec / 1000);
    co_return FileInfo{static_cast<uint64_t>(info.st_size), WallTime(modified)};
  }

 private:
  Host& host_;
  EventLoop& loop_;
  std::shared_ptr<Descriptor> file_;  // A sync in progress keeps it open.
  std::string path_;
};

}  // namespace

StatusOr<LiveDisk::Place> LiveDisk::Locate(const std::string& path, Missing missing) const {
  if (Status plain = CheckPath(path); !plain.ok()) return plain;
  StatusOr<Trail> trail = Walk(root_, DirectoryOf(path), missing);
  if (!trail.ok()) return trail.status();
  if (!trail->complete) return DiskError(ENOENT, path);
  Place place{std::move(trail->folders.back()), path.substr(path.rfind('/') + 1)};

  struct stat info = {};
  if (::fstatat(place.folder.get(), place.name.c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT && missing == Missing::kCreate) return place;
    return DiskError(errno, path);
  }
  if (S_ISREG(info.st_mode)) return place;
  if (S_ISLNK(info.st_mode)) return DiskError(ELOOP, path);
  if (!S_ISDIR(info.st_mode)) return absl::InvalidArgumentError(path + ": not a regular file");
  if (missing == Missing::kStop) return DiskError(ENOENT, path);
  // In the seam a directory exists only while it holds a file.
  if (RemoveIfHollow(place.folder, place.name)) return place;
  return DiskError(EISDIR, path);
}

Task<StatusOr<std::unique_ptr<File>>> LiveDisk::Open(std::string path, OpenMode mode) {
  const bool creates = mode == OpenMode::kCreate;
  const StatusOr<Place> place = Locate(path, creates ? Missing::kCreate : Missing::kStop);
  HOTFIRE_CO_TRY(place.status());
  const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC | (creates ? O_CREAT : 0);
  Descriptor file(::openat(place->folder.get(), place->name.c_str(), flags, 0666));
  if (!file.valid()) co_return DiskError(errno, path);
  co_return std::make_unique<LiveFile>(host_, loop_, std::move(file), std::move(path));
}

Task<Status> LiveDisk::Rename(std::string from, std::string to) {
  HOTFIRE_CO_TRY(CheckPath(to));
  const StatusOr<Place> source = Locate(from, Missing::kStop);
  HOTFIRE_CO_TRY(source.status());
  const StatusOr<Place> target = Locate(to, Missing::kCreate);
  HOTFIRE_CO_TRY(target.status());
  co_return Check(::renameat(source->folder.get(), source->name.c_str(), target->folder.get(),
                             target->name.c_str()),
                  to);
}

Task<Status> LiveDisk::Remove(std::string path) {
  const StatusOr<Place> place = Locate(path, Missing::kStop);
  HOTFIRE_CO_TRY(place.status());
  co_return Check(::unlinkat(place->folder.get(), place->name.c_str(), 0), path);
}

Task<StatusOr<std::vector<std::string>>> LiveDisk::List(std::string directory) {
  if (!directory.empty()) HOTFIRE_CO_TRY(CheckPath(directory));
  const StatusOr<Trail> trail = Walk(root_, directory, Missing::kStop);
  HOTFIRE_CO_TRY(trail.status());
  if (!trail->complete) co_return std::vector<std::string>();
  co_return ListFolder(trail->folders.back());
}

Task<Status> LiveDisk::SyncDirectory(std::string directory) {
  if (!directory.empty()) HOTFIRE_CO_TRY(CheckPath(directory));
  StatusOr<Trail> walked = Walk(root_, directory, Missing::kStop);
  HOTFIRE_CO_TRY(walked.status());
  const auto trail = std::make_shared<Trail>(*std::move(walked));
  co_return co_await loop_.Offload(host_, [trail, directory] {
    Status status;
    for (const Descriptor& folder : trail->folders) {
      status.Update(Check(TEMP_FAILURE_RETRY(::fsync(folder.get())), directory + "/"));
    }
    return status;
  });
}

Task<StatusOr<DiskUsage>> LiveDisk::Usage() {
  struct statvfs info = {};
  HOTFIRE_CO_TRY(Check(::fstatvfs(root_.get(), &info), "."));
  // As df counts: blocks reserved for the superuser are not part of the capacity.
  const uint64_t used = (info.f_blocks - info.f_bfree) * info.f_frsize;
  co_return DiskUsage{used, used + info.f_bavail * info.f_frsize};
}

}  // namespace hotfire::sim
