#include "hotfire/reports/story.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hotfire/reports/remedies.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kMostSeeds = 10;

Headline ObservedHeadline(const ScenarioReport& scenario) {
  if (scenario.Failed()) {
    return {"FAIL", Tone::kBad,
            Counted(scenario.failures[0].problems.size(), "invariant") + " broken"};
  }
  if (!scenario.finished) return {"UNPROVEN", Tone::kWary, "what is required could not be judged"};
  if (scenario.observed->is_empty) {
    return {"EMPTY", Tone::kWary, "no message was sent or received, so there is nothing to judge"};
  }
  const size_t unjudged = scenario.observed->unjudged.size();
  return {"PASS", Tone::kGood,
          fmt::format("{} held, and {} could not be judged",
                      Counted(model::kInvariants.size() - unjudged, "invariant"), unjudged)};
}

std::string ListSeeds(std::span<const uint64_t> seeds) {
  if (seeds.size() == 1) return fmt::format("seed {}", seeds[0]);
  std::string text = fmt::format("{}: {}", Counted(seeds.size(), "seed"), seeds[0]);
  const size_t shown = std::min(seeds.size(), kMostSeeds);
  for (const uint64_t seed : seeds.subspan(1, shown - 1)) text += fmt::format(", {}", seed);
  if (seeds.size() > shown) text += fmt::format(" and {} more", Grouped(seeds.size() - shown));
  return text;
}

std::string Describe(const RunSize& size) {
  return fmt::format("{}, {} and {}", Counted(size.faults, "fault"), Counted(size.nodes, "node"),
                     Counted(size.messages, "message"));
}

std::vector<std::string> LinesOf(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

// `alone` if the run's other problems have no story of their own.
Story Tell(const ScenarioReport& scenario, const Finding& finding, const Problem& problem,
           bool alone) {
  const Failure& failure = ToldFailure(scenario, finding);
  Story story{.invariant = problem.invariant,
              .seeds = ListSeeds(finding.seeds),
              .failure = &failure,
              .shrunk = finding.shrunk ? &*finding.shrunk : nullptr};
  const auto add = [&](std::string_view label, std::vector<std::string> lines) {
    if (lines.empty() || lines == std::vector<std::string>{""}) return;
    for (std::string& line : lines) line = Printable(line);
    story.rows.push_back({label, std::move(lines)});
  };
  const std::string more = fmt::format(" (and {} more)", Grouped(problem.count - 1));
  add("what", {problem.what + (problem.count > 1 ? more : "")});
  add("story", AlignTimes(problem.slice));
  add("why", {problem.cause});
  if (!problem.cause.empty()) add("prevent", {std::string(RemedyFor(problem.excuse))});
  add("output", LinesOf(failure.output));
  std::string others;
  for (const Problem& other : failure.problems) {
    if (alone && &other != &problem)
      others += (others.empty() ? "breaks " : ", ") + other.invariant;
  }
  add("also", {others});
  if (finding.shrunk) {
    add("shrunk", {fmt::format("to {}, from {}", Describe(finding.shrunk->to),
                               Describe(finding.shrunk->from))});
    const Failure& original = scenario.failures.at(finding.example);
    if (original.repro != failure.repro) {
      story.original = &original;
      add("original", {ShellCommand(original.replay)});
    }
  }
  add("replay", {ShellCommand(failure.replay)});
  return story;
}

// The length of "20.35s" or "250ms" at the line's start, or zero.
size_t TimeWidth(std::string_view line) {
  const size_t space = line.find(' ');
  const bool timed = space != std::string_view::npos && absl::ascii_isdigit(line[0]);
  return timed ? space : 0;
}

}  // namespace

Headline HeadlineOf(const ScenarioReport& scenario) {
  if (scenario.observed) return ObservedHeadline(scenario);
  Headline headline{"PASS", Tone::kGood,
                    scenario.runs == 1 ? fmt::format("seed {}", scenario.first_seed)
                                       : Counted(scenario.runs, "seed")};
  std::string& outcome = headline.outcome;
  if (scenario.Failed()) {
    headline.mark = "FAIL";
    headline.tone = Tone::kBad;
    if (scenario.failures.empty()) {
      outcome += " broke no invariant, but did not do what the scenario expects";
    } else if (scenario.runs == 1) {
      outcome += " failed";
    } else {
      outcome = fmt::format("{} of {} failed", Grouped(scenario.failures.size()), outcome);
    }
  } else if (scenario.stopped_at || !scenario.finished) {
    headline.mark = "STOPPED";
    headline.tone = Tone::kWary;
  } else {
    outcome += " passed";
  }
  if (scenario.stopped_at) {
    outcome += fmt::format(" until {}, not judged", sim::ToString(*scenario.stopped_at));
  }
  if (!scenario.finished) outcome += ", and then the sweep was cut short";
  return headline;
}

Headline HeadlineOf(const Report& report) {
  if (report.scenarios.size() == 1 && report.finished) {
    Headline headline = HeadlineOf(report.scenarios[0]);
    headline.outcome = Printable(report.scenarios[0].name) + ": " + headline.outcome;
    return headline;
  }
  const std::string total = Counted(report.scenarios.size(), "scenario");
  if (report.Passed()) return {"PASS", Tone::kGood, "all " + total};
  std::string names;
  size_t failed = 0;
  for (const ScenarioReport& scenario : report.scenarios) {
    if (scenario.Failed()) names += (failed++ == 0 ? "" : ", ") + Printable(scenario.Title());
  }
  if (failed == 0) return {"STOPPED", Tone::kWary, "unfinished"};
  return {"FAIL", Tone::kBad, fmt::format("{} of {}: {}", failed, total, names)};
}

std::vector<Remark> RemarksOn(const ScenarioReport& scenario) {
  std::vector<Remark> remarks;
  const auto add = [&](std::string_view label, std::string_view text, Tone tone = Tone::kNone) {
    remarks.push_back({label, Printable(text), tone});
  };
  if (scenario.judges_expectations) {
    for (const auto& [quantity, bound, mean, met] : scenario.expectations) {
      add(met ? "expect met" : "expect unmet",
          fmt::format("{} {}; the mean is {:.10g}", quantity, bound, mean),
          met ? Tone::kNone : Tone::kBad);
    }
  } else if (!scenario.expectations.empty()) {
    add("expect", "not checked: that takes a whole sweep of several seeds");
  }
  for (const auto& [number, what, runs] : scenario.unfired_steps) {
    add("warning",
        fmt::format("step {} ({}) never fired in {} of {}", number, what, Grouped(runs),
                    Counted(scenario.runs, "run")),
        Tone::kWary);
  }
  if (scenario.repro_digest == scenario.digest) {
    add("repro", "the digest matches the file's");
  } else if (scenario.repro_digest) {
    add("warning",
        fmt::format("the digest no longer matches the repro file's {}: the program or the file has "
                    "changed, and this is another run",
                    Hex(*scenario.repro_digest)),
        Tone::kWary);
  }
  if (scenario.observed) {
    std::string_view label = "not judged";
    for (const auto& [invariant, why] : scenario.observed->unjudged) {
      add(std::exchange(label, ""), fmt::format("{}: {}", invariant, why));
    }
  }
  for (const std::string& note : scenario.notes) add("note", note);
  return remarks;
}

const Failure& ToldFailure(const ScenarioReport& scenario, const Finding& finding) {
  return finding.shrunk ? finding.shrunk->failure : scenario.failures.at(finding.example);
}

std::vector<Story> StoriesOf(const ScenarioReport& scenario, size_t most) {
  std::vector<Story> stories;
  for (const Finding& finding :
       std::span(scenario.findings).first(std::min(most, scenario.findings.size()))) {
    const Failure& failure = ToldFailure(scenario, finding);
    const bool alone = scenario.runs > 1 || finding.shrunk;
    const bool names_one =
        std::ranges::count(failure.problems, finding.invariant, &Problem::invariant) > 0;
    for (const Problem& problem : failure.problems) {
      if (alone && names_one && problem.invariant != finding.invariant) continue;
      stories.push_back(Tell(scenario, finding, problem, alone));
      if (scenario.observed) stories.back().seeds.clear();
    }
  }
  return stories;
}

std::string Untold(const ScenarioReport& scenario, size_t most) {
  if (scenario.findings.size() <= most) return "";
  return "summary.json has " + Counted(scenario.findings.size() - most, "other finding");
}

std::vector<std::string> AlignTimes(std::span<const std::string> lines) {
  size_t width = 0;
  for (const std::string& line : lines) width = std::max(width, TimeWidth(line));
  std::vector<std::string> aligned;
  for (const std::string_view line : lines) {
    const size_t own = TimeWidth(line);
    aligned.push_back(width == 0 ? std::string(line)
                                 : fmt::format("{:>{}}  {}", line.substr(0, own), width,
                                               line.substr(own == 0 ? 0 : own + 1)));
  }
  return aligned;
}

std::string ToText(const Story& story, std::string_view indent) {
  std::string text;
  for (const Story::Row& row : story.rows) {
    std::string_view label = row.label;
    for (const std::string& line : row.lines) {
      text += fmt::format("{}{:9}{}\n", indent, std::exchange(label, ""), line);
    }
  }
  return text;
}

std::vector<SiteHits> SitesOf(const Report& report) {
  std::vector<SiteHits> sites;
  for (const ScenarioReport& scenario : report.scenarios) {
    sites.resize(std::max(sites.size(), scenario.sites.size()));
    for (size_t index = 0; const auto& [name, kind, hits] : scenario.sites) {
      sites[index] = {name, kind, sites[index].hits + hits};
      ++index;
    }
  }
  return sites;
}

}  // namespace hotfire::reports
