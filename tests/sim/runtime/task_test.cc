// Tasks, task groups, timeouts and the ways in which tasks wait for each other.
#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/channel.h"
#include "hotfire/sim/runtime/semaphore.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Notes = std::vector<std::string>;

struct Runtime : testing::Test, Machine {
  Notes notes;
};

template <typename T>
Task<T> AtOnce(T value) {
  co_return value;
}

Task<int> Later(Host& host, Duration delay, int value) {
  co_await host.Sleep(delay);
  co_return value;
}

Task<> Throw(Host& host) {
  co_await host.Sleep(1s);
  throw std::out_of_range("thrown");
}

// Notes whether it finished or was cancelled.
Task<> Nap(Host& host, Duration length, std::string name, Notes& notes) {
  absl::Cleanup cancelled = [&] { notes.push_back(name + " cancelled"); };
  co_await host.Sleep(length);
  std::move(cancelled).Cancel();
  notes.push_back(name + " finished");
}

TEST_F(Runtime, TaskYieldsItsValue) {
  EXPECT_EQ(Await(Later(host, 3s, 42)), 42);
  EXPECT_EQ(world.now(), 3s);
  EXPECT_EQ(*Await(AtOnce(std::make_unique<int>(7))), 7);
}

TEST_F(Runtime, TaskStartsOnlyWhenAwaited) {
  Task<> task = Nap(host, 1s, "a", notes);
  world.RunFor(5s);
  EXPECT_THAT(notes, IsEmpty());
  Await(std::move(task));
  EXPECT_THAT(notes, ElementsAre("a finished"));
}

TEST_F(Runtime, ExceptionReachesTheCaller) {
  const auto catcher = [](Host& self) -> Task<std::string> {
    try {
      co_await Throw(self);
    } catch (const std::out_of_range& error) {
      co_return error.what();
    }
    co_return "nothing";
  };
  EXPECT_EQ(Await(catcher(host)), "thrown");
}

TEST_F(Runtime, UncaughtExceptionEndsTheRun) {
  world.AddNode("thrower", Throw);
  EXPECT_THROW(world.Run(), std::out_of_range);
  EXPECT_EQ(world.now(), 1s);
}

Task<int> SumOfMany(Host& host, bool waiting) {
  int sum = 0;
  for (int count = 0; count < 1'000'000; ++count) {
    Task<int> one = waiting ? Later(host, 1us, 1) : AtOnce(1);
    sum += co_await one;
  }
  co_return sum;
}

TEST_F(Runtime, LongChainsDoNotGrowTheStack) {
  EXPECT_EQ(Await(SumOfMany(host, false)), 1'000'000);
  EXPECT_EQ(Await(SumOfMany(host, true)), 1'000'000);
}

Task<int> Recurse(Host& host, int depth) {
  if (depth == 0) co_return co_await Later(host, 1s, 0);
  co_return 1 + co_await Recurse(host, depth - 1);
}

TEST_F(Runtime, DeepRecursionFinishesOrIsCancelled) {
  EXPECT_EQ(Await(Recurse(host, 5'000)), 5'000);
  EXPECT_EQ(Await(WithTimeout(host, 1ms, Recurse(host, 5'000))), std::nullopt);
}

Task<> Relay(TaskGroup& group, int& left) {
  if (--left > 0) group.Spawn(Relay(group, left));
  co_return;
}

TEST_F(Runtime, LongRelaysOfSpawnsDoNotGrowTheStack) {
  TaskGroup group(host);
  int left = 200'000;
  group.Spawn(Relay(group, left));
  world.Run();
  EXPECT_EQ(left, 0);
}

Task<bool> Join(TaskGroup& group, Instant deadline) { co_return co_await group.Join(deadline); }

TEST_F(Runtime, JoinWaitsForEveryTaskOrItsDeadline) {
  TaskGroup group(host);
  group.Spawn(Nap(host, 3s, "slow", notes));
  group.Spawn(Nap(host, 1s, "quick", notes));
  EXPECT_FALSE(Await(Join(group, host.DeadlineIn(2s))));
  EXPECT_THAT(notes, ElementsAre("quick finished"));
  EXPECT_TRUE(Await(Join(group, kNever)));
  EXPECT_EQ(world.now(), 3s);
  EXPECT_TRUE(Await(Join(group, kNever)));
}

TEST_F(Runtime, GroupCancelsItsTasksNewestFirst) {
  {
    TaskGroup group(host);
    group.Spawn(Nap(host, 5s, "a", notes));
    group.Spawn(Nap(host, 5s, "b", notes));
    world.RunFor(1s);
    group.Spawn(Nap(host, 5s, "never started", notes));
  }
  world.Run();
  EXPECT_THAT(notes, ElementsAre("b cancelled", "a cancelled"));
  EXPECT_EQ(world.now(), 1s);
}

TEST_F(Runtime, CancelReachesNestedGroupsAndEndsAJoin) {
  const auto parent = [](Host& self, Notes& out) -> Task<> {
    TaskGroup children(self);
    children.Spawn(Nap(self, 9s, "child", out));
    co_await Nap(self, 9s, "parent", out);
  };
  TaskGroup group(host);
  group.Spawn(parent(host, notes));
  world.At(1s, [&] { group.Cancel(); });
  EXPECT_TRUE(Await(Join(group, kNever)));
  EXPECT_THAT(notes, ElementsAre("parent cancelled", "child cancelled"));
}

TEST_F(Runtime, TimeoutPassesOnAResultOrAnException) {
  EXPECT_EQ(Await(WithTimeout(host, 2s, Later(host, 1s, 5))), 5);
  EXPECT_TRUE(Await(WithTimeout(host, Duration::max() - 1us, Nap(host, 1s, "a", notes))));
  EXPECT_THROW(Await(WithTimeout(host, 2s, Throw(host))), std::out_of_range);
  world.Run();
  EXPECT_EQ(world.now(), 3s);
}

TEST_F(Runtime, TimeoutCancelsAtOnceEvenIfItsOwnTaskIsKept) {
  const auto keeper = [](Host& self, Notes& out) -> Task<> {
    Task<bool> kept = WithTimeout(self, 1s, Nap(self, 2s, "inner", out));
    EXPECT_FALSE(co_await kept);
    co_await Nap(self, 5s, "outer", out);
  };
  Await(keeper(host, notes));
  EXPECT_THAT(notes, ElementsAre("inner cancelled", "outer finished"));
}

Task<> Watch(Signal& signal, Instant deadline, Notes& notes) {
  const bool notified = co_await signal.Wait(deadline);
  notes.emplace_back(notified ? "notified" : "timed out");
}

TEST_F(Runtime, SignalWakesOnlyThoseWhoWaitNow) {
  Signal signal(host);
  TaskGroup group(host);
  signal.Notify();
  for (const Duration limit : {1s, 5s, 9s}) {
    group.Spawn(Watch(signal, host.DeadlineIn(limit), notes));
  }
  world.At(2s, [&] { signal.Notify(); });
  world.Run();
  EXPECT_THAT(notes, ElementsAre("timed out", "notified", "notified"));
  EXPECT_EQ(world.now(), 2s);
  EXPECT_FALSE(signal.has_waiters());
}

TEST_F(Runtime, EventStaysSetUntilReset) {
  const auto wait = [](Host& self, Event& event) -> Task<bool> {
    co_return co_await event.Wait(self.DeadlineIn(10s));
  };
  Event event(host);
  world.At(1s, [&] { event.Set(); });
  EXPECT_TRUE(Await(wait(host, event)));
  EXPECT_TRUE(Await(wait(host, event)));
  EXPECT_EQ(world.now(), 1s);
  event.Reset();
  EXPECT_FALSE(Await(wait(host, event)));
}

Task<> HoldLock(Host& host, Mutex& mutex, std::string name, Notes& notes) {
  const Permit lock = co_await mutex.Lock();
  co_await Nap(host, 1s, std::move(name), notes);
}

TEST_F(Runtime, MutexAdmitsOneAtATimeInOrder) {
  Mutex mutex(host);
  TaskGroup group(host);
  for (const char* name : {"a", "b", "c"}) {
    group.Spawn(HoldLock(host, mutex, name, notes));
    world.RunFor(1ms);
  }
  world.Run();
  EXPECT_THAT(notes, ElementsAre("a finished", "b finished", "c finished"));
  EXPECT_EQ(world.now(), 3s);
}

TEST_F(Runtime, MutexPassesOnFromCancelledTasks) {
  Mutex mutex(host);
  TaskGroup holder(host);
  TaskGroup waking(host);
  TaskGroup waiting(host);
  TaskGroup last(host);
  for (TaskGroup* group : {&holder, &waking, &waiting, &last}) {
    group->Spawn(HoldLock(host, mutex, group == &last ? "last" : "other", notes));
    world.RunFor(1ms);
  }
  waiting.Cancel();
  holder.Cancel();
  waking.Cancel();
  world.Run();
  EXPECT_THAT(notes, ElementsAre("other cancelled", "last finished"));
}

Task<Permit> Acquire(Semaphore& semaphore) { co_return co_await semaphore.Acquire(); }

TEST_F(Runtime, SemaphoreCountsItsPermits) {
  Semaphore semaphore(host, 2);
  Permit first = Await(Acquire(semaphore));
  Permit second = Await(Acquire(semaphore));
  EXPECT_FALSE(Await(WithTimeout(host, 1s, Acquire(semaphore))).has_value());
  first = std::move(second);
  EXPECT_TRUE(Await(WithTimeout(host, 1s, Acquire(semaphore))).has_value());
}

TEST_F(Runtime, ChannelKeepsOrderAndHoldsSendersBack) {
  Channel<int> channel(host, 2);
  EXPECT_TRUE(Await(channel.Send(1)));
  EXPECT_TRUE(Await(channel.Send(2)));
  EXPECT_EQ(Await(WithTimeout(host, 1s, channel.Send(3))), std::nullopt);
  EXPECT_EQ(Await(channel.Receive()), 1);
  EXPECT_TRUE(Await(channel.Send(4)));
  channel.Close();
  EXPECT_FALSE(Await(channel.Send(5)));
  EXPECT_EQ(Await(channel.Receive()), 2);
  EXPECT_EQ(Await(channel.Receive()), 4);
  EXPECT_EQ(Await(channel.Receive()), std::nullopt);
}

Task<> Produce(Host& host, Channel<int>& channel, int first) {
  for (int value = first; value < first + 20; ++value) {
    co_await host.Sleep(host.random().Between(0us, 3us));
    EXPECT_TRUE(co_await channel.Send(value));
  }
}

// Its timeouts often fall in the very microsecond in which a value comes.
Task<> ConsumeImpatiently(Host& host, Channel<int>& channel, std::vector<int>& values) {
  while (true) {
    const auto outcome = co_await WithTimeout(host, 1us, channel.Receive());
    if (!outcome) continue;
    if (!*outcome) co_return;
    values.push_back(**outcome);
  }
}

TEST(Channel, DeliversEachValueOnceUnderAnySchedule) {
  std::vector<int> expected(60);
  std::iota(expected.begin(), expected.end(), 0);
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    Machine machine({.seed = seed});
    Channel<int> channel(machine.host, 1 + seed % 3);
    std::vector<int> values;
    TaskGroup producers(machine.host);
    TaskGroup consumers(machine.host);
    for (const int first : {0, 20, 40}) {
      producers.Spawn(Produce(machine.host, channel, first));
      consumers.Spawn(ConsumeImpatiently(machine.host, channel, values));
    }
    machine.Await(Join(producers, kNever));
    channel.Close();
    machine.Await(Join(consumers, kNever));
    std::ranges::sort(values);
    ASSERT_EQ(values, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace hotfire::sim
