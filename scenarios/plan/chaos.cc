#include "hotfire/scenarios/plan/chaos.h"

#include <algorithm>
#include <array>
#include <map>

#include "hotfire/scenarios/plan/dice.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/themes.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/vary.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

constexpr Duration kMeanGap = 15s;
constexpr Duration kBurstGap = 2s;
constexpr Duration kAftermath = 15s;
constexpr Duration kWarmUp = 1min;       // By then a broker has begun all of its periodic jobs.
constexpr Duration kLongestLeap = 100h;  // Of a clock, past the 72 hours of retention.

// Raft promises nothing once most nodes have forgotten their votes, so only one ever does.
constexpr int kForgetfulController = 2;

// These favour the scale of RocketMQ's timeouts, a few seconds, and still reach its two-minute
// expiries.
constexpr auto kOutages = std::to_array<TimeSpan>(
    {{1ms, 100ms}, {100ms, 2s}, {2s, 8s}, {2s, 20s}, {15s, 1min}, {1min, 3min}});
constexpr auto kBriefOutages = std::to_array<TimeSpan>({{1ms, 200ms}, {100ms, 1s}, {500ms, 3s}});
constexpr auto kLags = std::to_array<TimeSpan>({{50ms, 300ms}, {300ms, 1200ms}});
constexpr auto kDelays = std::to_array<TimeSpan>({{1ms, 20ms}, {20ms, 500ms}, {500ms, 6s}});
constexpr auto kWeather =
    std::to_array<TimeSpan>({{1ms, 10ms}, {10ms, 60ms}, {60ms, 200ms}, {100ms, 400ms}});
constexpr auto kClockSteps = std::to_array<TimeSpan>({{1ms, 1s}, {1s, 1min}, {1min, 2h}});

// Brokers hold the state, so they take about half of the faults.
constexpr std::array kVictims = {NodeKind::kBroker,     NodeKind::kBroker,   NodeKind::kBroker,
                                 NodeKind::kNameserver, NodeKind::kProducer, NodeKind::kConsumer,
                                 NodeKind::kController};

// Whether the Plan has the feature that the point lies in. A step that waits in vain is wasted.
bool HasUseFor(const Plan& plan, std::string_view point) {
  const auto among = [&](std::string_view list) {
    return std::ranges::count(Words(list), point) > 0;
  };
  const auto sends = [&](auto is) { return std::ranges::any_of(plan.producers, is); };
  const bool retries = std::ranges::any_of(
      plan.consumers, [&](const ConsumerPlan& group) { return HandsBack(plan, group); });
  if (among("broker.altering-set broker.changing-role broker.epoch-saved broker.id-granted "
            "broker.truncated")) {
    return ControllersOf(plan.cluster) > 0;
  }
  if (among("broker.checking broker.committing")) {
    return sends([](const ProducerPlan& group) { return group.transaction.has_value(); });
  }
  if (point == "broker.delivering-delayed") {
    return retries || sends([](const ProducerPlan& group) {
             return group.delay > 0s || group.delay_level > 0;
           });
  }
  return point != "broker.sent-back" || retries;
}

// A half is appended again at each scan for as long as the clocks say that it is immune, so hours
// between them would fill any machine's memory.
std::optional<Duration> MostSkew(const Plan& plan, const std::vector<PlannedNode>& nodes) {
  const auto is_immune = [](const ProducerPlan& group) {
    return group.transaction && group.transaction->immunity > 0s;
  };
  if (std::ranges::none_of(plan.producers, is_immune)) return std::nullopt;
  const auto broker = std::ranges::find(nodes, NodeKind::kBroker, &PlannedNode::kind);
  return std::min<Duration>(100 * BrokerSettingsOf(plan, *broker).transaction_check_interval, 2min);
}

// A crash sets the scan back by seconds, and each half that it had appended again since is then a
// transaction of its own. So their number grows by a factor with each crash.
size_t MostCrashes(const Plan& plan, const std::vector<PlannedNode>& nodes) {
  constexpr int64_t kMostHalves = 2'000;  // Of one transaction.
  const auto transacts = [](const ProducerPlan& group) { return group.transaction.has_value(); };
  if (std::ranges::none_of(plan.producers, transacts)) return SIZE_MAX;
  const auto broker = std::ranges::find(nodes, NodeKind::kBroker, &PlannedNode::kind);
  const broker::BrokerSettings settings = BrokerSettingsOf(plan, *broker);
  int64_t halves = std::min<int64_t>(settings.transaction_check_max, kMostHalves);
  const int64_t factor =
      std::min<int64_t>(halves, 5s / std::max<Duration>(settings.transaction_check_interval, 1ms));
  // Each has only the checks that were left to it.
  for (int64_t crashes = 0; crashes < factor; ++crashes) {
    halves = halves * factor / (crashes + 2);
    if (halves > kMostHalves) return crashes;
  }
  return SIZE_MAX;
}

class Chaos {
 public:
  // If it `varies`, a seed also draws how hard and where its faults strike.
  Chaos(const Plan& plan, std::vector<StepKind> kinds, bool varies)
      : dice_(sim::Random(plan.seed).Fork("chaos")),
        plan_(plan),
        varies_(varies),
        duration_(plan.duration),
        allowed_(std::move(kinds)),
        kinds_(allowed_),
        nodes_(NodesOf(plan)),
        requests_(RequestsOf(plan)),
        fault_points_(SiteNames(sim::SiteKind::kFaultPoint)) {
    std::erase_if(fault_points_, [&](std::string_view point) {
      return Reaching(point).empty() || !HasUseFor(plan, point);
    });
    const bool has_family = varies && DrawFocus();
    // Some bugs need one kind of fault again and again, so half of the seeds use only a few.
    if (dice_.OneIn(2) && !has_family) {
      dice_.Shuffle(kinds_);
      kinds_.resize(std::min<size_t>(kinds_.size(), 1 + dice_.Below(4)));
    }
  }

  std::multimap<Duration, Step> Draw(size_t most) {
    int64_t drawn = (duration_ * dice_.Between(50, 150) / 100 + kMeanGap / 2) / kMeanGap;
    if (varies_) drawn = times_ * (drawn + dice_.OneOf({0, 1, 2, 3, 4, 6, 9, 14}));
    const size_t count = std::min<size_t>(std::max<int64_t>(drawn, 1), most);
    std::multimap<Duration, Step> steps;
    if (weather_ && count > 1) steps.emplace(weather_->at, *weather_);
    const Step* last = nullptr;
    const size_t most_crashes = varies_ ? MostCrashes(plan_, nodes_) : SIZE_MAX;
    size_t crashes = 0;
    while (steps.size() < count) {
      const bool follows = last != nullptr && last->at + kBurstGap < duration_ && dice_.OneIn(2);
      Step step = follows ? DrawSequel(*last) : DrawOpening();
      if (step.kind <= StepKind::kPowerLoss && struck_->kind == NodeKind::kBroker &&
          ++crashes > most_crashes && Allows(StepKind::kStop)) {
        step.kind = StepKind::kStop;
      }
      last = &steps.emplace(step.at, std::move(step))->second;
    }
    return steps;
  }

 private:
  bool Allows(StepKind kind) const { return std::ranges::count(allowed_, kind) > 0; }
  bool Has(NodeKind kind) const { return std::ranges::count(nodes_, kind, &PlannedNode::kind) > 0; }

  const PlannedNode& NodeOf(NodeKind kind) {
    std::vector<const PlannedNode*> fitting;
    for (const PlannedNode& node : nodes_) {
      if (node.kind == kind) fitting.push_back(&node);
    }
    return *dice_.Pick(fitting);
  }

  std::vector<const PlannedNode*> Reaching(std::string_view fault_point) const {
    std::vector<const PlannedNode*> reaching;
    for (const PlannedNode& node : nodes_) {
      if (Reaches(plan_, node, fault_point)) reaching.push_back(&node);
    }
    return reaching;
  }

  const PlannedNode& AnyNode() {
    NodeKind kind = dice_.Pick(kVictims);
    while (!Has(kind)) kind = dice_.Pick(kVictims);
    return NodeOf(kind);
  }

  // Another of its group, if there is one.
  const PlannedNode* PeerOf(const PlannedNode& node) {
    std::vector<const PlannedNode*> peers;
    for (const PlannedNode& other : nodes_) {
      if (other.group_name == node.group_name && &other != &node) peers.push_back(&other);
    }
    return peers.empty() ? &node : dice_.Pick(peers);
  }

  // Its name, or sometimes its role. If `exactly`, only a role that can mean no other node.
  Target Name(const PlannedNode& node, bool exactly) {
    const std::string role = RoleOf(node, node.member == 0);
    const bool has_role = !role.empty() && (!exactly || Candidates(nodes_, role).size() == 1);
    // Where roles move, a name is ever less likely to be the master's.
    return has_role && dice_.OneIn(Has(NodeKind::kController) ? 2 : 3) ? role : node.name;
  }

  // Sides of `count` different nodes in all, of which `first` leads the first.
  std::vector<std::vector<Target>> Sides(const PlannedNode& first, size_t sides, size_t count) {
    count = std::min(count, nodes_.size());
    std::vector<const PlannedNode*> chosen = {&first};
    // Two clients, or two nameservers, never talk to each other.
    const bool has_peers = first.kind == NodeKind::kBroker || first.kind == NodeKind::kController;
    const PlannedNode* second = has_peers && dice_.OneIn(2) ? PeerOf(first) : &first;
    if (second == &first && first.kind != NodeKind::kBroker) second = &NodeOf(NodeKind::kBroker);
    if (second != &first) chosen.push_back(second);
    while (chosen.size() < count) {
      const PlannedNode* node = &AnyNode();
      if (std::ranges::count(chosen, node) == 0) chosen.push_back(node);
    }
    std::vector<std::vector<Target>> result(std::min(sides, count));
    for (size_t index = 0; index < count; ++index) {
      const size_t side = index < result.size() ? index : dice_.Below(result.size());
      result[side].push_back(Name(*chosen[index], true));
    }
    return result;
  }

  // A broker that its clients still reach, though no controller does.
  std::vector<std::vector<Target>> SidesAgainstControllers(const PlannedNode& broker) {
    std::vector<std::vector<Target>> sides = {{Name(broker, true)}, {}};
    const bool from_peers = dice_.OneIn(2);
    for (const PlannedNode& node : nodes_) {
      const bool is_peer = node.group_name == broker.group_name && &node != &broker;
      if (node.kind == NodeKind::kController) sides[1].push_back(node.name);
      if (is_peer && from_peers) sides[1].push_back(node.name);
    }
    return sides;
  }

  bool HasDiskFor(const PlannedNode& node, StepKind kind) const {
    if (node.kind != NodeKind::kController) return node.kind == NodeKind::kBroker;
    const bool destroys = kind == StepKind::kWipeDisk || kind == StepKind::kFlipBit;
    return !destroys || node.member == kForgetfulController;
  }

  // Returns the step's first target, if it has one.
  const PlannedNode* Aim(Step& step, const PlannedNode* victim) {
    const Operand operand = InfoOf(step.kind).operand;
    if (operand == Operand::kRequest) {
      const RequestKind* request = dice_.OneIn(3) ? requests_.data() : &dice_.Pick(requests_);
      while (step.kind == StepKind::kLoseReply && !request->answered) {
        request = &dice_.Pick(requests_);
      }
      step.request = request->name;
      if (varies_ && Has(NodeKind::kController) && dice_.OneIn(2)) {
        step.request =
            dice_.OneOf({"alter-sync-set", "alter-sync-set", "elect-master", "replica-info"});
      }
      return nullptr;
    }
    if (victim == nullptr) victim = &AnyNode();
    const bool misses = operand == Operand::kBroker && !HasDiskFor(*victim, step.kind);
    const PlannedNode& node = misses ? NodeOf(NodeKind::kBroker) : *victim;
    if (operand == Operand::kLink) {
      step.sides = Sides(node, 2, 2);
      if (varies_ && Has(NodeKind::kController) && node.kind == NodeKind::kBroker &&
          dice_.OneIn(3)) {
        step.sides[1] = {NodeOf(NodeKind::kController).name};
      }
    } else if (operand == Operand::kSides && Has(NodeKind::kController) &&
               node.kind == NodeKind::kBroker && dice_.OneIn(2)) {
      step.one_way = dice_.OneIn(4);
      step.sides = SidesAgainstControllers(node);
    } else if (operand == Operand::kSides) {
      step.one_way = dice_.OneIn(3);
      const size_t sides = !step.one_way && dice_.OneIn(4) ? 3 : 2;
      step.sides = Sides(node, sides, sides + dice_.Below(7));
    } else {
      const bool must_be_exact = operand == Operand::kBroker && node.kind != NodeKind::kBroker;
      step.node = must_be_exact ? node.name : Name(node, false);
    }
    return &node;
  }

  void DrawClock(Step& step) {
    const uint64_t mode = dice_.Below(4);
    if (mode != 0) step.by = dice_.TimeIn(kClockSteps);
    // Timers then wait out the step, in an idle drain.
    if (step.by > 2min && !dice_.OneIn(4)) step.by = dice_.TimeBetween(1min, 3min);
    if (dice_.OneIn(2)) step.by = -step.by;
    if (dice_.OneIn(16)) step.by = dice_.TimeBetween(2h, kLongestLeap);
    if (mode <= 1) step.drift_per_million = 100 * dice_.Between(1, 500);
    if (dice_.OneIn(2)) step.drift_per_million = -step.drift_per_million;
    const std::optional<Duration> most = MostSkew(plan_, nodes_);
    if (!most) return;
    const int64_t most_drift = std::max<int64_t>(*most * 1'000'000 / duration_, 1);
    step.by = std::clamp(step.by, -*most, *most);
    step.drift_per_million = std::clamp(step.drift_per_million, -most_drift, most_drift);
  }

  void DrawAmounts(Step& step) {
    if (step.kind == StepKind::kClock) {
      DrawClock(step);
    } else if (Takes(step.kind, "by")) {
      step.by = dice_.TimeIn(kDelays);
    }
    if (Takes(step.kind, "bandwidth") && dice_.OneIn(3)) {
      step.bytes_per_second = uint64_t{4 << 10} << dice_.Below(9);
    }
    if (Takes(step.kind, "rate"))
      step.share = Chance::Percent(dice_.OneIn(4) ? 100 : Percent(1, 50));
    if (Takes(step.kind, "to"))
      step.share = Chance::Percent(dice_.OneIn(2) ? 100 : Percent(70, 99));
    // Over the refusal mark, but not full.
    if (Takes(step.kind, "to") && varies_ && dice_.OneIn(3))
      step.share = Chance::Percent(Percent(92, 98));
    if (Takes(step.kind, "count")) step.count = dice_.OneIn(2) ? 1 : dice_.Between(2, 8);
    if (!Takes(step.kind, "for") || dice_.OneIn(16)) return;
    step.lasts = is_brief_ ? dice_.TimeIn(kBriefOutages) : dice_.TimeIn(kOutages);
    // What the final healing ends leaves no time for a fault in its wake.
    if (step.at + *step.lasts > duration_) step.lasts = dice_.TimeIn(kOutages);
  }

  uint32_t Percent(int least, int most) {
    return static_cast<uint32_t>(dice_.Between(least, most));
  }

  // Waits for a point that `target` reaches itself if there is one, and else for another node's.
  void DrawTrigger(Step& step, const PlannedNode* target) {
    std::vector<std::string_view> own = fault_points_;
    std::erase_if(own, [&](std::string_view point) {
      return target == nullptr || !Reaches(plan_, *target, point);
    });
    step.when = dice_.Pick(own.empty() ? fault_points_ : own);
    if (own.empty()) {
      const std::vector<const PlannedNode*> reaching = Reaching(step.when);
      step.on = Name(*dice_.Pick(reaching), false);
    }
    step.nth = dice_.OneIn(4) ? dice_.Between(2, 6) : 1;
  }

  // It comes in [from, to], or else just before the end, and strikes `victim` if it can.
  Step DrawStep(StepKind kind, Duration from, Duration to, const PlannedNode* victim = nullptr) {
    to = std::min(to, duration_ - 1us);
    Step step{.kind = kind, .at = dice_.TimeBetween(std::min(from, to), to)};
    struck_ = Aim(step, victim);
    DrawAmounts(step);
    if (!fault_points_.empty() && dice_.OneIn(4)) DrawTrigger(step, struck_);
    return step;
  }

  // A seed may favour one node, a few kinds and the late part of a long run, and may keep one disk
  // or link slow, which widens its races. Yields whether it chose the kinds.
  bool DrawFocus() {
    const bool is_late = duration_ > kWarmUp + 10s && dice_.Percent(65);
    if (is_late) earliest_ = kWarmUp;
    Theme theme = DrawTheme(dice_, plan_, is_late);
    std::erase_if(theme.kinds, [&](StepKind kind) { return !Allows(kind); });
    is_brief_ = theme.is_brief;
    if (theme.bystander && Has(*theme.bystander)) bystander_ = theme.bystander;
    if (!theme.kinds.empty()) times_ = theme.times;
    if (theme.victim && Has(*theme.victim)) {
      favourite_ = &NodeOf(*theme.victim);
      // A broker group's first node is its first master.
      if (is_brief_ && favourite_->kind == NodeKind::kBroker) favourite_ -= favourite_->member;
      if (favourite_->kind == NodeKind::kController)
        favourite_ += kForgetfulController - favourite_->member;
    } else if (dice_.Percent(60)) {
      favourite_ = dice_.OneIn(3) ? &AnyNode() : &NodeOf(NodeKind::kBroker);
    }
    DrawWeather(theme);
    if (!theme.kinds.empty()) kinds_ = theme.kinds;
    return !theme.kinds.empty();
  }

  void DrawWeather(const Theme& theme) {
    const bool of_disks = theme.slow_disk_percent > 0;
    const StepKind slow = of_disks || dice_.OneIn(2) ? StepKind::kSlowDisk : StepKind::kSlowLink;
    if (!Allows(slow) || !(theme.lags || dice_.Percent(of_disks ? theme.slow_disk_percent : 25)))
      return;
    weather_ = Step{.kind = slow,
                    .at = dice_.TimeBetween(earliest_ / 2, std::max(earliest_, duration_ / 4))};
    const PlannedNode* slave = theme.lags ? PeerOf(*favourite_) : favourite_;
    Aim(*weather_, slave);
    if (slave != favourite_ && slow == StepKind::kSlowLink)
      weather_->sides = {{favourite_->name}, {slave->name}};
    weather_->by = theme.lags ? dice_.TimeIn(kLags) : dice_.TimeIn(kWeather);
    // A narrow link leaves a slave in the middle of a record for most of the time.
    if (theme.lags && slow == StepKind::kSlowLink && dice_.OneIn(2))
      weather_->bytes_per_second = uint64_t{1 << 10} << dice_.Below(3);
  }

  Step DrawOpening() {
    const StepKind kind = dice_.Pick(kinds_);
    const PlannedNode* victim = favourite_ != nullptr && dice_.Percent(70) ? favourite_ : nullptr;
    // A cluster does much only once, as it starts.
    const bool at_once = varies_ && dice_.OneIn(10);
    return DrawStep(kind, earliest_, at_once ? earliest_ + kBurstGap : duration_, victim);
  }

  // A fault that lies in wait for a node which is down, and is still there as it recovers.
  std::optional<Step> DrawAmbush(const Step& outage) {
    using enum StepKind;
    const StepKind kind = dice_.OneOf(
        {kSlowDisk, kSlowDisk, kDiskError, kSlowLink, kLoseRequest, kLoseReply, kLoseReply});
    if (outage.kind > kWipeDisk || !outage.lasts || !Allows(kind)) return std::nullopt;
    const Duration end = outage.at + *outage.lasts;
    Step step = DrawStep(kind, end - *outage.lasts / 4, end, struck_);
    step.when = step.on = "";
    step.nth = 1;
    if (kind == kSlowDisk) step.by = dice_.TimeBetween(50ms, 1s);
    if (step.lasts) *step.lasts += *outage.lasts / 4 + dice_.TimeBetween(1s, kAftermath);
    return step;
  }

  // Most bugs need two faults that overlap, on one node or its peers: in a burst, while the first
  // lasts, or as the node recovers from it.
  Step DrawSequel(const Step& first) {
    if (bystander_ && struck_ != nullptr &&
        (struck_ == favourite_ || struck_->kind != *bystander_) && dice_.OneIn(2)) {
      Step step =
          DrawStep(dice_.Pick(kinds_), first.at, first.at + kBurstGap, &NodeOf(*bystander_));
      if (step.lasts) step.lasts = dice_.TimeIn(kBriefOutages);
      return step;
    }
    if (varies_ && dice_.OneIn(2)) {
      if (std::optional<Step> ambush = DrawAmbush(first)) return *std::move(ambush);
    }
    const PlannedNode* victim = struck_;
    if (victim != nullptr && dice_.OneIn(3)) victim = dice_.OneIn(2) ? PeerOf(*victim) : nullptr;
    StepKind kind = dice_.OneIn(4) ? first.kind : dice_.Pick(kinds_);
    const StepKind crash = dice_.OneOf({StepKind::kKill, StepKind::kPowerLoss});
    if (dice_.OneIn(2) && std::ranges::count(kinds_, crash) > 0) kind = crash;
    const Duration end = first.at + first.lasts.value_or(kAftermath);
    switch (dice_.Below(end < duration_ ? 4 : 2)) {
      case 0:
        return DrawStep(kind, first.at, first.at + kBurstGap, victim);
      case 1:
        return DrawStep(kind, first.at, end, victim);
      case 2:
        return DrawStep(kind, end, end + dice_.TimeIn(kDelays), victim);
      default:
        return DrawStep(kind, end, end + kAftermath, victim);
    }
  }

  Dice dice_;
  const Plan& plan_;
  bool varies_;
  Duration duration_;
  std::vector<StepKind> allowed_;
  std::vector<StepKind> kinds_;  // Those that this seed draws from.
  std::vector<PlannedNode> nodes_;
  std::vector<RequestKind> requests_;
  std::vector<std::string_view> fault_points_;
  const PlannedNode* favourite_ = nullptr;
  std::optional<NodeKind> bystander_;
  bool is_brief_ = false;
  int64_t times_ = 1;
  Duration earliest_{0};
  std::optional<Step> weather_;
  const PlannedNode* struck_ = nullptr;  // By the latest step.
};

}  // namespace

Plan PlanFor(const Scenario& scenario, uint64_t seed) {
  Plan plan = scenario.vary ? Vary(scenario.plan, *scenario.vary, seed) : scenario.plan;
  plan.seed = seed;
  if (scenario.chaos.empty()) return plan;
  const size_t room = std::min(limits::kChaosSteps, limits::kSteps - plan.steps.size());
  for (auto& [at, step] : Chaos(plan, scenario.chaos, scenario.vary.has_value()).Draw(room)) {
    plan.steps.push_back(std::move(step));
  }
  return plan;
}

}  // namespace hotfire::scenarios
