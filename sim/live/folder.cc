#include "hotfire/sim/live/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace hotfire::sim {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

Descriptor OpenChild(const Descriptor& parent, const std::string& name) {
  return Descriptor(::openat(parent.get(), name.c_str(), kFolderFlags | O_NOFOLLOW));
}

// The S_IFMT bits of the entry itself, or 0 if it is gone.
mode_t TypeOf(const Descriptor& parent, const std::string& name) {
  struct stat info = {};
  if (::fstatat(parent.get(), name.c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0) return 0;
  return info.st_mode & S_IFMT;
}

StatusOr<std::vector<std::string>> Entries(const Descriptor& folder) {
  dirent** entries = nullptr;
  const int count = ::scandirat(folder.get(), ".", &entries, nullptr, nullptr);
  if (count < 0) return DiskError(errno, "a directory");
  std::vector<std::string> names;
  for (int index = 0; index < count; ++index) {
    const std::string_view name = entries[index]->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
    std::free(entries[index]);
  }
  std::free(static_cast<void*>(entries));
  return names;
}

// Whether the entry is a file, or a folder with a file somewhere below it.
StatusOr<bool> LeadsToFile(const Descriptor& parent, const std::string& name) {
  const mode_t type = TypeOf(parent, name);
  if (type != S_IFDIR) return type == S_IFREG;
  const Descriptor folder = OpenChild(parent, name);
  // A folder that is closed to us, such as lost+found, holds nothing of ours.
  if (!folder.valid()) return errno == EACCES ? StatusOr<bool>(false) : DiskError(errno, name);
  const auto names = Entries(folder);
  if (!names.ok()) return names.status();
  for (const std::string& child : *names) {
    StatusOr<bool> leads = LeadsToFile(folder, child);
    if (!leads.ok() || *leads) return leads;
  }
  return false;
}

// Opens the folder. If it has to be made, its name is made durable too.
StatusOr<Descriptor> OpenOrMake(const std::filesystem::path& path) {
  if (Descriptor folder(::open(path.c_str(), kFolderFlags)); folder.valid()) return folder;
  if (errno != ENOENT || path == ".") return DiskError(errno, path.native());
  const auto parent = OpenOrMake(path.has_parent_path() ? path.parent_path() : ".");
  if (!parent.ok()) return parent.status();
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) return DiskError(errno, path.native());
  if (::fsync(parent->get()) != 0) return DiskError(errno, path.native());
  if (Descriptor folder(::open(path.c_str(), kFolderFlags)); folder.valid()) return folder;
  return DiskError(errno, path.native());
}

Status InUse(const std::string& path) {
  return absl::AlreadyExistsError(path + " is in use: another process holds its lock");
}

}  // namespace

Descriptor::~Descriptor() {
  if (valid()) ::close(number_);
}

Status DiskError(int error, std::string_view path) {
  const std::string message = fmt::format("{}: {}", path, std::generic_category().message(error));
  switch (error) {
    case ENOENT:
      return absl::NotFoundError(message);
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return absl::ResourceExhaustedError(message);
    case ELOOP:
      return absl::InvalidArgumentError(fmt::format("{}: symbolic links are not followed", path));
    case EISDIR:
    case ENOTDIR:
    case ENAMETOOLONG:
      return absl::InvalidArgumentError(message);
    case EACCES:
    case EPERM:
      return absl::PermissionDeniedError(message);
    default:
      return absl::DataLossError(message);
  }
}

StatusOr<Descriptor> ClaimRoot(const std::string& path) {
  if (path.empty()) return absl::InvalidArgumentError("a live host needs a root folder");
  StatusOr<Descriptor> root = OpenOrMake(path);
  if (!root.ok() || ::flock(root->get(), LOCK_EX | LOCK_NB) == 0) return root;
  if (errno != EWOULDBLOCK) return DiskError(errno, path);
  return InUse(path);
}

StatusOr<Descriptor> LockFile(const Descriptor& folder, const std::string& path,
                              const std::string& name) {
  Descriptor file(
      ::openat(folder.get(), name.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file.valid()) return DiskError(errno, path + "/" + name);
  const struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(file.get(), F_OFD_SETLK, &whole) == 0) return file;
  return errno == EAGAIN ? InUse(path) : DiskError(errno, path + "/" + name);
}

StatusOr<Trail> Walk(const Descriptor& root, std::string_view directory, Missing missing) {
  Trail trail;
  if (!trail.folders.emplace_back(OpenChild(root, ".")).valid()) return DiskError(errno, ".");
  for (size_t begin = 0; begin < directory.size();) {
    const size_t end = std::min(directory.find('/', begin), directory.size());
    const std::string name(directory.substr(begin, end - begin));
    const std::string_view so_far = directory.substr(0, end);
    const Descriptor& parent = trail.folders.back();
    if (missing == Missing::kCreate && ::mkdirat(parent.get(), name.c_str(), 0777) != 0) {
      if (errno != EEXIST) return DiskError(errno, so_far);
    }
    Descriptor folder = OpenChild(parent, name);
    if (!folder.valid()) {
      const int error = errno;
      if (TypeOf(parent, name) == S_IFLNK) return DiskError(ELOOP, so_far);
      if (missing == Missing::kStop && (error == ENOENT || error == ENOTDIR)) return trail;
      return DiskError(error, so_far);
    }
    trail.folders.push_back(std::move(folder));
    begin = end + 1;
  }
  trail.complete = true;
  return trail;
}

StatusOr<std::vector<std::string>> ListFolder(const Descriptor& folder) {
  auto entries = Entries(folder);
  if (!entries.ok()) return entries;
  std::vector<std::string> names;
  for (std::string& name : *entries) {
    const StatusOr<bool> leads = LeadsToFile(folder, name);
    if (!leads.ok()) return leads.status();
    if (*leads) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

bool RemoveIfHollow(const Descriptor& parent, const std::string& name) {
  const Descriptor folder = OpenChild(parent, name);
  if (!folder.valid()) return false;
  const auto names = Entries(folder);
  const auto remove = [&](const std::string& child) { return RemoveIfHollow(folder, child); };
  return names.ok() && std::ranges::all_of(*names, remove) &&
         ::unlinkat(parent.get(), name.c_str(), AT_REMOVEDIR) == 0;
}

}  // namespace hotfire::sim
