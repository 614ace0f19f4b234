// Generated clusters, workloads and faults, through RunPlan.
// For a longer search, run the program with RC_PARAMS="max_success=10000".
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/validate.h"
#include "hotfire/tests/property/runs.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::MessageType;

// Each choice is even at any size, and shrinks towards the first.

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
  config.emplace_back("enablePropertyFilter", "true");
  Vary(config, "transactionCheckInterval", {"5000"});
  Vary(config, "transactionCheckMax", {"3"});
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

TransactionPlan AnyTransaction() {
  return {.commit = Chance::Percent(OneOf({80, 30})),
          .rollback = Chance::Percent(OneOf({20, 0})),
          .takes = OneOf<Duration>({0s, 8s}),
          .immunity = OneOf<Duration>({0s, 0s, 20s}),
          .checker = static_cast<CheckerKind>(From(0, static_cast<int>(CheckerKind::kSlow))),
          .checker_takes = 25s};
}

ProducerPlan AnyProducer(const TopicPlan& topic, broker::Version version) {
  ProducerPlan producer{
      {.name = topic.name + "-producer", .topic = topic.name, .count = From(1, 2)}};
  producer.rate.messages = OneOf({1, 5, 10});
  producer.size = OneOf({256, 1, 3000});
  if (From(0, 1) == 1) producer.tags = {"a", "b", "c"};
  Vary(producer.client, "serializeType", {"ROCKETMQ"});
  Vary(producer.client, "sendMsgTimeout", {"10000"});
  Vary(producer.client, "retryAnotherBrokerWhenNotStoreOK", {"true"});
  Vary(producer.client, "compressMsgBodyOverHowmuch", {"1000"});
  if (topic.type == MessageType::kFifo) {
    producer.keys = From(1, 8);
  } else if (topic.type == MessageType::kTransaction) {
    producer.transaction = AnyTransaction();
  } else if (topic.type != MessageType::kDelay) {
    producer.send = OneOf({SendMode::kSync, SendMode::kSync, SendMode::kAsync, SendMode::kOneway});
    if (producer.send == SendMode::kSync && producer.size < 1000) producer.batch = OneOf({1, 4});
  } else if (version == broker::Version::k5 && From(0, 1) == 1) {
    producer.delay = OneOf<Duration>({1500ms, 40s});
  } else {
    producer.delay_level = From(1, 4);
  }
  return producer;
}

ConsumerPlan AnyConsumer(const TopicPlan& topic, int number) {
  ConsumerPlan consumer{{.name = fmt::format("{}-group{}", topic.name, number),
                         .topic = topic.name,
                         .count = From(1, 3)}};
  consumer.from_first = OneOf({true, false});
  consumer.takes = OneOf<Duration>({0ms, 5ms, 300ms});
  consumer.filter = OneOf<FilterPlan>(
      {{}, {}, {.expression = "a || b"}, {broker::FilterType::kSql92, "TAGS = 'a' OR n < 20"}});
  Vary(consumer.client, "pullBatchSize", {"1"});
  Vary(consumer.client, "persistConsumerOffsetInterval", {"500"});
  consumer.orderly = topic.type == MessageType::kFifo;
  consumer.pulls = !consumer.orderly && From(0, 3) == 3;
  consumer.broadcasting = From(0, 3) == 3;
  if (consumer.pulls) return consumer;
  consumer.fails = Chance::Percent(OneOf({0, 0, 20}));
  consumer.max_retries = OneOf<std::optional<int>>({std::nullopt, 0, 2});
  return consumer;
}

void AddTopic(Plan& plan, const std::string& name, MessageType type) {
  const TopicPlan topic{name, From(1, 4), type};
  plan.topics.push_back(topic);
  plan.producers.push_back(AnyProducer(topic, plan.cluster.rocketmq));
  for (int group = From(1, 2); group > 0; --group) {
    plan.consumers.push_back(AnyConsumer(topic, group));
  }
}

MessageType AnyType() {
  using enum MessageType;
  return OneOf({kUnspecified, kNormal, kFifo, kDelay, kTransaction});
}

Scenario AnyScenario() {
  Scenario scenario{.name = "generated", .plan = {.cluster = AnyCluster()}};
  AddTopic(scenario.plan, "orders", AnyType());
  if (From(0, 2) == 2) AddTopic(scenario.plan, "refunds", AnyType());
  scenario.plan.duration = OneOf<Duration>({10s, 1min, 3min});
  for (const StepInfo& info : kSteps) {
    if (info.is_fault) scenario.chaos.push_back(info.kind);
  }
  return scenario;
}

// Leaves out the losses that need no harm to a disk: a transaction that the broker gives up, and
// what a broadcasting listener fails.
Scenario Lossless(Scenario scenario) {
  scenario.plan.cluster.config.emplace_back("transactionCheckMax", "100");
  for (ProducerPlan& producer : scenario.plan.producers) {
    if (producer.transaction) producer.transaction->checker = CheckerKind::kTruthful;
  }
  for (ConsumerPlan& consumer : scenario.plan.consumers) {
    if (consumer.broadcasting) consumer.fails = {};
  }
  scenario.plan.require = {model::Invariant::kNoLoss};
  return scenario;
}

// Brokers crash, checkers fail, and a disk fills for two cleanup passes while a consumer is away.
Scenario AnyTripleTrouble() {
  Scenario scenario{.name = "generated",
                    .plan = {.cluster = AnyCluster(), .duration = 2min},
                    .chaos = {StepKind::kKill, StepKind::kPowerLoss}};
  Plan& plan = scenario.plan;
  plan.cluster.disk = 64 << 20;
  plan.cluster.config.emplace_back("mappedFileSizeCommitLog", OneOf({"8192", "65536"}));
  AddTopic(plan, "payments", MessageType::kTransaction);
  TransactionPlan& transaction = *plan.producers[0].transaction;
  transaction.commit = Chance::Percent(50);
  using enum CheckerKind;
  transaction.checker = OneOf({kUnknown, kThrows, kSilent, kSlow});
  plan.steps.push_back({.kind = StepKind::kStop, .at = 5s, .node = "payments-group1-0"});
  plan.steps.push_back({.kind = StepKind::kFillDisk,
                        .at = 55s + 1s * From(0, 30),
                        .lasts = 25s,
                        .node = "broker-a-0",
                        .share = Chance::Percent(OneOf({88, 95, 100}))});
  plan.steps.push_back({.kind = OneOf({StepKind::kKill, StepKind::kPowerLoss}),
                        .when = OneOf({"store.cleaning", "broker.checking", "broker.committing"}),
                        .lasts = 2s,
                        .node = "broker-a-0"});
  return scenario;
}

// Has all of its steps at first, and shrinks by dropping them.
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

RunResult CheckInvariants(const Scenario& scenario) {
  const Plan plan = AnyPlanFor(scenario);
  RunResult result = RunPlan(plan);
  const std::string failure = Failure(scenario, plan, result);
  if (!failure.empty()) RC_FAIL(failure);
  return result;
}

RC_GTEST_PROP(Clusters, KeepEveryInvariantUnderAllFaults, ()) { CheckInvariants(AnyScenario()); }

RC_GTEST_PROP(Clusters, KeepEveryInvariantAcrossFailovers, ()) {
  Scenario scenario = AnyScenario();
  ClusterPlan& cluster = scenario.plan.cluster;
  cluster.rocketmq = broker::Version::k5;
  cluster.controllers = OneOf({3, 1, 5});
  cluster.groups = 1;
  cluster.replicas = From(2, 3);
  Vary(cluster.config, "allAckInSyncStateSet", {"true"});
  Vary(cluster.config, "minInSyncReplicas", {"2"});
  Vary(cluster.config, "enableElectUncleanMaster", {"true"});
  scenario.plan.final_heal = OneOf({FinalHeal::kAll, FinalHeal::kQuorum, FinalHeal::kNone});
  CheckInvariants(scenario);
}

RC_GTEST_PROP(Clusters, KeepTheirLogsWhileNoDiskIsHarmed, ()) {
  using enum model::Invariant;
  Scenario scenario = Lossless(AnyScenario());
  std::erase_if(scenario.chaos, [](StepKind kind) {
    return kind == StepKind::kPowerLoss || InfoOf(kind).operand == Operand::kBroker;
  });
  scenario.plan.require = {kNoLoss,      kStableOffsets, kDeliveredStays, kDenseOffsets,
                           kSafeCommits, kNoPhantoms,    kReplicasAgree,  kProgress};
  CheckInvariants(scenario);
}

RC_GTEST_PROP(Clusters, LoseNothingToPowerLossesUnderSyncFlushAlone, ()) {
  Scenario scenario = Lossless(AnyScenario());
  scenario.plan.cluster.replicas = 1;
  scenario.plan.cluster.rocketmq = broker::Version::k5;
  scenario.plan.cluster.config.emplace_back("flushDiskType", "SYNC_FLUSH");
  std::erase_if(scenario.plan.cluster.config,
                [](const auto& setting) { return setting.first == "brokerRole"; });
  scenario.chaos = {StepKind::kPowerLoss, StepKind::kKill, StepKind::kSlowDisk};
  CheckInvariants(scenario);
}

TEST(Clusters, KeepEveryInvariantUnderCrashesCleanupAndFailedChecksTogether) {
  int runs = 0;
  int with_all_three = 0;
  const auto property = [&] {
    const RunResult result = CheckInvariants(AnyTripleTrouble());
    ++runs;
    with_all_three += Figure(result, "store.recovered-from-crash") > 0 &&
                      Figure(result, "store.file-forced-out") > 0 &&
                      Figure(result, "transaction_checks") > 0;
  };
  ASSERT_TRUE(rc::check(property));
  RecordProperty("with_all_three", with_all_three);
  EXPECT_GT(with_all_three, runs / 4);
}

// Cleanup does lose messages, so a property that forbids it has to fail.
TEST(Clusters, AFailureShrinksToTheStepsThatCauseIt) {
  std::vector<Plan> failing;
  const auto nothing_is_cleaned_up_unread = [&] {
    const Plan plan = AnyPlanFor(AnyTripleTrouble());
    if (Figure(RunPlan(plan), "cleanup") == 0) return;
    failing.push_back(plan);
    RC_FAIL("cleanup took unread messages, as this test intends");
  };
  ASSERT_FALSE(rc::check(nothing_is_cleaned_up_unread));
  ASSERT_FALSE(failing.empty());
  const Plan& least = failing.back();
  EXPECT_GT(failing.front().steps.size(), 5);
  EXPECT_LE(least.steps.size(), 2);
  EXPECT_THAT(least.steps, testing::Contains(testing::Field(&Step::kind, StepKind::kFillDisk)));
  EXPECT_LT(NodesOf(least).size(), NodesOf(failing.front()).size());
}

RC_GTEST_PROP(Clusters, RunTheSameWayFromAPlanAndFromItsRepro, ()) {
  Scenario scenario = AnyScenario();
  scenario.plan.duration = 20s;  // It runs three times.
  Plan plan = AnyPlanFor(scenario);
  const uint64_t digest = RunPlan(plan).digest;
  const std::string repro = WriteRepro(scenario, plan, digest);
  RC_LOG(repro);
  RC_ASSERT(RunPlan(Read(repro, "repro.yaml").plan).digest == digest);
  ++plan.seed;
  RC_ASSERT(RunPlan(plan).digest != digest);
}

}  // namespace
}  // namespace hotfire::scenarios
