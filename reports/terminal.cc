#include "hotfire/reports/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kColumns = 100;
constexpr size_t kLabelColumns = 14;
constexpr size_t kMostGroups = 12;
constexpr size_t kMostOutages = 20;
constexpr size_t kMostSeeds = 10;

enum class Tone { kBad = 31, kGood = 32, kWary = 33 };

std::string Paint(std::string_view text, Tone tone, Colour colour) {
  if (colour == Colour::kOff) return std::string(text);
  return fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(tone), text);
}

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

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

std::string ObservedHeadline(const ScenarioReport& scenario, Colour colour) {
  const std::string name = Printable(scenario.name);
  if (scenario.Failed()) {
    return fmt::format("{} {}: {} broken\n", Paint("FAIL", Tone::kBad, colour), name,
                       Counted(scenario.failures[0].problems.size(), "invariant"));
  }
  if (!scenario.finished) {
    return fmt::format("{} {}: what is required could not be judged\n",
                       Paint("UNPROVEN", Tone::kWary, colour), name);
  }
  if (scenario.observed->is_empty) {
    return fmt::format("{} {}: no message was sent or received, so there is nothing to judge\n",
                       Paint("EMPTY", Tone::kWary, colour), name);
  }
  const size_t unjudged = scenario.observed->unjudged.size();
  return fmt::format("{} {}: {} held, and {} could not be judged\n",
                     Paint("PASS", Tone::kGood, colour), name,
                     Counted(model::kInvariants.size() - unjudged, "invariant"), unjudged);
}

std::string Headline(const ScenarioReport& scenario, Colour colour) {
  if (scenario.observed) return ObservedHeadline(scenario, colour);
  std::string mark = Paint("PASS", Tone::kGood, colour);
  std::string outcome = scenario.runs == 1 ? fmt::format("seed {}", scenario.first_seed)
                                           : Counted(scenario.runs, "seed");
  if (scenario.Failed()) {
    mark = Paint("FAIL", Tone::kBad, colour);
    if (scenario.failures.empty()) {
      outcome += " broke no invariant, but did not do what the scenario expects";
    } else if (scenario.runs == 1) {
      outcome += " failed";
    } else {
      outcome = fmt::format("{} of {} failed", Grouped(scenario.failures.size()), outcome);
    }
  } else if (scenario.stopped_at || !scenario.finished) {
    mark = Paint("STOPPED", Tone::kWary, colour);
  } else {
    outcome += " passed";
  }
  if (scenario.stopped_at) {
    outcome += fmt::format(" until {}, not judged", sim::ToString(*scenario.stopped_at));
  }
  if (!scenario.finished) outcome += ", and then the sweep was cut short";
  return fmt::format("{} {}: {}\n", mark, Printable(scenario.name), outcome);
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

std::string Outcome(const Report& report, Colour colour) {
  const std::string total = Counted(report.scenarios.size(), "scenario");
  if (report.Passed()) return fmt::format("{} all {}\n", Paint("PASS", Tone::kGood, colour), total);
  std::string names;
  size_t failed = 0;
  for (const ScenarioReport& scenario : report.scenarios) {
    if (scenario.Failed()) names += (failed++ == 0 ? "" : ", ") + Printable(scenario.name);
  }
  if (failed == 0) return fmt::format("{} unfinished\n", Paint("STOPPED", Tone::kWary, colour));
  return fmt::format("{} {} of {}: {}\n", Paint("FAIL", Tone::kBad, colour), failed, total, names);
}

std::string Remarks(const ScenarioReport& scenario, Colour colour) {
  const auto remark = [&](std::string_view label, Tone tone, std::string_view text) {
    const std::string padded = fmt::format("{:{}}", label, kLabelColumns);
    return fmt::format("  {}{}\n", Paint(padded, tone, colour), Printable(text));
  };
  const bool judged = scenario.judges_expectations;
  std::string text;
  for (const auto& [quantity, bound, mean, met] : scenario.expectations) {
    if (!judged) break;
    const std::string line = fmt::format("{} {}; the mean is {:.10g}", quantity, bound, mean);
    text += met ? Row("expect met", Printable(line)) : remark("expect unmet", Tone::kBad, line);
  }
  if (!judged && !scenario.expectations.empty()) {
    text += Row("expect", "not checked: that takes a whole sweep of several seeds");
  }
  for (const auto& [number, what, runs] : scenario.unfired_steps) {
    text += remark("warning", Tone::kWary,
                   fmt::format("step {} ({}) never fired in {} of {}", number, what, Grouped(runs),
                               Counted(scenario.runs, "run")));
  }
  if (scenario.repro_digest == scenario.digest) {
    text += Row("repro", "the digest matches the file's");
  } else if (scenario.repro_digest) {
    text += remark("warning", Tone::kWary,
                   fmt::format("the digest no longer matches the repro file's {}: the program or "
                               "the file has changed, and this is another run",
                               Hex(*scenario.repro_digest)));
  }
  if (scenario.observed) {
    std::string_view label = "not judged";
    for (const auto& [invariant, why] : scenario.observed->unjudged) {
      text += Row(std::exchange(label, ""), fmt::format("{}: {}", invariant, why));
    }
  }
  for (const std::string& note : scenario.notes) text += Row("note", Printable(note));
  return text;
}

// The seeds that broke one invariant, or that crashed with one message.
struct Group {
  const Failure* example;
  const Problem* problem;
  std::vector<uint64_t> seeds;
};

bool Alike(const Problem& one, const Problem& other) {
  const bool by_message = one.invariant == "crash" || one.invariant == "exception";
  return one.invariant == other.invariant && (!by_message || one.what == other.what);
}

std::string Describe(const Group& group, bool has_seeds, Colour colour) {
  const auto& [example, problem, seeds] = group;
  std::string heading = fmt::format("seed {}", seeds[0]);
  if (seeds.size() > 1) {
    heading = fmt::format("{}: {}", Counted(seeds.size(), "seed"), seeds[0]);
    const size_t shown = std::min(seeds.size(), kMostSeeds);
    for (size_t index = 1; index < shown; ++index) heading += fmt::format(", {}", seeds[index]);
    if (seeds.size() > shown) heading += fmt::format(" and {} more", Grouped(seeds.size() - shown));
  }
  std::string text = fmt::format("\n  {}{}\n", Paint(problem->invariant, Tone::kBad, colour),
                                 has_seeds ? " in " + heading : "");
  std::string what = Printable(problem->what);
  if (problem->count > 1) what += fmt::format(" (and {} more)", Grouped(problem->count - 1));
  text += Row(has_seeds ? fmt::format("  seed {} ", example->seed) : "  what", what);
  if (!problem->cause.empty()) text += Row("  cause", Printable(problem->cause));
  std::string_view label = "  before it";
  for (const std::string& line : problem->slice) {
    text += Row(std::exchange(label, ""), Printable(line));
  }
  label = "  output";
  for (std::string_view rest = example->output; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text += Row(std::exchange(label, ""), Printable(line));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  if (!example->replay.empty()) text += Row("  replay", ShellCommand(example->replay));
  return text;
}

std::string Failures(const ScenarioReport& scenario, Colour colour) {
  std::vector<Group> groups;
  uint64_t others = 0;
  for (const Failure& failure : scenario.failures) {
    for (const Problem& problem : failure.problems) {
      const auto group = std::ranges::find_if(
          groups, [&](const Group& known) { return Alike(*known.problem, problem); });
      if (group != groups.end()) {
        group->seeds.push_back(failure.seed);
      } else if (groups.size() < kMostGroups) {
        groups.push_back({&failure, &problem, {failure.seed}});
      } else {
        ++others;
      }
    }
  }
  std::string text;
  for (const Group& group : groups) text += Describe(group, !scenario.observed, colour);
  if (others == 0) return text;
  return text + fmt::format("\n  summary.json has {}\n", Counted(others, "other failure"));
}

}  // namespace

bool IsTerminal(std::FILE* stream) {
  return isatty(fileno(stream)) == 1 && Variable("TERM") != "dumb";
}

Colour ColourFor(std::FILE* stream) {
  return IsTerminal(stream) && Variable("NO_COLOR").empty() ? Colour::kOn : Colour::kOff;
}

std::string ToText(const ScenarioReport& scenario, Colour colour, Silent silent) {
  std::string text = Headline(scenario, colour);
  if (scenario.events > 0) text += Exercise(scenario) + Coverage(scenario.sites, silent);
  return text + Remarks(scenario, colour) + Failures(scenario, colour);
}

std::string Conclusion(const Report& report, Colour colour) {
  std::vector<SiteHits> sites;
  for (const ScenarioReport& scenario : report.scenarios) {
    sites.resize(std::max(sites.size(), scenario.sites.size()));
    for (size_t index = 0; const auto& [name, kind, hits] : scenario.sites) {
      sites[index] = {name, kind, sites[index].hits + hits};
      ++index;
    }
  }
  const std::string coverage = Coverage(sites, Silent::kNamed);
  return (coverage.empty() ? "" : "In all\n" + coverage + "\n") + Outcome(report, colour);
}

std::string ToText(std::span<const Glossary> glossaries) {
  std::string text;
  const bool headed = glossaries.size() > 1;
  for (const auto& [title, entries] : glossaries) {
    if (headed) text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", title);
    size_t width = 0;
    for (const Glossary::Entry& entry : entries) width = std::max(width, entry.name.size());
    for (const auto& [name, meaning] : entries) {
      text += headed ? "  " : "";
      text += meaning.empty() ? name : fmt::format("{:{}}  {}", name, width, Printable(meaning));
      text += '\n';
    }
  }
  return text;
}

}  // namespace hotfire::reports
