// Generated Plans: repro files read back equal, and chaos is repeatable and in bounds.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/validate.h"
#include "hotfire/tests/plan/samples.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

int64_t From(int64_t least, int64_t most) { return *rc::gen::inRange(least, most + 1); }
int Count(int least, int most) { return static_cast<int>(From(least, most)); }
uint64_t AnyWord() { return *rc::gen::arbitrary<uint64_t>(); }

template <typename Element>
Element OneOf(const std::vector<Element>& elements) {
  return elements[From(0, std::ssize(elements) - 1)];
}

// Takes one out, so that no two are equal. RocketMQ allows each, and most mean something to YAML.
std::string TakeName(std::vector<std::string>& names) {
  std::string name = OneOf(names);
  std::erase(names, name);
  return name;
}
std::vector<std::string> Names() {
  return {"orders", "null", "NULL", "true", "no", "-",    "---",    "-a",   "|",
          "%a",     "a|b",  "007",  "1e3",  "_",  "name", "topics", "count"};
}

// A key may come twice.
Overrides AnyOverrides(const Overrides& choices) {
  Overrides overrides;
  for (int left = Count(0, 3); left > 0; --left) overrides.push_back(OneOf(choices));
  return overrides;
}

template <typename Group>
Group& AddGroup(const Plan& plan, std::vector<std::string>& names, std::vector<Group>& groups) {
  Group& group = groups.emplace_back();
  group.name = TakeName(names);
  group.topic = OneOf(plan.topics).name;
  group.count = Count(1, 3);
  group.client = AnyOverrides({{"sendMsgTimeout", "1"}, {"serializeType", "rocketmq"}});
  return group;
}

Chance AnyShare(uint32_t most = Chance::kCertain) { return {static_cast<uint32_t>(From(0, most))}; }
bool Coin() { return Count(0, 1) == 1; }
std::string AnyLabel() { return OneOf<std::string>({"a", "null", "- #", "订: 单", "\"'\\"}); }

FilterPlan AnyFilter() {
  return OneOf<FilterPlan>(
      {{}, {.expression = "a || b"}, {broker::FilterType::kSql92, "TAGS = 'a'"}});
}

void AddFeatures(broker::Version version, ProducerPlan& producer) {
  for (int left = Count(0, 2); left > 0; --left) producer.tags.push_back(AnyLabel());
  producer.keys = Count(0, 3);
  if (Coin()) producer.messages = From(1, 99);
  if (Coin()) producer.members[0].client_id = AnyLabel();
  if (Coin()) {
    producer.send = static_cast<SendMode>(Count(0, 2));
    producer.delay_level = Count(0, 2);
    if (producer.delay_level == 0 && version == broker::Version::k5)
      producer.delay = 1ms * Count(0, 99);
  } else if (Coin()) {
    producer.batch = Count(1, 32);
  } else {
    TransactionPlan& transaction = producer.transaction.emplace();
    transaction.commit = AnyShare();
    transaction.rollback = AnyShare(Chance::kCertain - transaction.commit.per_million);
    transaction.takes = Duration(From(0, 99));
    transaction.immunity = 1s * Count(0, 99);
    transaction.checker = static_cast<CheckerKind>(Count(0, 4));
    if (transaction.checker == CheckerKind::kSlow) transaction.checker_takes = 1s * Count(0, 99);
  }
}

void AddFeatures(const Plan& plan, ConsumerPlan& consumer) {
  consumer.broadcasting = Coin();
  consumer.filter = AnyFilter();
  if (!plan.producers.empty() && Coin()) {
    consumer.shares_client = plan.producers[0].name;
    consumer.count = 1;
    consumer.client.clear();
  }
  consumer.pulls = Coin();
  if (consumer.pulls) return;
  consumer.orderly = Coin();
  consumer.fails = AnyShare();
  if (Coin()) consumer.max_retries = Count(0, 16);
  if (Coin()) consumer.members[consumer.count - 1] = {"", AnyFilter(), 0s, AnyShare()};
}

void AddBrokers(ClusterPlan& cluster) {
  cluster.groups = 1;
  cluster.replicas = 1;
  for (int left = Count(1, 5); left > 0; --left) {
    cluster.brokers.push_back(
        {OneOf<std::string>({"broker-a", "Null", "1"}),
         AnyOverrides({{"deleteWhen", "04;05"}, {"messageDelayLevel", "1s 2h"}})});
  }
}

Scenario AnyScenario() {
  Scenario scenario;
  Plan& plan = scenario.plan;
  plan.cluster = {Count(1, 3),
                  Count(1, 30),
                  Count(1, 3),
                  static_cast<uint64_t>(From(limits::kLeastDisk, limits::kDisk)),
                  OneOf<broker::Version>({broker::Version::k4_9, broker::Version::k5}),
                  AnyOverrides({{"flushDiskType", "SYNC_FLUSH"},
                                {"flushDiskType", "async_flush"},
                                {"slaveReadEnable", "True"}})};
  plan.cluster.config.emplace_back("enablePropertyFilter", "true");
  if (Coin()) AddBrokers(plan.cluster);
  std::vector<std::string> names = Names();
  for (int left = Count(1, 3); left > 0; --left) {
    plan.topics.push_back({TakeName(names), Count(1, 64)});
  }
  names = Names();
  for (int left = Count(0, 3); left > 0; --left) {
    ProducerPlan& producer = AddGroup(plan, names, plan.producers);
    producer.rate = {static_cast<uint64_t>(From(1, 100)), Duration(From(1'000'000, 90'000'000))};
    producer.size = From(1, 4096);
    AddFeatures(plan.cluster.rocketmq, producer);
  }
  for (int left = Count(0, 3); left > 0; --left) {
    ConsumerPlan& consumer = AddGroup(plan, names, plan.consumers);
    consumer.from_first = Count(0, 1) == 0;
    consumer.takes = Duration(From(0, limits::kDelay.count()));
    AddFeatures(plan, consumer);
  }
  plan.topics.push_back({"typed", 1, static_cast<broker::MessageType>(Count(0, 4))});
  plan.topics.push_back({.name = "made", .auto_created = true});
  plan.duration = OneOf<Duration>({1us, 999us, 61'000'001us, 5min, 10min});
  for (int left = Count(0, 3); left > 0; --left) {
    plan.require.push_back(static_cast<model::Invariant>(From(0, model::kInvariants.size() - 1)));
  }
  for (const StepInfo& info : kSteps) {
    if (info.is_fault && Count(0, 1) == 0) scenario.chaos.push_back(info.kind);
  }
  plan.steps = {{.kind = StepKind::kHeal, .at = Duration(From(0, plan.duration.count()))},
                {.kind = StepKind::kStart, .lasts = Duration(From(0, 9)), .node = "namesrv-0"},
                {.kind = StepKind::kResizeTopic, .count = 9, .subject = plan.topics[0].name}};
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (consumer.broadcasting) continue;
    plan.steps.push_back({.kind = StepKind::kResetOffset, .by = 2h, .subject = consumer.name});
  }
  return scenario;
}

std::string AnyProse() {
  const std::vector<std::string> pieces = {"a",
                                           " ",
                                           ": ",
                                           " #",
                                           "\"",
                                           "'",
                                           "\\",
                                           "\n",
                                           "\r",
                                           "\t",
                                           "{",
                                           "*",
                                           "订",
                                           "\x01",
                                           "\x7f",
                                           "🔥",
                                           std::string(1, '\0'),
                                           "\u0085",
                                           "\u00a0",
                                           "\u2028",
                                           "\ufeff",
                                           "\n---\n"};
  std::string text;
  for (int left = Count(0, 8); left > 0; --left) text += OneOf(pieces);
  return std::string(Trim(text));
}

RC_GTEST_PROP(Repro, ReadsBackAsTheSamePlan, ()) {
  Scenario scenario = AnyScenario();
  scenario.name = "a" + AnyProse();
  std::ranges::replace(scenario.name, '\0', '0');  // No file's name holds one.
  scenario.about = AnyProse();
  const Plan plan = PlanFor(scenario, AnyWord());
  const std::optional<uint64_t> digest = OneOf<std::optional<uint64_t>>({{}, AnyWord()});
  const std::string yaml = WriteRepro(scenario, plan, digest);
  RC_LOG() << yaml;
  const Scenario read = Read(yaml);
  RC_ASSERT(read.is_repro && read.plan == plan && read.digest == digest);
  RC_ASSERT(read.name == scenario.name && read.about == scenario.about);
  RC_ASSERT(PlanFor(read, plan.seed) == plan);
}

TEST(Repro, TheLongestPlanReadsBack) {
  Scenario scenario = Read(WithTopic("duration: 1d\nchaos: all"));
  scenario.plan.steps = PlanFor(scenario, 1).steps;
  ASSERT_EQ(scenario.plan.steps.size(), limits::kChaosSteps);
  for (uint64_t seed = 2; seed <= 6; ++seed) scenario.plan = PlanFor(scenario, seed);
  ASSERT_EQ(scenario.plan.steps.size(), limits::kSteps);
  EXPECT_TRUE(Read(WriteRepro(scenario, scenario.plan, 0)).plan == scenario.plan);
}

TEST(Repro, AnyFileNameReadsBack) {
  for (const char* file : {"caf\xe9.yaml", " .yaml", "..yaml", "a: b.yaml"}) {
    const Scenario scenario = ParseScenario(WithTopic(""), file).value();
    EXPECT_NO_THROW(Read(WriteRepro(scenario, scenario.plan, 0))) << file;
  }
}

TEST(Repro, ASeedFixesChaos) {
  const Scenario repro = Read(WithTopic("chaos: all\nseed: 9"));
  EXPECT_TRUE(repro.chaos.empty());
  EXPECT_EQ(repro.plan, PlanFor(Read(WithTopic("chaos: all")), 9));
}

// Whatever a slip of the hand does to a file, it is refused at a line or gives a sound Plan.
RC_GTEST_PROP(Damage, IsRefusedOrHarmless, ()) {
  const Scenario scenario = AnyScenario();
  const std::string sound = WriteRepro(scenario, PlanFor(scenario, AnyWord()), 0);
  sim::Random random(AnyWord());
  constexpr std::string_view kTyped = " \n\t:,-{}[]#\"'&*!|>?09a";
  for (int round = 0; round < 10; ++round) {
    std::string yaml = sound;
    const size_t at = random.Below(yaml.size());
    const size_t removed = random.Below(4);
    yaml.replace(at, removed, 1, random.Pick(kTyped));
    const sim::StatusOr<Scenario> read = ParseScenario(yaml, "x");
    if (read.ok()) {
      RC_ASSERT(Read(WriteRepro(*read, read->plan, 0)).plan == read->plan);
    } else {
      RC_ASSERT(sim::MessageOf(read.status()).starts_with("x:"));
    }
  }
}

RC_GTEST_PROP(Chaos, IsRepeatableAndInBounds, ()) {
  const Scenario scenario = AnyScenario();
  RC_PRE(!scenario.chaos.empty());
  const uint64_t seed = AnyWord();
  Plan plan = PlanFor(scenario, seed);
  RC_ASSERT(plan == PlanFor(scenario, seed));
  RC_ASSERT(FindFlaw(plan).value_or(Flaw{}).cause == std::string());

  const std::span<const Step> drawn = std::span(plan.steps).subspan(scenario.plan.steps.size());
  RC_ASSERT(std::ssize(drawn) >= std::max<int64_t>(1, plan.duration / 30s));
  RC_ASSERT(std::ssize(drawn) <= 1 + plan.duration / 10s);
  RC_ASSERT(std::ranges::is_sorted(drawn, {}, &Step::at));
  for (const Step& step : drawn) {
    RC_ASSERT(step.at < plan.duration && step.lasts.value_or(0s) <= 3min);
    RC_ASSERT(std::ranges::count(scenario.chaos, step.kind) == 1);
  }

  plan.steps.resize(scenario.plan.steps.size());
  plan.seed = scenario.plan.seed;
  RC_ASSERT(plan == scenario.plan);
}

TEST(Vary, DrawsValidPlansThatAReproFileHolds) {
  const Scenario hunt = LoadScenarios("hunt").value().front();
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    const Plan plan = PlanFor(hunt, seed);
    ASSERT_EQ(FindFlaw(plan).value_or(Flaw{}).cause, "") << seed;
    ASSERT_EQ(plan, PlanFor(hunt, seed));
    ASSERT_NE(plan.cluster, hunt.plan.cluster) << seed;
    ASSERT_EQ(Read(WriteRepro(hunt, plan, 0)).plan, plan) << seed;
  }
}

TEST(Vary, CrashesABrokerOnlyOnceUnderAFastTransactionScan) {
  const auto most_crashes = [](const std::string& interval) {
    const Scenario scenario =
        Read("cluster: {vary: true, config: {transactionCheckInterval: " + interval +
             ", transactionCheckMax: 40}}\n" +
             "topics: [orders]\nproducers: {shop: {transaction: {}}}\nchaos: [kill, stop]\n");
    ptrdiff_t most = 0;
    for (uint64_t seed = 1; seed <= 100; ++seed) {
      most =
          std::max(most, std::ranges::count_if(PlanFor(scenario, seed).steps, [](const Step& step) {
                     return step.kind == StepKind::kKill && step.node.starts_with("broker-");
                   }));
    }
    return most;
  };
  EXPECT_EQ(most_crashes("10"), 1);
  EXPECT_GT(most_crashes("30000"), 3);
}

TEST(Vary, KeepsWhatTheUserSpeltOut) {
  Scenario scenario = Read(R"(
cluster: {vary: true, replicas: 1, rocketmq: 4.9, config: {flushDiskType: ASYNC_FLUSH}}
topics: {orders: {queues: 7}}
producers: {shop: {size: 40KiB, client: {sendMsgTimeout: 777}}}
steps: [{at: 50s, kill: orders-consumer-0}]
)");
  ASSERT_TRUE(ApplySetting(scenario, "transactionCheckMax=9").ok());
  std::set<int> groups;
  std::set<int> members;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    const Plan plan = PlanFor(scenario, seed);
    ASSERT_EQ(FindFlaw(plan).value_or(Flaw{}).cause, "") << seed;
    const broker::BrokerSettings broker =
        BrokerSettingsOf(plan, NodesOf(plan)[plan.cluster.nameservers]);
    EXPECT_EQ(broker.flush_disk_type, broker::FlushDiskType::kAsyncFlush);
    EXPECT_EQ(broker.transaction_check_max, 9);
    EXPECT_EQ(ClientSettingsOf(plan, plan.producers.at(0)).send_msg_timeout, 777ms);
    EXPECT_EQ(std::tuple(plan.cluster.replicas, plan.cluster.controllers, plan.duration),
              std::tuple(1, 0, 60s));
    EXPECT_EQ(plan.topics, scenario.plan.topics);
    EXPECT_EQ(plan.steps, scenario.plan.steps);
    groups.insert(plan.cluster.groups);
    members.insert(plan.consumers.at(0).count);
  }
  EXPECT_GT(groups.size(), 1);
  EXPECT_GT(members.size(), 1);
}

std::set<std::string> LostRequests(std::string_view groups) {
  const Scenario scenario =
      Read(WithTopic(std::string(groups) + "\nduration: 2h\nchaos: lose-request"));
  std::set<std::string> requests;
  for (const Step& step : PlanFor(scenario, 1).steps) requests.insert(step.request);
  return requests;
}

TEST(Chaos, LosesOnlyRequestsThatThePlanSends) {
  EXPECT_EQ(LostRequests("consumers: {}"),
            (std::set<std::string>{"send", "heartbeat", "unregister", "register-broker", "route"}));
  const std::set<std::string> plain = LostRequests("");
  for (const char* request : {"send-back", "end-transaction", "check-transaction", "lock"}) {
    EXPECT_FALSE(plain.contains(request)) << request;
  }
  EXPECT_EQ(LostRequests("cluster: {controllers: 1}\nproducers: {p: {transaction: }}\n"
                         "consumers: {a: {orderly: true, from: last}, b: {fails: 1%}, c: {kind: "
                         "simple, fails: 1%}}")
                .size(),
            kRequestKinds.size());
}

TEST(Chaos, SeedsDifferAndReachEveryFaultAndTarget) {
  const Scenario scenario = Read(WithTopic("cluster: {replicas: 2}\nchaos: all"));
  std::set<std::string> schedules;
  std::set<StepKind> kinds;
  std::set<std::string> targets;
  std::set<std::optional<NodeKind>> watched;
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    Plan plan = PlanFor(scenario, seed);
    for (const Step& step : plan.steps) {
      kinds.insert(step.kind);
      targets.insert(step.node);
      if (!step.when.empty()) watched.insert(WhoReaches(step.when));
    }
    plan.seed = 0;
    schedules.insert(WriteRepro(scenario, plan, 0));
  }
  EXPECT_EQ(schedules.size(), 200);
  EXPECT_EQ(kinds.size(), scenario.chaos.size());
  EXPECT_EQ(targets,
            (std::set<std::string>{"", "namesrv-0", "broker-a-0", "broker-a-1", "broker-a.master",
                                   "broker-a.slave", "orders-producer-0", "orders-consumer-0"}));
  EXPECT_EQ(watched, (std::set<std::optional<NodeKind>>{NodeKind::kBroker, NodeKind::kConsumer}));
}

}  // namespace
}  // namespace hotfire::scenarios
