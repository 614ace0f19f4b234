#include "hotfire/scenarios/cluster/cluster.h"

#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/scenarios/cluster/bounds.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

// As an operator would, the first boot starts masters, then slaves, then clients.
Duration BootTimeOf(const PlannedNode& node) {
  if (node.kind == NodeKind::kBroker) return node.member == 0 ? 0ms : 40ms;
  return node.kind == NodeKind::kNameserver ? 0ms : kFirstSend - 20ms;
}

sim::WorldOptions WorldOf(const Plan& plan, sim::WorldOptions options) {
  options.seed = plan.seed;
  options.disk.capacity = plan.cluster.disk;
  return options;
}

}  // namespace

Cluster::Cluster(const Plan& plan, ClusterOptions options)
    : plan_(plan),
      options_(std::move(options)),
      planned_(NodesOf(plan)),
      recorder_(plan, planned_, world_),
      workloads_(plan, recorder_),
      disks_(recorder_, options_.records),
      admin_(plan, recorder_, world_),
      world_(WorldOf(plan, options_.world)) {
  for (NodeId id = 0; id < planned_.size(); ++id) {
    world_.AddNode(planned_[id].name, [this, id](sim::Host& host) { return RunNode(host, id); });
    if (planned_[id].kind != NodeKind::kBroker) continue;
    disks_.Watch(id, node(id), ContractOf(BrokerSettingsOf(plan, planned_[id])));
  }
  if (options_.records) world_.network().SetTap(TapFrames(recorder_, losses_));
}

sim::Address Cluster::Advertised(NodeId id, uint16_t port) {
  return options_.advertise ? options_.advertise(id, port) : node(id).address(port);
}

broker::BrokerOptions Cluster::OptionsOf(NodeId id) {
  const PlannedNode& node = planned_[id];
  broker::BrokerOptions options{.name = node.group_name,
                                .id = node.member,
                                .settings = BrokerSettingsOf(plan_, node),
                                .nameservers = NameserversOf(plan_),
                                .advertised = Advertised(id, broker::kBrokerPort),
                                .advertised_replication = Advertised(id, broker::kReplicationPort)};
  for (const TopicPlan& topic : plan_.topics) {
    if (topic.auto_created) continue;
    options.topics[topic.name] = {
        .read_queues = topic.queues, .write_queues = topic.queues, .type = topic.type};
  }
  for (const ConsumerPlan& group : plan_.consumers) options.consumer_groups.push_back(group.name);
  if (options_.records) options.topics[std::string(kProbeTopic)] = {1, 1};
  return options;
}

sim::Task<> Cluster::RunNode(sim::Host& host, NodeId id) {
  Recorder::Uptime uptime(recorder_, id);
  const PlannedNode& node = planned_[id];
  const Duration boot = BootTimeOf(node);
  sim::Status status;
  if (co_await host.stopping().Wait(host.DeadlineIn(std::max<Duration>(boot - world_.now(), 0s)))) {
    // It is stopped before it has begun.
  } else if (node.kind == NodeKind::kNameserver) {
    status =
        co_await broker::RunNameserver(host, broker::VersionTraits::Of(plan_.cluster.rocketmq));
  } else if (node.kind == NodeKind::kBroker) {
    status = co_await Supervise(host, id);
  } else {
    co_await RunClientNode(host, workloads_, id);
  }
  if (status.ok()) uptime.EndsCleanly();
}

sim::Task<sim::Status> Cluster::Supervise(sim::Host& host, NodeId id) {
  const broker::BrokerOptions options = OptionsOf(id);
  while (true) {
    sim::Status status = co_await broker::RunBroker(host, options);
    if (!status.ok()) host.Log("broker-failed", "why", sim::MessageOf(status));
    if (co_await host.stopping().Wait(host.DeadlineIn(kRestartDelay))) co_return status;
  }
}

}  // namespace hotfire::scenarios
