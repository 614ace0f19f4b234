#include "hotfire/scenarios/cli/out_folder.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

#include "hotfire/reports/json.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;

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

std::error_code WriteNew(const fs::path& file, const OutFolder::Content& content) {
  std::FILE* stream = std::fopen(file.c_str(), "wbx");
  if (stream == nullptr) return {errno, std::generic_category()};
  bool written = true;
  content([&](std::string_view text) {
    written = written && std::fwrite(text.data(), 1, text.size(), stream) == text.size();
  });
  if (std::fclose(stream) != 0 || !written) return {errno, std::generic_category()};
  return {};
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
  const fs::path draft = path_ / fmt::format(".{}-{:x}.part", getpid(), std::random_device()());
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error) error = WriteNew(draft, content);
  if (!error) fs::rename(draft, file, error);
  if (!error) return {};
  std::remove(draft.c_str());
  return absl::UnavailableError(fmt::format("cannot write {}: {}; --out chooses another folder",
                                            file.string(), error.message()));
}

}  // namespace hotfire::cli
