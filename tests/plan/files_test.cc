// Scenarios from files, folders and the library, broker.conf files, the command line's changes, and
// the manual.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "hotfire/broker/config/conf_file.h"
#include "hotfire/broker/config/conf_keys.h"
#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/tests/plan/samples.h"

namespace hotfire::scenarios {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using broker::ConfStatus;
using broker::Version;

testing::AssertionResult Says(const sim::Status& status, std::string_view part) {
  if (sim::MessageOf(status).find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << status.ToString();
}

class Load : public testing::Test {
 protected:
  Load() { fs::create_directories(folder_); }
  ~Load() override { fs::remove_all(folder_); }

  std::string Write(const std::string& name, std::string_view text) const {
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  // A scenario with a conf file for each text, named 0.conf, 1.conf and so on.
  sim::StatusOr<Scenario> WithConf(const std::vector<std::string>& texts,
                                   const std::string& more = "") const {
    std::string names;
    for (size_t index = 0; index < texts.size(); ++index) {
      Write(std::to_string(index) + ".conf", texts[index]);
      names += std::to_string(index) + ".conf, ";
    }
    return ParseScenario(WithTopic("cluster: {conf: [" + names + "], " + more + "}"),
                         (folder_ / "s.yaml").string());
  }

  const fs::path folder_ = testing::TempDir() + "hotfire plan " + std::to_string(getpid());
};

TEST_F(Load, AFolderGivesItsYamlFilesInNameOrder) {
  EXPECT_TRUE(Says(LoadScenarios(folder_.string()).status(), "no .yaml or .yml file"));
  for (const char* name : {"b.yml", "c.v2.YAML", "a.yaml"}) Write(name, WithTopic(""));
  for (const char* name : {"notes.txt", "._a.yaml", "a.yaml~"}) Write(name, "not a scenario");
  const std::vector<Scenario> scenarios = LoadScenarios(folder_.string()).value();
  std::string names;
  for (const Scenario& scenario : scenarios) names += scenario.name + " ";
  EXPECT_EQ(names, "a b c.v2 ");

  const std::string bad = Write("d.yaml", WithTopic("duration: 5"));
  EXPECT_TRUE(Says(LoadScenarios(folder_.string()).status(), bad + ":2: "));
}

TEST_F(Load, WhatCannotBeReadIsNamed) {
  EXPECT_TRUE(absl::IsNotFound(LoadScenarios((folder_ / "absent.yaml").string()).status()));
  EXPECT_TRUE(absl::IsNotFound(LoadScenarios("").status()));
  const std::string large = Write("large", "");
  fs::resize_file(large, uint64_t{1} << 30);
  EXPECT_TRUE(Says(LoadScenarios(large).status(), "larger than the limit"));
  fs::create_directory(folder_ / "inner.yaml");
  EXPECT_TRUE(Says(LoadScenarios(folder_.string()).status(), "inner.yaml: cannot read it"));
}

TEST_F(Load, ConfFilesBecomeBrokersThatAReproSpellsOut) {
  Scenario scenario =
      WithConf({"brokerName=west\nbrokerRole=SLAVE\nbrokerId=7\nslaveTimeout=7",
                "brokerName=west\nbrokerRole=SLAVE\nbrokerId=2\nslaveTimeout=2",
                "brokerName=west\nbrokerRole=SYNC_MASTER\nfileReservedTime=48 \nflushdisktype=x",
                "brokerName=east.1", "listenPort=1"},
               "config: {syncFlushTimeout: 9}")
          .value();
  std::string names;
  for (const PlannedNode& node : NodesOf(scenario.plan)) names += node.name + " ";
  EXPECT_EQ(names,
            "namesrv-0 broker-a-0 east_1-0 west-0 west-1 west-2 orders-producer-0 "
            "orders-consumer-0 ");
  EXPECT_EQ(SettingsOf(scenario.plan, "west.master").broker_role, broker::BrokerRole::kSyncMaster);
  EXPECT_EQ(SettingsOf(scenario.plan, "west-1").slave_timeout, 2ms);
  EXPECT_EQ(SettingsOf(scenario.plan, "west-2").sync_flush_timeout, 9ms);
  const std::string file = folder_ / "2.conf";
  ASSERT_EQ(scenario.notes.size(), 4);
  EXPECT_EQ(scenario.notes[0],
            file + ":3: fileReservedTime '48 ' is read by Apache as '72': it ends in white space");
  EXPECT_EQ(scenario.notes[1], file + ": Apache ignores keys that it lacks: flushdisktype");

  EXPECT_TRUE(ApplySetting(scenario, "slaveTimeout=5").ok());
  EXPECT_TRUE(ApplySetting(scenario, "brokerRole=ASYNC_MASTER").ok());
  EXPECT_EQ(SettingsOf(scenario.plan, "west-1").slave_timeout, 5ms);
  EXPECT_EQ(SettingsOf(scenario.plan, "west-1").broker_role, broker::BrokerRole::kSlave);
  EXPECT_EQ(Read(WriteRepro(scenario, scenario.plan, 0)).plan, scenario.plan);
}

TEST_F(Load, ConfFilesThatCannotRunAreRefusedByName) {
  const std::string master = "brokerName=a\n";
  const std::string slave = master + "brokerRole=SLAVE\nbrokerId=1\n";
  for (const std::string key :
       {"enableDLegerCommitLog", "transientStorePoolEnable", "enableSlaveActingMaster"}) {
    EXPECT_TRUE(Says(WithConf({master + key + "=true"}).status(), "0.conf:2: " + key));
    EXPECT_TRUE(WithConf({master + key + "=true"}, "config: {" + key + ": false}").ok());
    const std::string file = Write("s.yaml", WithTopic("cluster: {conf: 0.conf}"));
    EXPECT_TRUE(LoadScenarios(file, std::array{key + "=false"}).ok());
  }
  for (const auto& [texts, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{slave}, "'a' has no master"},
           {{master, master + "brokerId=1"}, "are both the master"},
           {{master, slave + "enableControllerMode=true"}, "the same on every broker"},
           {{master, slave, slave}, "are both slave 1"},
           {{master, slave + "brokerId=0"}, "must be above 0"},
           {{master, slave + "mappedFileSizeCommitLog=4096"}, "and 4096 on a slave"},
           {{master + "maxMessageSize=99999999"}, "0.conf:2: maxMessageSize"},
           {{master + R"(storePathRootDir=C:\users)"}, "0.conf:2: '\\u' needs four"},
           {{"\xff\xfe"}, "UTF-16"},
           {{"topics: [a]"}, "is it a broker.conf?"}}) {
    EXPECT_TRUE(Says(WithConf(texts).status(), cause));
    EXPECT_TRUE(Says(WithConf(texts).status(), "s.yaml:2: "));
  }
  EXPECT_TRUE(
      Says(ParseScenario(WithTopic("cluster: {conf: absent}"), (folder_ / "s").string()).status(),
           "absent: cannot read it"));
}

struct Reading {
  std::string_view text;  // Its first setting is the one that is judged.
  std::string_view effective;
  ConfStatus status;
  Version version = Version::k5;
};

// Each effective value is that of Apache's own classes, in 4.9.8 or 5.3.3.
TEST(ConfFile, IsReadAsApacheReadsIt) {
  using enum ConfStatus;
  for (const auto& [text, effective, status, version] : std::initializer_list<Reading>{
           {"slaveTimeout=7\r\n", "7", kApplied},
           {"# a\\\r! b\r\n\f slaveTimeout\t: +07", "7", kApplied},
           {"slave\\\r\n  Timeout 1\\\n 2\\u0033\\", "123", kApplied},
           {"slaveTimeout=7 ", "3000", kMisread},
           {"slaveTimeout=7 # ms", "3000", kMisread},
           {"slaveTimeout==7", "3000", kMisread},
           {"slaveTimeout=2147483648", "3000", kMisread},
           {"slaveTimeout=7\nslaveTimeout=x", "3000", kMisread},
           {"\xef\xbb\xbfslaveTimeout=7", "3000", kMisread},
           {"\xef\xbb\xbf# a\nslaveTimeout=7", "7", kApplied},
           {"SlaveTimeout=7", "", kIgnored},
           {"slaveReadEnable=TRUE", "true", kApplied},
           {"autoCreateTopicEnable=true ", "false", kMisread},
           {"flushDiskType=sync_flush", "ASYNC_FLUSH", kMisread},
           {"flushDiskType=SYNC_FLUSH ", "SYNC_FLUSH", kApplied},
           {"flushDiskType=SYNC_FLUSH ", "ASYNC_FLUSH", kMisread, Version::k4_9},
           {"brokerName=a ", "a ", kMisread, Version::k4_9},
           {"deleteWhen=04 # am", "04 # am", kMisread},
           {"messageDelayLevel=1s 2s", "1s 2s", kApplied},
           {"diskMaxUsedSpaceRatio=98", "95", kMisread},
           {"transactionCheckInterval=1m", "60000", kMisread, Version::k4_9},
           {"inSyncReplicas=2", "", kIgnored, Version::k4_9},
           {"haSlaveFallbehindMax=2", "", kIgnored},
           {R"(storePathRootDir=D:\\a)", R"(D:\a)", kIrrelevant},
           {"longPollingEnable=true", "true", kApplied},
           {"longPollingEnable=false", "false", kUnsupported}}) {
    const broker::ConfLine line = ReadConfFile(text, version).value().lines.at(0);
    EXPECT_EQ(line.effective, effective) << text;
    EXPECT_EQ(line.status, status) << text;
    EXPECT_EQ(line.reason.empty(), status != kMisread && status != kUnsupported) << text;
  }
}

TEST_F(Load, ADeleteWhenThatApacheCannotParseStopsCleanup) {
  const std::string text = "brokerName=broker-a\ndeleteWhen=04 \nfileReservedTime=1";
  EXPECT_EQ(SettingsOf(WithConf({text}).value().plan).file_reserved_time, 1);
  const broker::BrokerSettings old = SettingsOf(WithConf({text}, "rocketmq: 4.9").value().plan);
  EXPECT_GT(old.file_reserved_time, 30 * 24);
  EXPECT_FALSE(old.clean_file_forcibly_enable);
}

TEST(ConfFile, KnowsEachSettingAndItsDefault) {
  for (const std::string_view name : broker::BrokerSettings::Keys()) {
    // These are in a controller's file, not in a broker's.
    if (name == "enableElectUncleanMaster" || name == "notifyBrokerRoleChanged" ||
        name == "scanNotActiveBrokerInterval") {
      continue;
    }
    const broker::ConfKey key =
        FindConfKey(name, Version::k5)
            .value_or(FindConfKey(name, Version::k4_9).value_or(broker::ConfKey{}));
    EXPECT_EQ(key.bearing, broker::Bearing::kSimulated) << name;
    EXPECT_TRUE(broker::BrokerSettings().Set(name, key.fallback).ok()) << name;
  }
}

TEST(Library, HoldsEachFileOfItsFolder) {
  size_t files = 0;
  std::error_code absent;
  for (const fs::path& file :
       fs::directory_iterator(HOTFIRE_SOURCE_DIR "/scenarios/library", absent)) {
    const std::string name = file.stem();
    EXPECT_EQ(LoadScenarios(name).value().at(0).plan,
              LoadScenarios(file.string()).value().at(0).plan);
    EXPECT_TRUE(Says(LoadScenarios(name + "!").status(), "did you mean '" + name + "'?"));
    ++files;
  }
  EXPECT_EQ(Library().size(), files);
}

TEST(Apply, ASettingOverridesTheFileAndDropsTheDigest) {
  Scenario scenario =
      Read(WithTopic("seed: 1\ndigest: ab\ncluster: {config: {flushDiskType: ASYNC_FLUSH}}"));
  const Plan before = scenario.plan;
  EXPECT_TRUE(Says(ApplySetting(scenario, "flushDiskType"), "KEY=VALUE"));
  EXPECT_TRUE(Says(ApplySetting(scenario, "flushDisk=SYNC_FLUSH"), "mean 'flushDiskType'?"));
  EXPECT_TRUE(Says(ApplySetting(scenario, "flushDiskType="), "ASYNC_FLUSH or SYNC_FLUSH"));
  EXPECT_TRUE(Says(ApplySetting(scenario, "maxMessageSize=10"), "do not fit"));
  EXPECT_EQ(scenario.plan, before);
  EXPECT_EQ(scenario.digest, 0xab);

  EXPECT_TRUE(ApplySetting(scenario, "listenPort=10911").ok());
  EXPECT_TRUE(ApplySetting(scenario, "flushDiskType = sync_flush").ok());
  EXPECT_EQ(SettingsOf(scenario.plan).flush_disk_type, broker::FlushDiskType::kSyncFlush);
  EXPECT_FALSE(scenario.digest);
}

TEST(Apply, ARequirementIsAddedOnce) {
  Scenario scenario = Read(WithTopic("require: progress"));
  EXPECT_TRUE(ApplyRequirement(scenario, "no-loss").ok());
  EXPECT_TRUE(ApplyRequirement(scenario, "progress").ok());
  EXPECT_TRUE(Says(ApplyRequirement(scenario, "no-los"), "did you mean 'no-loss'?"));
  EXPECT_TRUE(Says(ApplyRequirement(scenario, ""), "unknown invariant"));
  EXPECT_EQ(scenario.plan.require,
            (std::vector{model::Invariant::kProgress, model::Invariant::kNoLoss}));
}

std::string Manual() {
  std::ifstream file(HOTFIRE_SOURCE_DIR "/docs/scenarios.md");
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> Examples() {
  constexpr std::string_view kFence = "```yaml\n";
  const std::string manual = Manual();
  std::vector<std::string> examples;
  for (size_t at = 0; (at = manual.find(kFence, at)) < manual.size();) {
    at += kFence.size();
    examples.push_back(manual.substr(at, manual.find("```", at) - at));
  }
  return examples;
}

TEST(Manual, ItsExamplesAreSoundAndItsReproIsAsWritten) {
  int repros = 0;
  for (const std::string& example : Examples()) {
    const Scenario scenario = Read(example);
    if (!scenario.is_repro) continue;
    EXPECT_EQ(WriteRepro(scenario, scenario.plan, scenario.digest), example);
    ++repros;
  }
  EXPECT_EQ(repros, 1);
}

TEST(Manual, NamesEachStepRequestCountAndClientSetting) {
  const std::string manual = Manual();
  const auto expect = [&](std::string_view name) {
    const std::string code = std::string("`").append(name);
    EXPECT_LT(std::min(manual.find(code + "`"), manual.find(code + ":")), manual.size()) << name;
  };
  for (const StepInfo& step : kSteps) expect(step.name);
  for (const RequestKind& request : kRequestKinds) expect(request.name);
  for (const model::CountField& count : model::kCountFields) expect(count.name);
  for (const std::string_view key : broker::ClientSettings::Keys()) expect(key);
}

}  // namespace
}  // namespace hotfire::scenarios
