// A Plan's nodes in a world, each with its process, and the recorder that watches them.
#pragma once

#include "hotfire/broker/controller/controller.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/scenarios/cluster/disk_watch.h"
#include "hotfire/scenarios/cluster/frame_tap.h"
#include "hotfire/scenarios/cluster/operator.h"
#include "hotfire/scenarios/cluster/workloads.h"

namespace hotfire::scenarios {

struct ClusterOptions {
  sim::WorldOptions world;  // The Plan sets its seed and its disks' capacity.
  // What routes and message ids give for a server's port, if not the node's own address.
  std::function<sim::Address(NodeId node, uint16_t port)> advertise;
  // Off, the History gets the steps but no frames or log writes, and client nodes need a
  // `client_main`. The caller's own `tap` then sees the frames, and acts on losses().
  bool records = true;
  sim::TapFactory tap;
  // If set, is given the factory of all taps, and yields the one to use.
  std::function<sim::TapFactory(Recorder&, sim::TapFactory)> wrap_tap;
  // If set, runs on each client node in place of the Plan's workloads.
  sim::Main client_main;
  // If set, may change what a broker is started with.
  std::function<void(const PlannedNode&, broker::BrokerOptions&)> adjust;
};

class Cluster {
 public:
  // `plan` must outlive the cluster.
  Cluster(const Plan& plan, ClusterOptions options);

  const std::vector<PlannedNode>& planned() const { return planned_; }
  sim::Node& node(NodeId id) { return *world_.nodes()[id]; }
  sim::World& world() { return world_; }
  Recorder& recorder() { return recorder_; }
  Workloads& workloads() { return workloads_; }
  DiskWatch& disks() { return disks_; }
  Operator& admin() { return admin_; }
  FrameLosses& losses() { return losses_; }

  // Whether the node is its group's master, or the controllers' leader, as far as frames have
  // shown.
  bool Leads(NodeId id);

 private:
  sim::Task<> RunNode(sim::Host& host, NodeId id);
  sim::Task<sim::Status> Supervise(sim::Host& host, NodeId id);

  broker::BrokerOptions OptionsOf(NodeId id);
  broker::ControllerOptions ControllerOptionsOf(NodeId id);
  sim::Task<> AwaitBoot(sim::Host& host, const PlannedNode& node);
  sim::Address Advertised(NodeId id, uint16_t port);

  const Plan& plan_;
  ClusterOptions options_;
  std::vector<PlannedNode> planned_;
  Recorder recorder_;
  Workloads workloads_;
  DiskWatch disks_;
  Operator admin_;
  Government government_;
  FrameLosses losses_;
  sim::World world_;  // Last, since its tasks use the rest.
};

}  // namespace hotfire::scenarios
