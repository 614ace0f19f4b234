#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "hotfire/reports/ci.h"
#include "hotfire/reports/story.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kMostFindings = 50;

// `text` is Printable but for its line ends, so XML allows all of its characters.
std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(
      std::string(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}});
}

std::string Element(std::string_view tag, std::string_view type, std::string_view message,
                    std::string_view text) {
  return fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", tag, Escaped(type),
                     Escaped(message), Escaped(text));
}

// Most readers show only a case's first failure, so that one holds all of its findings.
std::string Failures(const ScenarioReport& scenario, const std::string& outcome) {
  const std::vector<Story> stories = StoriesOf(scenario, kMostFindings);
  std::string text;
  for (const Story& story : stories) text += story.Heading() + "\n" + ToText(story, "  ") + "\n";
  std::string detail = stories.empty() ? "" : stories[0].invariant;
  for (const Remark& remark : RemarksOn(scenario)) {
    if (remark.tone != Tone::kBad) continue;
    text += fmt::format("{}: {}\n", remark.label, remark.text);
    if (detail.empty()) detail = remark.text;
  }
  return Element("failure", stories.empty() ? "expect" : stories[0].invariant,
                 outcome + ": " + detail, text + Untold(scenario, kMostFindings));
}

struct Suite {
  void Add(std::string_view name, double seconds, std::string_view content) {
    ++tests;
    time += seconds;
    cases += fmt::format(
        "    <testcase classname=\"hotfire\" name=\"{}\" time=\"{:.3f}\">\n{}    </testcase>\n",
        Escaped(Printable(name)), seconds, content);
  }

  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
  double time = 0;
  std::string cases;
};

}  // namespace

std::string ToJunit(const Report& report) {
  Suite suite;
  for (const ScenarioReport& scenario : report.scenarios) {
    const Headline headline = HeadlineOf(scenario);
    std::string content;
    if (scenario.Failed()) {
      ++suite.failures;
      content = Failures(scenario, headline.outcome);
    } else if (!scenario.finished) {
      ++suite.errors;
      content = Element("error", "unfinished", headline.outcome, "");
    } else if (headline.tone != Tone::kGood) {
      ++suite.skipped;
      content = fmt::format("      <skipped message=\"{}\"/>\n", Escaped(headline.outcome));
    } else {
      std::string said = headline.outcome;
      for (const Remark& remark : RemarksOn(scenario)) {
        if (remark.tone == Tone::kWary) said += "\nwarning: " + Printable(remark.text);
      }
      content = fmt::format("      <system-out>{}</system-out>\n", Escaped(said));
    }
    suite.Add(scenario.Title(), scenario.cpu_seconds, content);
  }
  if (!report.finished && suite.errors == 0) {
    ++suite.errors;
    suite.Add("hotfire", 0, Element("error", "unfinished", "the command did not finish", ""));
  }
  const std::string totals =
      fmt::format(R"(name="hotfire" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                  suite.tests, suite.failures, suite.errors, suite.time);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
      "  <testsuite {0} skipped=\"{1}\">\n{2}  </testsuite>\n</testsuites>\n",
      totals, suite.skipped, suite.cases);
}

}  // namespace hotfire::reports
