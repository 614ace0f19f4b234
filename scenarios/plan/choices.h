// The words that a file has for the Plan's choices, each list in the order of its enum.
#pragma once

#include <array>
#include <string_view>

namespace hotfire::scenarios {

inline constexpr auto kMessageTypes =
    std::to_array<std::string_view>({"unspecified", "normal", "fifo", "delay", "transaction"});
inline constexpr auto kSendModes = std::to_array<std::string_view>({"sync", "async", "oneway"});
inline constexpr auto kCheckerKinds =
    std::to_array<std::string_view>({"truthful", "unknown", "throws", "silent", "slow"});
inline constexpr auto kFinalHeals = std::to_array<std::string_view>({"all", "quorum", "none"});

}  // namespace hotfire::scenarios
