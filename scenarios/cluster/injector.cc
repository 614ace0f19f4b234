#include "hotfire/scenarios/cluster/injector.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/cluster/healing.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::scenarios {
namespace {

using Kind = model::Disturbance::Kind;
using Harm = model::Damage::Kind;

bool TakesDown(StepKind kind) { return kind <= StepKind::kWipeDisk; }
bool Pauses(StepKind kind) { return kind == StepKind::kPause; }
bool HarmsDisk(StepKind kind) { return kind >= StepKind::kSlowDisk && kind <= StepKind::kFillDisk; }

int32_t CodeOf(std::string_view request) {
  return std::ranges::find(kRequestKinds, request, &RequestKind::name)->code;
}

}  // namespace

Injector::Injector(const Plan& plan, Cluster& cluster)
    : plan_(plan), cluster_(cluster), world_(cluster.world()), recorder_(cluster.recorder()) {
  for (const Step& step : plan.steps) world_.At(step.at, [this, &step] { Arm(step); });
}

std::vector<size_t> Injector::Unfired() const {
  std::vector<size_t> unfired;
  for (size_t index = 0; index < plan_.steps.size(); ++index) {
    if (!fired_.contains(&plan_.steps[index])) unfired.push_back(index);
  }
  return unfired;
}

std::vector<size_t> Injector::Holders(const Target& target) {
  return Candidates(cluster_.planned(), target, [this](size_t id) { return cluster_.Leads(id); });
}

// Of several slaves, a role means one to which the step makes a difference.
NodeId Injector::Resolve(const Step& step, const Target& target) {
  const std::vector<size_t> all = Holders(target);
  std::vector<size_t> fitting = all;
  std::erase_if(fitting, [&](size_t id) {
    const sim::Node& node = cluster_.node(id);
    return (node.running() && !node.paused()) == (step.kind == StepKind::kStart);
  });
  sim::Random random = world_.Fork("roles").Fork(step.at.count());
  return static_cast<NodeId>(random.Pick(fitting.empty() ? all : std::as_const(fitting)));
}

sim::Nodes Injector::NodesIn(const std::vector<Target>& side) {
  sim::Nodes nodes;
  for (const Target& target : side) {
    for (const size_t id : Holders(target)) nodes.push_back(&cluster_.node(id));
  }
  return nodes;
}

void Injector::Arm(const Step& step) {
  if (step.when.empty()) return Fire(step, std::nullopt);
  const Target& own = step.sides.empty() ? step.node : step.sides[0][0];
  const NodeId watched = Resolve(step, step.on.empty() ? own : step.on);
  const auto resolved = step.on.empty() || step.on == own ? std::optional(watched) : std::nullopt;
  cluster_.node(watched).When(step.when, step.nth,
                              [this, &step, resolved] { Fire(step, resolved); });
}

void Injector::Fire(const Step& step, std::optional<NodeId> resolved) {
  if (healed_) return;
  fired_.insert(&step);
  if (InfoOf(step.kind).is_fault) ++recorder_.history().faults;
  NodeId id = 0;
  if (!step.node.empty()) {
    id = resolved ? *resolved : Resolve(step, step.node);
    Strike(step, id);
  } else if (!step.sides.empty()) {
    CutLinks(step);
  } else if (step.kind == StepKind::kResizeTopic) {
    cluster_.admin().Resize(step);
  } else if (step.kind == StepKind::kResetOffset) {
    cluster_.admin().Reset(step);
  } else if (step.kind == StepKind::kErrand) {
    cluster_.admin().SendOnErrand(step);
  } else if (step.kind == StepKind::kHeal) {
    Release([](const Effect& effect) { return effect.link.has_value(); });
  } else {
    FrameLosses& losses = cluster_.losses();
    auto& counts = step.kind == StepKind::kLoseRequest ? losses.requests : losses.replies;
    counts[CodeOf(step.request)] += step.count;
    armed_losses_.push_back(&step);
  }
  Announce(step, id, "");
  recorder_.history().interventions.back().is_fault = InfoOf(step.kind).is_fault;
  if (step.lasts) world_.After(*step.lasts, [this, &step, id] { Undo(step, id); });
}

void Injector::Announce(const Step& step, NodeId id, std::string_view prefix) {
  model::History& history = recorder_.history();
  std::vector<NodeId> nodes;
  if (!step.node.empty()) nodes.push_back(id);
  // A role may have moved since the step fired.
  for (const Effect& effect : effects_) {
    if (effect.step != &step) continue;
    for (const sim::Nodes& side : {effect.between.from, effect.between.to}) {
      for (const sim::Node* node : side) {
        if (std::ranges::count(nodes, node->id() - 1) == 0) nodes.push_back(node->id() - 1);
      }
    }
  }
  std::string text = fmt::format("{}{}", prefix, NameOf(step.kind));
  for (const NodeId node : nodes) text += " " + history.nodes[node];
  if (nodes.empty()) text += " " + step.request + step.subject;
  history.interventions.push_back({world_.now(), std::move(nodes), std::move(text)});
}

void Injector::Strike(const Step& step, NodeId id) {
  sim::Node& node = cluster_.node(id);
  if (TakesDown(step.kind)) Hold(step, id, std::nullopt);
  switch (step.kind) {
    case StepKind::kKill:
      node.Kill();
      break;
    case StepKind::kPowerLoss:
      cluster_.disks().NoteDamage(Harm::kPowerLoss, id, node.PowerLoss());
      break;
    case StepKind::kWipeDisk:
      cluster_.disks().NoteDamage(Harm::kWipe, id, node.WipeDisk());
      break;
    case StepKind::kStop:
      // A broker gives up its role well before its process ends.
      if (cluster_.planned()[id].kind == NodeKind::kBroker) recorder_.NoteMishap(id);
      return node.Stop();
    case StepKind::kStart:
      Release([&](const Effect& held) { return held.node == id && TakesDown(held.step->kind); });
      node.Resume();
      node.Start();
      break;
    case StepKind::kPause:
      if (node.running()) Hold(step, id, Kind::kPaused);
      return node.Pause();
    case StepKind::kIsolate:
      return Hold(step, id, Kind::kNetwork, world_.network().Isolate(node));
    case StepKind::kResetConnections:
      recorder_.NoteMishap(id);
      return world_.network().ResetConnections(node);
    case StepKind::kFlipBit:
      return FlipBit(id);
    case StepKind::kClock:
      node.clock().Step(step.by);
      recorder_.EndDisturbance(recorder_.BeginDisturbance(Kind::kClock, id));
      Hold(step, id, step.drift_per_million != 0 ? std::optional(Kind::kClock) : std::nullopt);
      return ApplyDrift(id);
    default:
      // A full disk counts as a disturbance by its usage, whatever filled it.
      Hold(step, id, step.kind == StepKind::kFillDisk ? std::nullopt : std::optional(Kind::kDisk));
      if (step.kind == StepKind::kSlowDisk)
        recorder_.history().disturbances.back().slowness = step.by;
      return ApplyToDisk(id, step.kind);
  }
  // The process that was paused has gone, or runs again.
  Release([&](const Effect& held) { return held.node == id && Pauses(held.step->kind); });
}

void Injector::FlipBit(NodeId id) {
  sim::VirtualDisk& disk = cluster_.node(id).disk();
  if (cluster_.planned()[id].kind == NodeKind::kController) {
    // A controller that finds its log damaged begins afresh.
    if (disk.FlipBit("raft/")) cluster_.disks().NoteDamage(Harm::kWipe, id, {});
  } else if (const auto flipped = disk.FlipBit(model::kLogFolder)) {
    cluster_.disks().NoteDamage(Harm::kBitFlip, id, {*flipped});
  }
}

void Injector::CutLinks(const Step& step) {
  for (size_t one = 0; one < step.sides.size(); ++one) {
    for (size_t other = one + 1; other < step.sides.size(); ++other) {
      const sim::LinkFault fault{.from = NodesIn(step.sides[one]),
                                 .to = NodesIn(step.sides[other]),
                                 .one_way = step.one_way,
                                 .cut = step.kind == StepKind::kPartition,
                                 .extra_latency = step.by,
                                 .bytes_per_second = step.bytes_per_second};
      Hold(step, fault.from.front()->id() - 1, Kind::kNetwork, world_.network().Inject(fault));
      effects_.back().between = fault;
      auto& [from, to] = recorder_.history().disturbances.back().sides;
      for (const sim::Node* node : fault.from) from.push_back(node->id() - 1);
      for (const sim::Node* node : fault.to) to.push_back(node->id() - 1);
    }
  }
}

void Injector::Undo(const Step& step, NodeId id) {
  if (healed_) return;
  sim::Node& node = cluster_.node(id);
  Announce(step, id, "end of ");
  if (step.kind == StepKind::kStart) return node.Stop();
  if (Release([&](const Effect& held) { return held.step == &step; }) == 0) return;
  if (TakesDown(step.kind)) {
    if (!IsHeld(id, TakesDown)) node.Start();
  } else if (Pauses(step.kind)) {
    if (!IsHeld(id, Pauses)) node.Resume();
  } else if (step.kind == StepKind::kClock) {
    node.clock().Step(-step.by);
    recorder_.EndDisturbance(recorder_.BeginDisturbance(Kind::kClock, id));
    ApplyDrift(id);
  } else {
    ApplyToDisk(id, step.kind);
  }
}

// A step that has met no frame to lose has not fired after all. The earliest takes the first.
void Injector::DisarmLosses() {
  FrameLosses left = std::exchange(cluster_.losses(), {});
  for (const Step* step : armed_losses_ | std::views::reverse) {
    auto& counts = step->kind == StepKind::kLoseRequest ? left.requests : left.replies;
    if (!FrameLosses::Take(counts, CodeOf(step->request), step->count)) {
      counts.erase(CodeOf(step->request));
    } else if (fired_.erase(step) > 0) {
      --recorder_.history().faults;
    }
  }
}

void Injector::HealAll() {
  model::History& history = recorder_.history();
  healed_ = true;
  history.healed = world_.now();
  history.expects_progress = plan_.final_heal != FinalHeal::kNone;
  const std::vector<bool> healed = ChooseHealed();
  for (model::Shard& shard : history.shards) {
    for (model::Replica& replica : shard.replicas) replica.healed = healed[replica.node];
  }
  if (!history.expects_progress) return;
  DisarmLosses();
  KeepCuts(healed);
  // No timeout is sure to notice a node that is merely slow, so none is left so.
  const auto ends = [&](const Effect& effect) {
    return healed[effect.node] || effect.link || effect.step->kind == StepKind::kSlowDisk;
  };
  for (const Effect& effect : effects_) {
    if (!ends(effect)) continue;
    sim::Node& node = cluster_.node(effect.node);
    if (effect.step->kind == StepKind::kClock) node.clock().SetDrift(0);
    if (effect.step->kind == StepKind::kSlowDisk) node.disk().SetSlow({});
    if (HarmsDisk(effect.step->kind) && healed[effect.node]) node.disk().Mend();
    cluster_.disks().NoteUsage(effect.node);
  }
  Release(ends);
  for (NodeId id = 0; id < healed.size(); ++id) {
    if (!healed[id]) continue;
    cluster_.node(id).Resume();
    cluster_.node(id).Start();
  }
  cluster_.workloads().ExpectProbes();
}

std::vector<bool> Injector::ChooseHealed() {
  std::vector<Condition> conditions(cluster_.planned().size());
  for (const Effect& effect : effects_) {
    const StepKind kind = effect.step->kind;
    if (plan_.final_heal == FinalHeal::kAll || kind == StepKind::kClock ||
        kind == StepKind::kSlowDisk || kind == StepKind::kSlowLink) {
      continue;
    }
    // A partition is laid on its smaller side.
    const auto& [from, to] = std::tie(effect.between.from, effect.between.to);
    for (const sim::Node* node : from.size() <= to.size() ? from : to) {
      conditions[node->id() - 1] = Condition::kGone;
    }
    if (kind == StepKind::kPartition) continue;
    Condition& condition = conditions[effect.node];
    condition = std::max(condition, HarmsDisk(kind) ? Condition::kImpaired : Condition::kGone);
  }
  if (plan_.final_heal != FinalHeal::kNone) {
    return ChooseQuorum(cluster_.planned(), recorder_.history(), conditions);
  }
  std::vector<bool> sound;
  sound.reserve(conditions.size());
  for (const Condition condition : conditions) sound.push_back(condition == Condition::kSound);
  return sound;
}

// No controller notices a master that only its clients have lost. So a node that is left with any
// cut link is cut off from all.
void Injector::KeepCuts(const std::vector<bool>& healed) {
  for (NodeId id = 0; id < healed.size(); ++id) {
    sim::Node& node = cluster_.node(id);
    const auto cuts_it = [&](const Effect& effect) {
      if (effect.step->kind == StepKind::kIsolate) return effect.node == id;
      return effect.between.cut && std::ranges::count(effect.between.from, &node) +
                                           std::ranges::count(effect.between.to, &node) >
                                       0;
    };
    if (healed[id] || std::ranges::none_of(effects_, cuts_it)) continue;
    world_.network().Isolate(node);
    recorder_.BeginDisturbance(Kind::kNetwork, id);
  }
}

void Injector::Hold(const Step& step, NodeId id, std::optional<Kind> kind,
                    std::optional<sim::LinkFaultId> link) {
  effects_.push_back({.step = &step, .node = id, .link = link});
  if (kind) effects_.back().disturbance = recorder_.BeginDisturbance(*kind, id);
}

template <typename Ends>
size_t Injector::Release(Ends ends) {
  return effects_.remove_if([&](const Effect& effect) {
    if (!ends(effect)) return false;
    if (effect.link) world_.network().Heal(*effect.link);
    // A slow call or packet outlasts its fault, and so does a start that the disk failed.
    Duration lingers = effect.step->kind == StepKind::kClock ? Duration(0) : effect.step->by;
    if (HarmsDisk(effect.step->kind)) lingers += kRestartDelay;
    if (effect.disturbance) recorder_.EndDisturbance(*effect.disturbance, lingers);
    return true;
  });
}

bool Injector::IsHeld(NodeId id, bool (*kinds)(StepKind)) const {
  return std::ranges::any_of(
      effects_, [&](const Effect& held) { return held.node == id && kinds(held.step->kind); });
}

// The worst of the steps of this kind that still hold.
void Injector::ApplyToDisk(NodeId id, StepKind kind) {
  Duration delay{0};
  Chance share;
  for (const Effect& held : effects_) {
    if (held.node != id || held.step->kind != kind) continue;
    delay = std::max(delay, held.step->by);
    share = std::max(share, held.step->share);
  }
  sim::VirtualDisk& disk = cluster_.node(id).disk();
  if (kind == StepKind::kSlowDisk) disk.SetSlow(delay);
  if (kind == StepKind::kDiskError) disk.SetErrors({share, share, share});
  if (kind == StepKind::kFillDisk) disk.FillTo(share);
  cluster_.disks().NoteUsage(id);
}

void Injector::ApplyDrift(NodeId id) {
  int64_t drift = 0;
  for (const Effect& held : effects_) drift += held.node == id ? held.step->drift_per_million : 0;
  cluster_.node(id).clock().SetDrift(
      std::clamp(drift, -limits::kDriftPerMillion, limits::kDriftPerMillion));
}

}  // namespace hotfire::scenarios
