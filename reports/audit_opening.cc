// What an audit can say before its first run: the lines, the deployment and the assumptions.
#include "hotfire/reports/audit_text.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "hotfire/reports/audit_wording.h"
#include "hotfire/reports/columns.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kMostLines = 40;
constexpr size_t kLongestValue = 200;

std::string Section(std::string_view heading, const std::vector<std::string>& items,
                    Colour colour) {
  std::string text;
  for (const std::string& item : items) text += Wrap("  - ", item);
  return items.empty() ? "" : Heading(heading, colour) + text + "\n";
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
    std::vector<std::string> shown;
    // The folder is the same more often than not, so only a file's name is worth its width.
    for (const std::string& file : files) {
      const std::string_view folder = std::string_view(file).substr(0, file.rfind('/') + 1);
      const bool shared = std::ranges::all_of(
          report.lines, [&](const AuditLine& line) { return line.file.starts_with(folder); });
      shown.push_back(Printable(file.substr(shared ? folder.size() : 0)));
    }
    grid.push_back({name, about, absl::StrJoin(shown, ", ")});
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

}  // namespace hotfire::reports
