// Shrinks lists of numbers, whose runs fail, crash or hang by what they hold.
#include "hotfire/sim/search/shrink.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace hotfire::sim {
namespace {

using testing::ElementsAre;
using Numbers = std::vector<int>;

bool Has(const Numbers& numbers, int number) { return std::ranges::count(numbers, number) > 0; }

Outcome FailsIf(bool fails) { return {.failure = fails ? "the bug" : ""}; }

std::vector<Move<Numbers>> DropEach(const Numbers& numbers) {
  std::vector<Move<Numbers>> moves;
  for (const int number : numbers) {
    moves.emplace_back([number](Numbers& from) { return std::erase(from, number) > 0; });
  }
  return moves;
}

// From the numbers below `count`, which must fail as `ending` says under seed 1.
Shrunk<Numbers> ShrinkRange(int count, Ending ending, const CaseProgram<Numbers>& program,
                            ShrinkOptions options = {}, uint64_t seeds = 1) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  options.is_same = [](const SeedResult& result) { return result.message != "another bug"; };
  return Shrink(numbers, {.seed = 1, .ending = ending}, program, {{{DropEach, seeds}}}, options);
}

Outcome NeedsThreeAndThirty(const Numbers& numbers, uint64_t, const Observers&) {
  return FailsIf(Has(numbers, 3) && Has(numbers, 30));
}

TEST(Shrink, KeepsWhatTheFailureNeeds) {
  const Shrunk<Numbers> small = ShrinkRange(40, Ending::kFailed, NeedsThreeAndThirty);
  EXPECT_THAT(small.smallest, ElementsAre(3, 30));
  EXPECT_EQ(small.result.message, "the bug");
  EXPECT_EQ(small.result.seed, 1);
  EXPECT_TRUE(small.status.ok());
}

TEST(Shrink, DoesNotSlipToAnotherFailureOrACrash) {
  const auto program = [](const Numbers& numbers, uint64_t, const Observers&) {
    if (!Has(numbers, 1)) std::abort();
    return Outcome{.failure = Has(numbers, 4) ? "the bug" : "another bug"};
  };
  EXPECT_THAT(ShrinkRange(6, Ending::kFailed, program).smallest, ElementsAre(1, 4));
}

TEST(Shrink, TriesOtherSeedsWithTheSameResultUnderAnyJobCount) {
  const auto program = [](const Numbers& numbers, uint64_t seed, const Observers&) {
    return FailsIf(Has(numbers, 2) && (seed + numbers.size()) % 5 == 1);
  };
  EXPECT_EQ(ShrinkRange(10, Ending::kFailed, program).smallest.size(), 10);
  const Shrunk<Numbers> one = ShrinkRange(10, Ending::kFailed, program, {.jobs = 1}, 6);
  const Shrunk<Numbers> many = ShrinkRange(10, Ending::kFailed, program, {.jobs = 5}, 6);
  EXPECT_THAT(one.smallest, ElementsAre(2));
  EXPECT_EQ(program(one.smallest, one.result.seed, {}).failure, "the bug");
  EXPECT_EQ(many.smallest, one.smallest);
  EXPECT_EQ(many.result.seed, one.result.seed);
  EXPECT_EQ(many.runs, one.runs);
}

TEST(Shrink, ShrinksACrash) {
  const auto program = [](const Numbers& numbers, uint64_t, const Observers&) {
    if (Has(numbers, 2)) std::abort();
    return FailsIf(true);
  };
  const Shrunk<Numbers> small = ShrinkRange(5, Ending::kCrashed, program);
  EXPECT_THAT(small.smallest, ElementsAre(2));
  EXPECT_EQ(small.result.ending, Ending::kCrashed);
}

TEST(Shrink, ShrinksAHang) {
  const auto program = [](const Numbers& numbers, uint64_t, const Observers&) {
    while (Has(numbers, 1)) ProcessCpuTime();
    return Outcome{};
  };
  const Shrunk<Numbers> small = ShrinkRange(2, Ending::kHung, program);
  EXPECT_THAT(small.smallest, ElementsAre(1));
  EXPECT_EQ(small.result.ending, Ending::kHung);
}

TEST(Shrink, StopsAtEitherBudgetWithWhatItHas) {
  const auto by_runs = ShrinkRange(40, Ending::kFailed, NeedsThreeAndThirty, {.runs = 10});
  EXPECT_EQ(by_runs.runs, 10);
  EXPECT_EQ(by_runs.smallest.size(), 31);
  const auto by_events = ShrinkRange(40, Ending::kFailed, NeedsThreeAndThirty,
                                     {.events = 1000, .events_of = [](auto&) { return 100; }});
  EXPECT_EQ(by_events.smallest, by_runs.smallest);
  EXPECT_TRUE(by_events.status.ok());
}

TEST(Shrink, CancelledSearchStillHasAFailingCase) {
  const auto small =
      ShrinkRange(40, Ending::kFailed, NeedsThreeAndThirty, {.cancelled = [] { return true; }});
  EXPECT_TRUE(absl::IsCancelled(small.status));
  EXPECT_GE(small.smallest.size(), 39);
  EXPECT_TRUE(Has(small.smallest, 3) && Has(small.smallest, 30));
}

}  // namespace
}  // namespace hotfire::sim
