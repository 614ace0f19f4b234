#include "hotfire/broker/config/placeholders.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>

namespace hotfire::broker {
namespace {

// Each pair encloses a name.
constexpr auto kBrackets = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"{", "}"}, {"<", ">"}, {"%", "%"}, {"@", "@"}, {"__", "__"}, {"[[", "]]"}});

constexpr auto kPleas = std::to_array<std::string_view>(
    {"REPLACE_", "REPLACEME", "CHANGE_ME", "CHANGEME", "PLACEHOLDER", "YOUR_"});

bool SpellsKey(std::string_view key, std::string_view value) {
  std::string letters(value);
  std::erase(letters, '_');
  return std::ranges::equal(key, letters, {}, absl::ascii_toupper);
}

}  // namespace

bool IsPlaceholder(std::string_view key, std::string_view value) {
  const size_t dollar = value.find('$');
  if (dollar != value.npos && dollar + 1 < value.size()) return true;
  const auto encloses = [&](const auto& pair) {
    const size_t open = value.find(pair.first);
    return open != value.npos &&
           value.find(pair.second, open + pair.first.size() + 1) != value.npos;
  };
  const auto is_in = [&](std::string_view plea) { return value.find(plea) != value.npos; };
  return std::ranges::any_of(kBrackets, encloses) || std::ranges::any_of(kPleas, is_in) ||
         SpellsKey(key, value);
}

bool IsDirective(std::string_view key) {
  constexpr std::array kOpenings = {"{{", "{%", "<%", "<#", "${", "%{"};
  return std::ranges::any_of(kOpenings, [&](const char* start) { return key.starts_with(start); });
}

}  // namespace hotfire::broker
