// Fires a Plan's steps at a cluster, undoes them, and heals what is left at the end.
// Steps that overlap add up: a node starts again, say, once no step holds it down.
#pragma once

#include <list>
#include <optional>
#include <vector>

#include "hotfire/scenarios/cluster/cluster.h"

namespace hotfire::scenarios {

class Injector {
 public:
  // Schedules the steps, and the healing at the Plan's duration.
  Injector(const Plan& plan, Cluster& cluster);

  // Indexes of the steps that have not fired.
  std::vector<size_t> Unfired() const;

 private:
  // A step that has fired, and whose effect lasts.
  struct Effect {
    const Step* step;
    NodeId node;
    std::optional<size_t> disturbance;
    std::optional<sim::LinkFaultId> link;
  };

  void Arm(const Step& step);
  void Fire(const Step& step, std::optional<NodeId> resolved);
  void Announce(const Step& step, NodeId id, std::string_view prefix);
  void Strike(const Step& step, NodeId id);
  void CutLinks(const Step& step);
  void Undo(const Step& step, NodeId id);
  void HealAll();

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
  std::vector<bool> fired_;
  std::list<Effect> effects_;
  bool healed_ = false;
};

}  // namespace hotfire::scenarios
