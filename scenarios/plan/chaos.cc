#include "hotfire/scenarios/plan/chaos.h"

#include <algorithm>
#include <array>
#include <map>

#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr Duration kMeanGap = 15s;
constexpr Duration kBurstGap = 2s;

// Picking a span and then a time in it favours the scale of RocketMQ's timeouts, a few seconds,
// and still reaches its two-minute expiries.
struct Span {
  milliseconds least;
  milliseconds most;
};
constexpr auto kOutages = std::to_array<Span>(
    {{1ms, 100ms}, {100ms, 2s}, {2s, 8s}, {2s, 20s}, {15s, 1min}, {1min, 3min}});
constexpr auto kDelays = std::to_array<Span>({{1ms, 20ms}, {20ms, 500ms}, {500ms, 6s}});
constexpr auto kClockSteps = std::to_array<Span>({{1ms, 1s}, {1s, 1min}, {1min, 2h}});

// Brokers hold the state, so they take about half of the faults.
constexpr std::array kVictims = {NodeKind::kBroker,     NodeKind::kBroker,   NodeKind::kBroker,
                                 NodeKind::kNameserver, NodeKind::kProducer, NodeKind::kConsumer,
                                 NodeKind::kController};

class Chaos {
 public:
  Chaos(const Plan& plan, std::vector<StepKind> kinds)
      : random_(sim::Random(plan.seed).Fork("chaos")),
        plan_(plan),
        duration_(plan.duration),
        kinds_(std::move(kinds)),
        nodes_(NodesOf(plan)),
        requests_(RequestsOf(plan)),
        fault_points_(SiteNames(sim::SiteKind::kFaultPoint)) {
    std::erase_if(fault_points_, [&](std::string_view point) { return Reaching(point).empty(); });
    // Some bugs need one kind of fault again and again, so half of the seeds use only a few.
    if (OneIn(2)) {
      Shuffle(kinds_);
      kinds_.resize(std::min<size_t>(kinds_.size(), 1 + random_.Below(4)));
    }
  }

  std::multimap<Duration, Step> Draw(size_t most) {
    const int64_t drawn = (duration_ * random_.Between(50, 150) / 100 + kMeanGap / 2) / kMeanGap;
    const size_t count = std::min<size_t>(std::max<int64_t>(drawn, 1), most);
    std::multimap<Duration, Step> steps;
    const Step* last = nullptr;
    while (steps.size() < count) {
      const bool burst = last != nullptr && OneIn(4);
      const StepKind kind = burst && OneIn(2) ? last->kind : random_.Pick(kinds_);
      const Duration from = burst ? last->at : 0s;
      const Duration to = std::min(burst ? from + kBurstGap : duration_, duration_ - 1us);
      const Duration at = std::chrono::floor<milliseconds>(random_.Between(from, to));
      last = &steps.emplace(at, DrawStep(kind, at))->second;
    }
    return steps;
  }

 private:
  bool OneIn(uint32_t count) { return random_.Below(count) == 0; }
  bool Has(NodeKind kind) const { return std::ranges::count(nodes_, kind, &PlannedNode::kind) > 0; }

  // std::shuffle differs between standard libraries.
  template <typename Element>
  void Shuffle(std::vector<Element>& elements) {
    for (size_t left = elements.size(); left > 1; --left) {
      std::swap(elements[left - 1], elements[random_.Below(left)]);
    }
  }

  template <typename Spans>
  Duration TimeIn(const Spans& spans) {
    const Span span = random_.Pick(spans);
    return milliseconds(random_.Between(span.least.count(), span.most.count()));
  }

  const PlannedNode& NodeOf(NodeKind kind) {
    std::vector<const PlannedNode*> fitting;
    for (const PlannedNode& node : nodes_) {
      if (node.kind == kind) fitting.push_back(&node);
    }
    return *random_.Pick(fitting);
  }

  std::vector<const PlannedNode*> Reaching(std::string_view fault_point) const {
    std::vector<const PlannedNode*> reaching;
    for (const PlannedNode& node : nodes_) {
      if (Reaches(plan_, node, fault_point)) reaching.push_back(&node);
    }
    return reaching;
  }

  const PlannedNode& AnyNode() {
    NodeKind kind = random_.Pick(kVictims);
    while (!Has(kind)) kind = random_.Pick(kVictims);
    return NodeOf(kind);
  }

  // Its name, or sometimes its role. If `exactly`, only a role that can mean no other node.
  Target Name(const PlannedNode& node, bool exactly) {
    const std::string role = RoleOf(node, node.member == 0);
    const bool has_role = !role.empty() && (!exactly || Candidates(nodes_, role).size() == 1);
    // Where roles move, a name is ever less likely to be the master's.
    return has_role && OneIn(Has(NodeKind::kController) ? 2 : 3) ? role : node.name;
  }

  // Sides of `count` different nodes in all, of which `first` leads the first.
  std::vector<std::vector<Target>> Sides(const PlannedNode& first, size_t sides, size_t count) {
    count = std::min(count, nodes_.size());
    std::vector<const PlannedNode*> chosen = {&first};
    // Two clients, or two nameservers, never talk to each other.
    if (first.kind != NodeKind::kBroker) chosen.push_back(&NodeOf(NodeKind::kBroker));
    while (chosen.size() < count) {
      const PlannedNode* node = &AnyNode();
      if (std::ranges::count(chosen, node) == 0) chosen.push_back(node);
    }
    std::vector<std::vector<Target>> result(std::min(sides, count));
    for (size_t index = 0; index < count; ++index) {
      const size_t side = index < result.size() ? index : random_.Below(result.size());
      result[side].push_back(Name(*chosen[index], true));
    }
    return result;
  }

  // A broker that its clients still reach, though no controller does.
  std::vector<std::vector<Target>> SidesAgainstControllers(const PlannedNode& broker) {
    std::vector<std::vector<Target>> sides = {{Name(broker, true)}, {}};
    const bool from_peers = OneIn(2);
    for (const PlannedNode& node : nodes_) {
      const bool is_peer = node.group_name == broker.group_name && &node != &broker;
      if (node.kind == NodeKind::kController) sides[1].push_back(node.name);
      if (is_peer && from_peers) sides[1].push_back(node.name);
    }
    return sides;
  }

  // Returns the step's first target, if it has one.
  const PlannedNode* Aim(Step& step) {
    const Operand operand = InfoOf(step.kind).operand;
    if (operand == Operand::kRequest) {
      const RequestKind* request = OneIn(3) ? requests_.data() : &random_.Pick(requests_);
      while (step.kind == StepKind::kLoseReply && !request->answered) {
        request = &random_.Pick(requests_);
      }
      step.request = request->name;
      return nullptr;
    }
    const PlannedNode* aimed =
        operand == Operand::kBroker ? &NodeOf(NodeKind::kBroker) : &AnyNode();
    // Raft promises nothing once a node forgets its votes.
    if (step.kind == StepKind::kWipeDisk && aimed->kind == NodeKind::kController) {
      aimed = &NodeOf(NodeKind::kBroker);
    }
    const PlannedNode& node = *aimed;
    if (operand == Operand::kLink) {
      step.sides = Sides(node, 2, 2);
    } else if (operand == Operand::kSides && Has(NodeKind::kController) &&
               node.kind == NodeKind::kBroker && OneIn(2)) {
      step.one_way = OneIn(4);
      step.sides = SidesAgainstControllers(node);
    } else if (operand == Operand::kSides) {
      step.one_way = OneIn(3);
      const size_t sides = !step.one_way && OneIn(4) ? 3 : 2;
      step.sides = Sides(node, sides, sides + random_.Below(7));
    } else {
      step.node = Name(node, false);
    }
    return &node;
  }

  void DrawAmounts(Step& step) {
    if (step.kind == StepKind::kClock) {
      const uint64_t mode = random_.Below(4);
      if (mode != 0) step.by = TimeIn(kClockSteps);
      if (OneIn(2)) step.by = -step.by;
      if (mode <= 1) step.drift_per_million = 100 * random_.Between(1, 500);
      if (OneIn(2)) step.drift_per_million = -step.drift_per_million;
    } else if (Takes(step.kind, "by")) {
      step.by = TimeIn(kDelays);
    }
    if (Takes(step.kind, "bandwidth") && OneIn(3)) {
      step.bytes_per_second = uint64_t{4 << 10} << random_.Below(9);
    }
    if (Takes(step.kind, "rate")) step.share = Chance::Percent(OneIn(4) ? 100 : Percent(1, 50));
    if (Takes(step.kind, "to")) step.share = Chance::Percent(OneIn(2) ? 100 : Percent(70, 99));
    if (Takes(step.kind, "count")) step.count = OneIn(2) ? 1 : random_.Between(2, 8);
    if (Takes(step.kind, "for") && !OneIn(16)) step.lasts = TimeIn(kOutages);
  }

  uint32_t Percent(int least, int most) {
    return static_cast<uint32_t>(random_.Between(least, most));
  }

  // Waits for a point that `target` reaches itself if there is one, and else for another node's.
  void DrawTrigger(Step& step, const PlannedNode* target) {
    std::vector<std::string_view> own = fault_points_;
    std::erase_if(own, [&](std::string_view point) {
      return target == nullptr || !Reaches(plan_, *target, point);
    });
    step.when = random_.Pick(own.empty() ? fault_points_ : own);
    if (own.empty()) {
      const std::vector<const PlannedNode*> reaching = Reaching(step.when);
      step.on = Name(*random_.Pick(reaching), false);
    }
    step.nth = OneIn(2) ? 1 : random_.Between(2, 10);
  }

  Step DrawStep(StepKind kind, Duration at) {
    Step step{.kind = kind, .at = at};
    const PlannedNode* target = Aim(step);
    DrawAmounts(step);
    if (!fault_points_.empty() && OneIn(4)) DrawTrigger(step, target);
    return step;
  }

  sim::Random random_;
  const Plan& plan_;
  Duration duration_;
  std::vector<StepKind> kinds_;
  std::vector<PlannedNode> nodes_;
  std::vector<RequestKind> requests_;
  std::vector<std::string_view> fault_points_;
};

}  // namespace

Plan PlanFor(const Scenario& scenario, uint64_t seed) {
  Plan plan = scenario.plan;
  plan.seed = seed;
  if (scenario.chaos.empty()) return plan;
  const size_t room = std::min(limits::kChaosSteps, limits::kSteps - plan.steps.size());
  for (auto& [at, step] : Chaos(plan, scenario.chaos).Draw(room)) {
    plan.steps.push_back(std::move(step));
  }
  return plan;
}

}  // namespace hotfire::scenarios
