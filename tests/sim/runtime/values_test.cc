// The runtime's plain values: random streams, times, addresses, paths, buffers and log lines.
#include <gmock/gmock.h>

#include <array>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

using testing::ElementsAre;

// A change to any of these values changes every run, and voids every saved seed.
TEST(Random, GivesPinnedValues) {
  Random zero(0);
  EXPECT_EQ(zero.Next(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(zero.Next(), 0x6e789e6aa1b965f4);
  EXPECT_EQ(HashName("a"), 0xaf63dc4c8601ec8c);

  Random random(7);
  EXPECT_EQ(random.Fork("disk").Next(), 0x38a7080c2d53b51bU);
  EXPECT_EQ(random.Below(1000), 389);
  EXPECT_EQ(random.Between(-50, 50), -49);
  EXPECT_EQ(random.Between(1ms, 1s), 900860us);
}

TEST(Random, ForksDifferAndDrawNothing) {
  Random forked(1);
  const std::set<uint64_t> firsts = {forked.Fork("a").Next(), forked.Fork("b").Next(),
                                     forked.Fork("a").Fork("b").Next(),
                                     forked.Fork("b").Fork("a").Next(), Random(1).Next()};
  EXPECT_EQ(firsts.size(), 5);
  EXPECT_EQ(forked.Next(), Random(1).Next());
}

TEST(Random, CoversItsRangesAndKeepsItsOdds) {
  using Limits = std::numeric_limits<int64_t>;
  Random random(1);
  std::set<int64_t> seen;
  int happened = 0;
  int negative = 0;
  for (int draw = 0; draw < 10'000; ++draw) {
    seen.insert(random.Between(-1, 2));
    happened += random.Happens(Chance::Percent(30));
    negative += random.Between(Limits::min(), Limits::max()) < 0;
    ASSERT_TRUE(random.Happens({Chance::kCertain}));
    ASSERT_FALSE(random.Happens({}));
  }
  EXPECT_THAT(seen, ElementsAre(-1, 0, 1, 2));
  EXPECT_NEAR(happened, 3'000, 200);
  EXPECT_NEAR(negative, 5'000, 200);
  EXPECT_EQ(random.Below(0), 0);
}

TEST(Time, PrintsExactly) {
  EXPECT_EQ(ToString(0s), "0s");
  EXPECT_EQ(ToString(1us), "0.001ms");
  EXPECT_EQ(ToString(250ms), "250ms");
  EXPECT_EQ(ToString(-1500ms), "-1.5s");
  EXPECT_EQ(ToString(100s), "100s");
  EXPECT_EQ(ToString(Duration::min()), "-9223372036854.775808s");
}

TEST(Address, ReadsWhatItPrintsAndNothingElse) {
  EXPECT_EQ(Address::Parse("10.0.0.255:9876"), (Address{0x0a0000ff, 9876}));
  EXPECT_EQ(ToString(Address{kLoopback, 80}), "127.0.0.1:80");
  for (const char* text : {"", "1.2.3.4", "1.2.3:4", "1.2.3.256:1", "1.2.3.4:65536",
                           "1.2.3.4:", "1.2.3.4:5 ", "-1.2.3.4:5", "host:80"}) {
    EXPECT_EQ(Address::Parse(text), std::nullopt) << text;
  }
}

TEST(Path, MustBePlainAndRelative) {
  EXPECT_TRUE(CheckPath("config/..topics.json").ok());
  for (const char* path : {"", "/a", "a/", "a//b", ".", "a/../b"}) {
    EXPECT_EQ(CheckPath(path).code(), StatusCode::kInvalidArgument) << path;
  }
  EXPECT_FALSE(CheckPath(std::string_view("a\0b", 3)).ok());
  EXPECT_EQ(DirectoryOf("a/b/c"), "a/b");
  EXPECT_EQ(DirectoryOf("a"), "");
}

TEST(Buffer, KeepsItsBytesAsItGrowsShrinksAndMoves) {
  Buffer buffer;
  std::string model;
  for (int round = 0; round < 200; ++round) {
    const std::string more(round, static_cast<char>(round));
    buffer.Append(more);
    buffer.DropFront(round / 4);
    model = (model += more).substr(round / 4);
  }
  buffer.Truncate(12'000);
  const char* const bytes = buffer.data();
  Buffer moved("old");
  moved = std::move(buffer);
  EXPECT_EQ(moved.view(), model.substr(0, 12'000));
  EXPECT_EQ(moved.data(), bytes);
}

TEST(List, MembersLeaveWhenDestroyed) {
  List<ListNode> list;
  ListNode first;
  list.PushBack(first);
  {
    ListNode second;
    list.PushBack(second);
    EXPECT_EQ(&list.back(), &second);
  }
  EXPECT_EQ(&list.PopFront(), &first);
  EXPECT_TRUE(list.empty());
}

TEST(Log, StampsTimeAndNodeAndKeepsARecordToOneLine) {
  std::vector<std::string> lines;
  const auto sink = [&](const LogRecord& record) { lines.push_back(ToString(record)); };
  Machine machine({.observers = {.log = sink}});
  machine.world.RunFor(12s + 350us);
  machine.host.Log("opened", "peer", Address{kLoopback, 80}, "after", Duration(5ms), "ok", true);
  machine.host.Log("said", "text", "two\nlines", "more", "");
  EXPECT_THAT(lines, ElementsAre("    0.000000 machine start",
                                 "   12.000350 machine opened peer=127.0.0.1:80 after=5ms ok=true",
                                 R"(   12.000350 machine said text="two\nlines" more="")"));
}

struct Costly {
  int& formatted;
};
std::string ToString(const Costly& costly) { return std::to_string(++costly.formatted); }

TEST(Log, FormatsNothingWithoutASink) {
  int formatted = 0;
  Machine().host.Log("event", "value", Costly{formatted});
  EXPECT_EQ(formatted, 0);
  Machine({.observers = {.log = [](const LogRecord&) {}}})
      .host.Log("event", "value", Costly{formatted});
  EXPECT_EQ(formatted, 1);
}

TEST(AssertDeathTest, NamesTheConditionInEveryBuild) {
  EXPECT_DEATH(Buffer("ab").Truncate(3), "buffer.h:[0-9]+: assertion failed: size <= size_");
}

}  // namespace
}  // namespace hotfire::sim
