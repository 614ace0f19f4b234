#include "hotfire/reports/grouping.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "hotfire/model/findings.h"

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

struct Cause {
  std::pair<std::string, std::string> key;  // The invariant and the shape.
  std::vector<size_t> shows;                // The failures that have it,
  std::vector<size_t> leads;                // and those that have it first.
};

// One mistake often breaks several invariants in a run. What `require` brings in, or the way that a
// run ended, says nothing of its other problems.
bool IsSymptom(const Problem& problem) { return !problem.excuse && !problem.cause.empty(); }

std::vector<Cause> CommonestFirst(std::span<const Failure> failures) {
  std::map<decltype(Cause::key), Cause> by_key;
  for (size_t index = 0; index < failures.size(); ++index) {
    const Problem& first = failures[index].problems.at(0);
    for (const Problem& problem : failures[index].problems) {
      if (&problem != &first && !(IsSymptom(first) && IsSymptom(problem))) continue;
      const std::pair key(problem.invariant,
                          problem.shape.empty() ? ShapeOf(problem) : problem.shape);
      Cause& cause = by_key.try_emplace(key, Cause{key}).first->second;
      cause.shows.push_back(index);
      if (&problem == &first) cause.leads.push_back(index);
    }
  }
  std::vector<Cause> causes;
  causes.reserve(by_key.size());
  for (auto& [key, cause] : by_key) causes.push_back(std::move(cause));
  std::ranges::sort(causes, [](const Cause& one, const Cause& other) {
    if (one.shows.size() != other.shows.size()) return one.shows.size() > other.shows.size();
    return one.key < other.key;
  });
  return causes;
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

bool HasSameCause(const Problem& original, const Problem& other,
                  std::span<const std::string> names) {
  if (original.invariant != other.invariant || original.shape != other.shape) return false;
  if (!original.cause.ends_with(model::Reason().text)) return true;
  return std::ranges::all_of(names, [&](const std::string& name) {
    return (original.what.find(name) == std::string::npos) ==
           (other.what.find(name) == std::string::npos);
  });
}

std::vector<Finding> GroupByCause(std::span<const Failure> failures) {
  std::vector<Finding> findings;
  std::vector<bool> taken(failures.size());
  const auto is_taken = [&](size_t index) -> bool { return taken[index]; };
  for (Cause& cause : CommonestFirst(failures)) {
    const auto example = std::ranges::find_if_not(cause.leads, is_taken);
    if (example == cause.leads.end()) continue;
    Finding finding{std::move(cause.key.first), std::move(cause.key.second), {}, *example};
    for (const size_t index : cause.shows) {
      if (!taken[index]) finding.seeds.push_back(failures[index].seed);
      taken[index] = true;
    }
    findings.push_back(std::move(finding));
  }
  std::ranges::sort(findings, {}, &Finding::example);
  return findings;
}

}  // namespace hotfire::reports
