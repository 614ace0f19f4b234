#include <algorithm>
#include <cstdlib>
#include <list>
#include <memory>
#include <stdexcept>

#include "hotfire/sim/testing/fault_schedule.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::sim {
namespace {

using std::chrono::milliseconds;
using enum FaultKind;

Chance Percent(int64_t amount) {
  return Chance::Percent(static_cast<uint32_t>(std::min<int64_t>(amount, 100)));
}

Nodes Resolve(const World& world, const std::vector<std::string>& names) {
  Nodes nodes;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(world.nodes(), name, &Node::name);
    if (found == world.nodes().end()) {
      throw std::invalid_argument("the world has no node '" + name + "'");
    }
    nodes.push_back(*found);
  }
  return nodes;
}

// The faults of one schedule in one world. The world's pending actions keep it alive.
class Injector : public std::enable_shared_from_this<Injector> {
 public:
  Injector(World& world, Duration calm_from) : world_(world), calm_from_(calm_from) {}

  void Add(const Fault& fault) {
    const FaultTraits& traits = TraitsOf(fault.kind);
    const auto refuse = [&](const char* why) {
      throw std::invalid_argument(fmt::format("'{}' {}", ToString(fault), why));
    };
    if (fault.nodes.empty() || (traits.two_sided && fault.others.empty())) refuse("lacks a node");
    if (!traits.unit.empty() && !traits.either_way && fault.amount <= 0) refuse("lacks an amount");
    if (!fault.point.empty() && FindSite(fault.point, SiteKind::kFaultPoint) == nullptr) {
      refuse("names a fault point that this program does not have");
    }
    strikes_.push_back({fault, Resolve(world_, fault.nodes), Resolve(world_, fault.others)});
  }

  void Arm() {
    for (Strike& strike : strikes_) {
      const auto begin = [self = shared_from_this(), &strike] { self->Begin(strike); };
      world_.At(strike.fault.at, [begin, &strike] {
        if (strike.fault.point.empty()) return begin();
        strike.nodes.front()->When(strike.fault.point, strike.fault.nth, begin);
      });
    }
  }

 private:
  struct Strike {
    Fault fault;
    Nodes nodes;
    Nodes others;
    bool active = false;
    std::optional<LinkFaultId> link;
  };

  void Begin(Strike& strike) {
    if (world_.now() >= calm_from_) return;
    strike.active = true;
    if (const std::optional<LinkFault> link = LinkFaultOf(strike)) {
      strike.link = world_.network().Inject(*link);
    }
    for (Node* node : strike.nodes) {
      node->host().Log("fault", "what", ToString(strike.fault));
      Hit(strike.fault, *node);
    }
    if (!TraitsOf(strike.fault.kind).lasts) return;
    world_.After(std::min(strike.fault.lasts, calm_from_ - world_.now()),
                 [self = shared_from_this(), &strike] { self->End(strike); });
  }

  void End(Strike& strike) {
    strike.active = false;
    if (strike.link) world_.network().Heal(*strike.link);
    for (Node* node : strike.nodes) Settle(strike.fault.kind, *node);
  }

  static std::optional<LinkFault> LinkFaultOf(const Strike& strike) {
    const int64_t amount = strike.fault.amount;
    LinkFault link{.from = strike.nodes, .to = strike.others};
    switch (strike.fault.kind) {
      case kIsolate:
        link.to_all = true;
        [[fallthrough]];
      case kPartition:
        link.cut = true;
        return link;
      case kPartitionOneWay:
        link.cut = link.one_way = true;
        return link;
      case kSlowLink:
        link.extra_latency = milliseconds(amount);
        return link;
      case kThrottleLink:
        link.bytes_per_second = std::max<int64_t>(1, 1024 * 1000 / amount);
        return link;
      case kLossyLink:
        link.loss = Percent(amount);
        return link;
      default:
        return std::nullopt;
    }
  }

  void Hit(const Fault& fault, Node& node) {
    switch (fault.kind) {
      case kKill:
        return node.Kill();
      case kPowerLoss:
        return static_cast<void>(node.PowerLoss());
      case kWipeDisk:
        return static_cast<void>(node.WipeDisk());
      case kStop:
        return node.Stop();
      case kPause:
        return node.Pause();
      case kResetConnections:
        return world_.network().ResetConnections(node);
      case kFlipBit:
        return static_cast<void>(node.disk().FlipBit());
      case kClockStep:
        return node.clock().Step(milliseconds(fault.amount));
      default:
        return Settle(fault.kind, node);
    }
  }

  // Brings what `kind` affects on the node into line with the faults that are active there.
  void Settle(FaultKind kind, Node& node) {
    const auto worst = [&](FaultKind of) { return Worst(of, node).value_or(0); };
    const auto share = [&](FaultKind of) { return Percent(worst(of)); };
    const auto strikes = [&](FaultKind of) { return Worst(of, node).has_value(); };
    switch (kind) {
      case kKill:
      case kPowerLoss:
      case kWipeDisk:
      case kStop:
        if (std::ranges::none_of(std::array{kKill, kPowerLoss, kWipeDisk, kStop}, strikes)) {
          node.Start();
        }
        return;
      case kPause:
        if (!strikes(kPause)) node.Resume();
        return;
      case kSlowDisk:
        return node.disk().SetSlow(milliseconds(worst(kSlowDisk)));
      case kReadErrors:
      case kWriteErrors:
      case kSyncErrors:
        return node.disk().SetErrors({share(kReadErrors), share(kWriteErrors), share(kSyncErrors)});
      case kFillDisk:
        return node.disk().FillTo(share(kFillDisk));
      case kClockDrift:
        return node.clock().SetDrift(worst(kClockDrift));
      default:
        return;
    }
  }

  // The largest amount among the active faults of one kind on the node.
  std::optional<int64_t> Worst(FaultKind kind, const Node& node) const {
    std::optional<int64_t> worst;
    for (const Strike& strike : strikes_) {
      if (!strike.active || strike.fault.kind != kind) continue;
      if (std::ranges::count(strike.nodes, &node) == 0) continue;
      if (!worst || std::abs(strike.fault.amount) > std::abs(*worst)) worst = strike.fault.amount;
    }
    return worst;
  }

  World& world_;
  Duration calm_from_;
  std::list<Strike> strikes_;
};

}  // namespace

void Apply(const FaultSchedule& schedule, World& world) {
  const auto injector = std::make_shared<Injector>(world, schedule.calm_from);
  for (const Fault& fault : schedule.faults) injector->Add(fault);
  injector->Arm();
}

}  // namespace hotfire::sim
