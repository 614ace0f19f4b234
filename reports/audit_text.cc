#include "hotfire/reports/audit_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "hotfire/reports/audit_wording.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kColumns = 100;
constexpr size_t kMostLines = 40;
constexpr size_t kLongestValue = 200;

using Grid = std::vector<std::vector<std::string>>;

std::string Heading(std::string_view text, Colour colour) {
  return colour == Colour::kOn ? fmt::format("\x1b[1m{}\x1b[0m\n", text)
                               : fmt::format("{}\n", text);
}

// Broken at spaces, with each line behind a margin as wide as `lead`.
std::string Wrap(std::string_view lead, std::string_view unprintable) {
  const std::string whole = Printable(unprintable);
  const size_t room = kColumns - std::min(lead.size(), kColumns / 2);
  std::string lines;
  for (std::string_view text = whole; !text.empty();) {
    size_t end = text.size() <= room ? text.npos : text.rfind(' ', room);
    if (end == text.npos && text.size() > room) end = text.find(' ');
    lines += fmt::format("{:{}}{}\n", lines.empty() ? lead : "", lead.size(), text.substr(0, end));
    text.remove_prefix(end == text.npos ? text.size() : end + 1);
  }
  return lines;
}

std::string Section(std::string_view heading, const std::vector<std::string>& items,
                    Colour colour) {
  std::string text;
  for (const std::string& item : items) text += Wrap("  - ", item);
  return items.empty() ? "" : Heading(heading, colour) + text + "\n";
}

// `paint` may colour a cell, once it has been padded.
template <typename Paint>
std::string Align(const Grid& grid, Paint paint) {
  std::vector<size_t> widths;
  for (const auto& row : grid) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (size_t line = 0; line < grid.size(); ++line) {
    for (size_t at = 0; at < grid[line].size(); ++at) {
      const size_t width = at + 1 < grid[line].size() ? widths[at] : 0;
      const std::string& cell = grid[line][at];
      text += "  " + paint(line, at, cell + std::string(width - std::min(width, cell.size()), ' '));
    }
    text += '\n';
  }
  return text;
}

std::string Align(const Grid& grid) {
  return Align(grid, [](size_t /*line*/, size_t /*column*/, std::string cell) { return cell; });
}

// In quotes if its blanks would not show.
std::string Value(std::string_view value) {
  std::string text = Printable(value.substr(0, kLongestValue));
  if (value.size() > kLongestValue) return text + "...";
  return text.empty() || text.ends_with(' ') ? "'" + text + "'" : text;
}

std::string Place(const AuditLine& line) {
  return fmt::format("{}:{}", Printable(line.file), line.line);
}

std::string Describe(const AuditLine& line, const std::vector<std::string>& places) {
  std::string text = Wrap("  ", Listed(places));
  text += fmt::format("    written       {}={}\n", Value(line.key), Value(line.written));
  if (line.status == "unsupported") return text + Wrap("    unsupported   ", line.reason);
  const char* otherwise = line.status == "ignored" ? "nothing" : "the default";
  text += Wrap("    takes effect  ",
               fmt::format("{}: {}", line.effective.empty() ? otherwise : Value(line.effective),
                           line.reason));
  if (line.corrected.empty()) return text;
  return text + fmt::format("    corrected     {}\n", Value(line.corrected));
}

std::string Deployment(const AuditReport& report, Colour colour) {
  Grid grid;
  for (const auto& [name, about, files] : report.groups) {
    std::string list;
    // The folder is the same more often than not, so only a file's name is worth its width.
    for (const std::string& file : files) {
      const std::string_view folder = std::string_view(file).substr(0, file.rfind('/') + 1);
      const bool shared = std::ranges::all_of(
          report.lines, [&](const AuditLine& line) { return line.file.starts_with(folder); });
      list += (list.empty() ? "" : ", ") + Printable(file.substr(shared ? folder.size() : 0));
    }
    grid.push_back({name, about, list});
  }
  std::map<std::string_view, uint64_t> statuses;
  std::set<std::string> ignored;
  for (const AuditLine& line : report.lines) {
    ++statuses[line.status];
    if (line.status == "ignored" && !line.leads && ignored.size() < kMostLines) {
      ignored.insert(Value(line.key));
    }
  }
  std::string counts;
  for (const auto& [status, count] : statuses) {
    counts += fmt::format("{} {} {}", counts.empty() ? ":" : ",", Grouped(count), status);
  }
  const std::string servers =
      Counted(report.nameservers, "nameserver") +
      (report.controllers > 0 ? " and " + Counted(report.controllers, "controller") : "");
  return Heading(fmt::format("Deployment, as Apache RocketMQ {} with {}", report.release, servers),
                 colour) +
         Align(grid) +
         fmt::format("  {}{} (--lines lists them)\n", Counted(report.lines.size(), "line"),
                     counts) +
         Wrap("  Apache ignores ", Listed({ignored.begin(), ignored.end()})) + "\n";
}

std::string EveryLine(const AuditReport& report, Colour colour) {
  Grid grid;
  for (const AuditLine& line : report.lines) {
    grid.push_back({Place(line), std::string(line.status),
                    fmt::format("{}={}", Value(line.key), Value(line.written))});
  }
  return Heading("Lines", colour) + Align(grid) + "\n";
}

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
  return Heading(heading, colour) + Align(grid, paint) + "\n";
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

std::string MisreadLines(const AuditReport& report, Colour colour) {
  // Files are copied from one another, and their mistakes with them.
  std::vector<std::pair<const AuditLine*, std::vector<std::string>>> kinds;
  uint64_t count = 0;
  bool has_more = false;
  for (const AuditLine& line : report.lines) {
    // Where nothing was simulated, the refusal names these.
    if (!line.leads || (line.status == "unsupported" && report.groups.empty())) continue;
    ++count;
    auto kind = std::ranges::find_if(kinds, [&](const auto& each) {
      const AuditLine& first = *each.first;
      return std::tie(first.key, first.written, first.effective, first.reason) ==
             std::tie(line.key, line.written, line.effective, line.reason);
    });
    if (kind == kinds.end() && kinds.size() < kMostLines) kind = kinds.insert(kind, {&line, {}});
    const bool fits = kind != kinds.end() && kind->second.size() < kMostLines;
    if (fits) kind->second.push_back(Place(line));
    has_more |= !fits;
  }
  if (count == 0) return "";
  std::string text =
      Paint(Counted(count, "line") + (count == 1 ? " is" : " are") + " not taken as written",
            Tone::kWary, colour) +
      "\n";
  for (const auto& [line, places] : kinds) text += Describe(*line, places);
  return text + (has_more ? "  and more, which --lines lists\n\n" : "\n");
}

std::string Opening(const AuditReport& report, bool lists_every_line, Colour colour) {
  return MisreadLines(report, colour) +
         Section("The answer depends on the version", report.by_version, colour) +
         Deployment(report, colour) + (lists_every_line ? EveryLine(report, colour) : "") +
         Section("Assumed", report.assumptions, colour) + Section("Notes", report.notes, colour);
}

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
