// Guesses what the author of a line meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hotfire/broker/config/conf_keys.h"

namespace hotfire::audit {

// The one of `names` that is a slip or two away from `typed`, whatever its case and punctuation.
std::optional<std::string_view> MeantName(std::string_view typed,
                                          std::span<const std::string_view> names);

// The value in a form that Apache reads: 10485760 for 10MB, SYNC_FLUSH for "sync-flush".
std::optional<std::string> MeantValue(std::string_view key, broker::ConfType type,
                                      std::string_view written);

}  // namespace hotfire::audit
