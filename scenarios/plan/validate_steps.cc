#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hotfire/scenarios/plan/errands.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/refusal.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

class StepChecker {
 public:
  explicit StepChecker(const Plan& plan) : plan_(plan), nodes_(NodesOf(plan)) {
    for (size_t index = 0; index < nodes_.size(); ++index) {
      targets_[nodes_[index].name].push_back(index);
      const std::string role = RoleOf(nodes_[index], nodes_[index].member == 0);
      if (!role.empty()) targets_[role].push_back(index);
    }
  }

  void Check(size_t index) {
    index_ = index;
    const Step& step = plan_.steps[index];
    CheckOperand(step);
    CheckTimes(step);
    CheckAmounts(step);
    if (!step.when.empty()) CheckTrigger(step);
  }

 private:
  [[noreturn]] void Refuse(std::string_view key, std::string cause) const {
    throw Flaw{{"steps", std::to_string(index_), std::string(key)}, std::move(cause)};
  }

  const std::vector<size_t>& Resolve(std::string_view key, const Target& target) const {
    if (const auto found = targets_.find(target); found != targets_.end()) return found->second;
    if (target.ends_with(".slave") &&
        targets_.contains(target.substr(0, target.rfind('.')) + ".master")) {
      Refuse(key, Quote(target) + " names no node: slaves need 'replicas' above 1, or a conf file");
    }
    if (target == "controller.leader" || target == "controller.follower") {
      Refuse(key, fmt::format("{} names no node: it needs 'controllers' above {}", Quote(target),
                              target.ends_with("leader") ? 0 : 1));
    }
    const ClientGroupPlan* group = FindGroup(plan_, target.substr(0, target.rfind('-')));
    if (group != nullptr && !group->shares_client.empty()) {
      Refuse(key, fmt::format("{} names no node: its group runs on those of {}", Quote(target),
                              Quote(group->shares_client)));
    }
    std::vector<std::string_view> known;
    known.reserve(targets_.size());
    for (const auto& [name, candidates] : targets_) known.emplace_back(name);
    Refuse(key, "unknown node or role " + Quote(target) + Hint(target, known));
  }

  void CheckOperand(const Step& step) const {
    const std::string_view name = NameOf(step.kind);
    switch (InfoOf(step.kind).operand) {
      case Operand::kNode:
      case Operand::kBroker:
        Resolve(name, step.node);
        break;
      case Operand::kLink:
        if (step.sides.size() != 2 || step.sides[0].size() != 1 || step.sides[1].size() != 1) {
          Refuse(name, fmt::format("{} takes two nodes, as in [broker-a-0, namesrv-0]", name));
        }
        [[fallthrough]];
      case Operand::kSides:
        CheckSides(step);
        break;
      case Operand::kRequest:
        CheckRequest(step);
        break;
      case Operand::kTopic:
        CheckResize(step);
        break;
      case Operand::kGroup:
        CheckReset(step);
        break;
      case Operand::kErrand:
        if (std::ranges::count(kErrands, step.subject, &model::Term::name) > 0) break;
        Refuse(name,
               "unknown errand " + Quote(step.subject) + Hint(step.subject, NamesOf(kErrands)));
      case Operand::kAll:
        break;
    }
  }

  void CheckResize(const Step& step) const {
    if (std::ranges::count(plan_.topics, step.subject, &TopicPlan::name) == 0) {
      Refuse(NameOf(step.kind),
             "unknown topic " + Quote(step.subject) + Hint(step.subject, NamesOf(plan_.topics)));
    }
    if (step.count < 1 || step.count > limits::kTopicQueues) {
      Refuse("to", fmt::format("a topic has from 1 to {} queues", limits::kTopicQueues));
    }
  }

  void CheckReset(const Step& step) const {
    const std::string_view name = NameOf(step.kind);
    const auto group = std::ranges::find(plan_.consumers, step.subject, &ConsumerPlan::name);
    if (group == plan_.consumers.end()) {
      Refuse(name, "unknown consumer group " + Quote(step.subject) +
                       Hint(step.subject, NamesOf(plan_.consumers)));
    }
    if (group->broadcasting) {
      Refuse(name, Quote(step.subject) + " is broadcasting, so no broker holds its offsets");
    }
    if (step.by < Duration(0) || step.by > limits::kDuration) {
      Refuse("to", "to must be from 0s to 30 days");
    }
  }

  void CheckSides(const Step& step) const {
    const std::string_view name = NameOf(step.kind);
    if (step.sides.size() < 2 || std::ranges::count(step.sides, std::vector<Target>()) > 0) {
      Refuse(name, "partition takes two or more sides, as in [[broker-a-0], [namesrv-0]]");
    }
    if (step.one_way && step.sides.size() != 2) Refuse("one-way", "one-way needs just two sides");
    std::map<size_t, size_t> side_of;
    for (size_t side = 0; side < step.sides.size(); ++side) {
      for (const Target& target : step.sides[side]) {
        for (const size_t node : Resolve(name, target)) {
          if (side_of.emplace(node, side).first->second == side) continue;
          Refuse(name, fmt::format("{} is on two sides of the {}", Quote(nodes_[node].name), name));
        }
      }
    }
  }

  void CheckRequest(const Step& step) const {
    const std::string_view name = NameOf(step.kind);
    const auto* kind = std::ranges::find(kRequestKinds, step.request, &RequestKind::name);
    if (kind == kRequestKinds.end()) {
      Refuse(name,
             "unknown request " + Quote(step.request) + Hint(step.request, NamesOf(kRequestKinds)));
    }
    if (step.kind == StepKind::kLoseReply && !kind->answered) {
      Refuse(name, Quote(step.request) + " is one-way, so it has no reply; use lose-request");
    }
  }

  void CheckTimes(const Step& step) const {
    if (step.at < Duration(0)) Refuse("at", "at must not be negative");
    if (step.at > plan_.duration) {
      Refuse("at", fmt::format("the step at {} comes after the end, since duration is {}",
                               sim::ToString(step.at), sim::ToString(plan_.duration)));
    }
    if (!step.lasts) return;
    if (!Takes(step.kind, "for")) Refuse("for", fmt::format("{} takes no for", NameOf(step.kind)));
    if (*step.lasts < Duration(0) || *step.lasts > limits::kDuration) {
      Refuse("for", "for must be from 0s to 30 days");
    }
  }

  void CheckAmounts(const Step& step) const {
    if (step.kind == StepKind::kClock) {
      if (step.by < -limits::kClockStep || step.by > limits::kClockStep) {
        Refuse("by", "by must be within 3650 days either way");
      }
    } else if (step.kind != StepKind::kResetOffset &&
               (step.by < Duration(0) || step.by > limits::kDelay)) {
      Refuse("by", "by must be from 0s to 1h");
    }
    if (step.drift_per_million < -limits::kDriftPerMillion ||
        step.drift_per_million > limits::kDriftPerMillion) {
      Refuse("drift", "drift must be from -50% to 50%");
    }
    if (step.share.per_million > Chance::kCertain) Refuse("to", "a share must be at most 100%");
    if (step.count == 0) Refuse("count", "count must be at least 1");
  }

  void CheckTrigger(const Step& step) const {
    if (sim::FindSite(step.when, sim::SiteKind::kFaultPoint) == nullptr) {
      Refuse("when", "unknown fault point " + Quote(step.when) +
                         Hint(step.when, SiteNames(sim::SiteKind::kFaultPoint)));
    }
    if (step.nth == 0) Refuse("nth", "nth counts from 1");
    const Target& own = step.sides.empty() ? step.node : step.sides[0][0];
    const Target& watched = step.on.empty() ? own : step.on;
    if (watched.empty()) {
      Refuse("when", fmt::format("{} names no node, so 'on' must say which one reaches {}",
                                 NameOf(step.kind), Quote(step.when)));
    }
    const PlannedNode& node = nodes_[Resolve("on", watched).front()];
    const std::optional<NodeKind> who = WhoReaches(step.when);
    if (who && !Reaches(plan_, node, step.when)) {
      Refuse("when", fmt::format("{} never reaches {}; name a {} with 'on'", Quote(watched),
                                 Quote(step.when),
                                 who == NodeKind::kBroker       ? "broker"
                                 : who == NodeKind::kController ? "controller"
                                                                : "push consumer"));
    }
  }

  const Plan& plan_;
  std::vector<PlannedNode> nodes_;
  std::map<Target, std::vector<size_t>> targets_;
  size_t index_ = 0;
};

}  // namespace

void internal::CheckSteps(const Plan& plan) {
  if (plan.steps.size() > limits::kSteps) {
    throw Flaw{{"steps"}, fmt::format("more than the limit of {} steps", limits::kSteps)};
  }
  StepChecker checker(plan);
  for (size_t index = 0; index < plan.steps.size(); ++index) checker.Check(index);
}

}  // namespace hotfire::scenarios
