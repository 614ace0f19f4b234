#include "hotfire/scenarios/plan/nearest.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

constexpr size_t kMostListed = 32;
constexpr size_t kLongestCompared = 300;

}  // namespace

size_t Distance(std::string_view one, std::string_view other) {
  const size_t width = other.size() + 1;
  std::vector<size_t> cost((one.size() + 1) * width);
  for (size_t i = 0; i <= one.size(); ++i) {
    for (size_t j = 0; j <= other.size(); ++j) {
      const size_t cell = i * width + j;
      cost[cell] = i + j;
      if (i == 0 || j == 0) continue;
      const size_t replaced = cost[cell - width - 1] + (one[i - 1] == other[j - 1] ? 0 : 1);
      cost[cell] = std::min({replaced, cost[cell - width] + 1, cost[cell - 1] + 1});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1]) {
        cost[cell] = std::min(cost[cell], cost[cell - 2 * width - 2] + 1);
      }
    }
  }
  return cost.back();
}

std::string Hint(std::string_view name, std::span<const std::string_view> known) {
  if (known.empty()) return "";
  const std::string typed = Fold(name.substr(0, kLongestCompared));
  std::string_view nearest;
  std::pair best(true, std::numeric_limits<size_t>::max());  // Whether it is far, and how far.
  for (const std::string_view candidate : known) {
    const std::string folded = Fold(candidate);
    const size_t distance = Distance(typed, folded);
    const bool is_part = typed.size() >= 4 && folded.find(typed) != std::string::npos;
    const bool close = is_part || distance <= std::max<size_t>(1, typed.size() / 3);
    if (const std::pair rank(!close, distance); rank < best) {
      best = rank;
      nearest = candidate;
    }
  }
  if (!best.first) return fmt::format("; did you mean '{}'?", nearest);
  if (known.size() > kMostListed) return fmt::format("; the nearest is '{}'", nearest);
  std::string list = "; choose from ";
  for (const std::string_view candidate : known) list.append(candidate).append(", ");
  return list.substr(0, list.size() - 2);
}

}  // namespace hotfire::scenarios
