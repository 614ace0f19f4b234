#include "hotfire/scenarios/plan/builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::scenarios {

PlanBuilder::PlanBuilder(std::string_view yaml) {
  sim::StatusOr<Scenario> scenario = ParseScenario(yaml, "scenario");
  status_ = scenario.status();
  if (scenario.ok()) scenario_ = *std::move(scenario);
}

PlanBuilder& PlanBuilder::Cluster(ClusterPlan cluster) {
  // What was set before still holds.
  const Overrides& earlier = scenario_.plan.cluster.config;
  cluster.config.insert(cluster.config.begin(), earlier.begin(), earlier.end());
  scenario_.plan.cluster = std::move(cluster);
  return *this;
}

PlanBuilder& PlanBuilder::Set(std::string key, std::string value) {
  scenario_.plan.cluster.config.emplace_back(std::move(key), std::move(value));
  return *this;
}

PlanBuilder& PlanBuilder::Topic(TopicPlan topic) {
  scenario_.plan.topics.push_back(std::move(topic));
  return *this;
}

PlanBuilder& PlanBuilder::Producer(std::string name, ProducerPlan producer, int count) {
  Name(scenario_.plan.producers.emplace_back(std::move(producer)), std::move(name), count);
  return *this;
}

PlanBuilder& PlanBuilder::Consumer(std::string name, ConsumerPlan consumer, int count) {
  Name(scenario_.plan.consumers.emplace_back(std::move(consumer)), std::move(name), count);
  return *this;
}

PlanBuilder& PlanBuilder::Listen(std::string_view consumer, Listener listener) {
  std::vector<ConsumerPlan>& groups = scenario_.plan.consumers;
  const auto group = std::ranges::find(groups, consumer, &ConsumerPlan::name);
  if (group == groups.end()) {
    return Fail("unknown consumer group " + Quote(consumer) + Hint(consumer, NamesOf(groups)));
  }
  if (!listener) return Fail("the listener of " + Quote(consumer) + " is empty");
  group->own_listener = std::make_shared<const Listener>(std::move(listener));
  return *this;
}

PlanBuilder& PlanBuilder::Check(std::string_view transactional_producer, Checker checker) {
  const std::string_view name = transactional_producer;
  std::vector<ProducerPlan>& groups = scenario_.plan.producers;
  const auto group = std::ranges::find(groups, name, &ProducerPlan::name);
  if (group == groups.end()) {
    return Fail("unknown producer group " + Quote(name) + Hint(name, NamesOf(groups)));
  }
  if (!group->transaction) return Fail(Quote(name) + " sends no transactions to check");
  if (!checker) return Fail("the checker of " + Quote(name) + " is empty");
  group->transaction->own_checker = std::make_shared<const Checker>(std::move(checker));
  return *this;
}

PlanBuilder& PlanBuilder::Lasting(Duration duration) {
  scenario_.plan.duration = duration;
  return *this;
}

PlanBuilder& PlanBuilder::Do(Step step) {
  scenario_.plan.steps.push_back(std::move(step));
  return *this;
}

PlanBuilder& PlanBuilder::Do(std::string_view yaml) try {
  for (Step& step : ReadSteps(ReadDocument(yaml))) Do(std::move(step));
  return *this;
} catch (const Mistake& mistake) {
  return Fail(fmt::format("{}: {}", Quote(yaml), mistake.cause));
}

PlanBuilder& PlanBuilder::Chaos(const std::vector<StepKind>& faults) {
  std::vector<StepKind>& chaos = scenario_.chaos;
  for (const StepKind kind : faults) {
    if (!InfoOf(kind).is_fault) return Fail(Quote(NameOf(kind)) + " is not a fault");
    if (std::ranges::count(chaos, kind) == 0) chaos.push_back(kind);
  }
  std::ranges::sort(chaos);  // As a file's are.
  return *this;
}

PlanBuilder& PlanBuilder::Require(model::Invariant invariant) {
  scenario_.plan.require.push_back(invariant);
  return *this;
}

sim::StatusOr<Plan> PlanBuilder::Build(uint64_t seed) const {
  if (!status_.ok()) return status_;
  const std::optional<Flaw> flaw = FindFlaw(scenario_.plan);
  if (!flaw) return PlanFor(scenario_, seed);
  std::string where;
  for (const std::string& key : flaw->path) where += (where.empty() ? "" : ".") + key;
  return absl::InvalidArgumentError(fmt::format("{}: {}", Escape(where), flaw->cause));
}

PlanBuilder& PlanBuilder::Fail(const std::string& cause) {
  status_.Update(absl::InvalidArgumentError(cause));
  return *this;
}

void PlanBuilder::Name(ClientGroupPlan& group, std::string name, int count) const {
  const std::vector<TopicPlan>& topics = scenario_.plan.topics;
  group.name = std::move(name);
  if (count != 1) group.count = count;
  if (group.topic.empty() && !topics.empty()) group.topic = topics.back().name;
}

std::string ViolationsOf(const model::Verdict& verdict) {
  std::string text;
  for (const model::Violation& violation : verdict.violations) {
    text += fmt::format("{}: {}\n  cause: {}\n", NameOf(violation.invariant), violation.what,
                        violation.cause);
    for (const std::string& line : violation.slice) text += fmt::format("  {}\n", line);
  }
  return text;
}

}  // namespace hotfire::scenarios
