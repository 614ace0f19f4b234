#include <fmt/core.h>

#include "hotfire/reports/ci.h"
#include "hotfire/reports/story.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kMostFindings = 12;
constexpr size_t kMostBytes = 512 << 10;  // Half of what GitHub takes.

// For a heading, a cell or a list item.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '<' || letter == '>' || letter == '&') {
      escaped += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (std::string_view("\\`*_[]|#~$!@").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// No run of backticks in the text is long enough to end it.
std::string Fenced(std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}text\n{1}{2}{0}\n", fence, text, text.ends_with('\n') ? "" : "\n");
}

std::string TableRow(const ScenarioReport& scenario) {
  const Headline headline = HeadlineOf(scenario);
  const model::Counts& counts = scenario.counts;
  return fmt::format("| {1}{0}{1} | {2} | {3} | {4} | {5} | {6} | {7} |\n", headline.mark,
                     headline.tone == Tone::kGood ? "" : "**", Escaped(Printable(scenario.Title())),
                     Escaped(headline.outcome), Grouped(counts.acked), Grouped(counts.lost),
                     Grouped(counts.duplicated), Grouped(counts.faults));
}

std::string Details(const ScenarioReport& scenario) {
  const std::string name = Escaped(Printable(scenario.Title()));
  std::string text;
  for (const Story& story : StoriesOf(scenario, kMostFindings)) {
    text += fmt::format("\n### {}: {}\n\n{}", name, story.Heading(), Fenced(ToText(story)));
  }
  if (const std::string untold = Untold(scenario, kMostFindings); !untold.empty()) {
    text += "\n" + untold + ".\n";
  }
  for (const Remark& remark : RemarksOn(scenario)) {
    if (remark.tone == Tone::kNone) continue;
    text += fmt::format("\n**{}** in {}: {}\n", remark.label, name, Escaped(remark.text));
  }
  return text;
}

}  // namespace

std::string ToMarkdown(const Report& report) {
  const Headline headline = HeadlineOf(report);
  std::string text = fmt::format("## Hotfire: {} {}\n", headline.mark, Escaped(headline.outcome));
  if (report.scenarios.empty()) return text;
  text += "\n| | Scenario | Outcome | Acknowledged | Lost | Duplicated | Faults |\n";
  text += "|---|---|---|--:|--:|--:|--:|\n";
  for (const ScenarioReport& scenario : report.scenarios) {
    if (text.size() < kMostBytes) text += TableRow(scenario);
  }
  text += "\nLost and duplicated include what the settings excuse.\n";
  for (const ScenarioReport& scenario : report.scenarios) {
    if (text.size() > kMostBytes) return text + "\nreport.html has the rest.\n";
    text += Details(scenario);
  }
  return text;
}

std::string AuditToMarkdown(std::string_view text) { return "## Hotfire audit\n\n" + Fenced(text); }

}  // namespace hotfire::reports
