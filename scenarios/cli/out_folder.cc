#include "hotfire/scenarios/cli/out_folder.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "hotfire/reports/json.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".hotfire-draft-";

// Letters and digits, with a dash for whatever lay between them: no path, option or hidden file.
std::string FileStem(std::string_view name) {
  constexpr size_t kLongest = 80;
  std::string stem;
  for (const char letter : name.substr(0, kLongest)) {
    if (absl::ascii_isalnum(letter) || letter == '_') {
      stem += letter;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "scenario" : stem;
}

bool Holds(const fs::path& file, std::string_view text) {
  std::error_code error;
  return fs::file_size(file, error) == text.size() && ReadFile(file).value_or("") == text;
}

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::error_code LastError() { return {errno, std::generic_category()}; }

// A draft is locked from before its first byte until it has its name.
std::error_code WriteByWayOf(const fs::path& draft, const fs::path& file,
                             const OutFolder::Content& content) {
  const Stream stream(std::fopen(draft.c_str(), "wbxe"), std::fclose);
  if (stream == nullptr) return LastError();
  flock(fileno(stream.get()), LOCK_EX);
  std::error_code error;
  content([&](std::string_view text) {
    if (error || std::fwrite(text.data(), 1, text.size(), stream.get()) == text.size()) return;
    error = LastError();
  });
  // A network file system reports a full disk only as a descriptor is closed.
  if (!error && (std::fflush(stream.get()) != 0 || close(dup(fileno(stream.get()))) != 0)) {
    error = LastError();
  }
  if (!error) fs::rename(draft, file, error);
  return error;
}

bool IsAbandonedDraft(const fs::path& file) {
  std::error_code error;
  if (!file.filename().string().starts_with(kDraftPrefix) || !fs::is_regular_file(file, error)) {
    return false;
  }
  const Stream stream(std::fopen(file.c_str(), "r+e"), std::fclose);
  return stream != nullptr && fs::file_size(file, error) > 0 &&
         flock(fileno(stream.get()), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

sim::StatusOr<std::string> ReadFile(const fs::path& file) {
  std::error_code error;
  const uintmax_t size = fs::file_size(file, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read " + file.string());
  std::string content(size, '\0');
  if (std::ifstream(file, std::ios::binary).read(content.data(), std::ssize(content))) {
    return content;
  }
  return absl::ErrnoToStatus(errno, "cannot read " + file.string());
}

sim::Status OutFolder::WriteSummary(const reports::Report& report) const {
  return Write(path_ / "summary.json", reports::ToJson(report));
}

sim::StatusOr<std::string> OutFolder::WriteFile(const fs::path& name,
                                                const Content& content) const {
  const fs::path file = path_ / name;
  if (sim::Status status = Write(file, content); !status.ok()) return status;
  return file.string();
}

sim::StatusOr<std::string> OutFolder::WriteRepro(std::string_view scenario, uint64_t seed,
                                                 std::string_view text) const {
  // With a hash of the content in the name, commands that share the folder cannot collide.
  const std::string stem =
      fmt::format("{}-seed-{}-{:08x}", FileStem(scenario), seed, sim::HashBytes(text) >> 32);
  fs::path file = path_ / (stem + ".yaml");
  std::error_code error;
  for (int copy = 2; fs::exists(fs::symlink_status(file, error)); ++copy) {
    if (Holds(file, text)) return file.string();
    file = path_ / fmt::format("{}-{}.yaml", stem, copy);  // Someone has edited that one.
  }
  if (sim::Status status = Write(file, text); !status.ok()) return status;
  return file.string();
}

sim::Status OutFolder::Write(const fs::path& file, std::string_view text) const {
  return Write(file, [&](const Sink& sink) { sink(text); });
}

sim::Status OutFolder::Write(const fs::path& file, const Content& content) const {
  const fs::path draft =
      path_ / fmt::format("{}{}-{:x}", kDraftPrefix, getpid(), std::random_device()());
  // No signal that can wait ends the process while there is a draft.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  const absl::Cleanup tidy = [&] {
    std::remove(draft.c_str());
    sigprocmask(SIG_SETMASK, &before, nullptr);
  };
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error) error = WriteByWayOf(draft, file, content);
  if (!error) return {};
  const bool full = error.value() == ENOSPC || error.value() == EDQUOT || error.value() == EFBIG;
  return sim::Status(full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable,
                     fmt::format("cannot write {}: {}; --out chooses another folder", file.string(),
                                 error.message()));
}

bool OutFolder::RemoveReports() const {
  std::error_code error;
  for (fs::directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (IsAbandonedDraft(entry->path())) std::remove(entry->path().c_str());
  }
  bool removed = true;
  for (const char* name : {"summary.json", "junit.xml", "summary.md", "report.html"}) {
    if (fs::is_regular_file(path_ / name, error)) removed &= fs::remove(path_ / name, error);
  }
  return removed;
}

}  // namespace hotfire::cli
