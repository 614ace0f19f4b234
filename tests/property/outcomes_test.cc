// Runs whose outcome is known: experiments that were made on Apache RocketMQ 4.9.8, with the
// figures seen there, and each kind of step.
#include <gmock/gmock.h>

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/tests/property/runs.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

// The experiments.

class AsOnApache : public testing::TestWithParam<uint64_t> {
 protected:
  // A line of the trace.
  struct Line {
    Duration at;
    std::string node;
    std::string event;
    std::map<std::string, std::string> fields;
  };

  void Load(std::string_view name) {
    scenario_ = LoadScenarios(name).value().at(0);
    plan_ = PlanFor(scenario_, GetParam());
    EXPECT_EQ(plan_.cluster.rocketmq, broker::Version::k4_9);
  }

  void Simulate() {
    const auto log = [&](const sim::LogRecord& record) {
      Line line{record.at, std::string(record.node), std::string(record.event)};
      for (const auto& [key, value] : record.fields) line.fields.emplace(key, value);
      // The run's own probes and the retry topics are no part of an experiment.
      const auto topic = line.fields.find("topic");
      if (topic != line.fields.end() && topic->second != plan_.topics[0].name) return;
      lines_.push_back(std::move(line));
    };
    result_ = RunPlan(plan_, {.observers = {.log = log}});
    EXPECT_EQ(Failure(scenario_, plan_, result_), "");
  }

  void Simulate(std::string_view name) {
    Load(name);
    Simulate();
  }

  std::vector<Line> Lines(std::string_view node, std::string_view event) const {
    std::vector<Line> found = lines_;
    std::erase_if(found,
                  [&](const Line& line) { return line.node != node || line.event != event; });
    return found;
  }

  std::vector<int64_t> Values(std::string_view node, std::string_view event,
                              const std::string& key) const {
    std::vector<int64_t> values;
    for (const Line& line : Lines(node, event)) values.push_back(std::stoll(line.fields.at(key)));
    return values;
  }

  // The offsets that a consumer got, in the order of size.
  std::vector<int64_t> Consumed(std::string_view node) const {
    std::vector<int64_t> offsets = Values(node, "consumed", "offset");
    std::ranges::sort(offsets);
    return offsets;
  }

  // The offsets [from, to) of each span, likewise.
  static std::vector<int64_t> Spans(std::initializer_list<std::pair<int64_t, int64_t>> spans) {
    std::vector<int64_t> offsets;
    for (const auto& [from, to] : spans) {
      for (int64_t offset = from; offset < to; ++offset) offsets.push_back(offset);
    }
    std::ranges::sort(offsets);
    return offsets;
  }

  // From the delivery of the only message, which follows its append at once, to the send's answer.
  double SecondsToAnswer() const {
    return Seconds(Lines("shop-0", "sent").at(0).at - Lines("billing-0", "consumed").at(0).at);
  }

  static double Seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

  Scenario scenario_;
  Plan plan_;
  RunResult result_;
  std::vector<Line> lines_;
};

INSTANTIATE_TEST_SUITE_P(, AsOnApache, testing::Values(1, 2, 3));

TEST_P(AsOnApache, AKilledSlaveIsNotAvailableAtOnceAndTheMessageIsDelivered) {
  Load("sync-master-retry-delivers-three-times");
  plan_.producers[0].client.clear();
  Simulate();
  EXPECT_THAT(Values("shop-0", "sent", "code"), ElementsAre(broker::response::kSlaveNotAvailable));
  EXPECT_THAT(Values("billing-0", "consumed", "message"), ElementsAre(0));
  EXPECT_NEAR(SecondsToAnswer(), 0, 0.1);
}

TEST_P(AsOnApache, AFrozenSlaveTimesOutAfter3SecondsAndTheMessageIsDelivered) {
  Simulate("sync-master-times-out-on-frozen-slave");
  EXPECT_THAT(Values("shop-0", "sent", "code"), ElementsAre(broker::response::kFlushSlaveTimeout));
  EXPECT_THAT(Values("billing-0", "consumed", "message"), ElementsAre(0));
  EXPECT_NEAR(SecondsToAnswer(), 3, 0.1);
}

TEST_P(AsOnApache, RetryingWhatIsNotStoreOkDeliversOneSendThreeTimes) {
  Simulate("sync-master-retry-delivers-three-times");
  EXPECT_THAT(Values("shop-0", "sent", "code"), ElementsAre(broker::response::kSlaveNotAvailable));
  EXPECT_THAT(Values("billing-0", "consumed", "message"), ElementsAre(0, 0, 0));
}

TEST_P(AsOnApache, AReturningMasterRepeats50UnlessAConsumerStillRuns) {
  Simulate("offsets-rewind-when-master-returns");
  EXPECT_GT(Figure(result_, "broker.slave-served-pull"), 0);
  EXPECT_THAT(Values("billing-0", "took", "at"), ElementsAre(0, 50, 50));
  EXPECT_EQ(Consumed("billing-0"), Spans({{0, 100}, {50, 100}}));
  EXPECT_THAT(Values("audit-0", "took", "at"), ElementsAre(0, 50, 100));
  EXPECT_EQ(Consumed("audit-0"), Spans({{0, 100}}));
}

TEST_P(AsOnApache, AKillRepeats200ForARestartedConsumerAndNoneForASurvivor) {
  Simulate("kill-rewinds-offsets");
  EXPECT_THAT(Values("restarted-0", "took", "at"), ElementsAre(0, 1000));
  EXPECT_EQ(Consumed("restarted-0"), Spans({{0, 1200}, {1000, 1200}}));
  EXPECT_EQ(Consumed("survivor-0"), Spans({{0, 1200}}));
}

TEST_P(AsOnApache, AnUnknownTransactionGets15ChecksAnd15MoreHalvesAndIsParked) {
  Load("transaction-dropped-after-max-checks");
  plan_.producers[0].messages = 1;
  // The offset that a later half gets is the number of those before it.
  ProducerPlan later{{.name = "later", .topic = plan_.topics[0].name}};
  later.rate = {1, 1s};
  later.transaction = {.commit = {}, .rollback = Chance::Percent(100)};
  plan_.producers.push_back(later);
  plan_.steps.push_back({.kind = StepKind::kStop, .lasts = 20min, .node = "later-0"});
  plan_.duration = 20min + 1s;
  Simulate();
  EXPECT_EQ(Lines("till-0", "checked").size(), 15);
  EXPECT_THAT(Values("till-0", "sent", "offset"), ElementsAre(0));
  EXPECT_THAT(Values("later-0", "sent", "offset"), ElementsAre(1 + 15));
  EXPECT_EQ(result_.verdict.counts.transactions_abandoned, 1);
  EXPECT_THAT(Consumed("ledger-0"), IsEmpty());
}

TEST_P(AsOnApache, ACommitAfterACheckCommittedDeliversTwice) {
  Simulate("late-commit-delivers-twice");
  ASSERT_THAT(Values("ledger-0", "consumed", "message"), ElementsAre(0, 0));
  EXPECT_LT(Lines("ledger-0", "consumed")[0].at, 70s);
  EXPECT_GT(Lines("ledger-0", "consumed")[1].at, 70s);
}

sim::Task<broker::TransactionResolution> RollBack(sim::Host& /*host*/,
                                                  const broker::MessageView& /*half*/) {
  co_return broker::TransactionResolution::kRollback;
}

TEST_P(AsOnApache, ACommitAfterACheckRolledBackDelivers) {
  Load("late-commit-delivers-twice");
  plan_.producers[0].transaction->own_checker = std::make_shared<const Checker>(RollBack);
  Simulate();
  ASSERT_EQ(Lines("till-0", "checked").size(), 1);
  EXPECT_LT(Lines("till-0", "checked")[0].at, 69s);
  ASSERT_THAT(Values("ledger-0", "consumed", "message"), ElementsAre(0));
  EXPECT_GT(Lines("ledger-0", "consumed")[0].at, 70s);
}

TEST_P(AsOnApache, ForcedCleanupStallsAConsumerAbout21SecondsAndItResumesAt392) {
  Simulate("cleanup-stalls-consumer");
  EXPECT_THAT(Values("billing-0", "took", "at"), ElementsAre(0, 10, 392));
  ASSERT_EQ(Consumed("billing-0"), Spans({{0, 10}, {392, 420}}));
  const Duration started = Lines("billing-0", "start").at(1).at;
  // The stall ends at the rebalance that comes 20 s after the start, or at a pull retried 3 s
  // later.
  const double stall = Seconds(Lines("billing-0", "consumed")[10].at - started);
  EXPECT_GE(stall, 20);
  EXPECT_LE(stall, 23.5);
  EXPECT_THAT(Lines("billing-0", "failed"), IsEmpty());
}

// The steps.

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
    // The broker finds its disk full at 11 s, and does not look again until 21 s.
    {"{at: 10s, fill-disk: broker-a-0, for: 5s}", "failed", 95, 110},
    // A round trip of 2.4 s outlasts the timeout only by a fast clock.
    {"{at: 10s, slow-link: [shop-0, broker-a-0], by: 1.2s, for: 5s}, {clock: shop-0, drift: 50%}",
     "failed", 25, 51},
    {"{at: 10s, partition: [[shop-0], [broker-a-0]], for: 10s}", "failed", 69, 130},
    {"{at: 10s, isolate: shop-0}, {at: 20s, heal: all}", "acked", 70, 130},
    {"{at: 10s, slow-link: [shop-0, broker-a-0], by: 2s, for: 5s}", "failed", 25, 51},
    {"{at: 10s, when: broker.acknowledging, reset-connections: broker-a-0}", "send-retry", 1, 1},
    {"{at: 10s, lose-request: send}", "consumed", -1, -1},
    {"{at: 10s, lose-reply: send}", "consumed-unacked", 1, 1},
    {"{at: 5s, stop: orders-consumer-0, for: 10s}, {at: 10s, resize-topic: orders, to: 1}",
     "topic-shrunk", 1, 150},
    {"{at: 20s, reset-offset: orders-consumer, to: 10s}", "duplicated", 95, 105},
    {"{at: 20s, errand: topic-life}", "store.topic-deleted", 2, 2},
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
