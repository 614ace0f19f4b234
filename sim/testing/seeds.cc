#include "hotfire/sim/testing/seeds.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/testing/last_words.h"

namespace hotfire::sim {
namespace {

// None if the variable is unset or blank.
StatusOr<std::optional<uint64_t>> NumberFrom(const char* variable, uint64_t least) {
  const char* const value = std::getenv(variable);
  std::string text = value == nullptr ? "" : value;
  absl::StripAsciiWhitespace(&text);
  if (text.empty()) return std::nullopt;
  uint64_t number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= least) return number;
  return absl::InvalidArgumentError(fmt::format("{} must be a whole number from {} to {}, not '{}'",
                                                variable, least, UINT64_MAX, text));
}

std::string QuoteForShell(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("/._-+=", letter) != nullptr;
  };
  if (std::ranges::all_of(word, plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

// The command that runs the current test alone.
std::string CommandFor(const ::testing::TestInfo& test) {
  const std::string name = fmt::format("{}.{}", test.test_suite_name(), test.name());
  return fmt::format(
      "{} --gtest_filter={}{}", QuoteForShell(std::filesystem::read_symlink("/proc/self/exe")),
      QuoteForShell(name),
      GTEST_FLAG_GET(also_run_disabled_tests) ? " --gtest_also_run_disabled_tests" : "");
}

int CountFailures(const ::testing::TestResult& result) {
  int failures = 0;
  for (int part = 0; part < result.total_part_count(); ++part) {
    failures += result.GetTestPartResult(part).failed() ? 1 : 0;
  }
  return failures;
}

void PrintLog(const LogRecord& record) { fmt::print(stderr, "{}\n", ToString(record)); }

}  // namespace

void ForEachSeed(uint64_t count, const std::function<void(WorldOptions& options)>& body) {
  const ::testing::TestInfo* const test = ::testing::UnitTest::GetInstance()->current_test_info();
  HOTFIRE_ASSERT(test != nullptr && count > 0);
  const auto fail = [&](std::string_view why) { GTEST_FAIL_AT(test->file(), test->line()) << why; };
  const auto only = NumberFrom("HOTFIRE_SEED", 0);
  if (!only.ok()) return fail(MessageOf(only.status()));
  const auto wanted = NumberFrom("HOTFIRE_SEEDS", 1);
  if (!wanted.ok()) return fail(MessageOf(wanted.status()));

  const std::string command = CommandFor(*test);
  const int failures_before = CountFailures(*test->result());
  const uint64_t runs = *only ? 1 : wanted->value_or(count);
  LastWords last_words;
  for (uint64_t run = 0; run < runs && !::testing::Test::IsSkipped(); ++run) {
    const uint64_t seed = only->value_or(run + 1);
    const std::string replay = fmt::format("To replay it:\n  HOTFIRE_SEED={} {}", seed, command);
    last_words.Set(fmt::format("The program ended in seed {}. {}\n", seed, replay));
    WorldOptions options{.seed = seed};
    if (*only) options.observers.log = PrintLog;
    try {
      body(options);
    } catch (const std::exception& exception) {
      fail(fmt::format("Uncaught exception: {}", exception.what()));
    } catch (...) {
      fail("Uncaught exception of an unknown type");
    }
    if (CountFailures(*test->result()) > failures_before) {
      return fail(fmt::format("Seed {} failed. {}", seed, replay));
    }
  }
}

}  // namespace hotfire::sim
