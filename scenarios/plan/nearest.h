// Hints for a name that a user misspelt.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hotfire::scenarios {

// Insertions, deletions, replacements and swaps of neighbours count one each.
size_t Distance(std::string_view one, std::string_view other);

// The end of an error message: "; did you mean 'NAME'?" if one of `known` is close to `name`, and
// else a list of the known names, or the nearest if they are many. Empty if `known` is.
std::string Hint(std::string_view name, std::span<const std::string_view> known);

// The `name` of each element, which must outlive the result.
template <typename Range>
std::vector<std::string_view> NamesOf(const Range& range) {
  std::vector<std::string_view> names;
  names.reserve(range.size());
  for (const auto& element : range) names.emplace_back(element.name);
  return names;
}

}  // namespace hotfire::scenarios
