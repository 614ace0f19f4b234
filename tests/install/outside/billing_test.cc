// A listener of one's own, under a fault.
#include <hotfire/scenarios/cluster/run.h>
#include <hotfire/scenarios/plan/builder.h>
#include <hotfire/sim/testing/seeds.h>

using namespace hotfire;
using namespace hotfire::scenarios;
using namespace std::chrono_literals;
using broker::ConsumeResult;
using broker::MessageView;

sim::Task<ConsumeResult> FailOnce(sim::Host& host, const MessageView& message) {
  co_await host.Sleep(5ms);
  co_return message.delivery_attempt() == 1 ? ConsumeResult::kFailure : ConsumeResult::kSuccess;
}

HOTFIRE_TEST(Billing, RetriesSurviveAKill, 5) {
  const Plan plan = PlanBuilder()
                        .Topic({"orders"})
                        .Producer("shop", {.rate = {5, 1s}})
                        .Consumer("billing")
                        .Listen("billing", FailOnce)
                        .Do("{at: 20s, kill: broker-a-0, for: 5s}")
                        .Require(model::Invariant::kNoLoss)
                        .Build(seed)
                        .value();
  const RunResult run = RunPlan(plan, {options.observers});
  EXPECT_EQ(ViolationsOf(run.verdict), "");
  EXPECT_GT(run.verdict.counts.consumed, 200);
}
