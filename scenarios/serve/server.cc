// The assembly of a served cluster, and the way in for connections.
#include "hotfire/scenarios/serve/server.h"

#include <fmt/core.h>

namespace hotfire::serve {
namespace {

using scenarios::NodeId;
using scenarios::NodeKind;
using sim::Bridge;
using namespace std::chrono_literals;

// The world begins this long ago, and catches up at once. By then slaves follow their masters, and
// controllers have held their elections.
constexpr Duration kBoot = 40s;
constexpr Duration kFirstSurvey = kBoot - 1s;

// After that a silent connection goes to its server, which closes idle ones.
constexpr Duration kFirstByte = 30s;

// Only what a step asks for goes wrong, or takes time.
sim::WorldOptions CalmWorld(sim::WallTime start, sim::LogSink log) {
  return {.network = {.latency_min = 0us,
                      .latency_max = 0us,
                      .bytes_per_second = UINT64_MAX,
                      .split = {}},
          .disk = {.sync_min = 0us, .sync_max = 0us},
          .clock = {.start = start, .skew_max = 0us, .tick = {}},
          .fault_points = {.enabled = {}},
          .observers = {.log = std::move(log)}};
}

}  // namespace

Server::Server(Setup setup, ServerOptions options)
    : setup_(std::move(setup)), options_(std::move(options)) {}

Server::~Server() = default;

sim::Status Server::OpenDoor(NodeId server, sim::Address address) {
  auto port = bridge_.Listen(address);
  if (!port.ok()) return port.status();
  doors_.push_back({*std::move(port), server});
  return {};
}

sim::Status Server::Listen() {
  const auto [ip, first_port] = options_.listen;
  const size_t servers = NodesOf(setup_.plan).size() - 1;
  for (NodeId server = 0; server < servers; ++server) {
    const sim::Status status = OpenDoor(server, {ip, server == 0 ? first_port : uint16_t{0}});
    if (!status.ok()) return status;
    addresses_.push_back({options_.advertised, doors_.back().port->number()});
  }
  // The HTTP API is always on loopback.
  if (ip == 0 || ip == sim::kLoopback) return {};
  return OpenDoor(0, {sim::kLoopback, address().port});
}

scenarios::ClusterOptions Server::ClusterOptions() {
  return {.world = CalmWorld(began_ - kBoot, options_.log),
          .advertise =
              [this](NodeId node, uint16_t port) {
                const sim::Address inner{sim::World::IpOfNode(node), port};
                return inner == AddressOf(*cluster_, node) ? addresses_[node] : inner;
              },
          .records = false,
          .tap = [this](sim::Node& client, sim::Node& server,
                        uint16_t port) { return TapForLosses(*cluster_, client, server, port); },
          .client_main = [this](sim::Host& host) { return clients_->Run(host); },
          .adjust =
              [this](const scenarios::PlannedNode& node, broker::BrokerOptions& broker) {
                broker.consumer_groups = setup_.consumer_groups;
                const scenarios::ConfNames& names = setup_.names[node.group_name];
                if (!names.broker.empty()) broker.name = names.broker;
                if (!names.cluster.empty()) broker.cluster = names.cluster;
              }};
}

sim::Status Server::Start() {
  if (sim::Status status = Listen(); !status.ok()) return status;
  booted_ = Bridge::Now();
  began_ = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  scenarios::Cluster& cluster = cluster_.emplace(setup_.plan, ClusterOptions());
  sim::World& world = cluster.world();
  for (NodeId server = 0; server < addresses_.size(); ++server) {
    world.network().AddAlias(addresses_[server], AddressOf(cluster, server));
  }
  injector_.emplace(setup_.plan, cluster);
  observer_.emplace(setup_.plan, cluster);
  sim::Node& control = world.AddNode("ctl", [this](sim::Host& host) { return Control(host); });
  clients_.emplace(setup_.plan, cluster, *observer_, bridge_, control.host());
  world.RunFor(kBoot);
  if (first_survey_ && first_survey_->silent.empty()) return {};
  const std::string who =
      first_survey_ ? cluster.planned()[first_survey_->silent[0]].name : "a broker";
  return absl::UnavailableError(who + " does not start with these settings; --trace says why");
}

model::observed::History Server::Finish() { return std::move(*observer_).Finish(kBoot); }

std::string Server::Nameservers() const {
  std::string list = ToString(address());
  for (int index = 1; index < setup_.plan.cluster.nameservers; ++index) {
    list += ';' + ToString(addresses_[index]);
  }
  return list;
}

sim::Task<> Server::Control(sim::Host& host) {
  const Instant ready = host.DeadlineIn(kBoot);
  co_await host.Sleep(kFirstSurvey);
  first_survey_ = co_await Admin(host, setup_.plan, *cluster_).Look();
  co_await host.SleepUntil(ready);
  sim::TaskGroup tasks(host);
  tasks.Spawn(FireSteps(host));
  for (Door& door : doors_) tasks.Spawn(KeepAccepting(host, door));
  co_await tasks.Join();
}

sim::Task<> Server::KeepAccepting(sim::Host& host, Door& door) {
  sim::TaskGroup arrivals(host);
  while (true) {
    std::unique_ptr<Bridge::Socket> socket = co_await door.port->Accept(host);
    arrivals.Spawn(Receive(host, std::move(socket), door.server));
  }
}

// A nameserver's port also serves HTTP, whatever has struck that nameserver.
sim::Task<> Server::Receive(sim::Host& host, std::unique_ptr<Bridge::Socket> socket,
                            NodeId server) {
  if (cluster_->planned()[server].kind == NodeKind::kNameserver) {
    const bool spoke = co_await socket->ReceiveMore(host, Bridge::Now() + kFirstByte);
    if (spoke && IsHttp(socket->received())) {
      Handler handler = [this, &host](std::string order) { return Obey(host, std::move(order)); };
      co_await ServeHttp(host, *socket, std::move(handler));
      co_return;
    }
  }
  clients_->Admit(std::move(socket), server);
}

}  // namespace hotfire::serve
