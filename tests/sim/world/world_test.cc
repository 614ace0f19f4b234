// The world itself: running it, process and clock faults, the schedule, sites and the digest.
#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

using testing::ElementsAre;

// Counts the seconds until asked to stop, and then takes a while over it.
struct Ticker {
  static Task<> Run(Host& host, Ticker& self) {
    ++self.starts;
    const absl::Cleanup count_end = [&] { ++self.ends; };
    while (!co_await host.stopping().Wait(host.DeadlineIn(1s))) ++self.ticks;
    co_await host.Sleep(self.time_to_stop);
    ++self.tidy_exits;
  }

  Duration time_to_stop = 2s;
  int starts = 0;
  int ticks = 0;
  int ends = 0;
  int tidy_exits = 0;
};

struct Process : testing::Test, Ticker {
  Process() { world.RunFor(3s); }

  World world;
  Node& node = world.AddNode("ticker", With(Ticker::Run, static_cast<Ticker&>(*this)));
};

TEST_F(Process, KillDestroysTasksWhereTheyStandAndStartBeginsAfresh) {
  node.Kill();
  EXPECT_EQ(ends, 1);
  EXPECT_FALSE(node.running());
  EXPECT_TRUE(node.powered());
  world.RunFor(10s);
  EXPECT_EQ(ticks, 3);
  node.Start();
  node.Start();
  world.RunFor(2s);
  EXPECT_EQ(starts, 2);
  EXPECT_EQ(ticks, 5);
  EXPECT_EQ(tidy_exits, 0);
}

TEST_F(Process, PowerLossEndsItUntilStarted) {
  node.PowerLoss();
  EXPECT_EQ(ends, 1);
  EXPECT_FALSE(node.powered());
  node.Start();
  world.RunFor(1s);
  EXPECT_TRUE(node.powered());
  EXPECT_EQ(ticks, 4);
}

TEST_F(Process, StopLetsItTidyUp) {
  node.Stop();
  EXPECT_TRUE(world.RunUntilExit(node));
  EXPECT_EQ(world.now(), 5s);
  EXPECT_EQ(tidy_exits, 1);
  node.Start();
  world.RunFor(60s);
  EXPECT_EQ(ticks, 63);
}

TEST_F(Process, StopKillsALaggard) {
  time_to_stop = 1h;
  node.Stop();
  EXPECT_TRUE(world.RunUntilExit(node));
  EXPECT_EQ(world.now(), 33s);
  EXPECT_EQ(tidy_exits, 0);
}

TEST_F(Process, StartDuringAStopWaitsForItsEnd) {
  for (const Duration time : {2s, 100s}) {
    time_to_stop = time;
    const int before = starts;
    node.Stop();
    node.Start();
    world.RunFor(1s);
    EXPECT_EQ(starts, before);
    world.RunFor(40s);
    EXPECT_EQ(starts, before + 1);
    EXPECT_TRUE(node.running());
  }
}

TEST_F(Process, PauseHoldsTasksWhileTheClockRuns) {
  const Instant before = node.host().Now();
  node.Pause();
  world.RunFor(60s);
  EXPECT_EQ(ticks, 3);
  EXPECT_EQ(node.host().Now() - before, 60s);
  node.Resume();
  world.RunFor(0s);
  EXPECT_EQ(ticks, 4);
}

TEST_F(Process, KillEndsAPause) {
  node.Pause();
  world.RunFor(5s);
  node.Kill();
  node.Start();
  world.RunFor(1s);
  EXPECT_EQ(ticks, 4);
}

TEST_F(Process, ActionsRunInOrderAndBeforeTasks) {
  std::vector<int> seen;
  world.At(5s, [&] { seen.push_back(ticks); });
  world.At(5s, [&] { seen.push_back(-1); });
  world.At(0s, [&] { seen.push_back(-2); });
  world.After(Duration::max(), [&] { seen.push_back(-3); });
  world.RunFor(10s);
  EXPECT_THAT(seen, ElementsAre(-2, 4, -1));
}

TEST_F(Process, RunUntilStopsAtItsConditionOrItsLimit) {
  EXPECT_TRUE(world.RunUntil([&] { return ticks == 7; }));
  EXPECT_EQ(world.now(), 7s);
  EXPECT_FALSE(world.RunUntil([&] { return ticks == 99; }, 1500ms));
  EXPECT_EQ(world.now(), 8500ms);
}

TEST_F(Process, WorldGoesOnAfterAnActionThrows) {
  world.At(4s, [] { throw std::out_of_range("thrown"); });
  world.At(4s, [&] { node.Kill(); });
  EXPECT_THROW(world.RunFor(5s), std::out_of_range);
  world.RunFor(5s);
  EXPECT_FALSE(node.running());
}

TEST(World, RefusesBadOptionsAndTakenNames) {
  EXPECT_THROW(World({.network = {.latency_min = 2s, .latency_max = 1s}}), std::invalid_argument);
  EXPECT_THROW(World({.network = {.bytes_per_second = 0}}), std::invalid_argument);
  EXPECT_THROW(World({.disk = {.sync_min = -1s}}), std::invalid_argument);
  EXPECT_THROW(Machine().world.AddNode("machine", Idle), std::invalid_argument);
}

TEST(World, ReportsTasksThatNeverLetTimePass) {
  std::atomic<uint64_t> heartbeat = 0;
  World world({.observers = {.heartbeat = &heartbeat}});
  world.AddNode("spinner", [](Host& host) -> Task<> {
    while (true) co_await host.Yield();
  });
  EXPECT_THAT([&] { world.Run(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("endless loop")));
  EXPECT_GT(heartbeat, 0);
}

struct Clock : testing::Test, Machine {};

TEST_F(Clock, NodesDisagreeByABoundedSkew) {
  std::set<WallTime> walls;
  std::set<Instant> origins;
  for (int index = 0; index < 20; ++index) {
    Node& other = world.AddNode(std::to_string(index), Idle);
    walls.insert(other.clock().PeekWall());
    origins.insert(other.host().Now());
  }
  EXPECT_EQ(origins.size(), 20);
  EXPECT_GT(*walls.rbegin() - *walls.begin(), 5ms);
  EXPECT_GE(*walls.begin(), ClockOptions().start - 10ms);
  EXPECT_LE(*walls.rbegin(), ClockOptions().start + 10ms);
}

TEST_F(Clock, TwoReadsCanDifferButNeverGoBack) {
  std::vector<WallTime> reads(100);
  for (WallTime& read : reads) read = host.WallClock();
  EXPECT_TRUE(std::ranges::is_sorted(reads));
  EXPECT_EQ(ToMillis(reads.back()), ToMillis(node.clock().PeekWall()) + 1);
  EXPECT_LE(reads.back() - reads.front(), 1ms);
}

TEST_F(Clock, StepMovesOnlyTheWallClock) {
  const WallTime wall = host.WallClock();
  const Instant monotonic = host.Now();
  node.clock().Step(-5min);
  EXPECT_NEAR(ToMillis(wall - host.WallClock()), 300'000, 1);
  EXPECT_EQ(host.Now(), monotonic);
}

Task<Duration> TimeASleep(Host& host, Duration length) {
  const Instant start = host.Now();
  co_await host.Sleep(length);
  co_return host.Now() - start;
}

TEST_F(Clock, DriftChangesTheRateOfBothClocksAndOfTimers) {
  const WallTime wall = node.clock().PeekWall();
  node.clock().SetDrift(250'000);
  EXPECT_EQ(Await(TimeASleep(host, 10s)), 10s);
  EXPECT_EQ(world.now(), 8s);
  node.clock().SetDrift(-500'000);
  EXPECT_EQ(Await(TimeASleep(host, 10s)), 10s);
  EXPECT_EQ(world.now(), 28s);
  EXPECT_EQ(node.clock().PeekWall() - wall, 20s);
}

TEST_F(Clock, NoSleepEndsEarlyUnderDrift) {
  Random random(1);
  for (int round = 0; round < 1'000; ++round) {
    if (round % 10 == 0) node.clock().SetDrift(random.Between(-900'000, 900'000));
    const Duration length = random.Between(0us, 50us);
    ASSERT_GE(Await(TimeASleep(host, length)), length);
  }
}

// Four tasks that are ready at once each add their letter.
Task<> Race(Host& host, Duration delay, std::string& order) {
  const auto add = [](Host& self, Duration wait, char letter, std::string& to) -> Task<> {
    if (wait > 0s) co_await self.Sleep(wait);
    to += letter;
  };
  TaskGroup tasks(host);
  for (const char letter : {'a', 'b', 'c', 'd'}) tasks.Spawn(add(host, delay, letter, order));
  co_await tasks.Join();
}

std::string OrderOf(uint64_t seed, Duration delay, int bystanders = 0) {
  std::string order;
  std::string ignored;
  World world({.seed = seed});
  for (int index = 0; index < bystanders; ++index) {
    world.AddNode(std::to_string(index), With(Race, delay, ignored));
  }
  world.AddNode("racer", With(Race, delay, order));
  world.Run();
  return order;
}

TEST(Schedule, SeedsReachEveryOrderOfReadyTasks) {
  for (const Duration delay : {0s, 5s}) {
    std::set<std::string> orders;
    for (uint64_t seed = 1; seed <= 300; ++seed) orders.insert(OrderOf(seed, delay));
    EXPECT_EQ(orders.size(), 24);
  }
}

TEST(Schedule, OtherNodesDoNotReorderANodesTasks) {
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    ASSERT_EQ(OrderOf(seed, 5s, 3), OrderOf(seed, 5s)) << "seed " << seed;
  }
}

Task<> PassSites(Host& host, int rounds, int& before, int& after) {
  for (int round = 0; round < rounds; ++round) {
    host.Probe<"test-round">();
    if (round == 1'000'000) host.Probe<"test-unreached">();
    ++before;
    co_await host.FaultPoint<"test-between">();
    ++after;
  }
}

struct Sites : testing::Test {
  int before = 0;
  int after = 0;
  World world;
  Node& node = world.AddNode("node", With(PassSites, 10, before, after));
};

TEST_F(Sites, AreCataloguedWhetherReachedOrNot) {
  world.Run();
  EXPECT_EQ(world.Hits(*FindSite("test-round", SiteKind::kProbe)), 10);
  EXPECT_EQ(world.Hits(*FindSite("test-between", SiteKind::kFaultPoint)), 10);
  EXPECT_EQ(world.Hits(*FindSite("test-unreached", SiteKind::kProbe)), 0);
  EXPECT_EQ(World().Hits(*FindSite("test-round", SiteKind::kProbe)), 0);
  EXPECT_THROW(node.When("test-round", 1, [] {}), std::invalid_argument);
}

TEST_F(Sites, WhenStrikesOnceAtTheNthPassageOfItsOwnNode) {
  int others = 0;
  world.AddNode("other", With(PassSites, 10, others, others));
  node.When("test-between", 3, [&] { node.Kill(); });
  world.Run();
  EXPECT_EQ(before, 3);
  EXPECT_EQ(after, 2);
  EXPECT_EQ(others, 20);
  node.Start();
  world.Run();
  EXPECT_EQ(after, 12);
}

TEST_F(Sites, TaskGoesOnAfterAnActionThatSparesIt) {
  std::vector<int> seen;
  node.When("test-between", 2, [&] {
    seen.push_back(after);
    node.When("test-between", 4, [&] { seen.push_back(after); });
  });
  world.Run();
  EXPECT_THAT(seen, ElementsAre(1, 5));
  EXPECT_EQ(after, 10);
}

TEST(FaultPoints, AddDelaysUnderAQuarterOfTheSeeds) {
  int delayed = 0;
  for (uint64_t seed = 1; seed <= 400; ++seed) {
    int count = 0;
    World world({.seed = seed});
    world.AddNode("node", With(PassSites, 100, count, count));
    world.Run();
    delayed += world.now() > 0s;
  }
  EXPECT_NEAR(delayed, 100, 30);
}

Task<> Archive(Host& host) {
  const auto listener = host.network().Listen(80).value();
  const auto stream = (co_await listener->Accept()).value();
  while ((co_await stream->Receive(8)).ok()) {
    EXPECT_TRUE((co_await ReplaceFile(host.disk(), "last", std::string(stream->received()))).ok());
    stream->Consume(8);
  }
}

Task<> Chatter(Host& host, const Node& server, char letter) {
  const auto stream = (co_await host.network().Connect(server.address(80), 1s)).value();
  while ((co_await stream->Write(std::string(8, letter))).ok()) {
    co_await host.Sleep(host.random().Between(1ms, 9ms));
  }
}

// Two pairs of nodes that have nothing to do with each other. Returns the digest.
uint64_t RunPairs(WorldOptions options, char letter = 'a', bool fault_in_first = false) {
  World world(std::move(options));
  for (const std::string pair : {"first", "second"}) {
    Node& server = world.AddNode(pair + "-server", Archive);
    world.AddNode(pair + "-client", With(Chatter, server, letter));
  }
  if (fault_in_first) world.At(100ms, [&] { world.nodes()[0]->PowerLoss(); });
  world.RunFor(1s);
  return world.digest();
}

TEST(Digest, FollowsTheSeedThePayloadsAndTheFaults) {
  std::set<uint64_t> digests = {RunPairs({.seed = 1}, 'b'), RunPairs({.seed = 1}, 'a', true)};
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    digests.insert(RunPairs({.seed = seed}));
    digests.insert(RunPairs({.seed = seed}));
  }
  EXPECT_EQ(digests.size(), 22);
}

// The same under every compiler and build type. Change it only along with the simulation.
TEST(Digest, IsPinned) { EXPECT_EQ(RunPairs({.seed = 1}, 'a', true), 0xece29473bd611dedU); }

TEST(Digest, IgnoresObservers) {
  const Observers observers{.trace = [](const TraceEvent&) {}, .log = [](const LogRecord&) {}};
  EXPECT_EQ(RunPairs({.observers = observers}), RunPairs({}));
}

TEST(NamedStreams, KeepAFaultFromReshufflingOtherNodes) {
  const auto second_pair = [](uint64_t seed, bool fault_in_first) {
    std::vector<TraceEvent> events;
    const auto trace = [&](const TraceEvent& event) {
      if (event.node > 2) events.push_back(event);
    };
    RunPairs({.seed = seed, .observers = {.trace = trace}}, 'a', fault_in_first);
    return events;
  };
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const std::vector<TraceEvent> calm = second_pair(seed, false);
    ASSERT_GT(calm.size(), 500);
    ASSERT_TRUE(calm == second_pair(seed, true)) << "seed " << seed;
  }
}

TEST(NamedStreams, DifferBetweenNodesAndBetweenStarts) {
  Machine machine;
  std::set<uint64_t> draws = {machine.host.random().Next()};
  machine.node.Kill();
  machine.node.Start();
  draws.insert(machine.host.random().Next());
  draws.insert(machine.world.AddNode("other", Idle).host().random().Next());
  EXPECT_EQ(draws.size(), 3);
}

TEST(Trace, DescribesAnEvent) {
  EXPECT_EQ(ToString(TraceEvent{1500ms, 0xab, 2, EventKind::kSend}), "at 1.5s, node 2: send ab");
}

}  // namespace
}  // namespace hotfire::sim
