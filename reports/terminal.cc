#include "hotfire/reports/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/reports/columns.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kLabelColumns = 14;
constexpr size_t kMostFindings = 12;
constexpr size_t kMostOutages = 20;

std::string Row(std::string_view label, std::string_view text) {
  return fmt::format("  {:{}}{}\n", label, kLabelColumns, text);
}

// The items with commas between, on as many rows as they need.
std::string ListRows(std::string_view label, const std::vector<std::string>& items) {
  std::string rows;
  std::string line;
  for (const std::string& item : items) {
    if (line.empty()) {
      line = item;
    } else if (2 + kLabelColumns + line.size() + item.size() + 3 <= kColumns) {
      line += ", " + item;
    } else {
      rows += Row(rows.empty() ? label : "", line + ",");
      line = item;
    }
  }
  return line.empty() ? rows : rows + Row(rows.empty() ? label : "", line);
}

std::string Describe(const Outages& outages) {
  const std::string fault = Printable(outages.fault);
  if (outages.at_seconds) {
    return fmt::format("{:.3f}s{} after {} at {:.3f}s", outages.longest_seconds,
                       outages.unended > 0 ? ", to the end," : "", fault, *outages.at_seconds);
  }
  return fmt::format(
      "{}: mean {:.3f}s of {}, longest {:.3f}s (seed {}){}", fault,
      outages.total_seconds / static_cast<double>(outages.count), Grouped(outages.count),
      outages.longest_seconds, outages.longest_seed,
      outages.unended > 0 ? fmt::format(", {} unended", Grouped(outages.unended)) : "");
}

std::string OutageRows(std::span<const Outages> all) {
  std::string text;
  std::string_view label = "outages";
  for (const Outages& outages : all.first(std::min(all.size(), kMostOutages))) {
    text += Row(std::exchange(label, ""), Describe(outages));
  }
  if (all.size() <= kMostOutages) return text;
  return text + Row("", fmt::format("and {} more, which --json gives", all.size() - kMostOutages));
}

std::string Exercise(const ScenarioReport& scenario) {
  std::string text =
      Row("ran", fmt::format("{} simulated in {} of CPU time, {}, digest {}",
                             RoughTime(scenario.simulated_seconds), RoughTime(scenario.cpu_seconds),
                             Counted(scenario.events, "event"), Hex(scenario.digest)));
  if (scenario.observed) {
    text = Row("saw", fmt::format("{} in {}", Counted(scenario.events, "event"),
                                  RoughTime(scenario.simulated_seconds)));
  }
  if (scenario.repeated > 0) {
    text += Row("repeated", Counted(scenario.repeated, "seed") + ", to check determinism");
  }
  using model::Counts;
  static constexpr std::array kShownAtZero = {&Counts::sent, &Counts::acked,      &Counts::consumed,
                                              &Counts::lost, &Counts::duplicated, &Counts::faults};
  std::vector<std::string> counts;
  for (const auto& [name, member] : model::kCountFields) {
    if (scenario.counts.*member == 0 && std::ranges::count(kShownAtZero, member) == 0) continue;
    counts.push_back(fmt::format("{} {}", name, Grouped(scenario.counts.*member)));
  }
  text += ListRows("counts", counts);
  std::vector<std::string> faults;
  faults.reserve(scenario.faults.size());
  for (const auto& [kind, count] : scenario.faults) faults.push_back(kind + " " + Grouped(count));
  text += ListRows("faults", faults);
  std::string_view label = "excused";
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    if (scenario.excused[excuse] == 0) continue;
    const auto& [name, meaning] = model::kExcuses[excuse];
    text += Row(std::exchange(label, ""),
                fmt::format("{} {}: {}", name, Grouped(scenario.excused[excuse]), meaning));
  }
  return text + OutageRows(scenario.outages);
}

std::string Coverage(std::span<const SiteHits> sites, sim::SiteKind kind, std::string_view label,
                     Silent listing) {
  size_t total = 0;
  std::vector<std::string> silent;
  for (const SiteHits& site : sites) {
    if (site.kind != kind) continue;
    ++total;
    if (site.hits == 0) silent.emplace_back(site.name);
  }
  if (total == 0) return "";
  if (silent.empty()) return Row(label, fmt::format("all {} fired", total));
  if (listing == Silent::kCounted)
    return Row(label, fmt::format("{} of {} fired", total - silent.size(), total));
  silent[0] = fmt::format("{} of {} never fired: {}", silent.size(), total, silent[0]);
  return ListRows(label, silent);
}

std::string Coverage(std::span<const SiteHits> sites, Silent listing) {
  return Coverage(sites, sim::SiteKind::kProbe, "probes", listing) +
         Coverage(sites, sim::SiteKind::kFaultPoint, "fault points", listing);
}

std::string Remarks(const ScenarioReport& scenario, Colour colour) {
  std::string text;
  for (const auto& [label, words, tone] : RemarksOn(scenario)) {
    const std::string padded = fmt::format("{:{}}", label, kLabelColumns);
    text += fmt::format("  {}{}\n", Paint(padded, tone, colour), words);
  }
  return text;
}

std::string Findings(const ScenarioReport& scenario, Colour colour) {
  std::string text;
  for (const Story& story : StoriesOf(scenario, kMostFindings)) {
    text += fmt::format("\n  {}\n{}", Paint(story.Heading(), Tone::kBad, colour),
                        ToText(story, "    "));
  }
  const std::string untold = Untold(scenario, kMostFindings);
  return untold.empty() ? text : text + "\n  " + untold + "\n";
}

}  // namespace

std::string ToText(const ScenarioReport& scenario, Colour colour, Silent silent) {
  const auto [mark, tone, outcome] = HeadlineOf(scenario);
  std::string text =
      fmt::format("{} {}: {}\n", Paint(mark, tone, colour), Printable(scenario.Title()), outcome);
  // After a failure, the story matters more than what else the runs might have done.
  if (!scenario.failures.empty()) silent = Silent::kCounted;
  if (scenario.events > 0) text += Exercise(scenario) + Coverage(scenario.sites, silent);
  return text + Remarks(scenario, colour) + Findings(scenario, colour);
}

std::string Conclusion(const Report& report, Colour colour) {
  const std::string coverage = Coverage(SitesOf(report), Silent::kNamed);
  const auto [mark, tone, outcome] = HeadlineOf(report);
  return (coverage.empty() ? "" : "In all\n" + coverage + "\n") +
         fmt::format("{} {}\n", Paint(mark, tone, colour), outcome);
}

std::string ToText(std::span<const Glossary> glossaries) {
  std::string text;
  const bool headed = glossaries.size() > 1;
  for (const auto& [title, entries] : glossaries) {
    if (headed) text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", title);
    Grid grid;
    for (const auto& [name, meaning] : entries) grid.push_back({name, Printable(meaning)});
    text += Align(grid, headed ? "  " : "");
  }
  return text;
}

}  // namespace hotfire::reports
