// Quantities as people type them, read exactly: a value finer than its type can hold is refused,
// never rounded. Each Parse fails with kInvalidArgument and a message that quotes the text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

// "250ms", "90 s", "1m30s", "1.5h". A bare number is refused, except 0. sim::ToString writes these.
sim::StatusOr<Duration> ParseDuration(std::string_view text);
// Also "-5m" and "+5m".
sim::StatusOr<Duration> ParseSignedDuration(std::string_view text);

// "256", "256B", "64 MiB", "1.5GB". As in RocketMQ's own documents, KB and KiB both mean 1024.
sim::StatusOr<uint64_t> ParseBytes(std::string_view text);
std::string FormatBytes(uint64_t bytes);

// "10MiB/s", in bytes a second.
sim::StatusOr<uint64_t> ParseBandwidth(std::string_view text);

// "50/s", "1/min", "3/10s", "0.5/s".
sim::StatusOr<Rate> ParseRate(std::string_view text);
std::string FormatRate(Rate rate);

// "88%", from 0% to 100%.
sim::StatusOr<Chance> ParseShare(std::string_view text);
// "-0.5%" or "200ppm", in parts per million.
sim::StatusOr<int64_t> ParsePerMillion(std::string_view text);
std::string FormatPercent(int64_t per_million);

// "1000", "1_000" or "1,000".
sim::StatusOr<uint64_t> ParseCount(std::string_view text);
// Also "0.5", to the nearest double.
sim::StatusOr<double> ParseNumber(std::string_view text);

}  // namespace hotfire::scenarios
