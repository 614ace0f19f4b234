#include "hotfire/reports/grouping.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>
#include <utility>

namespace hotfire::reports {

std::string CauseOf(const Problem& problem) {
  std::string shape;
  for (const auto word : absl::StrSplit(problem.what, ' ', absl::SkipEmpty())) {
    if (!shape.empty()) shape += ' ';
    shape += std::ranges::any_of(word, absl::ascii_isdigit) ? "_" : std::string(word);
  }
  return shape;
}

std::vector<Finding> GroupByCause(std::span<const Failure> failures) {
  std::vector<Finding> findings;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (size_t index = 0; index < failures.size(); ++index) {
    const Problem& problem = failures[index].problems.at(0);
    const std::string cause = CauseOf(problem);
    const auto [place, added] = places.try_emplace({problem.invariant, cause}, findings.size());
    if (added) findings.push_back({problem.invariant, cause, {}, index});
    findings[place->second].seeds.push_back(failures[index].seed);
  }
  return findings;
}

}  // namespace hotfire::reports
