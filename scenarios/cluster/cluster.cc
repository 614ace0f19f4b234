#include "hotfire/scenarios/cluster/cluster.h"

#include "hotfire/broker/nameserver/nameserver.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

std::vector<sim::Address> NameserversOf(const Plan& plan) {
  std::vector<sim::Address> addresses;
  addresses.reserve(plan.cluster.nameservers);
  for (int index = 0; index < plan.cluster.nameservers; ++index) {
    addresses.push_back({sim::World::IpOfNode(index), broker::kNameserverPort});
  }
  return addresses;
}

// As an operator would, the first boot starts masters, then slaves, then clients.
Duration BootTimeOf(const PlannedNode& node) {
  if (node.kind == NodeKind::kBroker) return node.member == 0 ? 0ms : 40ms;
  return node.kind == NodeKind::kNameserver ? 0ms : Workloads::kFirstSend - 20ms;
}

broker::BrokerOptions OptionsOf(const Plan& plan, const PlannedNode& node, uint32_t ip) {
  broker::BrokerOptions options{.name = BrokerGroupName(node.group),
                                .id = node.member,
                                .settings = MasterSettingsOf(plan),
                                .nameservers = NameserversOf(plan),
                                .advertised = {ip, broker::kBrokerPort},
                                .advertised_replication = {ip, broker::kReplicationPort}};
  if (node.member != 0) options.settings.broker_role = broker::BrokerRole::kSlave;
  for (const TopicPlan& topic : plan.topics)
    options.topics[topic.name] = {topic.queues, topic.queues};
  options.topics[std::string(kProbeTopic)] = {1, 1};
  return options;
}

}  // namespace

Cluster::Cluster(const Plan& plan, const sim::Observers& observers)
    : plan_(plan),
      planned_(NodesOf(plan)),
      recorder_(plan, planned_),
      workloads_(plan, recorder_, NameserversOf(plan)),
      world_({.seed = plan.seed, .disk = {.capacity = plan.cluster.disk}, .observers = observers}) {
  for (NodeId id = 0; id < planned_.size(); ++id) {
    world_.AddNode(planned_[id].name, [this, id](sim::Host& host) { return RunNode(host, id); });
  }
  recorder_.Attach(world_);
  world_.network().SetTap(TapFrames(recorder_, losses_));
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
  } else if (node.kind == NodeKind::kProducer) {
    co_await workloads_.RunProducer(host, id);
  } else {
    co_await workloads_.RunConsumer(host, id);
  }
  if (status.ok()) uptime.EndsCleanly();
}

sim::Task<sim::Status> Cluster::Supervise(sim::Host& host, NodeId id) {
  const broker::BrokerOptions options = OptionsOf(plan_, planned_[id], node(id).ip());
  while (true) {
    sim::Status status = co_await broker::RunBroker(host, options);
    if (!status.ok()) host.Log("broker-failed", "why", sim::MessageOf(status));
    if (co_await host.stopping().Wait(host.DeadlineIn(kRestartDelay))) co_return status;
  }
}

}  // namespace hotfire::scenarios
