// All that an audit finds before its first run, and its search on a made-up cluster.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "hotfire/reports/audit_json.h"
#include "hotfire/reports/audit_text.h"
#include "hotfire/scenarios/audit/audit.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::audit {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string kMaster = "brokerName=a\n";
const std::string kSlave = "brokerName=a\nbrokerId=1\nbrokerRole=SLAVE\n";

class Reading : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string Write(const std::string& name, std::string_view text) const {
    const fs::path path = fs::path(folder_) / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
    return path;
  }

  // Returns the refusal, or nothing.
  std::string Read(const std::vector<std::string>& texts, Request request = {}) {
    for (const std::string& text : texts) {
      request.paths.push_back(Write(std::to_string(request.paths.size()) + ".conf", text));
    }
    report_ = {};
    const sim::StatusOr<Agenda> agenda = Prepare(request, report_);
    agenda_ = agenda.value_or(Agenda());
    return std::string(sim::MessageOf(agenda.status()));
  }

  std::string folder_ = testing::TempDir() + "hotfire-audit-XXXXXX";
  reports::AuditReport report_;
  Agenda agenda_;
};

TEST_F(Reading, EachMistakeLeadsWithWhatTakesEffectAndItsCorrection) {
  struct Mistake {
    std::string text;
    std::string_view status, effective, corrected;
    std::string rocketmq = "5";
  };
  for (const auto& [text, status, effective, corrected, rocketmq] : std::vector<Mistake>{
           {"flushDiskType=sync_flush", "misread", "ASYNC_FLUSH", "flushDiskType=SYNC_FLUSH"},
           {"flushDiskType=\"SYNC\"", "misread", "ASYNC_FLUSH", "flushDiskType=SYNC_FLUSH"},
           {"brokerRole=SYNC_MASTER ", "misread", "ASYNC_MASTER", "brokerRole=SYNC_MASTER", "4.9"},
           {"brokerRole=SYNC_MASTR", "misread", "ASYNC_MASTER", "brokerRole=SYNC_MASTER"},
           {"fileReservedTime=48 # h", "misread", "72", "fileReservedTime=48"},
           {"fileReservedTime=7d", "misread", "72", "fileReservedTime=168"},
           {"maxMessageSize=8M", "misread", "4194304", "maxMessageSize=8388608"},
           {"maxMessageSize=1024 * 64", "misread", "4194304", "maxMessageSize=65536"},
           {"slaveTimeout=5s", "misread", "3000", "slaveTimeout=5000"},
           {"slaveReadEnable=yes", "misread", "false", "slaveReadEnable=true"},
           {"diskMaxUsedSpaceRatio=98", "misread", "95", "diskMaxUsedSpaceRatio=95"},
           {"deleteWhen=02 ", "misread", "02 ", "deleteWhen=02", "4.9"},
           {"brokerId=1", "misread", "0", "brokerRole=SLAVE"},
           {"slaveTimeout=1\nslaveTimeout=2", "misread", "2", "#slaveTimeout=1"},
           {"\xef\xbb\xbfslaveTimeout=7", "misread", "3000", "slaveTimeout=7"},
           {"\xef\xbb\xbf"
            "deleteWhen=02",
            "misread", "04", "deleteWhen=02"},
           {"flushDiskTpye=SYNC_FLUSH", "ignored", "ASYNC_FLUSH", "flushDiskType=SYNC_FLUSH"},
           {"FLUSH_DISK_TYPE=sync_flush", "ignored", "ASYNC_FLUSH", "flushDiskType=SYNC_FLUSH"},
           {"flushDiskType\uff1dSYNC_FLUSH", "ignored", "ASYNC_FLUSH", "flushDiskType=SYNC_FLUSH"},
           {"export slaveTimeout=7", "ignored", "3000", "slaveTimeout=7"},
           {"inSyncReplicas=2", "ignored", "", "", "4.9"},
           {"enableElectUncleanMaster=true", "ignored", "", ""},
           {"longPollingEnable=false", "unsupported", "false", ""}}) {
    ASSERT_EQ(Read({fmt::format("{}\n{}", text, kMaster)}, {.rocketmq = rocketmq}), "") << text;
    const reports::AuditLine& line = report_.lines.at(0);
    EXPECT_EQ(std::tie(line.status, line.effective, line.corrected),
              std::tie(status, effective, corrected));
    EXPECT_THAT(Opening(report_, false, reports::Colour::kOff),
                testing::ContainsRegex("^1 line is not taken as written\n  [^\n]*0.conf:1\n"));
  }
}

TEST_F(Reading, ASettingThatAWindowsPathSwallowsIsMisread) {
  ASSERT_EQ(Read({"storePathRootDir=D:\\store\\\r\nflushDiskType=SYNC_FLUSH\r\n" + kMaster}), "");
  const reports::AuditLine& line = report_.lines.at(1);
  EXPECT_EQ(line.line, 2);
  EXPECT_EQ(line.status, "misread");
  EXPECT_EQ(line.effective, "ASYNC_FLUSH");
  EXPECT_THAT(MisreadLines(report_, reports::Colour::kOff), HasSubstr("ends in a backslash"));
  const scenarios::ClusterPlan swallowed = agenda_.cluster;
  ASSERT_EQ(Read({kMaster}), "");
  EXPECT_EQ(agenda_.cluster, swallowed);
}

TEST_F(Reading, AFileAsPeopleSaveItGivesTheSameClusterAndNoComplaint) {
  ASSERT_EQ(Read({"brokerName=a\nflushDiskType=SYNC_FLUSH\nfileReservedTime=48\n"}), "");
  const scenarios::ClusterPlan clean = agenda_.cluster;
  ASSERT_EQ(Read({"\xef\xbb\xbf# a\r\n# \xcb\xa2\xc5\xcc\x95\x5c\r\n  brokerName : a\r\n\r\n! x\r\n"
                  "flushDiskType = SYNC_\\\r\n    FLUSH\r\nfileReservedTime\t48"}),
            "");
  EXPECT_EQ(agenda_.cluster, clean);
  EXPECT_EQ(MisreadLines(report_, reports::Colour::kOff), "");
  EXPECT_EQ(report_.lines.size(), 3);
}

TEST_F(Reading, APlaceholderIsRefusedOnlyWhereItMatters) {
  for (const std::string value : {"${FLUSH}", "$FLUSH", "{{ .Values.flush }}", "%FLUSH%", "@flush@",
                                  "__FLUSH__", "<flush>", "REPLACE_IT", "FLUSH_DISK_TYPE"}) {
    const std::string text = fmt::format("{}flushDiskType={}", kMaster, value);
    EXPECT_THAT(Read({text}), HasSubstr("0.conf:2: flushDiskType '" + value + "': it is an unr"));
    EXPECT_EQ(Read({text}, {.settings = {"flushDiskType=SYNC_FLUSH"}}), "");
    EXPECT_FALSE(agenda_.baseline);
  }
  EXPECT_THAT(Read({"{% if sync %}\n" + kMaster}), HasSubstr("0.conf:1: {% 'if sync %}'"));
  EXPECT_EQ(Read({kMaster + "listenPort=${PORT}\nslaveTimeout=5\n# ${NOTE}"}), "");
  EXPECT_THAT(report_.assumptions, Contains(HasSubstr("no bearing on delivery: listenPort")));
}

TEST_F(Reading, WhatCannotRunIsNamed) {
  using std::string_literals::operator""s;
  std::string endless;
  for (int line = 0; line <= 2'000; ++line) endless += "a=1\n";
  for (const auto& [texts, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{kMaster + "enableDLegerCommitLog=true"}, "cannot simulate DLedger"},
           {{kMaster + "transientStorePoolEnable=true"}, "0.conf:2: transientStorePoolEnable"},
           {{kMaster, kMaster}, "are both the master"},
           {{kMaster, kSlave, kSlave}, "are both slave 1"},
           {{kMaster + "brokerRole=SLAVE"}, "must be above 0"},
           {{kMaster + "brokerPermission=4"}, "takes no message"},
           {{kMaster, kSlave + "enableControllerMode=true"}, "the same on every broker"},
           {{"b\0r\0o\0"s}, "UTF-16"},
           {{endless}, "over the limit"},
           {{"server.port=80"}, "found no broker's conf file"}}) {
    EXPECT_THAT(Read(texts), HasSubstr(cause));
  }
  EXPECT_THAT(Read({kMaster, kMaster + "brokerId=1\nbrokerRole=slave"}), HasSubstr("both"));
  EXPECT_THAT(MisreadLines(report_, reports::Colour::kOff), HasSubstr("brokerRole=SLAVE"));
  EXPECT_THAT(Read({kMaster}, {.settings = {"flushDisk=x"}}), HasSubstr("mean 'flushDiskType'"));
  EXPECT_THAT(Read({kMaster}, {.rocketmq = "4.9", .settings = {"inSyncReplicas=2"}}),
              HasSubstr("4.9.8 has no key"));
  EXPECT_THAT(Read({kMaster}, {.faults = {"kil"}}), HasSubstr("mean 'kill'"));
  EXPECT_THAT(Read({kMaster}, {.rocketmq = "3"}), HasSubstr("expected 4.9 or 5"));
  EXPECT_EQ(Read({kMaster + "maxMessageSize=104857600"}), "");
}

TEST_F(Reading, EachMissingPieceIsAssumedAndStated) {
  for (const auto& [text, replicas, assumption] :
       std::vector<std::tuple<std::string, size_t, std::string>>{
           {kSlave, 2, "No file gives the master of a"},
           {kMaster + "brokerRole=SYNC_MASTER", 2, "count on 2 brokers"},
           {kMaster + "enableControllerMode=true\nminInSyncReplicas=3", 3, "count on 3 brokers"},
           {kMaster, 1, "one nameserver"},
           {"", 1, "has no settings"}}) {
    ASSERT_EQ(Read({text}), "");
    EXPECT_EQ(agenda_.cluster.brokers.size(), replicas) << text;
    EXPECT_THAT(report_.assumptions, Contains(HasSubstr(assumption)));
  }
  // 4.9 keeps the blank, so these two never meet.
  ASSERT_EQ(Read({"brokerName=a ", kSlave}, {.rocketmq = "4.9"}), "");
  EXPECT_EQ(agenda_.cluster.brokers.size(), 1);
  EXPECT_THAT(report_.notes, Contains(HasSubstr("this slave has no master")));
}

TEST_F(Reading, AFolderGivesItsBrokersNameserversAndControllers) {
  const std::string broker = kMaster + "enableControllerMode=true\nnamesrvAddr=n:1;m:1\n";
  Write("n0/conf/broker.conf", broker);
  Write("n1/conf/broker.PROPERTIES", broker);
  Write("n1/conf/empty.conf", "");
  Write("n1/conf/log4j.properties", "log4j.rootLogger=INFO");
  Write("n1/conf/.broker.conf.swp", broker);
  Write("ns/namesrv.conf", "listenPort=9876");
  Write("ns/a.conf",
        "enableControllerInNamesrv=true\ncontrollerDLegerPeers=a-h:1;b-h:1;c-h:1\n"
        "enableElectUncleanMaster=true");
  ASSERT_EQ(Read({}, {.paths = {folder_, folder_ + "/n0", Write("acl.yml", "slaveTimeout: 1")}}),
            "");
  EXPECT_EQ(agenda_.cluster.brokers.size(), 2);
  EXPECT_EQ(agenda_.cluster.nameservers, 2);
  EXPECT_EQ(agenda_.cluster.controllers, 3);
  EXPECT_TRUE(
      scenarios::ControllerSettingsOf({.cluster = agenda_.cluster}).enable_elect_unclean_master);
  EXPECT_THAT(report_.notes, Contains(testing::ContainsRegex("acl.yml.*log4j.*empty.conf")));
  EXPECT_THAT(report_.assumptions, IsEmpty());
}

TEST_F(Reading, TheVersionIsNamedWhereItDecides) {
  const std::vector<std::string> pair = {kMaster + "brokerRole=SYNC_MASTER\n", kSlave};
  ASSERT_EQ(Read(pair), "");
  EXPECT_THAT(report_.by_version, Contains(HasSubstr("waits for no slave in 5.x")));
  ASSERT_EQ(Read(pair, {.settings = {"inSyncReplicas=2"}}), "");
  EXPECT_THAT(report_.by_version, Not(Contains(HasSubstr("inSyncReplicas"))));
  ASSERT_EQ(Read({kMaster + "brokerRole=SYNC_MASTER \n"}, {.rocketmq = "4.9"}), "");
  EXPECT_THAT(report_.by_version, ElementsAre(HasSubstr("but 5.3.3 takes 'SYNC_MASTER'")));
}

TEST_F(Reading, NoSecretIsShown) {
  for (const std::string line :
       {"secretKey=hunter2", "secertKye=hunter2", "ACCESS_KEY: hunter2", "db.pasword hunter2",
        "ons.sk=hunter2", "secretKey\uff1dhunter2", "- accessKey: hunter2", "hunter2",
        "token=${T:hunter2}", "initAuthenticationUser={\"u\":\"hunter2\"} # x",
        "initAuthenticationUsr=hunter2", "innerClientAuthenticationCredentials=hunter2 ",
        "socksProxyConfg=hunter2", "url=jdbc://root:hunter2@db", "{{ password: hunter2 }}",
        "slaveTimeout=5 # password: hunter2", "storeType=x\\\npassword=hunter2",
        "brokerName=a\\\nsecretKey=hunter2"}) {
    for (const std::string version : {"4.9", "5"}) {
      std::string shown =
          Read({kMaster + line}, {.rocketmq = version, .settings = {"brokerIP1=hunter2"}});
      shown += Opening(report_, true, reports::Colour::kOff) + ToJson(report_);
      shown += scenarios::WriteRepro({}, {.cluster = agenda_.cluster}, 0);
      EXPECT_THAT(shown, Not(HasSubstr("hunter2"))) << line;
    }
  }
  for (const std::string setting : {"password=hunter2", "hunter2", "token:hunter2=="}) {
    EXPECT_THAT(Read({kMaster}, {.settings = {setting}}),
                testing::AllOf(HasSubstr("--set"), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(Reading, ARunHoldsTwoGroupsHoweverManyThereAre) {
  std::vector<std::string> texts;
  texts.reserve(40);
  for (int group = 0; group < 40; ++group) {
    texts.push_back("brokerName=g" + std::to_string(group) +
                    (group == 7 ? "\nslaveTimeout=1" : ""));
  }
  ASSERT_EQ(Read(texts), "");
  const std::vector<scenarios::ClusterPlan> stages = StagesOf(agenda_.cluster, Fault::kKill);
  ASSERT_EQ(stages.size(), 2);
  const scenarios::Plan plan = PlanOf(stages, Fault::kKill, 2);
  EXPECT_EQ(plan.cluster.brokers.size(), 2);
  EXPECT_EQ(plan.steps.back().node, "g7.master");
}

TEST_F(Reading, ARemedyMustHoldUnderEverySeedAndARunThatBreaksFailsTheAudit) {
  ASSERT_EQ(Read({kMaster, kSlave}, {.faults = {"kill"}}), "");
  // SYNC_FLUSH cures all but one late seed, in which it also breaks an invariant.
  const auto sweep = [](const std::string& name, Seeds seeds, const Workshop::Planner& plan_of,
                        const Workshop::Taker& take) {
    reports::ScenarioReport scenario{name};
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; ++seed) {
      const scenarios::Plan plan = plan_of(seed);
      const broker::BrokerSettings master = BrokerSettingsOf(plan, NodesOf(plan).at(1));
      const bool flushes = master.flush_disk_type == broker::FlushDiskType::kSyncFlush;
      const bool is_safe = plan.steps.size() == kAbsences || (flushes && seed != 20) ||
                           (master.in_sync_replicas == 2 && master.enable_controller_mode);
      take({seed, 0, {.acked = 9, .lost = is_safe ? 0U : 1U, .faults = plan.steps.size()}});
      if (flushes && !is_safe) scenario.failures.push_back({seed, 0, {{"no-loss"}}});
    }
    return scenario;
  };
  const auto save = [](const std::string& name, const scenarios::Plan&, uint64_t) { return name; };
  ASSERT_TRUE(Conduct(agenda_, {sweep, save}, report_).ok());
  EXPECT_THAT(report_.remedies.at(0).changes,
              ElementsAre("inSyncReplicas=2", "enableControllerMode=true"));
  EXPECT_FALSE(report_.runs.Passed());
  EXPECT_THAT(Findings(report_, reports::Colour::kOff), HasSubstr("FAIL remedy-kill: no-loss"));
}

TEST_F(Reading, EachConfOfOtherPeoplesIsReadOrRefusedByName) {
  const fs::path confs = HOTFIRE_SOURCE_DIR "/../shared/rocketmq/confs";
  if (!fs::exists(confs)) GTEST_SKIP() << confs << " is absent";
  int read = 0;
  for (const fs::path& path : fs::recursive_directory_iterator(confs)) {
    if (path.extension() != ".conf" && path.parent_path().filename() != "sets") continue;
    for (const std::string version : {"4.9", "5"}) {
      const std::string name = path.lexically_relative(confs);
      std::string cause;
      if (name.find("dledger") != name.npos) cause = "cannot simulate DLedger";
      if (name.find("helm") != name.npos) cause = "unrendered placeholder";
      if (name.find("controller") != name.npos && version == "4.9") cause = "Apache does not start";
      const std::string refusal = Read({}, {.paths = {path}, .rocketmq = version});
      EXPECT_THAT(refusal, HasSubstr(cause)) << name;
      EXPECT_EQ(refusal.empty(), cause.empty()) << name << ": " << refusal;
      ++read;
    }
  }
  EXPECT_GT(read, 40);
  ASSERT_EQ(Read({}, {.paths = {confs / "sets/08-2m2s-sync"}}), "");
  EXPECT_EQ(agenda_.cluster.brokers.size(), 4);
}

}  // namespace
}  // namespace hotfire::audit
