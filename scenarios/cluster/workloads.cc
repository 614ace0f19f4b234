#include "hotfire/scenarios/cluster/workloads.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::scenarios {
namespace {

constexpr size_t kDistinctBodies = 4093;

using Applications = std::vector<std::unique_ptr<Application>>;

sim::Task<> Launch(broker::Client& client, const Applications& applications,
                   sim::TaskGroup& tasks) {
  co_await client.Start();
  for (const auto& application : applications) tasks.Spawn(application->Run());
}

}  // namespace

Workloads::Workloads(const Plan& run, Recorder& run_recorder) : plan(run), recorder(run_recorder) {
  uint64_t largest = 0;
  for (const ProducerPlan& group : plan.producers) largest = std::max(largest, group.size);
  letters.resize(largest + kDistinctBodies);
  sim::Random random = sim::Random(plan.seed).Fork("bodies");
  for (char& letter : letters) letter = static_cast<char>('a' + random.Below(26));
}

void Workloads::ExpectProbes() {
  model::History& history = recorder.history();
  for (NodeId node = 0; node < history.nodes.size(); ++node) {
    if (recorder.node(node).kind != NodeKind::kProducer) continue;
    for (uint32_t shard = 0; shard < history.shards.size(); ++shard) {
      history.probes.push_back({node, recorder.catalog().QueueOf(shard, kProbeTopic, 0)});
    }
  }
}

std::vector<sim::Address> NameserversOf(const Plan& plan) {
  std::vector<sim::Address> addresses;
  addresses.reserve(plan.cluster.nameservers);
  for (int index = 0; index < plan.cluster.nameservers; ++index) {
    addresses.push_back({sim::World::IpOfNode(index), broker::kNameserverPort});
  }
  return addresses;
}

sim::Task<> RunClientNode(sim::Host& host, Workloads& workloads, NodeId node) {
  const PlannedNode& planned = workloads.recorder.node(node);
  const ClientGroupPlan& group = *FindGroup(workloads.plan, planned.group_name);
  const auto own = group.members.find(planned.member);
  broker::Client client(host, ClientSettingsOf(workloads.plan, group),
                        NameserversOf(workloads.plan),
                        own == group.members.end() ? "" : own->second.client_id);
  Applications applications;
  for (const Resident& resident : planned.residents) {
    const auto make = resident.kind == NodeKind::kProducer ? MakeProducer : MakeConsumer;
    applications.push_back(make(workloads, client, node, resident));
  }
  sim::TaskGroup tasks(host);
  tasks.Spawn(Launch(client, applications, tasks));
  co_await host.stopping().Wait();
  tasks.Cancel();
  for (const auto& application : applications) co_await application->Stop();
  co_await client.Stop();
}

}  // namespace hotfire::scenarios
