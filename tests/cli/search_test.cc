// Findings, shrinking, shards, resuming and nearby seeds, end to end.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <regex>

#include "hotfire/reports/grouping.h"
#include "hotfire/tests/cli/harness.h"

namespace hotfire::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

// Only the power loss matters.
constexpr std::string_view kNoisy = R"(cluster:
  nameservers: 2
  groups: 2
  config: {flushIntervalCommitLog: 400}
topics: [orders, alerts]
duration: 8s
steps:
  - {at: 0s, stop: orders-consumer-0}
  - {at: 0s, stop: alerts-consumer-0}
  - {at: 1s, kill: namesrv-1, for: 2s}
  - {at: 2s, pause: alerts-producer-0, for: 1s}
  - {at: 4.3s, power-loss: broker-b-0, for: 1s}
  - {at: 6s, lose-reply: send}
  - {when: store.appended, nth: 100000, kill: broker-a-0}
chaos: [reset-connections, kill]
require: [no-loss, not-early]
)";

// About one seed in three loses its only message.
constexpr std::string_view kChancy = R"(topics: {orders: {queues: 1}}
producers: {shop: {rate: 1/s, messages: 1}}
duration: 2s
steps: [{at: 0s, stop: orders-consumer-0}, {at: 1s, power-loss: broker-a-0}]
require: [no-loss]
)";

std::string Text(const Json& json) { return json.get<std::string>(); }
uint64_t Number(const Json& json) { return json.get<uint64_t>(); }

// All of a summary but what differs between machines.
std::string Result(const Exit& exit) {
  return std::regex_replace(exit.out, std::regex("\"cpu_seconds\".*"), "");
}

TEST(Grouping, NumbersNamesAndTheFaultThatStruckDoNotSplitACause) {
  const std::vector<std::string> names = {"billing", "audit", "broker-a", "broker-b"};
  const auto shape = [&](const char* what, const char* cause) {
    return reports::ShapeOf({"no-loss", what, cause}, names);
  };
  const std::string one = shape("billing missed message 7, at 1.5s on broker-a",
                                "broker-a-0 was killed at 3s, by when it was due to be flushed");
  EXPECT_EQ(one, "_ missed message _, at _ on _; by when it was due to be flushed");
  EXPECT_EQ(one, shape("audit missed message 812, at 2m on broker-b",
                       "broker-b-1 lost power at 9s, by when it was due to be flushed"));
  EXPECT_NE(one, shape("billing missed message 7, at 1.5s on broker-a", "it was never written"));
  EXPECT_NE(shape("aborted: log.cc:10: assertion failed: ok", ""),
            shape("aborted: log.cc:20: assertion failed: ok", ""));
}

TEST(Grouping, WhatNoFaultExplainsHasTheSameCauseOnlyForTheSameGroupsAndTopics) {
  const std::vector<std::string> names = {"billing", "audit", "orders"};
  const auto same = [&](const char* what, const char* cause) {
    reports::Problem original{"no-loss", "billing missed message 7 of orders/0", cause};
    reports::Problem other{"no-loss", what, cause};
    original.shape = ShapeOf(original, names);
    other.shape = ShapeOf(other, names);
    return HasSameCause(original, other, names);
  };
  const char* const unexplained = "it is still in the log, and no fault explains it";
  EXPECT_TRUE(same("billing missed message 1 of orders/3", unexplained));
  EXPECT_FALSE(same("audit missed message 7 of orders/0", unexplained));
  EXPECT_TRUE(same("audit missed message 7 of orders/0", "it was never written"));
  EXPECT_FALSE(same("billing repeated message 7 of orders/0", "it was never written"));
}

TEST(Grouping, AFailureCountsUnderItsCommonestSymptomButNotUnderWhatIsRequired) {
  const reports::Problem loss{"no-loss", "lost", "no fault explains it"};
  const reports::Problem gap{"dense-offsets", "a gap", "no fault explains it"};
  const reports::Problem stall{"progress", "stalled", "no fault explains it"};
  const reports::Problem required{"order", "late", "resized", 1, {}, model::Excuse::kQueuesChanged};
  const std::vector<reports::Failure> failures = {{1, {}, {loss, gap, stall}},
                                                  {2, {}, {loss, required}},
                                                  {3, {}, {gap, stall, required}},
                                                  {4, {}, {gap, stall, required}},
                                                  {5, {}, {required}}};
  std::vector<std::string> findings;
  for (const auto& finding : GroupByCause(failures)) {
    findings.push_back(
        fmt::format("{} {} {}", finding.invariant, Json(finding.seeds).dump(), finding.example));
  }
  EXPECT_THAT(findings,
              testing::ElementsAre("no-loss [2] 1", "dense-offsets [1,3,4] 2", "order [5] 4"));
}

TEST_F(Cli, ManyBadSeedsAreOneFindingWhoseShrunkReproReplays) {
  Write("noisy.yaml", kNoisy);
  const Exit run = Hotfire("run noisy.yaml --seeds 20 --json");
  ASSERT_EQ(run.status, 1) << run.err;
  const Json scenario = run.scenario();
  ASSERT_EQ(scenario.at("findings").size(), 1);
  const Json& finding = scenario.at("findings").at(0);
  EXPECT_GT(Number(finding.at("count")), 1);
  EXPECT_EQ(finding.at("seeds").size(), scenario.at("failures").size());
  const Json& shrunk = finding.at("shrunk");
  EXPECT_LE(Number(shrunk.at("faults")), 2);
  EXPECT_EQ(Number(shrunk.at("nodes")), 4);
  EXPECT_LT(Number(shrunk.at("messages")), Number(shrunk.at("from").at("messages")) / 4);
  EXPECT_THAT(Read(Text(shrunk.at("repro"))), HasSubstr("power-loss: broker-a-0"));
  EXPECT_THAT(Read(Text(shrunk.at("repro"))), HasSubstr("require: [no-loss]\n"));

  const Exit replay = Shell(Text(shrunk.at("replay")) + " --json");
  ASSERT_EQ(replay.status, 1) << replay.err;
  EXPECT_TRUE(replay.scenario().at("digest_matches").get<bool>());
  EXPECT_EQ(Text(replay.scenario().at("findings").at(0).at("cause")), Text(finding.at("cause")));
}

TEST_F(Cli, ShrinkNamesTheSmallFileAndDoesNotDependOnTheJobs) {
  Write("noisy.yaml", kNoisy);
  const Json found = Hotfire("run noisy.yaml --fail-fast --no-shrink --json").scenario();
  ASSERT_EQ(found.at("failures").size(), 1);
  EXPECT_EQ(Number(found.at("runs")), Number(found.at("failures").at(0).at("seed")));
  EXPECT_FALSE(found.at("findings").at(0).contains("shrunk"));

  const std::string repro = Text(found.at("failures").at(0).at("repro"));
  const Exit one = Hotfire("shrink --runs 150 --jobs 1 --json " + repro);
  ASSERT_EQ(one.status, 1) << one.err;
  EXPECT_EQ(Result(one), Result(Hotfire("shrink --runs 150 --jobs 3 --json " + repro)));
  const std::string small = Text(one.scenario().at("failures").at(0).at("repro"));
  EXPECT_LT(Read(small).size(), Read(repro).size() * 2 / 3);
  EXPECT_EQ(Hotfire("replay " + small).status, 1);

  const Exit mended = Hotfire("shrink --set flushDiskType=SYNC_FLUSH " + repro);
  EXPECT_EQ(mended.status, 0);
  EXPECT_THAT(mended.out, HasSubstr("nothing to shrink"));
  EXPECT_THAT(Hotfire("shrink noisy.yaml").err, HasSubstr("choose a run with --seed N"));
}

TEST_F(Cli, MishapsShrinkToo) {
  for (const char* mishap : {"crash", "exception", "nondeterminism"}) {
    Write("odd.yaml", fmt::format("topics: [{}, other]\nchaos: all", mishap));
    const Exit shrink = Hotfire("shrink odd.yaml --seed 3 --json", MISBEHAVING_PROGRAM);
    ASSERT_EQ(shrink.status, 1) << shrink.err;
    const Json shrunk = shrink.scenario().at("findings").at(0).at("shrunk");
    EXPECT_EQ(Text(shrunk.at("invariant")), mishap);
    EXPECT_EQ(Number(shrunk.at("faults")), 0);
    EXPECT_EQ(Number(shrunk.at("nodes")), 2);
  }
}

TEST_F(Cli, AReproThatPassesWithAChangedDigestIsTriedOnNearbySeeds) {
  Write("chancy.yaml", kChancy);
  const Json sweep = Hotfire("run chancy.yaml --seeds 40 --no-shrink --json").scenario();
  const auto bad = sweep.at("findings").at(0).at("seeds").get<std::vector<uint64_t>>();
  const auto gap = std::ranges::adjacent_find(bad, [](auto a, auto b) { return b > a + 1; });
  ASSERT_NE(gap, bad.end());
  const std::string lucky = fmt::format("{}seed: {}\n", kChancy, gap[0] + 1);
  Write("suite/old.yaml", lucky + "digest: '1234'\n");
  for (const char* command : {"run suite", "replay suite/old.yaml"}) {
    const Exit again = Hotfire(fmt::format("{} --json", command));
    ASSERT_EQ(again.status, 1) << command << again.err;
    EXPECT_THAT(again.err, HasSubstr("the digest no longer matches"));
    const Json failure = again.scenario().at("failures").at(0);
    EXPECT_EQ(Number(failure.at("seed")), gap[1]);
    EXPECT_EQ(Shell(Text(failure.at("replay")) + " --nearby 0").status, 1);
    EXPECT_EQ(Hotfire(fmt::format("{} --nearby 0", command)).status, 0);
  }
  Write("suite/old.yaml", lucky + "digest: '1234'\ncluster: {config: {flushDiskType: SYNC_FLUSH}}");
  const Exit mended = Hotfire("run suite --json");
  EXPECT_EQ(mended.status, 0) << mended.err;
  EXPECT_EQ(Number(mended.scenario().at("nearby_seeds")), 50);
  Write("suite/old.yaml", lucky);
  EXPECT_EQ(Hotfire("run suite").status, 0);
}

TEST_F(Cli, ReproFilesOfOneScenarioAreToldApartByTheirPaths) {
  const std::string repro = "scenario: same\ntopics: [orders]\nduration: 2s\nseed: 1\n";
  Write("suite/good.yaml", repro);
  Write("suite/bad.yaml", repro + R"(require: no-loss
steps: [{stop: orders-consumer-0}, {at: 1s, wipe-disk: broker-a-0}])");
  ASSERT_EQ(Hotfire("run suite --shard 0/1 --no-shrink --out shard").status, 1);
  for (const char* command : {"run suite --no-shrink --json", "merge shard --json"}) {
    const Exit run = Hotfire(command);
    EXPECT_THAT(run.err, HasSubstr("PASS suite/good.yaml: seed 1 passed"));
    EXPECT_THAT(run.err, HasSubstr("FAIL 1 of 2 scenarios: suite/bad.yaml\n"));
    EXPECT_THAT(Read("hotfire-out/junit.xml"), HasSubstr("name=\"suite/bad.yaml\""));
    EXPECT_EQ(Text(run.scenario().at("name")), "same");
    EXPECT_EQ(Text(run.scenario().at("file")), "suite/bad.yaml");
  }
}

TEST_F(Cli, MergeGivesTheResultOfOneMachine) {
  Write("in/noisy.yaml", kNoisy);
  Write("in/repro.yaml", "topics: [orders]\nduration: 2s\nseed: 9");
  Write("in/unmet.yaml", "topics: [orders]\nduration: 2s\nexpect: {acked: '>1000'}");
  const std::string sweep = "run in --seed 5 --seeds 11 --json";
  const Exit single = Hotfire(sweep);
  ASSERT_EQ(single.status, 1) << single.err;
  EXPECT_EQ(single.json().at("scenarios").at(2).at("unmet_expectations").size(), 1);
  for (const int shard : {0, 1, 2}) {
    Hotfire(fmt::format("{0} --shard {1}/3 --out s{1} {2}", sweep, shard,
                        shard == 1 ? "" : "--no-shrink"));
  }
  Shell("rm -r in hotfire-out && mv s1 moved");
  const Exit merged = Hotfire("merge s2 s0 moved --json");
  EXPECT_EQ(merged.status, 1) << merged.err;
  EXPECT_EQ(Result(merged), Result(single));
  EXPECT_EQ(merged.out, Read("hotfire-out/summary.json"));
  const Json failures = merged.scenario().at("failures");
  ASSERT_GT(failures.size(), 1);
  for (const Json& failure : failures) EXPECT_NE(Read(Text(failure.at("repro"))), "");
}

TEST_F(Cli, MergeNamesWhatIsWrongWithItsShards) {
  Write("a.yaml", kChancy);
  const auto shard = [&](const char* options, const char* program = HOTFIRE_PROGRAM) {
    Hotfire(fmt::format("run a.yaml --no-shrink {}", options), program);
  };
  shard("--seeds 40 --shard 0/2 --out s0");
  shard("--seeds 40 --shard 1/2 --out s1");
  shard("--seeds 4 --shard 1/2 --out fewer");
  shard("--seeds 40 --shard 1/20 --out finer");
  shard("--seeds 40 --shard 1/2 --set flushDiskType=SYNC_FLUSH --out set");
  shard("--seeds 40 --shard 1/2 --out build", MISBEHAVING_PROGRAM);
  shard("--seeds 2 --out whole");
  Shell("cp -r s1 cut && truncate -s -1 cut/*.checkpoint && cp -r s1 bare && rm bare/*.yaml");
  for (const auto& [folders, cause] :
       {std::pair{"s0", "1 of 2 shards is missing: 1/2"},
        {"s0 s1 ./s1", "shard 1/2 is given twice"},
        {"s0 fewer", "one has --seeds 40 and the other --seeds 4"},
        {"s0 finer", "one has --shard I/2 and the other --shard I/20"},
        {"s0 set", "the scenario 'a' differs"},
        {"s0 build", "another build of hotfire"},
        {"s0 cut", "cut/shard-1.checkpoint is damaged"},
        {"s0 bare", "is missing, the repro file of seed"},
        {"s0 whole", "whole holds no shard"},
        {"s0 nowhere", "nowhere: No such file"}}) {
    const Exit merge = Hotfire(fmt::format("merge {}", folders));
    EXPECT_EQ(merge.status, 2) << folders;
    EXPECT_THAT(merge.err, HasSubstr(cause));
  }
  EXPECT_FALSE(exists(PathOf("hotfire-out")));
  EXPECT_EQ(Hotfire("merge s1 s0").status, 1);
}

TEST_F(Cli, ASweepThatIsInterruptedOrKilledResumesToTheSameResult) {
  Write("odd.yaml", "topics: [interruption]");
  const std::string sweep = "run odd.yaml --seeds 7 --jobs 1 --json";
  const Exit unbroken = Hotfire(sweep, MISBEHAVING_PROGRAM);
  for (const int signal : {SIGINT, SIGKILL}) {
    Shell("rm -r hotfire-out");
    Write("signal", std::to_string(signal));
    const Exit broken = Hotfire(sweep, MISBEHAVING_PROGRAM);
    EXPECT_EQ(broken.status == 3, signal == SIGINT) << broken.err;
    const Json kept = Json::parse(Read("hotfire-out/summary.json"));
    EXPECT_FALSE(kept.at("finished").get<bool>());
    const std::string repro = Text(kept.at("scenarios").at(0).at("failures").at(0).at("repro"));
    EXPECT_TRUE(std::filesystem::remove(PathOf(repro)));

    // Another sweep in the folder neither takes its runs nor spoils them.
    const Exit other = Hotfire("run odd.yaml --seeds 1", MISBEHAVING_PROGRAM);
    EXPECT_EQ(other.status, 0) << other.err;
    const Exit resumed = Hotfire(sweep, MISBEHAVING_PROGRAM);
    EXPECT_THAT(resumed.err, HasSubstr("resuming after 2 runs"));
    EXPECT_EQ(Result(resumed), Result(unbroken));
    EXPECT_NE(Read(repro), "");
  }
  EXPECT_THAT(Hotfire(sweep, MISBEHAVING_PROGRAM).err, Not(HasSubstr("resuming")));
}

TEST_F(Cli, AnUnfinishedShardIsNeitherMergedNorResumedByAnotherBuildOrScenario) {
  const std::string sweep = "run odd.yaml --seeds 4 --shard 0/1 --jobs 1 --no-shrink --json";
  const auto interrupt = [&] {
    Write("odd.yaml", "topics: [interruption]\nduration: 1s");
    Write("signal", std::to_string(SIGTERM));
    ASSERT_EQ(Hotfire(sweep, MISBEHAVING_PROGRAM).status, 3);
  };
  interrupt();
  const Exit merge = Hotfire("merge hotfire-out --out all", MISBEHAVING_PROGRAM);
  EXPECT_EQ(merge.status, 2);
  EXPECT_THAT(merge.err, HasSubstr("shard 0/1 in hotfire-out is unfinished"));
  const Exit rebuilt = Hotfire(sweep);
  EXPECT_EQ(rebuilt.status, 0);
  EXPECT_THAT(rebuilt.err, HasSubstr("another build"));

  interrupt();
  Write("odd.yaml", "topics: [calm]\nduration: 1s");
  const Exit edited = Hotfire(sweep, MISBEHAVING_PROGRAM);
  EXPECT_EQ(edited.status, 0);
  EXPECT_THAT(edited.err, HasSubstr("the scenario 'odd' differs"));
}

}  // namespace
}  // namespace hotfire::cli
