// Divides an input into its parts.
#pragma once

#include <algorithm>
#include <string_view>

namespace hotfire::fuzz {

// Removes and yields what comes before the separator, or all if there is none.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace hotfire::fuzz
