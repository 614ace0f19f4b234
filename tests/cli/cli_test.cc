// The program, end to end. One file, because GoogleTest and JSON are slow to compile.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "hotfire/tests/cli/harness.h"

namespace hotfire::cli {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view kRequireNoLoss = "require: [no-loss]\n";

// The master suffers `fault` while its only consumer is away.
std::string Away(std::string_view fault, std::string_view flush, std::string_view more = "") {
  return fmt::format(R"(cluster:
  nameservers: 2
  replicas: 2
  config:
    flushDiskType: {}
topics:
  orders: {{queues: 4}}
producers:
  shop: {{topic: orders, count: 2, rate: 50/s, size: 256B}}
consumers:
  billing: {{topic: orders, count: 1, from: first}}
duration: 20s
steps:
  - {{at: 0s, stop: billing-0}}
  - {{at: 8400ms, {}: broker-a-0, for: 3s}}
  - {{at: 15s, start: billing-0}}
{})",
                     flush, fault, more);
}

std::string Calm(std::string_view more = "") {
  return "topics: {orders: {queues: 2}}\nduration: 5s\n" + std::string(more);
}

std::string Text(const Json& json) { return json.get<std::string>(); }
uint64_t Number(const Json& json) { return json.get<uint64_t>(); }
uint64_t Digest(const Json& json) { return std::stoull(Text(json.at("digest")), nullptr, 16); }
uint64_t Count(const Json& scenario, const char* name) {
  return Number(scenario.at("counts").at(name));
}

TEST_F(Cli, PowerLossUnderAsyncFlushLosesMessagesAndSaysHow) {
  Write("away.yaml", Away("power-loss", "ASYNC_FLUSH", kRequireNoLoss));
  const Exit run = Hotfire("run away.yaml --seeds 8 --no-shrink");
  ASSERT_EQ(run.status, 1) << run.out << run.err;
  const Json scenario = Json::parse(Read("hotfire-out/summary.json")).at("scenarios").at(0);
  EXPECT_GT(Count(scenario, "lost"), 0);
  EXPECT_EQ(Number(scenario.at("failed")), scenario.at("failures").size());

  const Json& failure = scenario.at("failures").at(0);
  EXPECT_EQ(Text(failure.at("invariant")), "no-loss");
  EXPECT_THAT(Text(failure.at("cause")), HasSubstr("broker-a-0"));
  EXPECT_THAT(run.out, StartsWith("FAIL away: "));
  EXPECT_THAT(run.out, HasSubstr(fmt::format("seeds: {}", Number(failure.at("seed")))));
  for (const char* key : {"invariant", "what", "cause", "repro", "replay"}) {
    EXPECT_FALSE(Text(failure.at(key)).empty()) << key;
    EXPECT_THAT(run.out, HasSubstr(Text(failure.at(key))));
  }
}

TEST_F(Cli, AnIsolatedMasterLosesMessagesAndTheReportSaysHow) {
  const Exit run = Hotfire("run isolated-master --seeds 2 --require no-loss --no-shrink");
  ASSERT_EQ(run.status, 1) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("broker-a-1 was elected at"));
  EXPECT_THAT(run.out, HasSubstr("without allAckInSyncStateSet"));
}

TEST_F(Cli, AnOutageLastsUntilTheBrokerIsBack) {
  Write("down.yaml", Calm("steps: [{at: 1s, kill: broker-a-0, for: 2s}]"));
  const Exit one = Hotfire("replay down.yaml --seed 1 --json");
  const Json outage = one.json().at("scenarios").at(0).at("outages").at(0);
  EXPECT_EQ(outage.at("at_seconds").get<double>(), 1);
  EXPECT_NEAR(outage.at("longest_seconds").get<double>(), 2.1, 0.1);
  EXPECT_THAT(one.err, HasSubstr("s after kill broker-a-0 at 1.000s"));
  EXPECT_THAT(Hotfire("run down.yaml --seeds 3").out, HasSubstr("kill broker-a-0: mean 2."));
}

TEST_F(Cli, KillLosesNothingAndNorDoesPowerLossUnderSyncFlush) {
  Write("safe/kill-async.yaml", Away("kill", "ASYNC_FLUSH", kRequireNoLoss));
  Write("safe/kill-sync.yaml", Away("kill", "SYNC_FLUSH", kRequireNoLoss));
  Write("safe/power-loss-sync.yaml", Away("power-loss", "SYNC_FLUSH", kRequireNoLoss));
  const Exit run = Hotfire("run safe --seeds 8 --json");
  ASSERT_EQ(run.status, 0) << run.err;
  const Json scenarios = run.json().at("scenarios");
  ASSERT_EQ(scenarios.size(), 3);
  for (const Json& scenario : scenarios) {
    SCOPED_TRACE(Text(scenario.at("name")));
    EXPECT_EQ(Count(scenario, "lost"), 0);
    EXPECT_GE(Count(scenario, "faults"), 8);
    EXPECT_GT(Count(scenario, "acked"), 8 * 500);
    EXPECT_GE(Count(scenario, "consumed"), Count(scenario, "acked"));
  }
}

TEST_F(Cli, LossIsExcusedUntilRequiredAndGoesWithSyncFlush) {
  Write("away.yaml", Away("power-loss", "ASYNC_FLUSH"));
  const Exit excused = Hotfire("run away.yaml --seeds 8 --json");
  ASSERT_EQ(excused.status, 0) << excused.err;
  EXPECT_GT(Count(excused.scenario(), "lost"), 0);
  EXPECT_THAT(excused.err, ContainsRegex("unflushed-tail [0-9,]+: a power loss"));

  const Exit required = Hotfire("run away.yaml --seeds 8 --json --require no-loss");
  EXPECT_EQ(required.status, 1) << required.err;
  EXPECT_EQ(Digest(required.scenario()), Digest(excused.scenario()));
  // The repro file carries the option.
  EXPECT_EQ(Shell(Text(required.scenario().at("failures").at(0).at("replay"))).status, 1);

  const Exit synced =
      Hotfire("run away.yaml --seeds 8 --require no-loss --set flushDiskType=SYNC_FLUSH");
  EXPECT_EQ(synced.status, 0) << synced.out << synced.err;
}

TEST_F(Cli, RequiringNoLossOfAFullDiskNamesTheCleanupPassAndItsMessages) {
  const Exit excused = Hotfire("run disk-full-cleanup --seed 1 --json");
  ASSERT_EQ(excused.status, 0) << excused.err;

  const Exit run = Hotfire("run disk-full-cleanup --seed 1 --require no-loss --no-shrink");
  ASSERT_EQ(run.status, 1) << run.out << run.err;
  EXPECT_THAT(run.out, ContainsRegex("billing never consumed message [0-9]+ from shop-0"));
  EXPECT_THAT(run.out,
              HasSubstr(fmt::format("(and {} more)", Count(excused.scenario(), "lost") - 1)));
  EXPECT_THAT(run.out,
              ContainsRegex("the cleanup pass of broker-a-0 at 60[.0-9]*s took [0-9]+ "
                            "messages, from 0 to [0-9]+, since its disk was over 85% full"));
  EXPECT_THAT(run.out, HasSubstr("55.000s  fill-disk: broker-a-0"));

  const Exit kept = Hotfire(
      "run disk-full-cleanup --seed 1 --require no-loss --set cleanFileForciblyEnable=false");
  EXPECT_EQ(kept.status, 0) << kept.out << kept.err;
}

TEST_F(Cli, ReplayGivesTheSameDigestAndVerdict) {
  Write("away.yaml", Away("power-loss", "ASYNC_FLUSH", kRequireNoLoss));
  const Exit run = Hotfire("run away.yaml --seeds 8 --json --out \"it's \\$here\"");
  const Json failure = run.scenario().at("failures").back();
  const std::string seed = std::to_string(Number(failure.at("seed")));
  const std::string repro = Quoted(Text(failure.at("repro")));
  for (const Exit& again :
       {Shell(Text(failure.at("replay")) + " --json"), Hotfire("replay --json --trace " + repro),
        Hotfire("replay away.yaml --json --seed " + seed), Hotfire("run --json " + repro),
        Hotfire("run away.yaml --json --seed " + seed)}) {
    ASSERT_EQ(again.status, 1) << again.err;
    const Json scenario = again.scenario();
    EXPECT_EQ(Number(scenario.at("runs")), 1);
    EXPECT_EQ(Digest(scenario), Digest(failure));
    EXPECT_EQ(scenario.at("failures").at(0).at("violations").dump(),
              failure.at("violations").dump());
  }
  const Exit mended = Hotfire("replay --set flushDiskType=SYNC_FLUSH " + repro);
  EXPECT_EQ(mended.status, 0) << mended.out << mended.err;
}

TEST_F(Cli, EditedReproIsFlaggedAndNeverOverwritten) {
  Write("away.yaml", Away("power-loss", "ASYNC_FLUSH", kRequireNoLoss));
  const auto sweep = [&] {
    return Text(
        Hotfire("run away.yaml --seeds 8 --json --no-shrink").scenario()["failures"][0]["repro"]);
  };
  const std::string repro = sweep();
  std::string edited = Read(repro);
  edited.replace(edited.find("duration: 20s"), 13, "duration: 21s");
  Write(repro, edited);
  EXPECT_THAT(Hotfire("replay " + repro).out, HasSubstr("the digest no longer matches"));
  EXPECT_NE(sweep(), repro);
  EXPECT_EQ(Read(repro), edited);
}

TEST_F(Cli, ReplayTracesAndStopsEarlyWithoutJudging) {
  Write("away.yaml", Away("power-loss", "ASYNC_FLUSH", kRequireNoLoss));
  const Exit replay = Hotfire("replay away.yaml --seed 1 --until 10s --trace");
  EXPECT_EQ(replay.status, 0) << replay.err;
  EXPECT_THAT(replay.out, HasSubstr(" 8.400000 broker-a-0 "));
  EXPECT_THAT(replay.out, Not(HasSubstr(" 11.400000 broker-a-0 ")));
  EXPECT_THAT(replay.out, HasSubstr("STOPPED away: seed 1 until 10s, not judged"));
}

TEST_F(Cli, DigestFollowsTheSeedsAndNotTheJobs) {
  Write("away.yaml", Away("power-loss", "ASYNC_FLUSH"));
  const Json one = Hotfire("run away.yaml --seeds 6 --jobs 1 --json").scenario();
  const Json two = Hotfire("run away.yaml --seeds 6 --jobs 2 --json").scenario();
  const Json later = Hotfire("run away.yaml --seeds 6 --seed 2 --json").scenario();
  EXPECT_EQ(Digest(one), Digest(two));
  EXPECT_EQ(one.at("counts").dump(), two.at("counts").dump());
  EXPECT_NE(Digest(one), Digest(later));
}

TEST_F(Cli, ShardsAddUpToTheWholeSweep) {
  Write("calm.yaml", Calm());
  const Json whole = Hotfire("run calm.yaml --seeds 5 --json").scenario();
  const Json first = Hotfire("run calm.yaml --seeds 5 --json --shard 0/2").scenario();
  const Json second = Hotfire("run calm.yaml --seeds 5 --json --shard 1/2").scenario();
  EXPECT_EQ(Number(first.at("runs")), 3);
  EXPECT_EQ(Number(second.at("runs")), 2);
  EXPECT_EQ(Digest(first) + Digest(second), Digest(whole));
  EXPECT_EQ(Count(first, "acked") + Count(second, "acked"), Count(whole, "acked"));
}

TEST_F(Cli, ExpectBindsTheMeanOfAWholeSweepOnly) {
  Write("calm.yaml", Calm("expect: {acked: '>10', lost: '=0', excused.bit-flip: '<1'}"));
  const Exit met = Hotfire("run calm.yaml --seeds 3 --json");
  EXPECT_EQ(met.status, 0) << met.err;

  // The total passes this bound, and the mean does not.
  const uint64_t bound = Count(met.scenario(), "acked") / 2;
  Write("calm.yaml", Calm(fmt::format("expect: {{acked: '>{}'}}", bound)));
  const Exit unmet = Hotfire("run calm.yaml --seeds 3");
  EXPECT_EQ(unmet.status, 1);
  EXPECT_THAT(unmet.out, HasSubstr(fmt::format("expect unmet  acked >{};", bound)));
  EXPECT_EQ(Hotfire("run calm.yaml --seed 1").status, 0);
  EXPECT_EQ(Hotfire("run calm.yaml --seeds 4 --shard 1/2").status, 0);
}

TEST_F(Cli, JsonIsTheSummaryInTheOutFolder) {
  Write("calm.yaml", Calm());
  const Exit run = Hotfire("run calm.yaml --seeds 2 --json --out deep/down");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.out, Read("deep/down/summary.json"));
  EXPECT_FALSE(exists(PathOf("hotfire-out")));
  EXPECT_THAT(run.err, ContainsRegex("calm: [0-2] of 2 seeds, 0 failed"));
  EXPECT_EQ(Number(run.json().at("format")), 1);
  const Json scenario = run.scenario();
  EXPECT_EQ(Text(scenario.at("name")), "calm");
  EXPECT_GE(scenario.at("simulated_seconds").get<double>(), 10);
  EXPECT_GT(scenario.at("cpu_seconds").get<double>(), 0);
  EXPECT_GT(Number(scenario.at("events")), 0);
  EXPECT_EQ(scenario.at("failures").dump(), "[]");
}

TEST_F(Cli, SweepIsOfAHundredSeedsUnlessTimeEndsIt) {
  Write("calm.yaml", Calm());
  EXPECT_EQ(Number(Hotfire("run calm.yaml --json").scenario().at("runs")), 100);
  const Exit timed = Hotfire("run calm.yaml --for 100ms --json");
  EXPECT_EQ(timed.status, 0) << timed.err;
  EXPECT_GE(Number(timed.scenario().at("runs")), 1);
}

TEST_F(Cli, InterruptedSweepIsUnfinished) {
  Write("calm.yaml", Calm());
  // The first summary is written once signals are caught.
  const Exit run = Shell(fmt::format(
      "({} run calm.yaml --for 1m & while [ ! -f hotfire-out/summary.json ] && kill -0 $!; "
      "do sleep 0.01; done; kill $!; wait $!)",
      Quoted(HOTFIRE_PROGRAM)));
  EXPECT_EQ(run.status, 3) << run.err;
  EXPECT_THAT(run.out, StartsWith("STOPPED calm"));
  EXPECT_FALSE(Json::parse(Read("hotfire-out/summary.json")).at("passed").get<bool>());
}

TEST_F(Cli, ALossThatMeetsNoFrameIsNamed) {
  Write("calm.yaml", Calm("steps: [{lose-request: send}, {lose-request: lock}]"));
  const Exit run = Hotfire("run calm.yaml --seeds 2 --json");
  ASSERT_EQ(run.status, 0) << run.err;
  const Json scenario = run.scenario();
  ASSERT_EQ(scenario.at("unfired_steps").size(), 1);
  EXPECT_EQ(Number(scenario.at("unfired_steps").at(0).at("step")), 2);
  EXPECT_EQ(Number(scenario.at("counts").at("faults")), 2);
}

TEST_F(Cli, SilentProbesAndStepsAreNamed) {
  std::string point;
  const Json lists = Hotfire("list fault-points --json").json();
  for (const Json& entry : lists.at("fault_points")) {
    if (Text(entry.at("name")).starts_with("store.")) point = Text(entry.at("name"));
  }
  Write("calm.yaml", Calm("steps: [{when: " + point + ", nth: 100000, kill: broker-a-0}]"));
  const Exit run = Hotfire("run calm.yaml --seeds 2 --json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("(kill when " + point + ", nth 100000) never fired in 2 of 2"));
  EXPECT_THAT(Read("hotfire-out/junit.xml"), HasSubstr("warning: step 1 (kill when"));
  const Json scenario = run.scenario();
  EXPECT_EQ(Number(scenario.at("unfired_steps").at(0).at("step")), 1);
  int silent = 0;
  for (const auto& [name, hits] : scenario.at("probes").items()) {
    if (Number(hits) > 0) continue;
    ++silent;
    EXPECT_THAT(run.err, HasSubstr(name));
  }
  EXPECT_GT(silent, 0);
}

TEST_F(Cli, LibraryScenariosAreListedAndRunByName) {
  const Exit list = Hotfire("list");
  EXPECT_EQ(list.status, 0);
  for (const char* name : {"broker-crash", "wipe-disk", "fault-points:", "no-loss"}) {
    EXPECT_THAT(list.out, HasSubstr(name));
  }
  const Exit run = Hotfire("run broker-crash power-loss --seed 1");
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("PASS all 2 scenarios"));
}

TEST_F(Cli, MalformedScenarioGivesFileLineAndCauseBeforeAnyRun) {
  Write("calm.yaml", Calm());
  for (const auto& [line, cause] : {std::pair{"chaso: all", "did you mean 'chaos'?"},
                                    {"steps: [{at: soon, kill: broker-a-0}]", "'soon'"},
                                    {"steps: [{at: 1s, kill: broker-z-0}]", "'broker-z-0'"},
                                    {"require: no-los", "did you mean 'no-loss'?"}}) {
    Write("bad.yaml", Calm(line));
    const Exit run = Hotfire("run calm.yaml bad.yaml --json");
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, StartsWith("hotfire: bad.yaml:3: "));
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_EQ(run.out, "");
  }
  EXPECT_FALSE(exists(PathOf("hotfire-out")));
}

TEST_F(Cli, HelpIsAlsoACommand) {
  EXPECT_THAT(Hotfire("help").out, HasSubstr("Subcommands:"));
  const Exit help = Hotfire("help run");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--seeds COUNT"));
}

TEST_F(Cli, AFilterThatTakesNoTagThatIsSentGetsANote) {
  for (const auto& [filter, is_idle] :
       {std::pair{"a | b", true}, {"c", true}, {"c || b", false}, {"*", false}}) {
    Write("tags.yaml", fmt::format(R"(topics: [orders]
duration: 1s
producers: {{shop: {{tags: [a, b]}}}}
consumers: {{billing: {{filter: "{}"}}}})",
                                   filter));
    const Exit run = Hotfire("run tags.yaml --seed 1 --json");
    EXPECT_EQ(Number(run.scenario().at("counts").at("consumed")) == 0, is_idle) << filter;
    EXPECT_EQ(run.err.find("takes no tag that is sent") != std::string::npos, is_idle) << filter;
  }
}

TEST_F(Cli, BadCommandLineNamesItsCause) {
  Write("calm.yaml", Calm());
  Write("repro.yaml", Calm("seed: 4"));
  for (const auto& [arguments, cause] :
       {std::pair{"", "Usage"},
        {"rnu calm.yaml", "did you mean 'run'?"},
        {"run", "SCENARIO is required"},
        {"run broker-crsh", "did you mean 'broker-crash'?"},
        {"run calm", "did you mean 'calm.yaml'?"},
        {"run calm.yaml --sedes 3", "did you mean '--seeds'?"},
        {"run calm.yaml --seeds 0", "--seeds: it must be at least 1"},
        {"run calm.yaml --seed -1", "--seed: "},
        {"run calm.yaml --seed 18446744073709551615 --seeds 2", "past the largest"},
        {"run calm.yaml --jobs 0", "--jobs: '0'"},
        {"run calm.yaml --for 10", "--for: '10'"},
        {"run calm.yaml --shard 2/2", "--shard: '2/2'"},
        {"run calm.yaml --shard 3/4 --seeds 2", "more shards than seeds"},
        {"run calm.yaml --set flushDiskType", "--set: expected KEY=VALUE"},
        {"run calm.yaml --set flushDiskTyp=SYNC_FLUSH", "did you mean 'flushDiskType'?"},
        {"run calm.yaml --set flushDiskType=SOON", "SYNC_FLUSH"},
        {"run calm.yaml --require no-los", "did you mean 'no-loss'?"},
        {"run calm.yaml --out calm.yaml", "cannot write calm.yaml/summary.json"},
        {"run calm.yaml --out --json", "'--json' looks like an option"},
        {"replay calm.yaml", "choose a run with --seed N"},
        {"replay repro.yaml --seed 5", "the repro file of seed 4"},
        {"replay calm.yaml repro.yaml", "replay takes one scenario"},
        {"list step", "did you mean 'steps'?"}}) {
    SCOPED_TRACE(arguments);
    const Exit run = Hotfire(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_EQ(run.out, "");
  }
}

TEST_F(Cli, MishapIsTheFailureOfItsSeedAndTheSweepGoesOn) {
  for (const auto& [mishap, words] : {std::pair{"crash", R"(mishap != "crash")"},
                                      {"exception", "out of cheese"},
                                      {"nondeterminism", "is the first that differs"}}) {
    SCOPED_TRACE(mishap);
    Write("odd.yaml", fmt::format("topics: {{{}: {{queues: 1}}}}", mishap));
    const Exit run = Hotfire("run odd.yaml --seed 3 --seeds 4 --json", MISBEHAVING_PROGRAM);
    ASSERT_EQ(run.status, 1) << run.err;
    EXPECT_THAT(run.err, HasSubstr("1 of 4 seeds failed"));
    EXPECT_THAT(run.err, HasSubstr(words));
    const Json failure = run.scenario().at("failures").at(0);
    EXPECT_EQ(Number(failure.at("seed")), 3);
    EXPECT_EQ(Text(failure.at("invariant")), mishap);

    const Exit replay = Shell("ulimit -c 0 && " + Text(failure.at("replay")));
    EXPECT_NE(replay.status, 0);
    EXPECT_THAT(replay.out + replay.err, HasSubstr(words));
  }
}

}  // namespace
}  // namespace hotfire::cli
