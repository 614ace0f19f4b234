// The moves that shrink a Plan, with a stand-in for the run that says which candidates fail.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "hotfire/scenarios/plan/brief_repro.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/shrink_moves.h"
#include "hotfire/tests/plan/samples.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

Plan ShrinkWhile(Plan plan, const std::function<bool(const Plan&)>& fails,
                 const sim::Stage<Plan>& passes = ShrinkStages().back()) {
  for (Plan before; before != plan;) {
    before = plan;
    for (const sim::Pass<Plan>& pass : passes) {
      for (const sim::Move<Plan>& move : pass.moves(plan)) {
        for (Plan next = plan; move(next) && fails(next);) plan = next;
      }
    }
  }
  return plan;
}

TEST(ShrinkMoves, EachCandidateIsAFileThatReadsBackAndTheyComeToAnEnd) {
  const Scenario hunt = LoadScenarios("hunt").value().front();
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    sim::Random random(seed);
    const Plan small = ShrinkWhile(PlanFor(hunt, seed), [&](const Plan& plan) {
      const std::string text = WriteBriefRepro({}, plan, 0);
      EXPECT_EQ(WriteRepro({}, Read(text).plan, 0), WriteRepro({}, plan, 0));
      return random.Happens(Chance::Percent(30));
    });
    const Plan least = ShrinkWhile(small, [](const Plan&) { return true; });
    EXPECT_EQ(NodesOf(least).size(), 2) << WriteBriefRepro({}, least, 0);
    EXPECT_TRUE(least.steps.empty() && least.cluster.config.empty());
    EXPECT_EQ(least.duration, 1s);
  }
}

TEST(ShrinkMoves, AStepFollowsItsNodeToTheFirstPlace) {
  const Plan large = Read(WithTopic(R"(
cluster: {nameservers: 3, groups: 3, replicas: 3, config: {flushDiskType: SYNC_FLUSH}}
consumers: {billing: {count: 5, members: {3: {takes: 1s}}}}
steps:
  - {at: 9s, kill: broker-a-0}
  - {at: 20.137s, partition: [[broker-c-2, namesrv-1], [billing-3]], for: 7s})"))
                         .plan;
  const Plan small = ShrinkWhile(large, [](const Plan& plan) {
    return std::ranges::any_of(plan.steps, [](const Step& step) {
      return !step.sides.empty() && step.sides[0][0].starts_with("broker");
    });
  });
  EXPECT_EQ(WriteBriefRepro({}, small, 0), R"(format: 1
seed: 1
digest: "0000000000000000"
topics:
  orders: {queues: 1}
producers: {}
consumers:
  billing: {topic: orders}
duration: 2s
steps:
  - {at: 1s, partition: [[broker-a-0], [billing-0]]}
)");
}

TEST(ShrinkMoves, TheFirstStageEndsALargeRunEarlyAndThinsItButNotToTheBone) {
  const Plan large = Read(WithTopic(R"(
producers: {shop: {count: 2, rate: 1000/s}}
duration: 640s
steps: [{at: 70s, kill: broker-a-0}, {at: 600s, kill: namesrv-0}])"))
                         .plan;
  const Plan small = ShrinkWhile(
      large, [](const Plan& plan) { return !plan.steps.empty(); }, ShrinkStages().front());
  EXPECT_EQ(small.duration, 80s);
  EXPECT_EQ(small.steps, std::vector{large.steps[0]});
  EXPECT_EQ(small.producers.at(0).rate, (Rate{20, 1s}));
}

// Shrunk files that people have kept rely on these.
TEST(BriefRepro, WhatItLeavesOutKeepsItsMeaningInFormatOne) {
  const Plan brief = Read(R"(format: 1
topics: {t: {queues: 1}}
producers: {p: {topic: t, rate: 1/s, transaction: {commit: 100%}}}
consumers: {c: {topic: t}}
steps: [{at: 1s, when: store.sample, kill: broker-a-0}, {at: 1s, lose-reply: send}])")
                         .plan;
  const Plan full = Read(R"(format: 1
cluster: {nameservers: 1, groups: 1, replicas: 1, disk: 64GiB, rocketmq: 5}
topics: {t: {queues: 1}}
producers:
  p: {topic: t, count: 1, rate: 1/s, size: 256B,
      transaction: {commit: 100%, takes: 0s, checker: truthful}}
consumers: {c: {topic: t, count: 1, from: first, takes: 0s}}
steps:
  - {at: 1s, when: store.sample, nth: 1, kill: broker-a-0}
  - {at: 1s, lose-reply: send, count: 1}
require: [])")
                        .plan;
  EXPECT_EQ(WriteRepro({}, brief, 0), WriteRepro({}, full, 0));
}

}  // namespace
}  // namespace hotfire::scenarios
