#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "hotfire/reports/grouping.h"
#include "hotfire/reports/json.h"
#include "hotfire/reports/progress.h"
#include "hotfire/reports/remedies.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

ScenarioReport Swept() { return {.name = "outage", .first_seed = 1, .runs = 20, .events = 5000}; }

Failure Loss(uint64_t seed) {
  return {.seed = seed,
          .problems = {{"no-loss",
                        "m" + std::to_string(seed) + " is gone",
                        "a power loss",
                        3,
                        {"1s sent", "20s \x1b"},
                        model::Excuse::kUncleanElection}},
          .replay = {"hotfire", "replay", "my repro.yaml"}};
}

std::string Plain(ScenarioReport scenario) {
  if (scenario.findings.empty()) scenario.findings = GroupByCause(scenario.failures);
  return ToText(scenario, Colour::kOff);
}

TEST(Text, NumbersAndTimesRoundIntoTheNextUnit) {
  EXPECT_EQ(Grouped(999), "999");
  EXPECT_EQ(Grouped(1'002'030), "1,002,030");
  EXPECT_EQ(RoughTime(0.012), "12ms");
  EXPECT_EQ(RoughTime(0.9999), "1.0s");
  EXPECT_EQ(RoughTime(59.99), "1m00s");
  EXPECT_EQ(RoughTime(3599.9), "1h00m");
}

TEST(Text, ControlCharactersAreSpeltOutAndOtherTextIsKept) {
  EXPECT_EQ(Printable("a\x1b[2J\n\u009b£订单"), "a\\x1b[2J\\x0a\\x9b£订单");
}

TEST(Text, BytesThatAreNoCharacterAreSpeltOut) {
  EXPECT_EQ(Printable("\xff😀\xe8\xae"), "\\xff😀\\xe8\\xae");
  EXPECT_EQ(Printable("\xc0\xbc"), "\\xc0\\xbc");           // A < in two bytes.
  EXPECT_EQ(Printable("\xed\xa0\x80"), "\\xed\\xa0\\x80");  // A surrogate.
  EXPECT_EQ(Printable("\xef\xbf\xbf"), "\\xef\\xbf\\xbf");  // U+FFFF, which XML bars.
}

TEST(Text, ShellCommandSpellsOutControlCharacters) {
  EXPECT_EQ(ShellCommand(std::vector<std::string>{"a\n1'\\"}), R"($'a\0121\047\134')");
}

TEST(Remedies, EachExcuseHasOne) {
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    EXPECT_NE(RemedyFor(static_cast<model::Excuse>(excuse)), "") << model::kExcuses[excuse].name;
  }
}

TEST(Text, ShellCommandQuotesOnlyWhatNeedsIt) {
  const std::vector<std::string> words = {"./hotfire", "", "it's $HOME", "~x"};
  EXPECT_EQ(ShellCommand(words), R"(./hotfire '' 'it'\''s $HOME' '~x')");
}

TEST(Terminal, SeedsThatFailAlikeShareOneStory) {
  ScenarioReport scenario = Swept();
  for (uint64_t seed = 1; seed <= 12; ++seed) scenario.failures.push_back(Loss(seed));
  scenario.failures.push_back({.seed = 13, .problems = {{"crash", "here"}}, .output = "one\ntwo"});
  scenario.failures.push_back({.seed = 14, .problems = {{"crash", "there"}}});
  const std::string text = Plain(scenario);
  EXPECT_THAT(text, StartsWith("FAIL outage: 14 of 20 seeds failed\n"));
  EXPECT_THAT(text, HasSubstr(R"(
  no-loss in 12 seeds: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more
    what     m1 is gone (and 2 more)
    story     1s  sent
             20s  \x1b
    why      a power loss
    prevent  enableElectUncleanMaster=false, which stops the group in place of losing
    replay   hotfire replay 'my repro.yaml'

  crash in seed 13
    what     here
    output   one
             two

  crash in seed 14
)"));
}

TEST(Terminal, AShrunkFindingTellsOfTheSmallRun) {
  ScenarioReport scenario = Swept();
  scenario.failures = {Loss(1)};
  scenario.findings = GroupByCause(scenario.failures);
  Shrunk& shrunk = scenario.findings[0].shrunk.emplace(
      Shrunk{.failure = Loss(9), .from = {5, 8, 0, 6000}, .to = {1, 4, 0, 2}});
  shrunk.failure.repro = shrunk.failure.replay.back() = "small.yaml";
  shrunk.failure.problems.push_back({"order", "m2 came first"});
  const std::string text = Plain(scenario);
  EXPECT_THAT(text, HasSubstr("no-loss in seed 1\n    what     m9 is gone"));
  EXPECT_THAT(text, testing::EndsWith(R"(
    also     breaks order
    shrunk   to 1 fault, 4 nodes and 2 messages, from 5 faults, 8 nodes and 6,000 messages
    original hotfire replay 'my repro.yaml'
    replay   hotfire replay small.yaml
)"));
}

TEST(Terminal, PassShowsExcusesAndWhatNeverFired) {
  ScenarioReport scenario = Swept();
  scenario.excused[static_cast<size_t>(model::Excuse::kSendRetry)] = 1200;
  scenario.sites = {{"seen", sim::SiteKind::kProbe, 4}, {"unseen", sim::SiteKind::kProbe, 0}};
  scenario.faults = {{"kill", 7}, {"partition", 2000}};
  scenario.unfired_steps = {{2, "kill when store.appended", 7}};
  const std::string text = Plain(scenario);
  EXPECT_THAT(text, StartsWith("PASS outage: 20 seeds passed\n"));
  EXPECT_THAT(text, HasSubstr("send-retry 1,200: the producer sent it again\n"));
  EXPECT_THAT(text, HasSubstr("faults        kill 7, partition 2,000\n"));
  EXPECT_THAT(text, Not(HasSubstr("bit-flip")));
  EXPECT_THAT(text, HasSubstr("1 of 2 never fired: unseen\n"));
  EXPECT_THAT(text, HasSubstr("step 2 (kill when store.appended) never fired in 7 of 20 runs\n"));
}

TEST(Terminal, UnmetExpectationFailsOnlyWhereItIsJudged) {
  ScenarioReport scenario = Swept();
  scenario.expectations = {{"acked", ">1000", 12.5, false}};
  EXPECT_THAT(Plain(scenario), StartsWith("PASS"));
  EXPECT_THAT(Plain(scenario), HasSubstr("not checked"));
  scenario.judges_expectations = true;
  EXPECT_THAT(Plain(scenario), StartsWith("FAIL"));
  EXPECT_THAT(Plain(scenario), HasSubstr("acked >1000; the mean is 12.5\n"));
}

TEST(Terminal, ConclusionNamesWhatFailedAndNeverPassesAnUnfinishedReport) {
  Report report{.finished = false, .scenarios = {Swept(), Swept()}};
  EXPECT_EQ(Conclusion(report, Colour::kOff), "STOPPED unfinished\n");
  report.finished = true;
  EXPECT_EQ(Conclusion(report, Colour::kOff), "PASS all 2 scenarios\n");
  report.scenarios[1].failures = {Loss(1)};
  EXPECT_EQ(Conclusion(report, Colour::kOn), "\x1b[1;31mFAIL\x1b[0m 1 of 2 scenarios: outage\n");
}

TEST(Json, KeepsWholeSeedsAndDigestsAndMendsBadText) {
  Report report{.finished = true, .scenarios = {Swept()}};
  report.scenarios[0].name = "a\"\xff";
  report.scenarios[0].digest = 0xabc;
  report.scenarios[0].failures = {Loss(UINT64_MAX)};
  const std::string json = ToJson(report);
  EXPECT_THAT(json, HasSubstr("\"name\": \"a\\\"\ufffd\""));
  EXPECT_THAT(json, HasSubstr(R"("digest": "0000000000000abc")"));
  EXPECT_THAT(json, HasSubstr(R"("seed": 18446744073709551615)"));
  EXPECT_THAT(json, HasSubstr(R"("passed": false)"));
  EXPECT_THAT(json, testing::ContainsRegex(R"("slice": \[\s*"1s sent",)"));
}

TEST(Progress, WritesFewLinesToALog) {
  char* bytes = nullptr;
  size_t size = 0;
  std::FILE* log = open_memstream(&bytes, &size);
  {
    Progress progress(log, "outage", {.seeds = 1000});
    std::vector<Failure> failures;
    for (uint64_t second = 0; second < 10; ++second) {
      progress.Update(20 * second, failures, second * 1s);
      failures.push_back(Loss(second));
    }
  }
  std::fclose(log);
  EXPECT_STREQ(bytes,
               "outage: 0 of 1,000 seeds, 0 failed\n"
               "outage: 100 of 1,000 seeds, 5 failed, 1 finding, 20/s, 45.0s left\n");
  std::free(bytes);
}

}  // namespace
}  // namespace hotfire::reports
