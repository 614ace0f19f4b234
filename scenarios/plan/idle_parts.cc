#include "hotfire/scenarios/plan/idle_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

bool TakesNoTag(const FilterPlan& filter, const std::set<std::string_view>& sent) {
  if (filter.type != broker::FilterType::kTag) return false;
  const std::vector<std::string_view> tags = broker::SplitTags(filter.expression);
  return !tags.empty() &&
         std::ranges::none_of(tags, [&](std::string_view tag) { return sent.contains(tag); });
}

}  // namespace

std::vector<std::string> IdlePartsOf(const Scenario& scenario) {
  const Plan& plan = scenario.plan;
  std::vector<std::string> notes;
  if (scenario.vary && scenario.vary->consumers) return notes;
  if (std::ranges::count(plan.require, model::Invariant::kOrder) > 0 &&
      std::ranges::none_of(plan.consumers, &ConsumerPlan::orderly)) {
    notes.emplace_back(
        "order is required, but it binds only groups with 'orderly: true', and there is none");
  }
  if (scenario.vary && scenario.vary->producers) return notes;
  std::map<std::string_view, std::set<std::string_view>> sent;  // By topic.
  for (const ProducerPlan& producer : plan.producers) {
    sent[producer.topic].insert(producer.tags.begin(), producer.tags.end());
  }
  for (const ConsumerPlan& consumer : plan.consumers) {
    const auto tags = sent.find(consumer.topic);
    if (tags == sent.end() || !TakesNoTag(consumer.filter, tags->second)) continue;
    notes.push_back(fmt::format("the filter {} of {} takes no tag that is sent to {}",
                                Quote(consumer.filter.expression), consumer.name, consumer.topic));
  }
  return notes;
}

}  // namespace hotfire::scenarios
