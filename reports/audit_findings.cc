// What an audit's runs showed: the table, the remedies and the verdict.
#include "hotfire/reports/audit_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hotfire/reports/audit_wording.h"
#include "hotfire/reports/columns.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

std::string Table(const AuditReport& report, Colour colour) {
  const bool compares = !report.baseline.empty();
  Grid grid = {{"fault", "acknowledged", "lost", "duplicated", "reordered", "outage"}};
  std::vector<bool> loses = {false};
  const auto add = [&](std::string label, const AuditRow& row) {
    auto& cells = grid.emplace_back(std::vector{std::move(label), Grouped(row.counts.acked)});
    for (size_t harm = 0; harm < kHarms.size(); ++harm) cells.push_back(Wording(row, Harm(harm)));
    loses.push_back(row.counts.lost > 0);
  };
  for (size_t index = 0; index < report.table.size(); ++index) {
    const AuditRow& row = report.table[index];
    if (compares && report.baseline[index].runs > 0) {
      add(std::string(row.fault), report.baseline[index]);
      add("  with --set", row);
    } else {
      add(std::string(row.fault) + (compares ? " with --set" : ""), row);
    }
  }
  const auto paint = [&](size_t line, size_t column, std::string cell) {
    return column == 2 && loses[line] ? Paint(cell, Tone::kBad, colour) : std::move(cell);
  };
  std::string heading = "Messages, and the mean outage of the group that is struck";
  if (!report.changes.empty()) heading += "; --set " + Printable(Listed(report.changes));
  return Heading(heading, colour) + Align(grid, "  ", paint) + "\n";
}

std::string Remedies(const AuditReport& report, Colour colour) {
  if (report.remedies.empty()) return "";
  size_t width = std::string_view("together").size();
  for (const AuditRemedy& remedy : report.remedies) width = std::max(width, remedy.fault.size());
  const auto lead = [&](std::string_view label) { return fmt::format("  {:{}}  ", label, width); };
  std::string text = Heading("The smallest change that removes each loss, and its cost", colour);
  for (const AuditRemedy& remedy : report.remedies) {
    std::string_view label = remedy.fault;
    for (const std::string& line : Wording(remedy))
      text += Wrap(lead(std::exchange(label, "")), line);
  }
  if (report.together) text += Wrap(lead("together"), Wording(*report.together));
  return text + "\n";
}

std::string Repros(const AuditReport& report, Colour colour) {
  std::string text;
  for (const std::string& repro : ReprosOf(report)) text += "  " + ShellCommand({&repro, 1}) + "\n";
  if (text.empty()) return "";
  return Heading(
             fmt::format("The worst run of each cell, for '{} replay'", Printable(report.program)),
             colour) +
         text + "\n";
}

// The first of each sweep that --require rules out, and the first that nothing excuses.
std::string Failures(const AuditReport& report, Colour colour) {
  std::string text;
  for (const ScenarioReport& scenario : report.runs.scenarios) {
    for (const bool excused : {true, false}) {
      const auto fits = [&](const Problem& problem) {
        return problem.excuse.has_value() == excused;
      };
      const auto has = [&](const Failure& each) {
        return std::ranges::any_of(each.problems, fits);
      };
      const auto failure = std::ranges::find_if(scenario.failures, has);
      if (failure == scenario.failures.end()) continue;
      const Problem& problem = *std::ranges::find_if(failure->problems, fits);
      text +=
          fmt::format("{} {}: {} in {} of {}{}\n", Paint("FAIL", Tone::kBad, colour), scenario.name,
                      problem.invariant, std::ranges::count_if(scenario.failures, has),
                      Counted(scenario.runs, "run"),
                      excused ? "" : ", which no setting excuses; it may be a bug of Hotfire's");
      text += Wrap("  ", problem.what + (problem.cause.empty() ? "" : ": " + problem.cause));
      text += "  " + ShellCommand(failure->replay) + "\n";
    }
  }
  if (!text.empty() || report.required.empty()) return text;
  return fmt::format("{} {} held in every run\n", Paint("PASS", Tone::kGood, colour),
                     Listed({report.required.begin(), report.required.end()}));
}

}  // namespace

std::string Findings(const AuditReport& report, Colour colour) {
  Grid faults;
  for (const AuditRow& row : report.table) {
    if (row.counts.faults > 0) faults.push_back({std::string(row.fault), std::string(row.about)});
    if (const auto cause = row[Harm::kLost].cause) {
      faults.push_back(
          {"", fmt::format("lost: {}", model::kExcuses[static_cast<size_t>(*cause)].meaning)});
    }
  }
  Grid bugs;
  for (const auto& [issue, what] : report.bugs)
    bugs.push_back({std::string(issue), std::string(what)});
  return Table(report, colour) + Remedies(report, colour) +
         (faults.empty()
              ? ""
              : Heading("The faults", colour) + Align(faults) + Wrap("  ", kWorkload) + "\n") +
         Heading(fmt::format("Apache {} can do worse, with these bugs that Hotfire's broker lacks",
                             report.release),
                 colour) +
         Align(bugs) + "\n" + Repros(report, colour) + Wrap("", VerdictOf(report)) +
         Failures(report, colour);
}

}  // namespace hotfire::reports
