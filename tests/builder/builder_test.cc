// Plans made in C++, and runs of them with a user's own listener and checker.
#include "hotfire/scenarios/plan/builder.h"

#include <gmock/gmock.h>

#include <set>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/sim/testing/seeds.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::ConsumeResult;
using broker::MessageView;
using broker::TransactionResolution;
using testing::HasSubstr;

sim::Task<ConsumeResult> Refuse(sim::Host& /*host*/, const MessageView& /*message*/) {
  co_return ConsumeResult::kFailure;
}

HOTFIRE_TEST(Billing, WhatTheListenerRefusesIsDeadLettered, 2) {
  const Plan plan = PlanBuilder()
                        .Topic({"orders"})
                        .Producer("shop", {.messages = 7})
                        .Consumer("billing", {.max_retries = 1})
                        .Listen("billing", Refuse)
                        .Build(seed)
                        .value();
  const RunResult run = RunPlan(plan, {options.observers});
  EXPECT_EQ(ViolationsOf(run.verdict), "");
  EXPECT_EQ(run.verdict.counts.consumed, 0);
  EXPECT_EQ(run.verdict.counts.dead_lettered, 7);
}

sim::Task<TransactionResolution> Commit(std::set<std::string>& asked, const MessageView& message) {
  asked.emplace(message.id());
  co_return TransactionResolution::kCommit;
}

HOTFIRE_TEST(Shop, ItsCheckerMakesUpForLostCommits, 2) {
  std::set<std::string> asked;
  const auto checker = [&](sim::Host&, const MessageView& half) { return Commit(asked, half); };
  const Plan plan = PlanBuilder(R"(
topics: [orders]
producers: {shop: {messages: 10, transaction: {}}}
steps: {lose-request: end-transaction, count: 3})")
                        .Check("shop", checker)
                        .Build(seed)
                        .value();
  const RunResult run = RunPlan(plan, {options.observers});
  EXPECT_EQ(ViolationsOf(run.verdict), "");
  EXPECT_EQ(asked.size(), 3);
  EXPECT_EQ(run.verdict.counts.consumed, 10);
}

TEST(Builder, GivesThePlanThatAFileDoes) {
  const Plan built = PlanBuilder()
                         .Set("flushDiskType", "SYNC_FLUSH")
                         .Cluster({.replicas = 2})
                         .Topic({"a", 8})
                         .Producer("shop", {.keys = 4}, 2)
                         .Topic({"b"})
                         .Consumer("billing", {.orderly = true})
                         .Lasting(2min)
                         .Do({.kind = StepKind::kKill, .node = "shop-1"})
                         .Chaos({StepKind::kPause, StepKind::kKill})
                         .Require(model::Invariant::kOrder)
                         .Build(7)
                         .value();
  EXPECT_GT(built.steps.size(), 1);
  EXPECT_EQ(built, PlanBuilder(R"(
cluster: {replicas: 2, config: {flushDiskType: SYNC_FLUSH}}
topics: {a: {queues: 8}, b: }
producers: {shop: {topic: a, keys: 4, count: 2}}
consumers: {billing: {topic: b, orderly: true}}
duration: 2m
steps: {kill: shop-1}
chaos: [kill, pause]
require: order)")
                       .Build(7)
                       .value());
}

TEST(Builder, ReportsTheFirstMistake) {
  const auto mistake = [](const PlanBuilder& builder) {
    return builder.Build(1).status().ToString();
  };
  const auto base = [] { return PlanBuilder("topics: [a]"); };
  EXPECT_THAT(mistake(PlanBuilder()), HasSubstr("needs a topic"));
  EXPECT_THAT(mistake(PlanBuilder("\ntopic: a").Listen("x", Refuse)), HasSubstr("scenario:2: "));
  EXPECT_THAT(mistake(base().Listen("a-consumers", Refuse)), HasSubstr("mean 'a-consumer'?"));
  EXPECT_THAT(mistake(base().Listen("a-consumer", nullptr)), HasSubstr("is empty"));
  EXPECT_THAT(mistake(base().Check("a-producer", nullptr)), HasSubstr("sends no transactions"));
  EXPECT_THAT(mistake(base().Do("{kil: a}")), HasSubstr("mean 'kill'?"));
  EXPECT_THAT(mistake(base().Chaos({StepKind::kHeal})), HasSubstr("not a fault"));
  EXPECT_THAT(mistake(base().Producer("p", {.batch = 0})), HasSubstr("producers.p.batch: "));
}

TEST(Builder, ViolationsAreShownWithWhatLedUpToThem) {
  EXPECT_EQ(ViolationsOf({.violations = {{model::Invariant::kNoLoss, "m1", "power", {"a", "b"}}}}),
            "no-loss: m1\n  cause: power\n  a\n  b\n");
}

}  // namespace
}  // namespace hotfire::scenarios
