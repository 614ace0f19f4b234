// Values that only options have. Each function fails with kInvalidArgument.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/search/sweep.h"

namespace hotfire::cli {

sim::StatusOr<uint16_t> ParsePort(std::string_view text);
sim::StatusOr<uint64_t> ParsePositive(std::string_view text);
sim::StatusOr<unsigned> ParseJobs(std::string_view text);
sim::StatusOr<sim::Duration> ParseTimeLimit(std::string_view text);
sim::StatusOr<sim::Shard> ParseShard(std::string_view text);
sim::StatusOr<std::string> ParseFolder(std::string_view text);

}  // namespace hotfire::cli
