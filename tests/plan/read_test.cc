// Sound scenario files, and what each key of one becomes.
#include <gtest/gtest.h>

#include <set>

#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/units.h"
#include "hotfire/tests/plan/samples.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using enum StepKind;

constexpr std::string_view kWhole = R"(# The common keys, each with a value that is not its default.
about: 订单 in the café
cluster:
  nameservers: 3
  groups: 2
  replicas: 2
  disk: 1.5GiB
  rocketmq: 4.9
  config:
    flushDiskType: SYNC_FLUSH   # A comment.
    syncFlushTimeout: 2500
topics:
  orders: {queues: 8}
  refunds:
producers:
  shop: {topic: orders, count: 2, rate: 50/s, size: 1KiB, client: {sendMsgTimeout: 900}}
consumers:
  billing: {topic: refunds, count: 3, from: last, takes: 10ms, client: {pullBatchSize: 4}}
duration: 90s
steps:
  - {at: 20s, kill: billing-2}
chaos: [pause, kill]
require: [no-loss, progress]
expect: {acked: ">1000", lost: "=0", excused.send-retry: [">0.5", "<9"], probe.store.sampled: 2}
)";

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  EXPECT_NE(result.find(from), std::string::npos) << from;
  for (size_t at = 0; (at = result.find(from, at)) < result.size(); at += to.size()) {
    result.replace(at, from.size(), to);
  }
  return result;
}

TEST(Read, CommonKeys) {
  const Scenario scenario = Read(kWhole);
  const Plan expected{
      .cluster = {3, 2, 2, uint64_t{1536} << 20, broker::Version::k4_9,
                  Overrides{{"flushDiskType", "SYNC_FLUSH"}, {"syncFlushTimeout", "2500"}}},
      .topics = {{"orders", 8}, {"refunds", 4}},
      .producers = {{{"shop", "orders", 2, {{"sendMsgTimeout", "900"}}}, {50, 1s}, 1024}},
      .consumers = {{{"billing", "refunds", 3, {{"pullBatchSize", "4"}}}, false, 10ms}},
      .duration = 90s,
      .steps = {{.kind = kKill, .at = 20s, .node = "billing-2"}},
      .require = {model::Invariant::kNoLoss, model::Invariant::kProgress}};
  EXPECT_EQ(scenario.plan, expected);
  EXPECT_EQ(scenario.name, "sample");
  EXPECT_EQ(scenario.about, "订单 in the café");
  EXPECT_EQ(scenario.chaos, (std::vector{kKill, kPause}));
  EXPECT_EQ(scenario.expect, (std::vector<Expectation>{{"acked", '>', 1000},
                                                       {"lost", '=', 0},
                                                       {"excused.send-retry", '>', 0.5},
                                                       {"excused.send-retry", '<', 9},
                                                       {"probe.store.sampled", '=', 2}}));
  EXPECT_FALSE(scenario.is_repro);
  EXPECT_EQ(SettingsOf(scenario.plan).sync_flush_timeout, 2500ms);
  EXPECT_EQ(ClientSettingsOf(scenario.plan, scenario.plan.consumers[0]).pull_batch_size, 4);
}

TEST(Read, TopicsAloneGiveAWholeCluster) {
  const Plan expected{.cluster = {1, 1, 1, uint64_t{64} << 30, broker::Version::k5},
                      .topics = {{"orders", 4}},
                      .producers = {{{"orders-producer", "orders", 1}, {10, 1s}, 256}},
                      .consumers = {{{"orders-consumer", "orders", 1}, true, 0s}},
                      .duration = 60s};
  for (const char* yaml :
       {"topics: orders", "topics: [orders]", "topics: {orders: {}}", "topics:\n  orders:\n",
        "topics:\n- orders: {queues: 4}", R"({"topics":{"orders":{"queues":4}}})",
        "topics: orders\nabout:\ncluster:\nsteps:\nchaos:\nrequire:\nexpect:"}) {
    EXPECT_EQ(Read(yaml).plan, expected) << yaml;
  }
  EXPECT_TRUE(Read(WithTopic("consumers: {}")).plan.consumers.empty());
  EXPECT_EQ(Read(WithTopic("producers: {shop: }")).plan.producers.at(0).topic, "orders");
}

TEST(Read, FeaturesMayBeSwitchedOff) {
  const Scenario spelt_out = Read(R"(
cluster: {controllers: 0, vary: false, conf: []}
topics: {orders: {type: unspecified, auto-create: false}}
producers:
  shop: {send: sync, batch: 1, tags: [], keys: 0, delay: 0s, delay-level: 0, members: {},
         shares-client: , client: {}}
consumers:
  billing: {kind: push, model: clustering, orderly: false, filter: "*", fails: 0%}
  audit: {filter: ""}
final-heal: all
)");
  EXPECT_EQ(spelt_out.plan,
            Read(WithTopic("producers: {shop: }\nconsumers: {billing: , audit: }")).plan);
}

TEST(Read, WorkloadKeys) {
  const Plan plan = Read(R"(
cluster: {config: {enablePropertyFilter: true}}
topics: {a: {type: FIFO}, b: {auto-create: true}}
producers:
  p: {topic: a, keys: 16, batch: 8, tags: [x, y], messages: 5, members: {0: {client-id: me}}}
  q: {topic: b, send: oneway, delay: 90s, shares-client: p}
  r: {topic: b, send: async, delay-level: 3, tags: x}
  s: {topic: b, transaction: {takes: 2s, immunity: 1m, checker: slow, checker-takes: 5s}}
consumers:
  c: {topic: a, orderly: true, filter: x || y, fails: 5%, max-retries: 2, count: 2,
      members: {1: {sql: n > 3, takes: 1s, fails: 0%}}}
  d: {topic: b, kind: pull, model: broadcasting, sql: TAGS = 'x'}
)")
                        .plan;
  constexpr broker::FilterType kSql = broker::FilterType::kSql92;
  std::vector<ProducerPlan> producers = {
      {.batch = 8, .tags = {"x", "y"}, .keys = 16, .messages = 5},
      {.send = SendMode::kOneway, .delay = 90s},
      {.send = SendMode::kAsync, .tags = {"x"}, .delay_level = 3},
      {.transaction = TransactionPlan{
           .takes = 2s, .immunity = 1min, .checker = CheckerKind::kSlow, .checker_takes = 5s}}};
  std::vector<ConsumerPlan> consumers = {
      {.orderly = true, .filter = {.expression = "x || y"}, .fails = {50'000}, .max_retries = 2},
      {.pulls = true, .broadcasting = true, .filter = {kSql, "TAGS = 'x'"}}};
  const auto name = [](ClientGroupPlan& group, const ClientGroupPlan& as) { group = as; };
  name(producers[0], {.name = "p", .topic = "a", .members = {{0, {"me"}}}});
  name(producers[1], {.name = "q", .topic = "b", .shares_client = "p"});
  name(producers[2], {"r", "b"});
  name(producers[3], {"s", "b"});
  name(consumers[0], {"c", "a", 2, {}, {{1, {"", FilterPlan{kSql, "n > 3"}, 1s, Chance{}}}}});
  name(consumers[1], {"d", "b"});
  EXPECT_EQ(plan.topics, (std::vector<TopicPlan>{{"a", 4, broker::MessageType::kFifo},
                                                 {.name = "b", .auto_created = true}}));
  EXPECT_EQ(plan.producers, producers);
  EXPECT_EQ(plan.consumers, consumers);
}

TEST(Read, TheFirstShareLeftOutTakesTheRest) {
  for (const auto& [text, commit, rollback] :
       {std::tuple{"", 100, 0},
        {"{}", 100, 0},
        {"{checker: silent}", 100, 0},
        {"{unknown: 100%}", 0, 0},
        {"{unknown: 10%}", 90, 0},
        {"{rollback: 20%}", 80, 20},
        {"{commit: 70%}", 70, 30},
        {"{commit: 70%, rollback: 20%}", 70, 20},
        {"{commit: 0, rollback: 90%, unknown: 10%}", 0, 90}}) {
    const Plan plan = Read(WithTopic(std::string("producers:\n p:\n  transaction: ") + text)).plan;
    const TransactionPlan shares =
        plan.producers.at(0).transaction.value_or(TransactionPlan{.commit = {1}});
    EXPECT_EQ(shares.commit, Chance::Percent(commit)) << text;
    EXPECT_EQ(shares.rollback, Chance::Percent(rollback)) << text;
  }
}

TEST(Read, ConfigTakesApachesKeysThatChangeNothing) {
  const Plan plan = Read(WithTopic("cluster: {config: {listenPort: 1, enableControllerMode: False,"
                                   " filterServerNums: 2, slaveTimeout: 7}}"))
                        .plan;
  EXPECT_EQ(SettingsOf(plan).slave_timeout, 7ms);
}

TEST(Read, EveryStep) {
  const std::string broker = "broker-a-0";
  const std::vector<std::vector<Target>> link = {{broker}, {"namesrv-0"}};
  const std::vector<std::pair<std::string, Step>> cases = {
      {"kill: broker-a.slave, for: 5s", {.kind = kKill, .lasts = 5s, .node = "broker-a.slave"}},
      {"power-loss: broker-a.master", {.kind = kPowerLoss, .node = "broker-a.master"}},
      {"stop: orders-consumer-0", {.kind = kStop, .node = "orders-consumer-0"}},
      {"at: 1m, start: namesrv-0", {.kind = kStart, .at = 60s, .node = "namesrv-0"}},
      {"pause: orders-producer-0", {.kind = kPause, .node = "orders-producer-0"}},
      {"isolate: broker-a-1", {.kind = kIsolate, .node = "broker-a-1"}},
      {"wipe-disk: namesrv-0", {.kind = kWipeDisk, .node = "namesrv-0"}},
      {"slow-disk: broker-a-0", {.kind = kSlowDisk, .node = broker, .by = 1s}},
      {"slow-disk: broker-a-0, by: 30ms", {.kind = kSlowDisk, .node = broker, .by = 30ms}},
      {"disk-error: broker-a-0", {.kind = kDiskError, .node = broker, .share = {100'000}}},
      {"disk-error: broker-a-0, rate: 0.5%", {.kind = kDiskError, .node = broker, .share = {5000}}},
      {"flip-bit: broker-a-0", {.kind = kFlipBit, .node = broker}},
      {"fill-disk: broker-a-0", {.kind = kFillDisk, .node = broker, .share = {1'000'000}}},
      {"fill-disk: broker-a-0, to: 88%", {.kind = kFillDisk, .node = broker, .share = {880'000}}},
      {"clock: broker-a-0", {.kind = kClock, .node = broker, .by = 1min}},
      {"clock: broker-a-0, by: -5m", {.kind = kClock, .node = broker, .by = -5min}},
      {"clock: broker-a-0, drift: -1%",
       {.kind = kClock, .node = broker, .drift_per_million = -10'000}},
      {"partition: [broker-a-0, namesrv-0]", {.kind = kPartition, .sides = link}},
      {"partition: [[broker-a-0, broker-a-1], [namesrv-0]], one-way: true",
       {.kind = kPartition, .sides = {{broker, "broker-a-1"}, {"namesrv-0"}}, .one_way = true}},
      {"heal: all", {.kind = kHeal}},
      {"slow-link: [broker-a-0, namesrv-0]", {.kind = kSlowLink, .sides = link, .by = 1s}},
      {"slow-link: [broker-a-0, namesrv-0], by: 2s", {.kind = kSlowLink, .sides = link, .by = 2s}},
      {"slow-link: [broker-a-0, namesrv-0], bandwidth: 4KiB/s",
       {.kind = kSlowLink, .sides = link, .bytes_per_second = 4096}},
      {"reset-connections: broker-a-0", {.kind = kResetConnections, .node = broker}},
      {"lose-request: update-offset", {.kind = kLoseRequest, .request = "update-offset"}},
      {"lose-reply: send, count: 3", {.kind = kLoseReply, .request = "send", .count = 3}},
      {"resize-topic: orders, to: 8", {.kind = kResizeTopic, .count = 8, .subject = "orders"}},
      {"reset-offset: orders-consumer, to: 2h",
       {.kind = kResetOffset, .by = 2h, .subject = "orders-consumer"}},
      {"errand: Topic_Life", {.kind = kErrand, .subject = "topic-life"}},
      {"when: store.sample, nth: 7, kill: broker-a-0",
       {.kind = kKill, .when = "store.sample", .nth = 7, .node = broker}},
      {"at: 3s, when: client.sample, on: orders-consumer-0, heal: all",
       {.kind = kHeal, .at = 3s, .when = "client.sample", .on = "orders-consumer-0"}},
  };
  std::set<StepKind> kinds;
  for (const auto& [text, step] : cases) {
    const Plan plan = Read(WithTopic("cluster: {replicas: 2}\nsteps: [{" + text + "}]")).plan;
    EXPECT_EQ(plan.steps, std::vector{step}) << text;
    kinds.insert(step.kind);
  }
  EXPECT_EQ(kinds.size(), kSteps.size());
}

TEST(Read, ChaosAllIsEveryFault) {
  const std::vector<StepKind> all = Read(WithTopic("chaos: all")).chaos;
  EXPECT_EQ(all, Read(WithTopic("chaos: [kill, all]")).chaos);
  for (const StepInfo& info : kSteps) {
    EXPECT_NE(std::ranges::count(all, info.kind),
              std::ranges::count(std::array{kStart, kHeal, kResizeTopic, kResetOffset, kErrand},
                                 info.kind));
  }
}

TEST(Read, FilesAsPeopleTypeAndSaveThem) {
  const std::string clean(kWhole);
  const std::vector<std::string> variants = {
      Replaced(clean, "\n", "\r\n"),
      Replaced(clean, "\n", "  \n\n"),
      Replaced(clean, "\n  ", "\n      "),
      "\xef\xbb\xbf" + clean,
      "---\n" + clean + "...\n",
      clean + "---\n",
      clean.substr(0, clean.size() - 1),
      Replaced(clean, "90s", "1m30s"),
      Replaced(clean, "90s", "'1.5 Minutes'"),
      Replaced(clean, "90s", "90\u00a0s"),
      Replaced(clean, "1.5GiB", "1,536 MB"),
      Replaced(clean, "4.9", "4.9.8"),
      Replaced(clean, "last", "LAST"),
      Replaced(clean, "no-loss", "NO_LOSS"),
      Replaced(clean, "[pause, kill]", "\n- Kill\n- pause\n- kill"),
      Replaced(clean, "\">1000\"", "'> 1,000'"),
      Replaced(clean, "{at: 20s, kill: billing-2}", "kill: billing-2\n    at: 20s"),
      Replaced(clean, "count: 2, rate: 50/s", "<<: {count: 2, rate: 1/s}, rate: 50 / sec"),
      Replaced(Replaced(clean, "groups: 2", "groups: &two 2"), "count: 2", "count: *two"),
      "x-shared: &two 2\n" + Replaced(clean, "count: 2", "count: *two"),
  };
  const Scenario expected = Read(clean);
  for (const std::string& variant : variants) {
    const Scenario read = Read(variant);
    EXPECT_TRUE(read.plan == expected.plan && read.about == expected.about &&
                read.chaos == expected.chaos && read.expect == expected.expect)
        << variant;
  }
}

TEST(Read, Utf16) {
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char16_t unit : std::u16string_view(u"topics: [a]\r\nabout: 订单…\r\n\r\n")) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  EXPECT_EQ(Read(little).about, "订单…");
  EXPECT_EQ(Read(big).about, "订单…");
}

TEST(Topology, NamesNodesAndRoles) {
  const std::vector<PlannedNode> nodes =
      NodesOf(Read(WithTopic("cluster: {replicas: 3}\nconsumers: {billing: {count: 2}}")).plan);
  std::string names;
  for (const PlannedNode& node : nodes) names += node.name + " ";
  EXPECT_EQ(names,
            "namesrv-0 broker-a-0 broker-a-1 broker-a-2 orders-producer-0 billing-0 billing-1 ");
  EXPECT_EQ(Candidates(nodes, "broker-a.master"), std::vector<size_t>{1});
  EXPECT_EQ(Candidates(nodes, "broker-a.slave"), (std::vector<size_t>{2, 3}));
  EXPECT_TRUE(Candidates(nodes, "billing").empty());
  EXPECT_EQ(BrokerGroupsOf({.groups = 27})[25].name, "broker-z");
  EXPECT_EQ(BrokerGroupsOf({.groups = 27})[26].name, "broker-aa");
}

TEST(Topology, SettingsStartFromTheVersionsAndSlavesAreSlaves) {
  const Plan plan =
      Read(WithTopic("cluster: {replicas: 2, rocketmq: 4.9, config: {brokerRole: SYNC_MASTER}}"))
          .plan;
  EXPECT_EQ(SettingsOf(plan).transaction_check_interval, 60s);
  EXPECT_EQ(SettingsOf(plan).broker_role, broker::BrokerRole::kSyncMaster);
  EXPECT_EQ(SettingsOf(plan, "broker-a-1").broker_role, broker::BrokerRole::kSlave);
}

TEST(Topology, AGroupThatSharesAClientLivesOnItsNodes) {
  const Plan plan = Read(WithTopic("producers: {shop: {count: 2, client: {pullBatchSize: 3}}}\n"
                                   "consumers: {billing: {shares-client: shop}}\n"
                                   "steps: {when: client.sample, kill: shop-0}"))
                        .plan;
  const std::vector<PlannedNode> nodes = NodesOf(plan);
  ASSERT_EQ(nodes.size(), 4);
  ASSERT_EQ(nodes[2].residents.size(), 2);
  EXPECT_EQ(nodes[2].residents[0].kind, NodeKind::kProducer);
  EXPECT_EQ(nodes[2].residents[1].kind, NodeKind::kConsumer);
  EXPECT_EQ(nodes[3].residents.size(), 1);
  EXPECT_EQ(ClientSettingsOf(plan, plan.consumers[0]).pull_batch_size, 3);
}

TEST(Read, TakesTheJavaNamesOfAConsumersKeys) {
  const auto parse = [](const std::string& keys) {
    return ParseScenario("topics: [t]\nconsumers: {c: {" + keys + "}}", "test");
  };
  const Plan plan =
      parse("client: {maxReconsumeTimes: 2, consumeFromWhere: CONSUME_FROM_LAST_OFFSET}")
          .value()
          .plan;
  EXPECT_EQ(plan, parse("max-retries: 2, from: last").value().plan);
  EXPECT_FALSE(parse("max-retries: 1, client: {maxReconsumeTimes: 2}").ok());
  EXPECT_TRUE(parse("client: {consumeThreadMax: 64, pullInterval: 0}").ok());
  EXPECT_FALSE(parse("client: {pullInterval: 5}").ok());
}

template <typename Result>
void ExpectReadings(sim::StatusOr<Result> (*parse)(std::string_view),
                    const std::vector<std::pair<std::string_view, Result>>& accepted,
                    const std::vector<std::string_view>& refused) {
  for (const auto& [text, value] : accepted) {
    const sim::StatusOr<Result> read = parse(text);
    EXPECT_TRUE(read.ok() && *read == value) << text;
  }
  for (const std::string_view text : refused) EXPECT_FALSE(parse(text).ok()) << text;
}

TEST(Units, Times) {
  ExpectReadings(ParseDuration,
                 {{"0", 0s}, {"7us", 7us}, {"0.25s", 250ms}, {"1h 1m", 61min}, {"4 days", 96h}},
                 {"", "60", "-1s", "1,5s", "1m30", "30s1m", "1:30", "0.1us", "1e3s", "s", "1.2.3s",
                  "106751992d", "99999999999999999999s"});
  ExpectReadings(ParseSignedDuration, {{"-5m", -5min}, {"+5m", 5min}, {"\u22125m", -5min}},
                 {"--5m", "-"});
}

TEST(Units, SizesAndRates) {
  ExpectReadings(ParseBytes,
                 {{"256", 256},
                  {"64MB", 64 << 20},
                  {"64 MiB", 64 << 20},
                  {".5k", 512},
                  {"0.1KB", 102},
                  {"1.2 GB", 1'288'490'189}},
                 {"", "-1", "1.5B", "1,5KB", "4 bits", "16777216TiB", "0x10"});
  ExpectReadings(ParseBandwidth, {{"1MiB/s", 1 << 20}, {"1KB/10ms", 102'400}},
                 {"1MiB", "100Mb/s", "1B/0s"});
  ExpectReadings(ParseRate, {{"1/min", {1, 60s}}, {"3/10s", {3, 10s}}, {"2.5/s", {5, 2s}}},
                 {"50", "50/", "/s", "50/0s", "-1/s", "50/week"});
}

TEST(Units, SharesAndCounts) {
  ExpectReadings(ParseShare, {{"88 %", {880'000}}, {"0", {0}}, {"200ppm", {200}}},
                 {"88", "0.88", "101%", "-1%", "0.00001%"});
  ExpectReadings(ParseCount, {{"1_000", 1000}, {"1,000", 1000}, {"18446744073709551615", ~0ULL}},
                 {"1.000", "1,00", "-1", "ten", "18446744073709551616"});
}

}  // namespace
}  // namespace hotfire::scenarios
