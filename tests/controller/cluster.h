// Controllers, a nameserver and one broker group on a simulated world, with a client that sends
// through the nameserver's route and remembers what it was promised and shown.
#pragma once

#include <gtest/gtest.h>

#include <map>

#include "hotfire/broker/controller/controller.h"
#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/remoting/caller.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {

using namespace std::chrono_literals;

inline BrokerSettings DefaultSettings() {
  BrokerSettings settings;
  settings.enable_controller_mode = true;
  settings.mapped_file_size_commit_log = 4096;
  settings.mapped_file_size_consume_queue = 400;
  settings.clean_file_forcibly_enable = false;
  settings.max_hash_slot_num = 16;
  settings.max_index_num = 64;
  return settings;
}

inline BrokerSettings SafeSettings() {
  BrokerSettings settings = DefaultSettings();
  settings.all_ack_in_sync_state_set = true;
  settings.min_in_sync_replicas = 2;
  settings.flush_disk_type = FlushDiskType::kSyncFlush;
  return settings;
}

class Cluster {
 public:
  using Bodies = std::map<int64_t, std::string>;  // By queue offset.

  static constexpr std::string_view kTopic = "Orders";

  struct Shape {
    size_t brokers = 2;
    size_t controllers = 3;
    sim::WorldOptions world;
  };

  Cluster(const BrokerSettings& settings, const Shape& shape) : machine_(shape.world) {
    nameserver_ =
        world
            .AddNode("nameserver",
                     [](sim::Host& host) {
                       return Supervise(host, [&host] { return RunNameserver(host, {}); });
                     })
            .address(kNameserverPort);
    ControllerOptions controller{.settings = settings};
    BrokerOptions broker{.name = "a",
                         .settings = settings,
                         .topics = {{std::string(kTopic), {1, 1}}},
                         .nameservers = {nameserver_}};
    for (size_t index = 0; index < shape.controllers; ++index) {
      const uint32_t ip = sim::World::IpOfNode(world.nodes().size() + index);
      controller.peers.push_back({ip, kRaftPort});
      broker.controllers.push_back({ip, kControllerPort});
    }
    for (; controller.index < shape.controllers; ++controller.index) {
      controller.advertised = broker.controllers[controller.index];
      controllers.push_back(&Add(fmt::format("c{}", controller.index), RunController, controller));
    }
    for (size_t index = 0; index < shape.brokers; ++index) {
      broker.advertised = {sim::World::IpOfNode(world.nodes().size()), kBrokerPort};
      broker.advertised_replication = {broker.advertised.ip, kReplicationPort};
      brokers.push_back(&Add(fmt::format("b{}", index), RunBroker, broker));
      world.RunFor(40ms);
    }
    world.RunFor(4s);
  }

  template <typename T>
  T Await(sim::Task<T> task) {
    return machine_.Await(std::move(task));
  }
  template <typename Header = NoFields>
  Frame Call(sim::Address to, int32_t code, const Header& header = {}, std::string_view body = {}) {
    return Await(caller_.Call({to, code, 10s}, header, body)).value();
  }

  // As the nameserver has it. Null if there is none.
  sim::Node* master() { return Await(FindMaster()); }
  sim::Node& leader() {
    for (sim::Node* node : controllers) {
      const auto reply =
          Await(caller_.Call({node->address(kControllerPort), request::kFindLeader}));
      if (reply.ok() && reply->Parse<LeaderReply>().value().is_leader) return *node;
    }
    throw std::runtime_error("no controller leads");
  }
  Frame ReplicaInfo() {
    return Call(leader().address(kControllerPort), request::kReplicaInfo, ReplicaInfoHeader{"a"});
  }
  MemberIds InSync() { return DecodeSyncSet(ReplicaInfo().ReadBody()).value().members; }
  int32_t Epoch() { return ReplicaInfo().Parse<MasterHeader>().value().epoch; }

  // Yields the response code, or -1. The body is also the UNIQ_KEY.
  sim::Task<int32_t> Offer(sim::Node& to, std::string body, property::Pair extra = {}) {
    sim::Buffer properties;
    property::Append(properties, {property::kUniqueKey, body});
    if (!extra.name.empty()) property::Append(properties, extra);
    const SendHeader header{.topic = kTopic, .properties = properties.view()};
    const auto reply =
        co_await caller_.Call({to.address(kBrokerPort), request::kSend, 4s}, header, body);
    if (Succeeded(reply) && extra.name.empty()) {
      acknowledged.emplace_back(reply->Parse<SendReply>().value().queue_offset, body);
    }
    co_return reply.ok() ? reply->code() : -1;
  }
  int32_t Send(sim::Node& to, std::string body, property::Pair extra = {}) {
    return Await(Offer(to, std::move(body), extra));
  }

  // What the node shows from `offset` on.
  sim::Task<Bodies> Fetch(sim::Node& from, int64_t offset) {
    for (Bodies bodies;;) {
      const PullHeader header{.group = "readers",
                              .queue = {kTopic, 0},
                              .queue_offset = offset,
                              .max_messages = 32,
                              .sys_flag = PullHeader::kHasSubscription,
                              .subscription = "*"};
      const auto reply = co_await caller_.Call({from.address(kBrokerPort), request::kPull}, header);
      if (!Succeeded(reply)) co_return bodies;
      std::string_view rest = reply->body();
      while (const std::optional<Record> record = TakeRecord(rest)) {
        EXPECT_EQ(record->queue_offset, offset);
        bodies[offset++] = record->body;
      }
    }
  }
  std::vector<std::string> Read(sim::Node& from, int64_t offset = 0) {
    std::vector<std::string> bodies;
    for (auto& [at, body] : Await(Fetch(from, offset))) bodies.push_back(std::move(body));
    return bodies;
  }

  void StartTraffic() {
    for (int sender = 0; sender < 2; ++sender) traffic_.Spawn(KeepSending());
    traffic_.Spawn(KeepReading());
  }
  void StopTraffic() { traffic_.Cancel(); }

  // That sends succeed again, every member is back in the set, and all have one log.
  void ExpectRecovery() {
    const size_t wanted = acknowledged.size() + 5;
    ASSERT_TRUE(world.RunUntil([&] { return acknowledged.size() >= wanted; }, 90s));
    world.RunFor(20s);
    StopTraffic();
    world.RunFor(7s);
    EXPECT_EQ(InSync().size(), brokers.size());
    for (sim::Node* broker : brokers) {
      for (const char* files : {"commitlog", "consumequeue/Orders"}) {
        EXPECT_TRUE(Contents(*broker, files) == Contents(*brokers[0], files))
            << broker->name() << " differs in " << files;
      }
      // A power loss may leave the last version beside it, as a backup.
      EXPECT_EQ(broker->disk().Peek("epochFileCheckpoint"),
                brokers[0]->disk().Peek("epochFileCheckpoint"));
    }
  }

  // That the master holds each message where a send or a pull said that it was.
  void ExpectNoLoss() {
    Bodies held = Await(Fetch(*master(), 0));
    for (const auto& [offset, body] : acknowledged) EXPECT_EQ(held[offset], body) << "lost";
    for (const auto& [offset, body] : seen_) EXPECT_EQ(held[offset], body) << "a phantom";
  }

  uint64_t Hits(std::string_view probe) const {
    return world.Hits(*sim::FindSite(probe, sim::SiteKind::kProbe));
  }

 private:
  // A process that fails to start, as on a failing disk, is started again.
  template <typename Run>
  static sim::Task<> Supervise(sim::Host& host, Run run) {
    while (!(co_await run()).ok()) {
      if (co_await host.stopping().Wait(host.DeadlineIn(1s))) break;
    }
  }

  template <typename Run, typename Options>
  sim::Node& Add(std::string name, Run run, const Options& options) {
    return world.AddNode(std::move(name), [run, options](sim::Host& host) {
      return Supervise(host, [&] { return run(host, options); });
    });
  }

  static std::string Contents(sim::Node& node, std::string_view prefix) {
    const sim::VirtualDisk& disk = node.disk();
    std::string contents;
    for (const std::string& path : disk.Paths(prefix)) {
      const std::string bytes = disk.Peek(path);
      contents += bytes.substr(0, bytes.find_last_not_of('\0') + 1);
    }
    return contents;
  }

  sim::Task<sim::Node*> FindMaster() {
    auto reply = co_await caller_.Call({nameserver_, request::kRoute}, RouteHeader{kTopic});
    if (!Succeeded(reply)) co_return nullptr;
    const Route route = DecodeRoute(reply->ReadBody()).value();
    const auto& members = route.brokers.at("a").members;
    for (sim::Node* broker : brokers) {
      const bool is_master = members.contains(0) && members.at(0) == broker->address(kBrokerPort);
      if (is_master) co_return broker;
    }
    co_return nullptr;
  }

  // It keeps to a master for as long as that answers well, as a client with a stale route does.
  sim::Task<> KeepSending() {
    sim::Host& host = machine_.host;
    for (sim::Node* to = nullptr;;) {
      co_await host.Sleep(host.random().Between(0ms, 1s));
      if (to == nullptr) to = co_await FindMaster();
      if (to == nullptr) continue;
      if (co_await Offer(*to, fmt::format("m{}", ++sent_)) != 0) to = nullptr;
    }
  }

  sim::Task<> KeepReading() {
    for (int64_t next = 0;;) {
      co_await machine_.host.Sleep(500ms);
      for (auto& [offset, body] : co_await Fetch(*machine_.host.random().Pick(brokers), next)) {
        seen_[offset] = body;
        next = offset + 1;
      }
    }
  }

  sim::Machine machine_;
  sim::Address nameserver_;
  uint64_t sent_ = 0;
  Bodies seen_;
  Caller caller_{machine_.host, VersionTraits().protocol_version, true};
  sim::TaskGroup traffic_{machine_.host};

 public:
  sim::World& world = machine_.world;
  sim::Nodes controllers;
  sim::Nodes brokers;
  std::vector<std::pair<int64_t, std::string>> acknowledged;
};

}  // namespace hotfire::broker
