#include "hotfire/scenarios/serve/setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/model/observed/judge.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/refusal.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::serve {
namespace {

using scenarios::NodeKind;
using scenarios::Plan;
using scenarios::Step;
using scenarios::StepKind;

// Gives `app` the place of each target that is one of these. False if there was none.
template <typename Matches>
bool AimAtApp(Step& step, Matches matches) {
  bool any = false;
  const auto aim = [&](scenarios::Target& target) {
    if (!matches(target)) return;
    target = kAppNode;
    any = true;
  };
  aim(step.node);
  aim(step.on);
  for (auto& side : step.sides) std::ranges::for_each(side, aim);
  return any;
}

bool StrikesLinks(StepKind kind) {
  return kind == StepKind::kIsolate || kind == StepKind::kResetConnections ||
         kind == StepKind::kPartition || kind == StepKind::kSlowLink || kind == StepKind::kPause;
}

void TakeSteps(const Plan& written, Setup& setup) {
  const std::vector<scenarios::PlannedNode> nodes = NodesOf(written);
  const auto is_client = [&](const scenarios::Target& target) {
    const auto node = std::ranges::find(nodes, target, &scenarios::PlannedNode::name);
    return node != nodes.end() && !node->residents.empty();
  };
  std::multimap<sim::Duration, Step> steps;
  for (Step step : written.steps) {
    const bool names_client = AimAtApp(step, is_client);
    if ((names_client && !StrikesLinks(step.kind)) || Prepare(step, setup.plan)) {
      setup.notes.push_back(
          fmt::format("the step '{}' at {} is left out: it cannot be done to real clients",
                      NameOf(step.kind), sim::ToString(step.at)));
    } else {
      steps.emplace(step.at, step);
    }
  }
  for (auto& [at, step] : steps) setup.steps.push_back(std::move(step));
}

}  // namespace

Setup SetupOf(const scenarios::Scenario& scenario, uint64_t seed) {
  const Plan written = PlanFor(scenario, seed);
  Setup setup{.plan = written, .names = scenario.conf_names, .notes = scenario.notes};
  Plan& plan = setup.plan;
  if (!plan.producers.empty() || !plan.consumers.empty()) {
    setup.notes.push_back(fmt::format(
        "real clients take the place of the producers and consumers of {}", scenario.name));
  }
  if (!scenario.expect.empty()) {
    setup.notes.emplace_back("'expect' is ignored: it is about the scenario's own clients");
  }
  for (const auto& unjudged : model::observed::NeverJudgedWhenServed()) {
    if (std::erase(plan.require, unjudged.invariant) == 0) continue;
    setup.notes.push_back(fmt::format("the scenario requires {}, which serve cannot judge: {}",
                                      NameOf(unjudged.invariant), unjudged.why));
  }
  for (const auto& group : plan.consumers) setup.consumer_groups.push_back(group.name);
  plan.consumers.clear();
  plan.producers.assign(1, {});
  plan.producers[0].name = kApp;
  plan.steps.clear();
  plan.duration = scenarios::limits::kDuration;
  TakeSteps(written, setup);
  return setup;
}

std::optional<std::string> Prepare(Step& step, const Plan& plan) try {
  AimAtApp(step, [](const scenarios::Target& target) { return target == kApp; });
  const bool is_own =
      InfoOf(step.kind).operand == scenarios::Operand::kBroker || step.kind == StepKind::kClock;
  if (step.node == kAppNode && is_own) return "real clients keep their own disks and clocks";
  Plan with = plan;
  with.steps = {step};
  // Real clients name their own topics and groups.
  with.topics.emplace_back().name = step.subject;
  with.consumers.emplace_back().name = step.subject;
  with.consumers[0].count = 0;
  scenarios::internal::CheckSteps(with);
  return std::nullopt;
} catch (const scenarios::Flaw& flaw) {
  return flaw.cause;
}

sim::Address AddressOf(const scenarios::Cluster& cluster, scenarios::NodeId server) {
  const NodeKind kind = cluster.planned()[server].kind;
  const uint32_t ip = sim::World::IpOfNode(server);
  if (kind == NodeKind::kNameserver) return {ip, broker::kNameserverPort};
  return {ip, kind == NodeKind::kBroker ? broker::kBrokerPort : broker::kControllerPort};
}

}  // namespace hotfire::serve
