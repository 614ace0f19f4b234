// A report in words, before any format. The terminal, the page, JUnit and Markdown all start here.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/reports/colour.h"
#include "hotfire/reports/report.h"

namespace hotfire::reports {

struct Headline {
  std::string_view mark;  // "PASS"
  Tone tone;
  std::string outcome;  // "100 seeds passed"
};

Headline HeadlineOf(const ScenarioReport& scenario);
// Its outcome names the scenario if there is only one.
Headline HeadlineOf(const Report& report);

struct Remark {
  std::string_view label;
  std::string text;
  Tone tone = Tone::kNone;
};

// Expectations, warnings and notes.
std::vector<Remark> RemarksOn(const ScenarioReport& scenario);

// One finding. Its lines are Printable.
struct Story {
  struct Row {
    std::string_view label;  // what, story, why, prevent, output, shrunk, replay and so on.
    std::vector<std::string> lines;
  };

  std::string invariant;
  std::string seeds;  // "3 seeds: 1, 2, 7". Empty for a history that was observed.
  std::vector<Row> rows;
  const Failure* failure = nullptr;   // The run that it tells of.
  const Failure* original = nullptr;  // What that was shrunk from, if it was.
  const Shrunk* shrunk = nullptr;

  std::string Heading() const { return seeds.empty() ? invariant : invariant + " in " + seeds; }
};

// The shrunk run, if there is one.
const Failure& ToldFailure(const ScenarioReport& scenario, const Finding& finding);

// One for each finding of a sweep, or for each problem of a lone run. No more than `most`.
std::vector<Story> StoriesOf(const ScenarioReport& scenario, size_t most);
// "summary.json has 3 other findings", if StoriesOf leaves any out.
std::string Untold(const ScenarioReport& scenario, size_t most);

// With the times that open the lines in a column of their own.
std::vector<std::string> AlignTimes(std::span<const std::string> lines);

// The rows as plain text, each line after `indent` and a column for the labels.
std::string ToText(const Story& story, std::string_view indent = "");

// The hits of each probe and fault point, over all scenarios.
std::vector<SiteHits> SitesOf(const Report& report);

}  // namespace hotfire::reports
