#include "hotfire/scenarios/cli/option_values.h"

#include <fmt/core.h>

#include "hotfire/scenarios/plan/units.h"

namespace hotfire::cli {

using scenarios::ParseCount;
using scenarios::ParseDuration;

sim::StatusOr<uint16_t> ParsePort(std::string_view text) {
  const sim::StatusOr<uint64_t> port = ParseCount(text);
  if (port.ok() && *port <= UINT16_MAX) return static_cast<uint16_t>(*port);
  return absl::InvalidArgumentError(fmt::format("'{}' is not a number from 0 to 65535", text));
}

sim::StatusOr<uint64_t> ParsePositive(std::string_view text) {
  sim::StatusOr<uint64_t> count = ParseCount(text);
  if (count.ok() && *count == 0) return absl::InvalidArgumentError("it must be at least 1");
  return count;
}

sim::StatusOr<unsigned> ParseJobs(std::string_view text) {
  constexpr unsigned kMost = sim::SweepOptions::kMostJobs;
  const sim::StatusOr<uint64_t> jobs = ParseCount(text);
  if (jobs.ok() && *jobs >= 1 && *jobs <= kMost) return static_cast<unsigned>(*jobs);
  return absl::InvalidArgumentError(fmt::format("'{}' is not a number from 1 to {}", text, kMost));
}

sim::StatusOr<sim::Duration> ParseTimeLimit(std::string_view text) {
  sim::StatusOr<sim::Duration> time = ParseDuration(text);
  if (time.ok() && time->count() == 0) return absl::InvalidArgumentError("it must be more than 0");
  return time;
}

sim::StatusOr<sim::Shard> ParseShard(std::string_view text) {
  if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
    const sim::StatusOr<uint64_t> index = ParseCount(text.substr(0, slash));
    const sim::StatusOr<uint64_t> count = ParseCount(text.substr(slash + 1));
    if (index.ok() && count.ok() && *index < *count) {
      return sim::Shard{*index, *count};
    }
  }
  return absl::InvalidArgumentError(
      fmt::format("'{}' is not I/N with I from 0 to N-1, such as 0/4", text));
}

sim::StatusOr<std::string> ParseFolder(std::string_view text) {
  if (text.empty()) return absl::InvalidArgumentError("the folder's name is empty");
  if (text.starts_with('-')) {
    return absl::InvalidArgumentError(
        fmt::format("'{0}' looks like an option; for a folder of that name, write ./{0}", text));
  }
  return std::string(text);
}

}  // namespace hotfire::cli
