// Scenarios from files, folders and the library, the command line's changes, and the manual.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/tests/plan/samples.h"

namespace hotfire::scenarios {
namespace {

namespace fs = std::filesystem;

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

  EXPECT_TRUE(ApplySetting(scenario, "flushDiskType = sync_flush").ok());
  EXPECT_EQ(MasterSettingsOf(scenario.plan).flush_disk_type, broker::FlushDiskType::kSyncFlush);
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
