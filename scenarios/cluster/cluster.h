// A Plan's nodes in a world, each with its process, and the recorder that watches them.
#pragma once

#include "hotfire/scenarios/cluster/disk_watch.h"
#include "hotfire/scenarios/cluster/frame_tap.h"
#include "hotfire/scenarios/cluster/operator.h"
#include "hotfire/scenarios/cluster/workloads.h"

namespace hotfire::scenarios {

class Cluster {
 public:
  // `plan` must outlive the cluster.
  Cluster(const Plan& plan, const sim::Observers& observers);

  const std::vector<PlannedNode>& planned() const { return planned_; }
  sim::Node& node(NodeId id) { return *world_.nodes()[id]; }
  sim::World& world() { return world_; }
  Recorder& recorder() { return recorder_; }
  Workloads& workloads() { return workloads_; }
  DiskWatch& disks() { return disks_; }
  Operator& admin() { return admin_; }
  FrameLosses& losses() { return losses_; }

 private:
  sim::Task<> RunNode(sim::Host& host, NodeId id);
  sim::Task<sim::Status> Supervise(sim::Host& host, NodeId id);

  const Plan& plan_;
  std::vector<PlannedNode> planned_;
  Recorder recorder_;
  Workloads workloads_;
  DiskWatch disks_;
  Operator admin_;
  FrameLosses losses_;
  sim::World world_;  // Last, since its tasks use the rest.
};

}  // namespace hotfire::scenarios
