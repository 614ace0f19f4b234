#include "hotfire/scenarios/audit/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "hotfire/scenarios/audit/roles.h"
#include "hotfire/scenarios/audit/versions.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::audit {
namespace {

namespace fs = std::filesystem;
using broker::Version;
using scenarios::Escape;
using scenarios::Fold;

constexpr size_t kMostLines = 2'000;  // Apache has under 500 keys.
constexpr int kDeepest = 4;           // Folders below the one that is named.

bool HasExtension(const fs::path& path, std::string_view extensions) {
  return std::ranges::count(scenarios::Words(extensions), Fold(path.extension().string())) > 0;
}

bool IsConf(const fs::path& path) { return HasExtension(path, ".conf .properties"); }

// These lie beside conf files, so a shell's * brings them along.
bool IsOfAnotherFormat(const fs::path& path) {
  return HasExtension(path, ".yml .yaml .xml .json .md .sh .cmd .bat .log .bak .orig .pem .jks");
}

class Reader {
 public:
  explicit Reader(Version version) : version_(version) {}

  // The conf files of the folder and, if none is a broker's, of those below it.
  sim::Status AddFolder(const fs::path& folder, int depth) {
    std::set<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!entry->path().filename().string().starts_with('.')) entries.insert(entry->path());
    }
    if (error) return Refusal(folder, error.message());
    const auto is_folder = [&](const fs::path& path) { return fs::is_directory(path, error); };
    const size_t brokers = files_.brokers.size();
    sim::Status status;
    for (const fs::path& path : entries | std::views::filter(std::not_fn(is_folder))) {
      if (IsConf(path)) {
        status.Update(AddFile(path));
      } else if (depth == 0) {
        Skip(path, "not a .conf or .properties file");
      }
    }
    const bool descends = depth < kDeepest && files_.brokers.size() == brokers;
    for (const fs::path& path : entries | std::views::filter(is_folder)) {
      if (descends) {
        status.Update(AddFolder(path, depth + 1));
      } else if (depth == 0) {
        Skip(path, "a folder");
      }
    }
    return status;
  }

  sim::Status AddFile(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (!seen_.insert(error ? path : real).second) return {};
    if (seen_.size() > scenarios::limits::kNodes) {
      return Refusal(path, fmt::format("over the limit of {} files", scenarios::limits::kNodes));
    }
    if (!error && IsOfAnotherFormat(path)) {
      Skip(path, "not a properties file");
      return {};
    }
    sim::StatusOr<Conf> conf = scenarios::LoadConf(path, version_);
    if (!conf.ok()) return conf.status();
    if (conf->file.lines.size() > kMostLines) {
      return Refusal(path,
                     fmt::format("over the limit of {} settings; is it a conf file?", kMostLines));
    }
    const Role role = RoleOf(*conf);
    if (role == Role::kBroker) {
      files_.brokers.push_back(*std::move(conf));
      files_.brokers_otherwise.push_back(
          scenarios::LoadConf(path, OtherThan(version_)).value_or(Conf()));
    } else if (role == Role::kEmpty) {
      empty_.push_back(*std::move(conf));
    } else if (role == Role::kStranger) {
      Skip(path, "not a broker's, a nameserver's or a controller's");
    } else {
      const bool controls = role == Role::kController;
      conf = scenarios::LoadConf(path, version_, FindServerKey);
      if (!conf.ok()) return conf.status();
      (controls ? files_.controllers : files_.nameservers).push_back(*std::move(conf));
    }
    return {};
  }

  sim::StatusOr<Files> Finish() && {
    // Apache does start on an empty file. Beside real ones it is more likely a leftover.
    if (files_.brokers.empty()) files_.brokers = std::exchange(empty_, {});
    for (const Conf& conf : empty_) Skip(conf.path, "no settings");
    if (!files_.brokers.empty()) return std::move(files_);
    std::string cause = "found no broker's conf file; name each, or a folder of them";
    for (const auto& servers : {files_.nameservers, files_.controllers}) {
      for (const Conf& conf : servers) Skip(conf.path, "a nameserver's or a controller's");
    }
    for (const std::string& skipped : files_.skipped) cause += "\n  " + skipped;
    return absl::InvalidArgumentError(cause);
  }

 private:
  static sim::Status Refusal(const fs::path& path, std::string_view cause) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", Escape(path.string(), 1000), cause));
  }

  void Skip(const fs::path& path, std::string_view why) {
    files_.skipped.push_back(fmt::format("{} ({})", Escape(path.string(), 1000), why));
  }

  Version version_;
  std::set<fs::path> seen_;
  std::vector<Conf> empty_;
  Files files_;
};

}  // namespace

sim::StatusOr<Files> ReadFiles(std::span<const std::string> paths, Version version) {
  Reader reader(version);
  for (const std::string& path : paths) {
    std::error_code error;
    sim::Status status =
        fs::is_directory(path, error) ? reader.AddFolder(path, 0) : reader.AddFile(path);
    if (!status.ok()) return status;
  }
  return std::move(reader).Finish();
}

}  // namespace hotfire::audit
