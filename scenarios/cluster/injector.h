// Fires a Plan's steps at a cluster, undoes them, and heals what is left at the end.
// Steps that overlap add up: a node starts again, say, once no step holds it down.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <list>
#include <optional>
#include <vector>

#include "hotfire/scenarios/cluster/cluster.h"

namespace hotfire::scenarios {

class Injector {
 public:
  // Schedules the Plan's steps.
  Injector(const Plan& plan, Cluster& cluster);

  // Adds a step, which must be valid for the Plan, and fires or arms it now.
  void Inject(Step step) { Arm(injected_.emplace_back(std::move(step))); }
  // Undoes as much of what the steps have done as the Plan says, and fires no more.
  void HealAll();

  // Indexes of the steps that have not fired.
  std::vector<size_t> Unfired() const;

 private:
  // A step that has fired, and whose effect lasts.
  struct Effect {
    const Step* step;
    NodeId node;
    std::optional<size_t> disturbance;
    std::optional<sim::LinkFaultId> link;
    sim::LinkFault between;  // Of a partition or a slow link.
  };

  void Arm(const Step& step);
  void Fire(const Step& step, std::optional<NodeId> resolved);
  void Announce(const Step& step, NodeId id, std::string_view prefix);
  void Strike(const Step& step, NodeId id);
  void FlipBit(NodeId id);
  void CutLinks(const Step& step);
  void Undo(const Step& step, NodeId id);

  void DisarmLosses();
  std::vector<bool> ChooseHealed();
  void KeepCuts(const std::vector<bool>& healed);

  std::vector<size_t> Holders(const Target& target);
  NodeId Resolve(const Step& step, const Target& target);
  sim::Nodes NodesIn(const std::vector<Target>& side);
  void Hold(const Step& step, NodeId id, std::optional<model::Disturbance::Kind> kind,
            std::optional<sim::LinkFaultId> link = {});
  template <typename Ends>
  size_t Release(Ends ends);
  bool IsHeld(NodeId id, bool (*kinds)(StepKind)) const;
  void ApplyToDisk(NodeId id, StepKind kind);
  void ApplyDrift(NodeId id);

  const Plan& plan_;
  Cluster& cluster_;
  sim::World& world_;
  Recorder& recorder_;
  absl::flat_hash_set<const Step*> fired_;
  std::vector<const Step*> armed_losses_;
  std::list<Step> injected_;
  std::list<Effect> effects_;
  bool healed_ = false;
};

}  // namespace hotfire::scenarios
