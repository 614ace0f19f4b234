// Whole audits, from a shell.
#include <gmock/gmock.h>

#include "hotfire/tests/cli/harness.h"

namespace hotfire::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Audit : public Cli {
 protected:
  // Audits one group whose members share these lines, with each form of a fault once.
  Exit Group(int replicas, const std::string& lines, const std::string& options) const {
    for (int id = 0; id < replicas; ++id) {
      Write("conf/" + std::to_string(id) + ".conf",
            "brokerName=a\n" + lines +
                (id == 0 ? "" : "\nbrokerRole=SLAVE\nbrokerId=" + std::to_string(id)));
    }
    return Hotfire("audit conf --seeds 4 " + options);
  }
};

// The faults under which messages are lost.
std::string Losing(const Json& faults) {
  std::string names;
  for (const auto& [name, counts] : faults.items()) {
    EXPECT_GT(counts.at("acked"), 500) << name;
    if (counts.at("lost") > 0) names += (names.empty() ? "" : " ") + name;
  }
  return names;
}

struct Deployment {
  std::string name;
  int replicas;
  std::string lines;
  std::string losing;
  std::string options = "--faults kill,power-loss,wipe-disk,partition";
};

void PrintTo(const Deployment& deployment, std::ostream* out) { *out << deployment.name; }

class Promises : public Audit, public testing::WithParamInterface<Deployment> {};

// The table of docs/fidelity.md.
TEST_P(Promises, AreKeptAndNoMore) {
  const auto& [name, replicas, lines, losing, options] = GetParam();
  const Exit exit = Group(replicas, lines, options + " --json");
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(Losing(exit.json().at("faults")), losing);
  EXPECT_THAT(exit.err, Not(HasSubstr("no timeline")));
}

const std::string kFlush = "flushDiskType=SYNC_FLUSH\n";
const std::string kTwoCopies = "brokerRole=SYNC_MASTER\ninSyncReplicas=2\n";
const std::string kControlled = "enableControllerMode=true\n";
const std::string kAllAck = kControlled + "allAckInSyncStateSet=true\n";
const std::string kOld = "--rocketmq 4.9 --faults kill,power-loss,wipe-disk,partition";
const std::string kOfSeveral = "--faults brief-power-loss,lone-power-loss,group-power-loss";

INSTANTIATE_TEST_SUITE_P(
    Audit, Promises,
    testing::Values(Deployment{"Alone", 1, "", "power-loss wipe-disk"},
                    Deployment{"AloneFlushing", 1, kFlush, "wipe-disk"},
                    Deployment{"AsyncMaster", 2, "", "power-loss wipe-disk"},
                    Deployment{"TwoCopies", 2, kTwoCopies, "power-loss wipe-disk"},
                    Deployment{"TwoCopiesFlushing", 2, kTwoCopies + kFlush, "wipe-disk"},
                    Deployment{"TwoCopiesFlushingOld", 2, kTwoCopies + kFlush, "wipe-disk", kOld},
                    Deployment{"Controlled", 2, kControlled + kFlush,
                               "kill partition power-loss wipe-disk"},
                    Deployment{"AllAck", 2, kAllAck, ""},
                    Deployment{"AllAckTwo", 3, kAllAck + "minInSyncReplicas=2", ""},
                    Deployment{"AllAckWorse", 2, kAllAck,
                               "brief-power-loss group-power-loss lone-power-loss", kOfSeveral},
                    Deployment{"AllAckTwoWorse", 2, kAllAck + "minInSyncReplicas=2",
                               "brief-power-loss group-power-loss", kOfSeveral}),
    [](const auto& each) { return each.param.name; });

TEST_F(Audit, TheExampleGetsItsTableItsReprosAndItsRemedies) {
  const Exit exit =
      Hotfire("audit " + Quoted(HOTFIRE_SOURCE_DIR "/docs/example-conf") + " --seeds 4 --json");
  ASSERT_EQ(exit.status, 0) << exit.err;
  const Json audit = exit.json();
  EXPECT_EQ(Read("hotfire-out/summary.json"), exit.out);
  EXPECT_EQ(Losing(audit.at("faults")), "clock fill-disk power-loss wipe-disk");
  EXPECT_EQ(audit.at("faults").size(), 7);
  EXPECT_EQ(audit.at("faults").at("none").at("faults"), 0);
  EXPECT_THAT(exit.err, HasSubstr("none in 4 runs"));
  for (const Json& row : audit.at("table")) {
    for (const char* harm : {"lost", "duplicated", "reordered"}) {
      const Json& cell = row.at(harm);
      if (cell.at("total") == 0) continue;
      const Exit replay = Hotfire("replay --json --out again " + Quoted(cell.at("repro")));
      EXPECT_EQ(replay.status, 1);
      EXPECT_EQ(replay.scenario().at("counts").at(harm), cell.at("most")) << cell;
    }
  }
  const Json& flush = audit.at("remedies").at(0);
  EXPECT_THAT(flush.at("changes"), ElementsAre("flushDiskType=SYNC_FLUSH"));
  EXPECT_GT(flush.at("latency_seconds").at("after"), flush.at("latency_seconds").at("before"));
  EXPECT_TRUE(audit.at("together").at("still_loses").empty());
}

TEST_F(Audit, KeysAreReorderedWhenAWholeGroupIsAway) {
  Write("a.conf", "brokerName=a");
  Write("b.conf", "brokerName=b");
  const Json faults = Hotfire("audit . --seeds 4 --faults kill --json").json().at("faults");
  EXPECT_GT(faults.at("kill").at("reordered"), 0);
  EXPECT_EQ(faults.at("none").at("reordered"), 0);
}

TEST_F(Audit, ALoneBrokerNeedsAnotherReplicaForItsDisk) {
  const Json remedy = Group(1, "", "--faults wipe-disk --json").json().at("remedies").at(0);
  EXPECT_EQ(remedy.at("adds_replica"), true);
  EXPECT_THAT(remedy.at("changes"), testing::Contains("enableControllerMode=true"));
  EXPECT_THAT(Group(1, "", "--faults wipe-disk --rocketmq 4.9").out,
              HasSubstr("Only another replica would help"));
}

TEST_F(Audit, TheGateJudgesTheChangedDeployment) {
  const std::string gate = "--faults power-loss --require no-loss --json";
  const Exit failed = Group(1, "", gate);
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("FAIL power-loss: no-loss"));
  const Exit passed = Group(1, "", gate + " --set flushDiskType=SYNC_FLUSH");
  EXPECT_EQ(passed.status, 0) << passed.err;
  EXPECT_EQ(Losing(passed.json().at("faults")), "");
  EXPECT_EQ(passed.json().at("baseline").at("faults"), failed.json().at("faults"));
}

TEST_F(Audit, TheResultIsTheSameUnderAnyJobCountAndHoldsNoSecret) {
  const std::string lines = "secretKey=hunter2\ninitAuthenticationUser=hunter2";
  const Exit one = Group(2, lines, "--faults power-loss --lines --json --jobs 1");
  const Exit three = Group(2, lines, "--faults power-loss --lines --json --jobs 3");
  EXPECT_EQ(one.out + one.err, three.out + three.err);
  EXPECT_THAT(one.out + one.err + Shell("cat hotfire-out/*").out, Not(HasSubstr("hunter2")));
}

TEST_F(Audit, WhatItCannotSimulateIsBadInput) {
  const Exit exit = Group(1, "enableDLegerCommitLog=true", "--json");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("conf/0.conf:2: enableDLegerCommitLog"));
  EXPECT_EQ(exit.out, "");
}

TEST_F(Audit, InventsNoMemberInPlaceOfOneWhoseNameIsMisread) {
  Write("conf/m.conf", "brokerName=a\nbrokerRole=SYNC_MASTER\n");
  Write("conf/s.conf", "brokerName=a \nbrokerRole=SLAVE\nbrokerId=1\n");
  const Exit exit = Hotfire("audit conf --rocketmq 4.9 --faults kill --require no-loss");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("s.conf:1: brokerName"));
}

TEST_F(Audit, AGateMustStrikeEachKindOfGroup) {
  Write("conf/a.conf", "brokerName=a\n" + kFlush);
  Write("conf/b.conf", "brokerName=b\n");
  const Exit exit = Hotfire("audit conf --seeds 1 --faults power-loss --require no-loss");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("--seeds 2"));
}

TEST_F(Audit, HidesSecretsInFragmentsAndContinuedLines) {
  const Exit exit = Group(1,
                          "aclSk=HUSH1\n\"ak\": \"HUSH2\",\n密码=HUSH3\n"
                          "storePathRootDir=D:\\store\\\ninitAuthenticationUser=admin/HUSH4\n",
                          "--faults none --lines --json");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.out + exit.err, Not(HasSubstr("HUSH")));
}

}  // namespace
}  // namespace hotfire::cli
