// A Plan made in C++, which can hold the user's own listener or transaction checker.
//
//   HOTFIRE_TEST(Billing, SurvivesAKill, 100) {
//     const Plan plan = PlanBuilder()
//                           .Topic({"orders"})
//                           .Producer("shop", {.rate = {50, 1s}})
//                           .Consumer("billing")
//                           .Listen("billing", Charge)
//                           .Do("{at: 20s, kill: broker-a-0, for: 5s}")
//                           .Build(seed)
//                           .value();
//     EXPECT_EQ(ViolationsOf(RunPlan(plan, {options.observers}).verdict), "");
//   }
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

// No call fails by itself: Build reports the first mistake.
class PlanBuilder {
 public:
  // One nameserver and one broker, for 60 s.
  PlanBuilder() = default;
  // From the text of a scenario file. Its `expect` is for sweeps, and has no effect here.
  explicit PlanBuilder(std::string_view yaml);

  PlanBuilder& Cluster(ClusterPlan cluster);
  // A key of broker.conf.
  PlanBuilder& Set(std::string key, std::string value);
  PlanBuilder& Topic(TopicPlan topic);

  // A group of `count` nodes. Unless it names a topic, it takes the one that was added last.
  PlanBuilder& Producer(std::string name, ProducerPlan producer = {}, int count = 1);
  PlanBuilder& Consumer(std::string name, ConsumerPlan consumer = {}, int count = 1);

  // Every member of the group calls it, on its own host.
  PlanBuilder& Listen(std::string_view consumer, Listener listener);
  PlanBuilder& Check(std::string_view transactional_producer, Checker checker);

  PlanBuilder& Lasting(Duration duration);
  PlanBuilder& Do(Step step);
  // One step or a list of them, as a scenario file writes it.
  PlanBuilder& Do(std::string_view yaml);
  PlanBuilder& Chaos(const std::vector<StepKind>& faults);
  PlanBuilder& Require(model::Invariant invariant);

  // A Plan that RunPlan accepts, with the seed's chaos. Fails with kInvalidArgument.
  sim::StatusOr<Plan> Build(uint64_t seed) const;

 private:
  PlanBuilder& Fail(const std::string& cause);
  void Name(ClientGroupPlan& group, std::string name, int count) const;

  Scenario scenario_;
  sim::Status status_;
};

// Each violation with its cause and what led up to it. Empty if all invariants held.
std::string ViolationsOf(const model::Verdict& verdict);

}  // namespace hotfire::scenarios
