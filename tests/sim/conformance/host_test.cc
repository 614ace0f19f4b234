// The two ways to run a conformance test, and the tests of tasks, timers and clocks.
#include "hotfire/sim/live/live.h"
#include "hotfire/sim/runtime/channel.h"
#include "hotfire/sim/runtime/task_group.h"
#include "hotfire/sim/world/world.h"
#include "hotfire/tests/sim/conformance/conformance.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPatience = 60s;

Task<> RunInTime(Host& host, ConformanceTest test, Strangers strangers) {
  const bool finished = co_await WithTimeout(host, kPatience, test(host, strangers));
  EXPECT_TRUE(finished) << "the test is still waiting";
}

void RunSimulated(ConformanceTest test) {
  for (uint64_t seed = 1; seed <= 10 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Strangers strangers{{World::IpOfNode(0), 1}, {World::IpOfNode(1), 1}};
    World world({.seed = seed});
    const Node& node =
        world.AddNode("host", [&](Host& host) { return RunInTime(host, test, strangers); });
    EXPECT_TRUE(world.RunUntilExit(node));
  }
}

void RunOnThisMachine(ConformanceTest test) {
  const TemporaryFolder folder;
  const RawSocket refusing;
  const RawSocket filler;
  RawSocket silent;
  silent.FallSilent(filler);
  const Strangers strangers{refusing.address(), silent.address()};
  Must(RunLive({.name = "host", .root = folder / "root"},
               [&](Host& host) { return RunInTime(host, test, strangers); }));
}

class Case : public ::testing::Test {
 public:
  explicit Case(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

Task<> NoteAfter(Host& host, Instant time, char letter, std::string& notes) {
  co_await host.SleepUntil(time);
  notes += letter;
}

CONFORMANCE_TEST(Host, SleepsAtLeastAsLongAsAsked) {
  for (const Duration duration : {-5us, 0us, 1us, 300us, 20'000us}) {
    const Instant before = host.Now();
    co_await host.Sleep(duration);
    EXPECT_GE(host.Now() - before, std::max(duration, 0us));
  }
}

CONFORMANCE_TEST(Host, WakesTimersInTheOrderOfTheirDeadlines) {
  std::string notes;
  TaskGroup tasks(host);
  const Instant base = host.Now() + 200ms;
  for (const int place : {2, 0, 3, 1}) {
    tasks.Spawn(NoteAfter(host, base + place * 40ms, static_cast<char>('a' + place), notes));
  }
  co_await tasks.Join();
  EXPECT_EQ(notes, "abcd");
}

CONFORMANCE_TEST(Host, NeverRunsACancelledTaskAndKeepsTheOtherTimers) {
  std::string notes;
  TaskGroup kept(host);
  kept.Spawn(NoteAfter(host, host.Now() + 30ms, 'k', notes));
  for (int round = 0; round < 1000; ++round) {
    TaskGroup cancelled(host);
    cancelled.Spawn(NoteAfter(host, host.Now() + 10s + round * 1ms, 'x', notes));
    co_await host.Yield();
  }
  TaskGroup never_started(host);
  never_started.Spawn(NoteAfter(host, host.Now(), 'y', notes));
  never_started.Cancel();
  co_await kept.Join();
  EXPECT_EQ(notes, "k");
}

CONFORMANCE_TEST(Host, TimesOutASleepOfAnyLength) {
  const auto sleep = [](Host& on, Duration duration) -> Task<> { co_await on.Sleep(duration); };
  for (const Duration duration : {Duration(1h), Duration::max() - 1us, Duration::max()}) {
    const bool finished = co_await WithTimeout(host, 2ms, sleep(host, duration));
    EXPECT_FALSE(finished);
  }
}

CONFORMANCE_TEST(Host, PassesValuesThroughAChannelInOrder) {
  Channel<int> channel(host, 2);
  const auto produce = [](Channel<int>& to) -> Task<> {
    for (int value = 0; value < 100; ++value) co_await to.Send(value);
    to.Close();
  };
  TaskGroup tasks(host);
  tasks.Spawn(produce(channel));
  int expected = 0;
  while (const std::optional<int> value = co_await channel.Receive()) EXPECT_EQ(*value, expected++);
  EXPECT_EQ(expected, 100);
}

CONFORMANCE_TEST(Host, HasAWallClockThatAdvances) {
  const WallTime before = host.WallClock();
  EXPECT_GT(before, std::chrono::sys_days(std::chrono::year(2020) / 1 / 1));
  co_await host.Sleep(20ms);
  EXPECT_GE(host.WallClock() - before, 15ms);
}

CONFORMANCE_TEST(Host, StartsWithANameRandomNumbersAndNoWishToStop) {
  EXPECT_EQ(host.name(), "host");
  const uint64_t first = host.random().Next();
  EXPECT_NE(host.random().Next(), first);
  host.Probe<"conformance-probe">();
  co_await host.FaultPoint<"conformance-point">();
  const bool stopping = co_await host.stopping().Wait(host.Now() + 1ms);
  EXPECT_FALSE(stopping);
}

}  // namespace

bool AddConformanceTest(const char* suite, const char* name, ConformanceTest test) {
  const auto add = [&](const std::string& where, void (*run)(ConformanceTest)) {
    ::testing::RegisterTest((where + suite).c_str(), name, nullptr, nullptr, __FILE__, __LINE__,
                            [=] { return new Case([=] { run(test); }); });
  };
  add("Simulated", RunSimulated);
  add("Live", RunOnThisMachine);
  return true;
}

}  // namespace hotfire::sim
