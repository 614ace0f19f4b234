#include "hotfire/reports/grouping.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

namespace hotfire::reports {
namespace {

bool Varies(std::string_view word, std::span<const std::string> names) {
  // Where an assertion stands is what tells it from the others.
  if (word.find(".cc:") != word.npos || word.find(".h:") != word.npos) return false;
  // Retry and dead-letter topics begin with %.
  return word.starts_with('%') || std::ranges::any_of(word, absl::ascii_isdigit) ||
         std::ranges::find(names, word) != names.end();
}

std::string Blank(std::string_view text, std::span<const std::string> names) {
  std::string shape;
  while (!text.empty()) {
    const size_t start = std::min(text.find_first_not_of(" ("), text.size());
    const std::string_view rest = text.substr(start);
    std::string_view word = rest.substr(0, rest.find(' '));
    word = word.substr(0, std::max<size_t>(1, word.find_last_not_of(",.:;)") + 1));
    shape.append(text.substr(0, start)).append(Varies(word, names) ? "_" : word);
    text.remove_prefix(start + word.size());
  }
  return shape;
}

}  // namespace

std::string ShapeOf(const Problem& problem, std::span<const std::string> names) {
  // The event at which two runs part says little of why they do.
  if (problem.invariant == "nondeterminism") return "two runs of one seed differ";
  if (problem.excuse) return std::string(NameOf(*problem.excuse)) + ", which require rules out";
  // A cause tells of whichever fault struck, and ends with why that is no excuse. Only that end is
  // the same wherever one mistake shows.
  const std::string_view cause = problem.cause;
  const size_t comma = cause.rfind(", ");
  const std::string_view end = comma == cause.npos ? cause : cause.substr(comma + 2);
  return Blank(problem.what, names) + (end.empty() ? "" : "; " + Blank(end, names));
}

std::vector<Finding> GroupByCause(std::span<const Failure> failures) {
  std::vector<Finding> findings;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (size_t index = 0; index < failures.size(); ++index) {
    const Problem& problem = failures[index].problems.at(0);
    const std::string shape = problem.shape.empty() ? ShapeOf(problem) : problem.shape;
    const auto [place, added] = places.try_emplace({problem.invariant, shape}, findings.size());
    if (added) findings.push_back({problem.invariant, shape, {}, index});
    findings[place->second].seeds.push_back(failures[index].seed);
  }
  return findings;
}

}  // namespace hotfire::reports
