#include <gtest/gtest.h>

#include <map>
#include <set>

#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/testing/generators.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;
using enum FaultKind;

// Node "a" keeps checking itself and its link to node "b", and notes what is amiss and when.
class Watchers {
 public:
  explicit Watchers(const FaultSchedule& schedule) : world_({.seed = schedule.seed}) {
    Node& a = world_.AddNode("a", [this](Host& host) { return Watch(host); });
    world_.AddNode("b", Echo);
    a.disk().Install("relic", "relic");
    Apply(schedule, world_);
    world_.RunFor(40s);
  }

  bool Saw(const std::string& symptom) const { return last_seen_.contains(symptom); }
  Duration LastSaw(const std::string& symptom) const { return last_seen_.at(symptom); }
  uint64_t digest() const { return world_.digest(); }
  // Whether the checks ran to the end, and found nothing new after `time`.
  bool WellAfter(Duration time) const {
    return last_round_ > 39s &&
           std::ranges::all_of(last_seen_, [&](const auto& entry) { return entry.second <= time; });
  }

 private:
  static Task<> Echo(Host& host) {
    const auto serve = [](std::unique_ptr<Stream> stream) -> Task<> {
      while ((co_await stream->Receive(1)).ok()) {
        stream->Send(stream->received());
        stream->Consume(stream->received().size());
      }
    };
    const auto accept = [](Host& on, auto handle) -> Task<> {
      const auto listener = on.network().Listen(7);
      TaskGroup tasks(on);
      while (true) tasks.Spawn(handle(*co_await (*listener)->Accept()));
    };
    TaskGroup tasks(host);
    tasks.Spawn(accept(host, serve));
    co_await host.stopping().Wait();
  }

  void Note(bool amiss, const std::string& symptom) {
    if (amiss) last_seen_[symptom] = world_.now();
  }

  Task<> Watch(Host& host) {
    Note(world_.now() > 0s, "restart");
    const auto relic = co_await ReadFile(host.disk(), "relic");
    Note(absl::IsNotFound(relic.status()), "empty disk");
    TaskGroup tasks(host);
    tasks.Spawn(WatchClocks(host));
    tasks.Spawn(WatchDisk(host));
    tasks.Spawn(WatchLink(host));
    co_await host.stopping().Wait();
    Note(true, "asked to stop");
  }

  Task<> WatchClocks(Host& host) {
    while (true) {
      last_round_ = world_.now();
      const Instant then = host.Now();
      const WallTime wall_then = host.WallClock();
      co_await host.Sleep(100ms);
      co_await host.FaultPoint<"watcher-woke">();
      const Duration elapsed = host.Now() - then;
      Note(elapsed > 500ms, "gap");
      Note(elapsed != world_.now() - last_round_, "drift");
      Note(std::chrono::abs(host.WallClock() - wall_then - elapsed) > 5ms, "step");
    }
  }

  Task<> WatchDisk(Host& host) {
    for (uint64_t offset = 0;; offset += 4096) {
      co_await host.Sleep(100ms);
      const auto relic = co_await ReadFile(host.disk(), "relic");
      Note(absl::IsDataLoss(relic.status()), "read error");
      Note(relic.ok() && *relic != "relic" && !Saw("rot"), "rot");
      const auto file = co_await host.disk().Open("zeros", OpenMode::kCreate);
      if (!file.ok()) continue;
      const Instant before = host.Now();
      const Status written = co_await (*file)->Write(offset, std::string_view("\0", 1));
      Note(absl::IsDataLoss(written), "write error");
      Note(absl::IsResourceExhausted(written), "no space");
      Note(host.Now() - before > 10ms, "slow write");
      Note(!(co_await (*file)->Sync()).ok(), "sync error");
    }
  }

  Task<> WatchLink(Host& host) {
    const std::string ping(1024, 'x');
    while (true) {
      co_await host.Sleep(100ms);
      const auto stream = co_await host.network().Connect({World::IpOfNode(1), 7}, 1s);
      for (Status status = stream.status(); status.ok(); co_await host.Sleep(100ms)) {
        const Instant before = host.Now();
        (*stream)->Send(ping);
        status = co_await (*stream)->Receive(ping.size(), before + 500ms);
        Note(absl::IsUnavailable(status), "reset");
        Note(absl::IsDeadlineExceeded(status), "silence");
        Note(status.ok() && host.Now() - before > 50ms, "slow answer");
        (*stream)->Consume((*stream)->received().size());
      }
    }
  }

  std::map<std::string, Duration> last_seen_;
  Duration last_round_{0};
  World world_;
};

TEST(FaultSchedule, EachKindHasItsEffectAndIsThenUndone) {
  const std::map<FaultKind, std::tuple<std::string, int64_t, std::string>> effects = {
      {kKill, {"b", 0, "reset"}},
      {kPowerLoss, {"b", 0, "silence"}},
      {kWipeDisk, {"a", 0, "empty disk"}},
      {kStop, {"a", 0, "asked to stop"}},
      {kPause, {"a", 0, "gap"}},
      {kIsolate, {"a", 0, "silence"}},
      {kPartition, {"a", 0, "silence"}},
      {kPartitionOneWay, {"a", 0, "silence"}},
      {kSlowLink, {"a", 100, "slow answer"}},
      {kThrottleLink, {"a", 100, "slow answer"}},
      {kLossyLink, {"a", 20, "slow answer"}},
      {kResetConnections, {"a", 0, "reset"}},
      {kSlowDisk, {"a", 100, "slow write"}},
      {kReadErrors, {"a", 100, "read error"}},
      {kWriteErrors, {"a", 100, "write error"}},
      {kSyncErrors, {"a", 100, "sync error"}},
      {kFillDisk, {"a", 100, "no space"}},
      {kFlipBit, {"a", 0, "rot"}},
      {kClockStep, {"a", -60'000, "step"}},
      {kClockDrift, {"a", 10'000, "drift"}}};
  EXPECT_TRUE(Watchers({}).WellAfter(-1s));
  for (const FaultKind kind : AllFaultKinds()) {
    const auto& [node, amount, symptom] = effects.at(kind);
    const Fault fault{kind, {node}, {"b"}, 1s, 2s, amount};
    const Watchers watchers({.faults = {fault}});
    EXPECT_TRUE(watchers.Saw(symptom)) << fault;
    EXPECT_TRUE(watchers.WellAfter(4s)) << fault;
  }
}

TEST(FaultSchedule, ANodeRecoversWhenTheLastOverlappingFaultIsOver) {
  const Watchers down({.faults = {{kKill, {"a"}, {}, 1s, 5s}, {kPowerLoss, {"a"}, {}, 2s, 1s}}});
  EXPECT_EQ(down.LastSaw("restart"), 6s);
  const Watchers failing(
      {.faults = {{kWriteErrors, {"a"}, {}, 1s, 5s, 100}, {kSyncErrors, {"a"}, {}, 2s, 1s, 100}}});
  EXPECT_GT(failing.LastSaw("write error"), 5s);
  EXPECT_LT(failing.LastSaw("sync error"), 4s);
}

TEST(FaultSchedule, StrikesAtTheNthPassageOfAFaultPointUnlessCalmHasCome) {
  const Fault fault{.nodes = {"a"}, .at = 50ms, .point = "watcher-woke", .nth = 3};
  const Duration restart = Watchers({.faults = {fault}}).LastSaw("restart");
  EXPECT_TRUE(restart >= 300ms && restart < 400ms) << ToString(restart);
  EXPECT_FALSE(Watchers({.calm_from = 250ms, .faults = {fault}}).Saw("restart"));
}

TEST(FaultSchedule, DrawnOnesCoverEveryKindRepeatAndHeal) {
  const FaultSpace space{.nodes = {"a", "b"}, .points = {"watcher-woke"}};
  std::set<FaultKind> kinds;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    const FaultSchedule schedule = DrawFaults(space, seed);
    for (const Fault& fault : schedule.faults) kinds.insert(fault.kind);
    const Watchers watchers(schedule);
    EXPECT_TRUE(watchers.WellAfter(space.calm_from + 20s)) << schedule;
    EXPECT_EQ(watchers.digest(), Watchers(DrawFaults(space, seed)).digest()) << schedule;
  }
  EXPECT_EQ(kinds.size(), AllFaultKinds().size());
}

TEST(FaultSchedule, RefusesWhatCannotBe) {
  for (const Fault& fault : {Fault{kKill}, Fault{kKill, {"c"}}, Fault{kPartition, {"a"}},
                             Fault{kSlowDisk, {"a"}}, Fault{.nodes = {"a"}, .point = "nowhere"}}) {
    EXPECT_THROW(Watchers({.faults = {fault}}), std::invalid_argument) << fault;
  }
  EXPECT_THROW(FaultSchedules({}), std::invalid_argument);
  EXPECT_THROW(FaultSchedules({.nodes = {"a"}, .kinds = {kPartition}}), std::invalid_argument);
}

TEST(FaultSchedule, PrintsALineForEachFault) {
  const FaultSchedule schedule{7,
                               10s,
                               {{kPartitionOneWay, {"a", "b"}, {"c"}, 250ms, 2s},
                                {kClockStep, {"b"}, {}, 1500ms, 0s, -20},
                                {kSyncErrors, {"a"}, {}, 3s, 5ms, 40, "appended", 2}}};
  EXPECT_EQ(rc::toString(schedule),
            "seed 7, calm from 10s\n"
            "  at 250ms: partition-one-way a, b -> c for 2s\n"
            "  at 1.5s: clock-step b by -20ms\n"
            "  at appended #2 from 3s: sync-errors a in 40% for 5ms");
}

// The faults to which RapidCheck shrinks the first schedule that `fails`, as it prints them.
std::string Shrunk(const FaultSpace& space, uint64_t seed,
                   const std::function<bool(const FaultSchedule&)>& fails) {
  const rc::detail::TestResult result = rc::detail::checkTestable(
      [&] { return !fails(*FaultSchedules(space)); }, rc::detail::TestMetadata(),
      rc::detail::TestParams{.seed = seed, .maxSuccess = 2000});
  const std::string printed = result.get<rc::detail::FailureResult>().counterExample.at(0).second;
  return printed.substr(printed.find('\n') + 1);
}

TEST(FaultSchedules, ShrinkAFailureInAWorldToItsOneCause) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    const auto loses_the_file = [](const FaultSchedule& schedule) {
      return Watchers(schedule).Saw("empty disk");
    };
    EXPECT_EQ(Shrunk({.nodes = {"a", "b"}}, seed, loses_the_file), "  at 0s: wipe-disk a for 0s");
  }
}

TEST(FaultSchedules, ShrinkTimesAmountsAndSidesToTheThresholdOfTheFailure) {
  const auto fails = [](const FaultSchedule& schedule) {
    const auto late_long_cut = [](const Fault& fault) {
      return fault.kind == kPartition && fault.at >= 3s && fault.lasts >= 700ms &&
             std::ranges::count(fault.nodes, "a") > 0 && std::ranges::count(fault.others, "b") > 0;
    };
    const auto step_back = [](const Fault& fault) {
      return fault.kind == kClockStep && fault.amount <= -1234 &&
             std::ranges::count(fault.nodes, "c") > 0;
    };
    return std::ranges::any_of(schedule.faults, late_long_cut) &&
           std::ranges::any_of(schedule.faults, step_back);
  };
  const FaultSpace space{{"a", "b", "c", "d"}, {kKill, kPartition, kClockStep}, {"point"}, 20};
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    EXPECT_EQ(Shrunk(space, seed, fails),
              "  at 0s: clock-step c by -1234ms\n"
              "  at 3s: partition a | b for 700ms");
  }
}

}  // namespace
}  // namespace hotfire::sim
