// Runs one workload on the simulator, checks that it did all of its work, and prints its rate per
// CPU second. `run` beside this file makes tables of these; docs/performance.md defines them.
#include <fmt/core.h>

#include <array>
#include <ctime>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "hotfire/sim/world/world.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;
using Streams = std::vector<std::unique_ptr<Stream>>;

constexpr uint16_t kPort = 7;
constexpr size_t kMessageSize = 128;
constexpr NetworkOptions kLatency{.latency_min = 1ms, .latency_max = 10ms};

Task<> SleepOften(Host& host, int sleeps, uint64_t& done) {
  for (int count = 0; count < sleeps; ++count) {
    co_await host.Sleep(host.random().Between(1ms, 100ms));
    ++done;
  }
}

Task<> Sleepers(Host& host, int tasks, int sleeps, uint64_t& done) {
  TaskGroup group(host);
  for (int task = 0; task < tasks; ++task) group.Spawn(SleepOften(host, sleeps, done));
  co_await group.Join();
}

Task<> Echo(std::unique_ptr<Stream> stream) {
  while ((co_await stream->Receive(kMessageSize)).ok()) {
    if (!(co_await stream->Write(stream->received().substr(0, kMessageSize))).ok()) break;
    stream->Consume(kMessageSize);
  }
}

Task<> Serve(Host& host) {
  const auto listener = host.network().Listen(kPort).value();
  TaskGroup connections(host);
  while (true) connections.Spawn(Echo((co_await listener->Accept()).value()));
}

Task<std::unique_ptr<Stream>> Connect(Host& host, size_t server) {
  co_return (co_await host.network().Connect({World::IpOfNode(server), kPort}, 1s)).value();
}

// Makes round trips over each stream in turn, and checks every answer.
Task<> RoundTrips(Host& host, Streams& streams, int trips, Duration timeout, uint64_t& done) {
  std::array<char, kMessageSize> bytes;
  const std::string_view message(bytes.data(), bytes.size());
  for (int trip = 0; trip < trips; ++trip) {
    Stream& stream = *streams[trip % streams.size()];
    bytes.fill(static_cast<char>(trip));
    const Status sent = co_await stream.Write(message);
    const Status answered = co_await stream.Receive(kMessageSize, host.DeadlineIn(timeout));
    HOTFIRE_ASSERT(sent.ok() && answered.ok() && stream.received() == message);
    stream.Consume(kMessageSize);
    ++done;
  }
}

Task<> EchoClient(Host& host, size_t server, int trips, Duration timeout, uint64_t& done) {
  Streams streams;
  streams.push_back(co_await Connect(host, server));
  co_await RoundTrips(host, streams, trips, timeout, done);
}

Task<> ChurnClient(Host& host, World& world, uint64_t& done) {
  Streams streams(4);
  for (size_t server = 0; server < streams.size(); ++server) {
    streams[server] = co_await Connect(host, server);
  }
  co_await RoundTrips(host, streams, 50, Duration::max(), done);
  world.nodes()[0]->Kill();
  world.nodes()[0]->Start();
  const Status reset = co_await streams[0]->Receive(1);
  HOTFIRE_ASSERT(!reset.ok());
  streams[0] = co_await Connect(host, 0);
  co_await RoundTrips(host, streams, 10, Duration::max(), done);
}

Task<> Append(Host& host, int appends, uint64_t& done) {
  const std::string record(1024, 'x');
  const auto opened = co_await host.disk().Open("log", OpenMode::kCreate);
  const auto& file = opened.value();
  Status status = co_await file->Resize(1 << 30);
  for (int count = 0; count < appends; ++count) {
    status.Update(co_await file->Write(count * record.size(), record));
    if (count % 16 == 15) status.Update(co_await file->Sync());
    ++done;
  }
  HOTFIRE_ASSERT(status.ok());
}

void AddServers(World& world, int count) {
  for (int index = 0; index < count; ++index) world.AddNode(fmt::format("server-{}", index), Serve);
}

struct Work {
  uint64_t units;  // Sleeps, round trips, worlds or appends.
  uint64_t events;
};

Work Timers(int nodes, int tasks_per_node, int total) {
  const int sleeps = total / nodes / tasks_per_node;
  uint64_t done = 0;
  World world;
  for (int index = 0; index < nodes; ++index) {
    world.AddNode(fmt::format("node-{}", index),
                  [&](Host& host) { return Sleepers(host, tasks_per_node, sleeps, done); });
  }
  world.Run();
  HOTFIRE_ASSERT(std::cmp_equal(done, total));
  return {done, world.events()};
}

// One node in five is a server.
Work Echoes(int nodes, int total, NetworkOptions network = kLatency,
            Duration timeout = Duration::max()) {
  const int servers = nodes / 5;
  const int trips = total / (nodes - servers);
  uint64_t done = 0;
  World world({.network = network});
  AddServers(world, servers);
  for (int index = 0; index < nodes - servers; ++index) {
    world.AddNode(fmt::format("client-{}", index), [&, index](Host& host) {
      return EchoClient(host, index % servers, trips, timeout, done);
    });
  }
  world.Run();
  HOTFIRE_ASSERT(std::cmp_equal(done, total));
  return {done, world.events()};
}

uint64_t Churn() {
  constexpr uint64_t kSeeds = 2'000;
  uint64_t done = 0;
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    World world({.seed = seed, .network = kLatency});
    AddServers(world, 4);
    world.AddNode("client", [&](Host& host) { return ChurnClient(host, world, done); });
    world.Run();
  }
  HOTFIRE_ASSERT(done == kSeeds * 60);
  return kSeeds;
}

uint64_t Appends() {
  constexpr uint64_t kSeeds = 50;
  constexpr int kAppends = 10'000;
  uint64_t done = 0;
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    World world({.seed = seed});
    world.AddNode("node", [&](Host& host) { return Append(host, kAppends, done); });
    world.Run();
  }
  HOTFIRE_ASSERT(done == kSeeds * kAppends);
  return done;
}

struct Workload {
  std::string_view name;
  uint64_t (*run)();
};

constexpr auto kWorkloads = std::to_array<Workload>({
    {"timers", [] { return Timers(10, 100, 1'000'000).units; }},
    {"echo", [] { return Echoes(25, 200'000).units; }},
    {"churn", Churn},
    {"deadlines", [] { return Echoes(25, 200'000, {}, 3s).units; }},
    {"appends", Appends},
    // These count events, and end in their number of nodes.
    {"spread-10", [] { return Timers(10, 100, 10'000'000).events; }},
    {"spread-100", [] { return Timers(100, 10, 10'000'000).events; }},
    {"spread-1000", [] { return Timers(1'000, 1, 10'000'000).events; }},
    {"timers-10", [] { return Timers(10, 10, 10'000'000).events; }},
    {"timers-100", [] { return Timers(100, 10, 10'000'000).events; }},
    {"timers-1000", [] { return Timers(1'000, 10, 10'000'000).events; }},
    {"crowd-10", [] { return Timers(10, 100, 10'000'000).events; }},
    {"crowd-100", [] { return Timers(100, 100, 10'000'000).events; }},
    {"crowd-1000", [] { return Timers(1'000, 100, 10'000'000).events; }},
    {"echo-10", [] { return Echoes(10, 2'000'000).events; }},
    {"echo-100", [] { return Echoes(100, 2'000'000).events; }},
    {"echo-1000", [] { return Echoes(1'000, 2'000'000).events; }},
});

}  // namespace
}  // namespace hotfire::sim

int main(int argc, char** argv) {
  for (const auto& [name, run] : hotfire::sim::kWorkloads) {
    if (argc != 2 || name != argv[1]) continue;
    const std::clock_t start = std::clock();
    const auto units = static_cast<double>(run());
    fmt::print("{:.0f}\n", units * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start));
    return 0;
  }
  fmt::print(stderr, "name a workload:");
  for (const auto& workload : hotfire::sim::kWorkloads) fmt::print(stderr, " {}", workload.name);
  fmt::print(stderr, "\n");
  return 2;
}
