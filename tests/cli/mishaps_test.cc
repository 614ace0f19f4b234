// What the commands leave behind when the folder, the memory or the process fails them.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <linux/capability.h>
#include <sys/prctl.h>

#include "hotfire/tests/cli/harness.h"

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

// Each of these passes, and writes its reports to hotfire-out.
class Writer : public Cli, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    Cli::SetUp();
    Write("calm.yaml", "topics: [t]\nduration: 1s\nseed: 1");
    Write("a.conf", "brokerName=a");
    Write("h.jsonl", R"({"type":"history","format":1}
{"type":"send","id":1,"topic":"t"})");
    ASSERT_EQ(Hotfire("run calm.yaml --shard 0/1 --out shard").status, 0);
    const Exit exit = Hotfire(GetParam());
    ASSERT_EQ(exit.status, 0) << exit.err;
    ASSERT_TRUE(exists(PathOf("hotfire-out/junit.xml")));
  }
};

TEST_P(Writer, LeavesNeitherAPassNorADraftInAFullFolder) {
  // There is room for the summary, but not for the page.
  const Exit exit = Shell(fmt::format("ulimit -f 8 && {} {}", Quoted(HOTFIRE_PROGRAM), GetParam()));
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.err, HasSubstr("cannot write hotfire-out/"));
  for (const fs::path& file : fs::directory_iterator(PathOf("hotfire-out"))) {
    const std::string name = file.filename();
    const std::string text = Read(file.string());
    EXPECT_FALSE(name.starts_with('.')) << name;
    EXPECT_NE(name, "report.html");
    if (name == "summary.json") EXPECT_EQ(Json::parse(text).at("passed"), false);
    if (name == "junit.xml") EXPECT_THAT(text, HasSubstr("<error"));
    if (name == "summary.md") EXPECT_THAT(text, Not(HasSubstr("PASS")));
  }
}

TEST_P(Writer, DisownsTheReportsInAReadOnlyFolder) {
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);  // Or root's children could write anywhere.
  const Exit exit = Shell(
      fmt::format("(chmod a-w hotfire-out; {} {}; ended=$?; chmod u+w hotfire-out; exit $ended)",
                  Quoted(HOTFIRE_PROGRAM), GetParam()));
  EXPECT_GE(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("Permission denied"));
  EXPECT_THAT(exit.err, HasSubstr("are an earlier command's"));
}

INSTANTIATE_TEST_SUITE_P(Each, Writer,
                         testing::Values("run calm.yaml", "shrink calm.yaml", "merge shard",
                                         "replay calm.yaml --out hotfire-out",
                                         "audit a.conf --seeds 1 --faults kill",
                                         "check h.jsonl --out hotfire-out",
                                         "serve --port 0 -- true"),
                         [](const auto& info) {
                           const std::string command = info.param;
                           return command.substr(0, command.find(' '));
                         });

TEST_F(Cli, AKilledServeOrCheckLeavesNoEarlierPass) {
  ASSERT_EQ(Hotfire("serve --port 0 -- true").status, 0);
  ASSERT_EQ(Shell("cp -r hotfire-out checked").status, 0);
  EXPECT_NE(Hotfire("serve --port 0 -- sh -c 'kill -9 $PPID'").status, 0);
  EXPECT_EQ(Json::parse(Read("hotfire-out/summary.json")).at("passed"), false);
  EXPECT_THAT(Read("hotfire-out/junit.xml"), HasSubstr("<error"));
  EXPECT_FALSE(exists(PathOf("hotfire-out/history.jsonl")));

  // Opening the pipe waits until check has.
  Shell(fmt::format("mkfifo pipe && ({} check pipe --out checked & exec 3>pipe; kill -9 $!; wait)",
                    Quoted(HOTFIRE_PROGRAM)));
  EXPECT_FALSE(exists(PathOf("checked/summary.json")));
  EXPECT_FALSE(exists(PathOf("checked/junit.xml")));
}

TEST_F(Cli, ADraftIsRemovedUnlessItsWriterLives) {
  Write("calm.yaml", "topics: [t]\nduration: 1s\nseed: 1");
  Write("hotfire-out/.hotfire-draft-dead", "half");
  Write("hotfire-out/.hotfire-draft-alive", "half");
  const Exit run = Shell(fmt::format("flock hotfire-out/.hotfire-draft-alive {} run calm.yaml",
                                     Quoted(HOTFIRE_PROGRAM)));
  EXPECT_EQ(run.status, 0);
  EXPECT_FALSE(exists(PathOf("hotfire-out/.hotfire-draft-dead")));
  EXPECT_TRUE(exists(PathOf("hotfire-out/.hotfire-draft-alive")));
}

TEST_F(Cli, ATraceDoesNotReplaceAReproFile) {
  Write("repro.yaml", "topics: [t]\nseed: 1");
  EXPECT_EQ(Hotfire("replay broker-crash --seed 1 --perfetto repro.yaml").status, 2);
  EXPECT_EQ(Read("repro.yaml"), "topics: [t]\nseed: 1");
}

TEST_F(Cli, ARunThatSwellsFailsItsSeedAndEndsItsReplay) {
  Write("odd.yaml", "topics: [swelling]");
  const std::string capped = "ulimit -m 400000 && ";
  const Exit run =
      Shell(capped + Quoted(MISBEHAVING_PROGRAM) + " run odd.yaml --seeds 4 --jobs 1 --json");
  ASSERT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.err, HasSubstr("1 of 4 seeds failed"));
  EXPECT_THAT(run.err, HasSubstr("it took over 195 MiB"));
  EXPECT_THAT(run.err, HasSubstr("seed 3 was not shrunk"));
  const Json failure = run.scenario().at("failures").at(0);
  EXPECT_EQ(failure.at("invariant"), "out-of-memory");

  const Exit replay = Shell(capped + failure.at("replay").get<std::string>());
  EXPECT_EQ(replay.status, 3);
  EXPECT_THAT(replay.err, HasSubstr("out of memory: it took over 292 MiB"));
}

}  // namespace
}  // namespace hotfire::cli
