// Whole clusters through RunPlan: generated Plans, the library, and each kind of step.
// For a longer search, run the program with RC_PARAMS="max_success=10000".
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <stdexcept>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/validate.h"
#include "hotfire/sim/runtime/site.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

Scenario Read(std::string_view yaml, std::string_view name) {
  sim::StatusOr<Scenario> scenario = ParseScenario(yaml, name);
  if (!scenario.ok()) throw std::runtime_error(scenario.status().ToString());
  return *std::move(scenario);
}

// Empty if the run holds. Else its violations, and then its repro file.
std::string Failure(const Scenario& scenario, const Plan& plan, const RunResult& result) {
  std::string text;
  for (const model::Violation& violation : result.verdict.violations) {
    text +=
        fmt::format("# {}: {}; {}\n", NameOf(violation.invariant), violation.what, violation.cause);
  }
  return text.empty() ? text : text + WriteRepro(scenario, plan, result.digest);
}

// Generated Plans. Each choice is even at any size, and shrinks towards the first.

int From(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

template <typename Element>
Element OneOf(std::initializer_list<Element> elements) {
  return std::data(elements)[From(0, static_cast<int>(elements.size()) - 1)];
}

// Leaves the default as often as it sets any one value.
void Vary(Overrides& overrides, const char* key, std::initializer_list<const char*> values) {
  const int choice = From(0, static_cast<int>(values.size()));
  if (choice > 0) overrides.emplace_back(key, std::data(values)[choice - 1]);
}

ClusterPlan AnyCluster() {
  ClusterPlan cluster{.nameservers = From(1, 2),
                      .groups = From(1, 3),
                      .replicas = From(1, 3),
                      .rocketmq = OneOf({broker::Version::k5, broker::Version::k4_9})};
  Overrides& config = cluster.config;
  Vary(config, "flushDiskType", {"SYNC_FLUSH"});
  Vary(config, "flushIntervalCommitLog", {"50", "3000"});
  Vary(config, "flushConsumerOffsetInterval", {"500", "20000"});
  Vary(config, "mappedFileSizeCommitLog", {"8192", "65536"});
  Vary(config, "mappedFileSizeConsumeQueue", {"200", "2000"});
  if (cluster.replicas == 1) return cluster;
  Vary(config, "brokerRole", {"SYNC_MASTER"});
  Vary(config, "inSyncReplicas", {"2"});
  Vary(config, "slaveReadEnable", {"true"});
  Vary(config, "haTransferBatchSize", {"1000"});
  return cluster;
}

void AddTopic(Plan& plan, const std::string& topic) {
  plan.topics.push_back({topic, From(1, 4)});
  ProducerPlan producer{{.name = topic + "-producer", .topic = topic, .count = From(1, 2)}};
  producer.rate.messages = OneOf({1, 5, 20});
  producer.size = OneOf({256, 1, 3000});
  Vary(producer.client, "serializeType", {"ROCKETMQ"});
  Vary(producer.client, "sendMsgTimeout", {"10000"});
  Vary(producer.client, "retryAnotherBrokerWhenNotStoreOK", {"true"});
  plan.producers.push_back(producer);
  for (int group = From(1, 2); group > 0; --group) {
    ConsumerPlan consumer{
        {.name = fmt::format("{}-group{}", topic, group), .topic = topic, .count = From(1, 3)}};
    consumer.from_first = OneOf({true, false});
    consumer.takes = OneOf<Duration>({0ms, 5ms, 300ms});
    Vary(consumer.client, "pullBatchSize", {"1"});
    Vary(consumer.client, "persistConsumerOffsetInterval", {"500"});
    plan.consumers.push_back(consumer);
  }
}

Scenario AnyScenario() {
  Scenario scenario{.name = "generated", .plan = {.cluster = AnyCluster()}};
  AddTopic(scenario.plan, "orders");
  if (From(0, 2) == 2) AddTopic(scenario.plan, "refunds");
  scenario.plan.duration = OneOf<Duration>({10s, 1min, 3min});
  for (const StepInfo& info : kSteps) {
    if (info.is_fault) scenario.chaos.push_back(info.kind);
  }
  return scenario;
}

// Has all of chaos's steps at first, and shrinks by dropping them.
Plan AnyPlanFor(const Scenario& scenario) {
  Plan plan = PlanFor(scenario, *rc::gen::noShrink(rc::gen::resize(
                                    rc::kNominalSize, rc::gen::arbitrary<uint32_t>())));
  std::vector<size_t> all(plan.steps.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<size_t> kept =
      *rc::gen::shrink(rc::gen::just(all), &rc::shrink::removeChunks<std::vector<size_t>>);
  const std::vector<Step> drawn = std::exchange(plan.steps, {});
  for (const size_t index : kept) plan.steps.push_back(drawn[index]);
  if (const std::optional<Flaw> flaw = FindFlaw(plan)) RC_FAIL(flaw->cause);
  return plan;
}

void CheckInvariants(const Scenario& scenario) {
  const Plan plan = AnyPlanFor(scenario);
  const std::string failure = Failure(scenario, plan, RunPlan(plan));
  if (!failure.empty()) RC_FAIL(failure);
}

RC_GTEST_PROP(Clusters, KeepEveryInvariantUnderAllFaults, ()) { CheckInvariants(AnyScenario()); }

RC_GTEST_PROP(Clusters, KeepTheirLogsWhileNoDiskIsHarmed, ()) {
  using enum model::Invariant;
  Scenario scenario = AnyScenario();
  std::erase_if(scenario.chaos, [](StepKind kind) {
    return kind == StepKind::kPowerLoss || InfoOf(kind).operand == Operand::kBroker;
  });
  scenario.plan.require = {kNoLoss,      kStableOffsets, kDeliveredStays, kDenseOffsets,
                           kSafeCommits, kNoPhantoms,    kReplicasAgree,  kProgress};
  CheckInvariants(scenario);
}

RC_GTEST_PROP(Clusters, LoseNothingToPowerLossesUnderSyncFlushAlone, ()) {
  Scenario scenario = AnyScenario();
  scenario.plan.cluster.replicas = 1;
  scenario.plan.cluster.rocketmq = broker::Version::k5;
  scenario.plan.cluster.config.emplace_back("flushDiskType", "SYNC_FLUSH");
  std::erase_if(scenario.plan.cluster.config,
                [](const auto& setting) { return setting.first == "brokerRole"; });
  scenario.chaos = {StepKind::kPowerLoss, StepKind::kKill, StepKind::kSlowDisk};
  scenario.plan.require = {model::Invariant::kNoLoss};
  CheckInvariants(scenario);
}

RC_GTEST_PROP(Clusters, RunTheSameWayFromAPlanAndFromItsRepro, ()) {
  const Scenario scenario = AnyScenario();
  Plan plan = AnyPlanFor(scenario);
  const uint64_t digest = RunPlan(plan).digest;
  const std::string repro = WriteRepro(scenario, plan, digest);
  RC_LOG(repro);
  RC_ASSERT(RunPlan(Read(repro, "repro.yaml").plan).digest == digest);
  ++plan.seed;
  RC_ASSERT(RunPlan(plan).digest != digest);
}

// The library.

TEST(Library, EachScenarioHoldsUnderSeedsBeyondTheDefaultSweep) {
  ASSERT_FALSE(Library().empty());
  for (const auto& [name, text] : Library()) {
    const Scenario scenario = Read(text, name);
    for (uint64_t seed = 1'001; seed <= 1'010; ++seed) {
      const Plan plan = PlanFor(scenario, seed);
      const RunResult result = RunPlan(plan);
      EXPECT_EQ(Failure(scenario, plan, result), "");
      EXPECT_GT(result.verdict.counts.consumed, 0) << name << ", seed " << seed;
    }
  }
}

// The steps.

// A count, an excuse, a probe, or one of two differences.
int64_t Figure(const RunResult& result, std::string_view name) {
  const model::Counts& counts = result.verdict.counts;
  if (name == "failed") return static_cast<int64_t>(counts.sent - counts.acked);
  if (name == "consumed-unacked") return static_cast<int64_t>(counts.consumed - counts.acked);
  for (const auto& [field, member] : model::kCountFields) {
    if (field == name) return static_cast<int64_t>(counts.*member);
  }
  for (size_t index = 0; index < model::kExcuses.size(); ++index) {
    if (model::kExcuses[index].name == name) {
      return static_cast<int64_t>(result.verdict.excused[index]);
    }
  }
  size_t index = 0;
  for (const sim::Site& site : sim::AllSites()) {
    if (site.name == name) return static_cast<int64_t>(result.site_hits[index]);
    ++index;
  }
  throw std::invalid_argument(std::string(name));
}

struct Effect {
  std::string_view steps;  // The last is on trial.
  std::string_view figure;
  double least;  // By how much it changes that figure, on average.
  double most;
};

// The producer sends 10 messages a second for 30 s, and each times out after 3 s.
constexpr auto kEffects = std::to_array<Effect>({
    {"{at: 10s, kill: broker-a-0, for: 1s}", "store.recovered-from-crash", 1, 1},
    {"{at: 19s, power-loss: broker-a-0, for: 1s}", "unflushed-tail", 1, 300},
    {"{at: 10s, stop: shop-0, for: 5s}", "sent", -51, -49},
    {"{at: 10s, wipe-disk: broker-a-0, for: 1s}", "wiped-disk", 100, 300},
    {"{at: 10s, stop: shop-0}, {at: 20s, start: shop-0}", "sent", 99, 101},
    {"{at: 10s, pause: broker-a-0, for: 5s}", "failed", 19, 50},
    {"{at: 10s, isolate: shop-0, for: 10s}", "failed", 69, 130},
    {"{at: 10s, slow-disk: broker-a-0, by: 4s, for: 5s}", "failed", 40, 130},
    {"{at: 10s, disk-error: broker-a-0, rate: 100%, for: 5s}", "failed", 49, 51},
    {"{at: 10s, flip-bit: broker-a-0}", "bit-flip", 1, 3},
    {"{at: 10s, fill-disk: broker-a-0, for: 5s}", "failed", 35, 51},
    // A round trip of 2.4 s outlasts the timeout only by a fast clock.
    {"{at: 10s, slow-link: [shop-0, broker-a-0], by: 1.2s, for: 5s}, {clock: shop-0, drift: 50%}",
     "failed", 25, 51},
    {"{at: 10s, partition: [[shop-0], [broker-a-0]], for: 10s}", "failed", 69, 130},
    {"{at: 10s, isolate: shop-0}, {at: 20s, heal: all}", "acked", 70, 130},
    {"{at: 10s, slow-link: [shop-0, broker-a-0], by: 2s, for: 5s}", "failed", 25, 51},
    {"{at: 10s, when: broker.acknowledging, reset-connections: broker-a-0}", "send-retry", 1, 1},
    {"{at: 10s, lose-request: send}", "consumed", -1, -1},
    {"{at: 10s, lose-reply: send}", "consumed-unacked", 1, 1},
});

// Over several seeds, since one power loss may happen to take nothing.
double MeanChange(const Scenario& scenario, std::string_view figure) {
  constexpr uint64_t kSeeds = 8;
  int64_t total = 0;
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    Plan plan = PlanFor(scenario, seed);
    const RunResult with = RunPlan(plan);
    EXPECT_EQ(Failure(scenario, plan, with), "");
    EXPECT_TRUE(with.unfired_steps.empty());
    plan.steps.pop_back();
    total += Figure(with, figure) - Figure(RunPlan(plan), figure);
  }
  return static_cast<double>(total) / kSeeds;
}

TEST(Steps, EachKindHasItsEffect) {
  std::vector<bool> tried(kSteps.size());
  for (const auto& [steps, figure, least, most] : kEffects) {
    SCOPED_TRACE(steps);
    const Scenario scenario =
        Read(fmt::format("topics: [orders]\nproducers: {{shop: {{}}}}\nduration: 30s\nsteps: [{}]",
                         steps),
             "steps.yaml");
    tried[static_cast<size_t>(scenario.plan.steps.back().kind)] = true;
    const double change = MeanChange(scenario, figure);
    EXPECT_GE(change, least) << figure;
    EXPECT_LE(change, most) << figure;
  }
  for (const StepInfo& info : kSteps)
    EXPECT_TRUE(tried[static_cast<size_t>(info.kind)]) << info.name;
}

}  // namespace
}  // namespace hotfire::scenarios
