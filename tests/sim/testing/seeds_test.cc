#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <sstream>
#include <string>
#include <vector>

namespace hotfire::sim {
namespace {

using Lines = std::vector<std::string>;

struct Outcome {
  bool Says(std::string_view text) const { return output.find(text) != std::string::npos; }

  // What follows `prefix`, for each line that begins with it.
  Lines After(std::string_view prefix) const {
    Lines found;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(prefix)) found.push_back(line.substr(prefix.size()));
    }
    return found;
  }

  bool passed;
  std::string output;
};

Outcome Shell(const std::string& command) {
  const std::string script =
      "unset HOTFIRE_SEED HOTFIRE_SEEDS; ulimit -c 0; ulimit -s 2048; exec 2>&1; " + command;
  // NOLINTNEXTLINE(bugprone-command-processor): the line is for a shell.
  FILE* const pipe = ::popen(script.c_str(), "r");
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  return {::pclose(pipe) == 0, output};
}

Outcome RunTest(std::string_view name, std::string_view environment = "") {
  return Shell(fmt::format("{} '{}' --gtest_filter={}", environment, FAILING_SEEDS, name));
}

struct WayToFail {
  const char* test;
  const char* cause;  // Must be in the output.
};

std::ostream& operator<<(std::ostream& out, const WayToFail& way) { return out << way.test; }

class FailingSeed : public ::testing::TestWithParam<WayToFail> {};

TEST_P(FailingSeed, IsNamedOnceAndReplaysByThePrintedCommand) {
  const Outcome sweep = RunTest(std::string("Unlucky.") + GetParam().test);
  const Lines seeds = sweep.After("ran ");
  const Lines hints = sweep.After("  HOTFIRE_SEED=");
  EXPECT_FALSE(sweep.passed);
  EXPECT_TRUE(sweep.Says(GetParam().cause)) << sweep.output;
  EXPECT_FALSE(sweep.Says("gambler drew")) << "a sweep prints no logs";
  ASSERT_EQ(hints.size(), 1U) << sweep.output;
  ASSERT_TRUE(hints[0].starts_with(seeds.back() + " ")) << sweep.output;

  const Outcome replay = Shell("HOTFIRE_SEED=" + hints[0]);
  EXPECT_FALSE(replay.passed);
  EXPECT_TRUE(replay.Says(GetParam().cause)) << replay.output;
  EXPECT_TRUE(replay.Says("gambler drew number=")) << replay.output;
  EXPECT_EQ(replay.After("ran "), Lines{seeds.back()});
  EXPECT_EQ(replay.After("  HOTFIRE_SEED="), hints);
}

INSTANTIATE_TEST_SUITE_P(Seeds, FailingSeed,
                         ::testing::Values(WayToFail{"Expects", "the cause"},
                                           WayToFail{"Throws", "exception: the cause"},
                                           WayToFail{"ThrowsANumber", "of an unknown type"},
                                           WayToFail{"Asserts", "the cause"},
                                           WayToFail{"OverflowsTheStack", "ended in seed"},
                                           WayToFail{"WritesThroughNull", "ended in seed"},
                                           WayToFail{"IsTerminated", "ended in seed"}));

TEST(Seeds, RunAsManyAsTheTestOrTheEnvironmentSays) {
  const std::vector<std::pair<std::string, Lines>> cases = {
      {"", {"1", "2", "3"}},
      {"HOTFIRE_SEED=", {"1", "2", "3"}},
      {"HOTFIRE_SEEDS=4", {"1", "2", "3", "4"}},
      {"HOTFIRE_SEED=0 HOTFIRE_SEEDS=4", {"0"}},
      {"HOTFIRE_SEED=' 42\r'", {"42"}},
      {"HOTFIRE_SEED=18446744073709551615", {"18446744073709551615"}}};
  for (const auto& [environment, seeds] : cases) {
    const Outcome outcome = RunTest("Lucky.Passes", environment);
    EXPECT_TRUE(outcome.passed && !outcome.Says("replay")) << outcome.output;
    EXPECT_EQ(outcome.After("ran "), seeds) << environment;
  }
}

TEST(Seeds, StopAtASkip) { EXPECT_EQ(RunTest("Lucky.Skips").After("ran "), Lines{"1"}); }

TEST(Seeds, RunNotAtAllIfTheEnvironmentIsMalformed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"HOTFIRE_SEED", "abc"}, {"HOTFIRE_SEED", "-1"},   {"HOTFIRE_SEED", "7x"},
      {"HOTFIRE_SEED", "1,2"}, {"HOTFIRE_SEED", "0x10"}, {"HOTFIRE_SEED", "18446744073709551616"},
      {"HOTFIRE_SEEDS", "0"},  {"HOTFIRE_SEEDS", "1e3"}};
  for (const auto& [variable, value] : cases) {
    const Outcome outcome = RunTest("Lucky.Passes", fmt::format("{}={}", variable, value));
    EXPECT_FALSE(outcome.passed);
    EXPECT_TRUE(outcome.Says(variable + " must be a whole number")) << outcome.output;
    EXPECT_TRUE(outcome.Says("not '" + value + "'")) << outcome.output;
    EXPECT_EQ(outcome.After("ran "), Lines{});
  }
}

}  // namespace
}  // namespace hotfire::sim
