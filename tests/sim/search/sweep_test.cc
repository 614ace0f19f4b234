// Sweeps of programs that really crash, hang and misbehave.
#include "hotfire/sim/search/sweep.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/search/result_stream.h"
#include "hotfire/sim/search/watchdog.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

// Sleeps for random times, and before sleep number `odd_one` for `extra` more.
Task<> Doze(Host& host, uint64_t sleeps, uint64_t odd_one, Duration extra) {
  for (uint64_t sleep = 0; sleep < sleeps; ++sleep) {
    co_await host.Sleep(host.random().Between(1ms, 9ms) + (sleep == odd_one ? extra : 0ms));
  }
}

Outcome Dozing(uint64_t seed, const Observers& observers, uint64_t sleeps, uint64_t odd_one,
               Duration extra) {
  World world({.seed = seed, .observers = observers});
  world.AddNode("sleeper", [&](Host& host) { return Doze(host, sleeps, odd_one, extra); });
  world.Run();
  return {.digest = world.digest()};
}

Outcome Sound(uint64_t seed, const Observers& observers) {
  return Dozing(seed, observers, 10, 0, 0ms);
}

void Spin(Duration cpu) {
  for (const Duration start = ProcessCpuTime(); ProcessCpuTime() - start < cpu;) {
  }
}

struct Swept {
  std::vector<uint64_t> Seeds() const {
    std::vector<uint64_t> seeds;
    seeds.reserve(results.size());
    for (const SeedResult& result : results) seeds.push_back(result.seed);
    return seeds;
  }

  SweepSummary summary;
  std::vector<SeedResult> results;
};

Swept SweepAll(SweepOptions options, const SeedProgram& program) {
  Swept swept;
  options.on_result = [&](const SeedResult& result) { swept.results.push_back(result); };
  swept.summary = Sweep(options, program).value();
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a worker is left";
  return swept;
}

// The failure of seed 3, which calls `misdeed`, in a sweep whose other seeds must pass.
SeedResult FailureOf(const std::function<void(const Observers&)>& misdeed, HangLimits hang = {}) {
  const Swept swept = SweepAll({.seeds = 6, .jobs = 1, .hang = hang},
                               [&](uint64_t seed, const Observers& observers) {
                                 if (seed == 2) std::fputs("an earlier seed's words\n", stderr);
                                 if (seed == 3) misdeed(observers);
                                 return Sound(seed, observers);
                               });
  EXPECT_THAT(swept.Seeds(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(swept.summary.failed, 1);
  EXPECT_FALSE(swept.summary.passed());
  EXPECT_EQ(swept.summary.failures.at(0).seed, 3);
  return swept.summary.failures.at(0);
}

TEST(Sweep, DeliversInSeedOrderWhateverTheJobCount) {
  const auto uneven = [](uint64_t seed, const Observers& observers) {
    if (seed % 97 == 0) std::this_thread::sleep_for(15ms);
    return Sound(seed, observers);
  };
  const Swept alone = SweepAll({.first_seed = 90, .seeds = 500, .jobs = 1}, uneven);
  const Swept together = SweepAll({.first_seed = 90, .seeds = 500, .jobs = 5}, uneven);
  ASSERT_EQ(together.results.size(), 500);
  for (uint64_t index = 0; index < 500; ++index) {
    EXPECT_EQ(together.results[index].seed, 90 + index);
    EXPECT_EQ(together.results[index].digest, Sound(90 + index, {}).digest);
  }
  EXPECT_EQ(alone.summary.digest, together.summary.digest);
  EXPECT_EQ(ToString(together.summary), "500 of 500 seeds passed");
}

TEST(Sweep, DigestDependsOnEachRunAndItsPlace) {
  const auto digest_of = [](std::vector<uint64_t> runs) {
    const auto program = [&](uint64_t seed, const Observers&) { return Outcome{runs[seed - 1]}; };
    return SweepAll({.seeds = runs.size()}, program).summary.digest;
  };
  EXPECT_EQ(digest_of({77}), 77);
  EXPECT_NE(digest_of({1, 2, 3}), digest_of({1, 2, 4}));
  EXPECT_NE(digest_of({1, 2, 3}), digest_of({1, 3, 2}));
}

TEST(Sweep, ShardsDivideTheSeedsAndTheDigest) {
  const Swept first = SweepAll({.first_seed = 10, .seeds = 5, .shard = {0, 2}}, Sound);
  const Swept second = SweepAll({.first_seed = 10, .seeds = 5, .shard = {1, 2}}, Sound);
  EXPECT_THAT(first.Seeds(), ElementsAre(10, 12, 14));
  EXPECT_THAT(second.Seeds(), ElementsAre(11, 13));
  EXPECT_EQ(first.summary.digest + second.summary.digest,
            SweepAll({.first_seed = 10, .seeds = 5}, Sound).summary.digest);
}

TEST(Sweep, CarriesOnAfterTheSeedsThatAreDone) {
  const Swept start = SweepAll({.seeds = 4, .shard = {1, 2}}, Sound);
  const Swept rest = SweepAll({.seeds = 9, .shard = {1, 2}, .done = 2}, Sound);
  EXPECT_THAT(rest.Seeds(), ElementsAre(6, 8));
  EXPECT_EQ(start.summary.digest + rest.summary.digest,
            SweepAll({.seeds = 9, .shard = {1, 2}}, Sound).summary.digest);
  EXPECT_THAT(SweepAll({.seeds = 3, .done = 3}, Sound).Seeds(), ElementsAre());
}

TEST(Sweep, RefusesOptionsThatNameNoSeedOrTooMany) {
  const std::vector<SweepOptions> bad = {{.seeds = 0},      {.first_seed = UINT64_MAX, .seeds = 2},
                                         {.jobs = 100'000}, {.shard = {0, 0}},
                                         {.shard = {2, 2}}, {.seeds = 2, .shard = {2, 4}}};
  for (const SweepOptions& options : bad) {
    EXPECT_TRUE(absl::IsInvalidArgument(Sweep(options, Sound).status()));
  }
  EXPECT_THAT(
      SweepAll({.first_seed = UINT64_MAX - 1, .seeds = SweepOptions::kEverySeed}, Sound).Seeds(),
      ElementsAre(UINT64_MAX - 1, UINT64_MAX));
}

TEST(Sweep, TimeLimitLeavesNoGapAndAtLeastOneRun) {
  for (const Duration limit : {0ms, 50ms}) {
    const Swept swept =
        SweepAll({.seeds = SweepOptions::kEverySeed, .jobs = 3, .time_limit = limit}, Sound);
    ASSERT_TRUE(swept.summary.passed());
    EXPECT_EQ(swept.results.back().seed, swept.summary.runs);
  }
}

TEST(Sweep, StopsAtTheSameFailureWhateverTheJobCount) {
  const auto program = [](uint64_t seed, const Observers&) {
    return Outcome{.failure = seed % 7 == 0 ? "unlucky" : ""};
  };
  for (const unsigned jobs : {1, 4}) {
    EXPECT_EQ(ToString(SweepAll({.jobs = jobs, .stop_after_failures = 2}, program).summary),
              "2 of 14 seeds failed\n  seed 7: unlucky\n  seed 14: unlucky");
  }
}

TEST(Sweep, WorkersWaitForOneSlowSeedAndThenGoOn) {
  const auto program = [](uint64_t seed, const Observers&) {
    if (seed == 2) std::this_thread::sleep_for(500ms);
    return Outcome{seed};
  };
  EXPECT_EQ(SweepAll({.seeds = 50'000, .jobs = 2}, program).summary.runs, 50'000);
}

TEST(Sweep, CarriesLargePayloadsAndWhatEachSeedPrinted) {
  const Swept swept = SweepAll({.seeds = 3, .repeated = {}}, [](uint64_t seed, const Observers&) {
    std::printf("seed %d", static_cast<int>(seed));
    return Outcome{.payload = std::string(seed * 300'000, '\0')};
  });
  for (const SeedResult& result : swept.results) {
    EXPECT_EQ(result.output, "seed " + std::to_string(result.seed));
    EXPECT_TRUE(result.payload == std::string(result.seed * 300'000, '\0'));
  }
  EXPECT_EQ(swept.summary.runs, 3);
}

TEST(SweepFailure, AssertionKeepsItsMessage) {
  const SeedResult failure = FailureOf([](const Observers&) { HOTFIRE_ASSERT(getpid() == 0); });
  EXPECT_EQ(failure.ending, Ending::kCrashed);
  EXPECT_THAT(failure.message,
              AllOf(HasSubstr("sweep_test.cc:"), EndsWith("assertion failed: getpid() == 0")));
}

TEST(SweepFailure, SignalIsNamedAndBorrowsNoEarlierOutput) {
  const SeedResult failure = FailureOf([](const Observers&) { std::abort(); });
  EXPECT_EQ(failure.message, "died of signal 6 (Aborted)");
  EXPECT_EQ(failure.output, "");
  EXPECT_THAT(FailureOf([](const Observers&) { raise(SIGKILL); }).message, HasSubstr("memory"));
}

TEST(SweepFailure, StackOverflowIsACrash) {
  std::function<int(int)> descend = [&](int depth) { return descend(depth + 1) + depth; };
  EXPECT_EQ(FailureOf([&](const Observers&) { descend(0); }).ending, Ending::kCrashed);
}

TEST(SweepFailure, ExitWithZeroIsNoPass) {
  EXPECT_EQ(FailureOf([](const Observers&) { _exit(0); }).message, "exited with status 0");
}

TEST(SweepFailure, ExceptionKeepsItsMessage) {
  const SeedResult failure = FailureOf([](const Observers&) { throw std::range_error("too far"); });
  EXPECT_EQ(failure.ending, Ending::kThrew);
  EXPECT_EQ(failure.message, "uncaught exception: too far");
  EXPECT_EQ(FailureOf([](const Observers&) { throw 7; }).ending, Ending::kThrew);
}

TEST(SweepFailure, EndlessLoopIsStoppedEvenIfItPrints) {
  const SeedResult quiet = FailureOf([](const Observers&) { Spin(1h); }, {.stall = 200ms});
  EXPECT_EQ(quiet.ending, Ending::kHung);
  EXPECT_THAT(quiet.message, HasSubstr("endless loop"));
  const auto chatter = [](const Observers&) {
    while (true) std::fputs("again\n", stderr);
  };
  const SeedResult loud = FailureOf(chatter, {.stall = 200ms});
  EXPECT_THAT(loud.output, EndsWith("again\n"));
  EXPECT_EQ(loud.output.size(), internal::ResultReader::kMostOutputKept);
}

TEST(SweepFailure, DeadlockAndEndlessWorldAreStopped) {
  EXPECT_THAT(FailureOf([](const Observers&) { pause(); }, {.blocked = 1s}).message,
              HasSubstr("blocked"));
  const auto endless = [](const Observers& observers) { Dozing(1, observers, UINT64_MAX, 0, 0ms); };
  EXPECT_THAT(FailureOf(endless, {.stall = 200ms, .run = 600ms}).message, HasSubstr("endless run"));
}

Outcome HoldForEver(size_t bytes) {
  static std::string held;
  held.assign(bytes, 'x');
  pause();
  return {};
}

TEST(SweepMemory, ARunThatTakesOverHalfFailsAlone) {
  const Swept swept = SweepAll({.seeds = 3, .jobs = 1, .memory = 100 << 20},
                               [](uint64_t seed, const Observers& observers) {
                                 return seed == 2 ? HoldForEver(60 << 20) : Sound(seed, observers);
                               });
  EXPECT_THAT(swept.Seeds(), ElementsAre(1, 2, 3));
  ASSERT_EQ(swept.summary.failed, 1);
  EXPECT_EQ(swept.summary.failures[0].seed, 2);
  EXPECT_EQ(swept.summary.failures[0].ending, Ending::kOutOfMemory);
  EXPECT_EQ(FailureOf([](const Observers&) { throw std::bad_alloc(); }).ending,
            Ending::kOutOfMemory);
}

TEST(SweepMemory, WorkersThatTakeTooMuchTogetherBlameNoSeed) {
  SweepOptions options{.seeds = 3, .jobs = 3, .memory = 100 << 20};
  options.on_result = [](const SeedResult& result) { ADD_FAILURE() << result.message; };
  const auto swept =
      Sweep(options, [](uint64_t, const Observers&) { return HoldForEver(30 << 20); });
  EXPECT_TRUE(absl::IsResourceExhausted(swept.status())) << swept.status();
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a worker is left";
}

TEST(SweepMemory, WhatEarlierSeedsLeftFailsNoLaterOne) {
  const auto hoarding = [](uint64_t seed, const Observers& observers) {
    static std::vector<std::string> hoard;
    hoard.emplace_back(4 << 20, 'x');
    Spin(11ms);
    return Sound(seed, observers);
  };
  const Swept swept = SweepAll({.seeds = 60, .jobs = 2, .memory = 100 << 20}, hoarding);
  EXPECT_EQ(ToString(swept.summary), "60 of 60 seeds passed");
}

TEST(SweepFailure, EverySeedMayCrash) {
  const Swept swept = SweepAll({.seeds = 120, .jobs = 3},
                               [](uint64_t, const Observers&) -> Outcome { std::abort(); });
  EXPECT_EQ(swept.summary.failed, 120);
  EXPECT_EQ(swept.summary.failures.size(), SweepSummary::kMostFailuresKept);
  EXPECT_THAT(ToString(swept.summary), EndsWith("and 115 more"));
}

TEST(SweepFailure, WaitingForTheCpuIsNoEndlessLoop) {
  const auto starved = [](uint64_t, const Observers&) {
    std::this_thread::sleep_for(300ms);
    return Outcome{};
  };
  EXPECT_TRUE(SweepAll({.seeds = 1, .hang = {.stall = 100ms}}, starved).summary.passed());
}

TEST(Watchdog, GivesALongRunLongerForItsChecks) {
  internal::Watchdog watchdog({.stall = 10s});
  EXPECT_FALSE(watchdog.Check({.run = 1, .cpu = 5s}));
  EXPECT_FALSE(watchdog.Check({.run = 1, .heartbeat = 9, .cpu = 65s}));
  EXPECT_FALSE(watchdog.Check({.run = 1, .heartbeat = 9, .cpu = 135s}));
  EXPECT_TRUE(watchdog.Check({.run = 1, .heartbeat = 9, .cpu = 136s}));
}

TEST(Watchdog, DoesNotCountTheTimeThatItWasSuspended) {
  internal::Watchdog watchdog({});
  EXPECT_FALSE(watchdog.Check({.run = 1, .at = Instant(1s)}));
  EXPECT_FALSE(watchdog.Check({.run = 1, .at = Instant(8h)}));
}

TEST(ResultReader, TakesFramesInAnyPieces) {
  const std::string stream =
      "before" + internal::EncodeResult({.seed = 4, .message = "why", .payload = "bytes"}) +
      "after";
  internal::ResultReader reader;
  std::vector<SeedResult> results;
  for (const char& byte : stream) {
    reader.Append({&byte, 1});
    if (const auto result = reader.Next()) results.push_back(*result);
  }
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].output + results[0].message + results[0].payload, "beforewhybytes");
  EXPECT_EQ(reader.Unclaimed(), "after");
}

TEST(SweepRepeat, SampleComesFromTheSeedAlone) {
  const auto caught = [](uint64_t first_seed, uint64_t seeds, unsigned jobs) {
    uint64_t calls = 0;
    const Swept swept = SweepAll({.first_seed = first_seed, .seeds = seeds, .jobs = jobs},
                                 [&](uint64_t, const Observers&) { return Outcome{++calls}; });
    EXPECT_EQ(swept.summary.repeated, swept.summary.failed);
    EXPECT_EQ(swept.results.at(0).ending, Ending::kNondeterministic);
    std::vector<uint64_t> later;
    for (const SeedResult& result : swept.results) {
      if (!result.passed() && result.seed > 1000) later.push_back(result.seed);
    }
    return later;
  };
  const std::vector<uint64_t> sample = caught(1, 6000, 1);
  EXPECT_NEAR(sample.size(), 100, 30);
  EXPECT_EQ(sample, caught(1000, 5001, 3));
}

// The message for a program whose sleep number `odd_one` lasts `extra(call)` longer.
std::string Divergence(uint64_t sleeps, uint64_t odd_one, Duration (*extra)(int call)) {
  int calls = 0;
  const Swept swept = SweepAll({.seeds = 1}, [&](uint64_t seed, const Observers& observers) {
    return Dozing(seed, observers, sleeps, odd_one, extra(calls++));
  });
  EXPECT_EQ(swept.results.at(0).ending, Ending::kNondeterministic);
  return swept.results.at(0).message;
}

// How the message must name the first event that such a sleep changes.
std::string FirstChange(uint64_t sleeps, uint64_t odd_one) {
  std::array<std::vector<TraceEvent>, 2> traces;
  for (const int call : {0, 1}) {
    const auto keep = [&](const TraceEvent& event) { traces.at(call).push_back(event); };
    Dozing(1, {.trace = keep}, sleeps, odd_one, call * 1s);
  }
  const auto event = std::ranges::mismatch(traces[0], traces[1]).in1;
  return fmt::format("event {} is the first that differs: [at ", event - traces[0].begin() + 1);
}

TEST(SweepRepeat, ShowsTheFirstEventThatDiffers) {
  const auto leaky = [](int call) -> Duration { return call * 1s; };
  const auto lazy = [](int call) -> Duration { return call == 0 ? 1s : 0s; };
  EXPECT_THAT(Divergence(20, 7, leaky), HasSubstr(FirstChange(20, 7)));
  EXPECT_THAT(Divergence(20, 7, lazy), HasSubstr(FirstChange(20, 7)));
  EXPECT_THAT(Divergence(200'000, 150'000, leaky), HasSubstr(FirstChange(200'000, 150'000)));
  EXPECT_THAT(Divergence(200'000, 150'000, lazy), HasSubstr("between events 147457 and 151552"));
}

TEST(SweepRepeat, CatchesAVerdictOrACrashThatComesOnlyOnce) {
  int calls = 0;
  const auto moody = [&](uint64_t seed, const Observers& observers) {
    return Outcome{Sound(seed, observers).digest, calls++ == 0 ? "" : "tired"};
  };
  EXPECT_THAT(SweepAll({.seeds = 1}, moody).results.at(0).message,
              AllOf(HasSubstr("first passed, then failed (tired)"), HasSubstr("outside")));
  const auto brittle = [&](uint64_t, const Observers&) {
    HOTFIRE_ASSERT(calls++ == 0);
    return Outcome{};
  };
  EXPECT_THAT(SweepAll({.seeds = 1}, brittle).results.at(0).message, HasSubstr("ran again"));
}

TEST(SweepEnd, CancelledIsNoPass) {
  bool seen = false;
  const auto summary = Sweep(
      {.on_result = [&](const SeedResult&) { seen = true; }, .cancelled = [&] { return seen; }},
      [](uint64_t seed, const Observers&) {
        if (seed > 1) pause();
        return Outcome{};
      });
  EXPECT_EQ(ToString(*summary), "cancelled; 0 of 1 seeds failed");
  EXPECT_FALSE(summary->passed());
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(SweepEnd, WorkersDieWithTheirParent) {
  for (const int signal : {SIGINT, SIGKILL}) {
    // The pipe hangs up once every process that inherited it is gone.
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const pid_t parent = fork();
    ASSERT_GE(parent, 0);
    if (parent == 0) {
      std::signal(SIGINT, SIG_DFL);
      const auto stuck = [&](uint64_t, const Observers&) {
        if (write(ends[1], "x", 1) == 1) sleep(60);
        return Outcome{};
      };
      _exit(Sweep({.jobs = 2}, stuck).ok() ? 0 : 1);
    }
    close(ends[1]);
    char byte = 0;
    for (int worker = 0; worker < 2; ++worker) ASSERT_EQ(read(ends[0], &byte, 1), 1);
    kill(parent, signal);
    int status = 0;
    waitpid(parent, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status));
    pollfd hangup{.fd = ends[0], .events = 0, .revents = 0};
    EXPECT_EQ(poll(&hangup, 1, 30'000), 1);
    close(ends[0]);
  }
}

}  // namespace
}  // namespace hotfire::sim
