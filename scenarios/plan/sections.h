// Readers of the larger parts of a scenario file. They check form, and throw a Mistake; whether
// the parts make sense together is for FindFlaw.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/document.h"
#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

inline constexpr std::string_view kClusterKeys =
    "nameservers groups replicas disk rocketmq config controllers conf brokers vary";

// A map, or a list of maps in which a later setting overrides an earlier one.
Overrides OverridesOf(const Value& value);

// What the reading of conf files needs and yields.
struct ConfContext {
  std::filesystem::path folder;
  std::vector<std::string> overridden;  // Keys whose values in the files do not matter.
  std::vector<std::string> notes;
  std::map<std::string, ConfNames> names;
};

ClusterPlan ReadCluster(const Value& section, ConfContext& context);
std::vector<BrokerPlan> ReadConf(const Value& section, broker::Version version,
                                 ConfContext& context);

// None unless the cluster has `vary: true`. `plan` is what `root` spells out.
std::optional<Variation> ReadVariation(const Value& root, const Plan& plan);

std::vector<TopicPlan> ReadTopics(const Value& section);

// If `section` is null, each topic gets one group.
std::vector<ProducerPlan> ReadProducers(const Value* section, const std::vector<TopicPlan>& topics);
std::vector<ConsumerPlan> ReadConsumers(const Value* section, const std::vector<TopicPlan>& topics);

std::vector<Step> ReadSteps(const Value& section);
std::vector<StepKind> ReadChaos(const Value& section);

std::vector<model::Invariant> ReadRequirements(const Value& section);
std::vector<Expectation> ReadExpectations(const Value& section);

}  // namespace hotfire::scenarios
