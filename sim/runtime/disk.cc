#include "hotfire/sim/runtime/disk.h"

#include <algorithm>

namespace hotfire::sim {

std::string_view DirectoryOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

Status CheckPath(std::string_view path) {
  for (size_t begin = 0; begin <= path.size();) {
    const size_t end = std::min(path.find('/', begin), path.size());
    const std::string_view part = path.substr(begin, end - begin);
    if (part.empty() || part == "." || part == ".." || part.find('\0') != std::string_view::npos) {
      return absl::InvalidArgumentError("not a plain relative path: '" + std::string(path) + "'");
    }
    begin = end + 1;
  }
  return absl::OkStatus();
}

Task<StatusOr<std::string>> ReadFile(Disk& disk, std::string path) {
  auto file = co_await disk.Open(std::move(path), OpenMode::kExisting);
  HOTFIRE_CO_TRY(file.status());
  const auto info = co_await (*file)->Stat();
  HOTFIRE_CO_TRY(info.status());
  std::string contents(info->size, '\0');
  const auto count = co_await (*file)->Read(0, contents);
  HOTFIRE_CO_TRY(count.status());
  contents.resize(*count);
  co_return contents;
}

Task<Status> ReplaceFile(Disk& disk, std::string path, std::string contents) {
  const std::string draft = path + ".tmp";
  auto file = co_await disk.Open(draft, OpenMode::kCreate);
  HOTFIRE_CO_TRY(file.status());
  HOTFIRE_CO_TRY(co_await (*file)->Resize(contents.size()));
  HOTFIRE_CO_TRY(co_await (*file)->Write(0, contents));
  HOTFIRE_CO_TRY(co_await (*file)->Sync());
  HOTFIRE_CO_TRY(co_await disk.Rename(draft, path));
  co_return co_await disk.SyncDirectory(std::string(DirectoryOf(path)));
}

}  // namespace hotfire::sim
