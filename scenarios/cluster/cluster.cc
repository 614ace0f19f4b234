#include "hotfire/scenarios/cluster/cluster.h"

#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/scenarios/cluster/bounds.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

// Clients wait no longer than this for the first masters to be elected.
constexpr Duration kLatestBoot = 5s;

// As an operator would, the first boot starts masters, then slaves, then clients.
Duration BootTimeOf(const PlannedNode& node) {
  if (node.kind == NodeKind::kBroker) return node.member == 0 ? 0ms : 40ms;
  return node.residents.empty() ? 0ms : kFirstSend - 20ms;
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
    if (planned_[id].kind == NodeKind::kController) recorder_.history().controllers.push_back(id);
    if (planned_[id].kind != NodeKind::kBroker) continue;
    disks_.Watch(id, node(id), ContractOf(BrokerSettingsOf(plan, planned_[id])));
  }
  if (ControllersOf(plan.cluster) > 0) government_.groups.resize(recorder_.history().shards.size());
  sim::TapFactory tap = TapFrames(recorder_, government_, losses_, options_.tap);
  if (options_.wrap_tap) tap = options_.wrap_tap(recorder_, std::move(tap));
  world_.network().SetTap(std::move(tap));
}

bool Cluster::Leads(NodeId id) {
  const PlannedNode& node = planned_[id];
  if (node.kind == NodeKind::kBroker)
    return recorder_.history().shards[node.group].master().node == id;
  return government_.leader == model::kNone ? node.member == 0 : government_.leader == id;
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
  for (NodeId other = 0; other < planned_.size(); ++other) {
    if (planned_[other].kind != NodeKind::kController) continue;
    options.controllers.push_back(this->node(other).address(broker::kControllerPort));
  }
  if (options_.adjust) options_.adjust(node, options);
  return options;
}

broker::ControllerOptions Cluster::ControllerOptionsOf(NodeId id) {
  broker::ControllerOptions options{.index = static_cast<size_t>(planned_[id].member),
                                    .settings = ControllerSettingsOf(plan_),
                                    .advertised = node(id).address(broker::kControllerPort)};
  for (NodeId other = 0; other < planned_.size(); ++other) {
    if (planned_[other].kind != NodeKind::kController) continue;
    options.peers.push_back(node(other).address(broker::kRaftPort));
  }
  // No short run would otherwise fill a log.
  options.snapshot_every >>= world_.Fork("snapshots").Below(8);
  return options;
}

sim::Task<> Cluster::AwaitBoot(sim::Host& host, const PlannedNode& node) {
  const bool awaits_masters = !node.residents.empty() && options_.records;
  Duration wait = std::max<Duration>(BootTimeOf(node) - world_.now(), 0s);
  for (bool is_last = false; !is_last; wait = 50ms) {
    is_last = !awaits_masters || government_.has_masters() || world_.now() >= kLatestBoot;
    if (co_await host.stopping().Wait(host.DeadlineIn(wait))) break;
  }
}

sim::Task<> Cluster::RunNode(sim::Host& host, NodeId id) {
  Recorder::Uptime uptime(recorder_, id);
  const PlannedNode& node = planned_[id];
  co_await AwaitBoot(host, node);
  sim::Status status;
  if (host.stopping().is_set()) {
    // It is stopped before it has begun.
  } else if (node.kind == NodeKind::kNameserver) {
    status =
        co_await broker::RunNameserver(host, broker::VersionTraits::Of(plan_.cluster.rocketmq));
  } else if (node.kind == NodeKind::kBroker || node.kind == NodeKind::kController) {
    status = co_await Supervise(host, id);
  } else if (options_.client_main) {
    co_await options_.client_main(host);
  } else {
    co_await RunClientNode(host, workloads_, id);
  }
  if (status.ok()) uptime.EndsCleanly();
}

sim::Task<sim::Status> Cluster::Supervise(sim::Host& host, NodeId id) {
  const bool is_broker = planned_[id].kind == NodeKind::kBroker;
  const auto as_broker = is_broker ? OptionsOf(id) : broker::BrokerOptions();
  const auto as_controller = is_broker ? broker::ControllerOptions() : ControllerOptionsOf(id);
  while (true) {
    sim::Task<sim::Status> server =
        is_broker ? broker::RunBroker(host, as_broker) : broker::RunController(host, as_controller);
    sim::Status status = co_await server;
    if (!status.ok())
      host.Log(is_broker ? "broker-failed" : "controller-failed", "why", sim::MessageOf(status));
    if (co_await host.stopping().Wait(host.DeadlineIn(kRestartDelay))) co_return status;
  }
}

}  // namespace hotfire::scenarios
