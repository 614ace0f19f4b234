// What nameservers and brokers answer on a simulated network, where Apache RocketMQ's is known.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/remoting/caller.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::string_view kTopic = "Orders";

sim::Task<> ExpectOk(sim::Task<sim::Status> process) {
  const sim::Status status = co_await process;
  EXPECT_EQ(status, absl::OkStatus());
}

// One nameserver, the brokers that a test adds, and a machine that calls them.
class Cluster : public testing::TestWithParam<Version> {
 protected:
  struct Answer {
    Frame frame;
    sim::Duration took;
  };

  bool is_5() const { return GetParam() == Version::k5; }

  sim::Node& AddBroker(const std::string& name, BrokerSettings settings = {}) {
    settings.version = version_;
    const uint32_t ip = sim::World::IpOfNode(world_.nodes().size());
    const BrokerOptions options{.name = name,
                                .id = settings.broker_role == BrokerRole::kSlave ? 1 : kMasterId,
                                .settings = settings,
                                .topics = {{std::string(kTopic), {2, 2}}},
                                .nameservers = {nameserver_.address(kNameserverPort)},
                                .advertised = {ip, kBrokerPort},
                                .advertised_replication = {ip, kReplicationPort}};
    sim::Node& node =
        world_.AddNode(fmt::format("{}-{}", name, options.id),
                       [options](sim::Host& host) { return ExpectOk(RunBroker(host, options)); });
    world_.RunFor(1s);
    return node;
  }

  template <typename Header>
  Answer Call(sim::Address to, int32_t code, const Header& header, std::string_view body = {}) {
    const sim::Duration start = world_.now();
    auto reply = machine_.Await(caller_.Call({to, code, 60s}, header, body));
    if (!reply.ok()) throw std::runtime_error(reply.status().ToString());
    return {*std::move(reply), world_.now() - start};
  }

  // The brokers in the topic's route, as "name-id".
  std::vector<std::string> Routed(std::string_view topic = kTopic) {
    Frame reply =
        Call(nameserver_.address(kNameserverPort), request::kRoute, RouteHeader{topic}).frame;
    std::vector<std::string> members;
    if (reply.code() == response::kNoTopic) return members;
    const Route route = DecodeRoute(reply.ReadBody()).value();
    for (const auto& [name, group] : route.brokers) {
      EXPECT_EQ(route.queues.at(name), (TopicConfig{2, 2}));
      for (const auto& [id, address] : group.members) {
        members.push_back(fmt::format("{}-{}", name, id));
      }
    }
    return members;
  }

  Answer Send(sim::Node& broker, const SendHeader& header = {.topic = kTopic}) {
    return Call(broker.address(kBrokerPort), request::kSend, header, "body");
  }

  Answer Pull(sim::Node& broker, int64_t offset, int32_t flags = 0) {
    return Call(broker.address(kBrokerPort), request::kPull,
                PullHeader{.group = "group",
                           .queue = {kTopic, 0},
                           .queue_offset = offset,
                           .max_messages = 100,
                           .sys_flag = flags | PullHeader::kHasSubscription,
                           .suspend_millis = 15'000,
                           .subscription = "*"});
  }

  // The code, and where to pull next.
  static std::pair<int32_t, int64_t> Outcome(const Answer& pull) {
    return {pull.frame.code(), pull.frame.Parse<PullReply>().value().next_offset};
  }

  const VersionTraits version_ = VersionTraits::Of(GetParam());
  sim::Machine machine_;
  sim::World& world_ = machine_.world;
  sim::Node& nameserver_ = world_.AddNode("nameserver", [version = version_](sim::Host& host) {
    return ExpectOk(RunNameserver(host, version));
  });
  Caller caller_{machine_.host, version_.protocol_version, false};
};

INSTANTIATE_TEST_SUITE_P(, Cluster, testing::Values(Version::k4_9, Version::k5),
                         [](const auto& each) { return each.index == 0 ? "v4_9" : "v5"; });

TEST_P(Cluster, RoutesListTheBrokersThatRegistered) {
  EXPECT_THAT(Routed(), IsEmpty());
  AddBroker("a");
  AddBroker("a", {.broker_role = BrokerRole::kSlave});
  AddBroker("b");
  EXPECT_THAT(Routed(), ElementsAre("a-0", "a-1", "b-0"));
  EXPECT_THAT(Routed("Other"), IsEmpty());
}

TEST_P(Cluster, ABrokerLeavesTheRouteAsItsConnectionEnds) {
  sim::Node& master = AddBroker("a");
  sim::Node& slave = AddBroker("a", {.broker_role = BrokerRole::kSlave});
  master.Kill();
  world_.RunFor(100ms);
  EXPECT_THAT(Routed(), ElementsAre("a-1"));
  slave.Stop();
  world_.RunFor(100ms);
  EXPECT_THAT(Routed(), IsEmpty());
}

TEST_P(Cluster, ASilentBrokerLeavesTheRouteAfterTwoMinutes) {
  AddBroker("a");
  AddBroker("b").PowerLoss();
  world_.RunFor(118s);
  EXPECT_THAT(Routed(), ElementsAre("a-0", "b-0"));
  world_.RunFor(12s);
  EXPECT_THAT(Routed(), ElementsAre("a-0"));
}

TEST_P(Cluster, ARestartedNameserverKnowsNothingUntilTheNextRegistration) {
  AddBroker("a");
  world_.RunFor(10s);
  nameserver_.Kill();
  nameserver_.Start();
  world_.RunFor(28s);
  EXPECT_THAT(Routed(), IsEmpty());
  world_.RunFor(2s);
  EXPECT_THAT(Routed(), ElementsAre("a-0"));
}

TEST_P(Cluster, ALoneSlaveGivesTopicsOnlyUnder5) {
  AddBroker("a", {.broker_role = BrokerRole::kSlave});
  EXPECT_EQ(Routed().size(), is_5() ? 1U : 0U);
}

TEST_P(Cluster, ALongPollEndsWhenAMessageArrives) {
  sim::Node& broker = AddBroker("a");
  world_.After(7s, [&] {
    caller_.Tell(broker.address(kBrokerPort), request::kSend, SendHeader{.topic = kTopic}, "body");
  });
  const Answer pull = Pull(broker, 0, PullHeader::kSuspends);
  EXPECT_EQ(Outcome(pull), std::pair(response::kSuccess, int64_t{1}));
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(pull.took), 7s);
}

TEST_P(Cluster, ALongPollIsHeldUntilTheSweepAfterItsTime) {
  sim::Node& broker = AddBroker("a");
  EXPECT_LT(Pull(broker, 0).took, 100ms);
  const Answer pull = Pull(broker, 0, PullHeader::kSuspends);
  EXPECT_EQ(Outcome(pull), std::pair(response::kPullNotFound, int64_t{0}));
  EXPECT_GE(pull.took, 15s);
  EXPECT_LE(pull.took, 20s);
}

TEST_P(Cluster, APullYieldsAtMost32AndIsMovedIntoRange) {
  sim::Node& broker = AddBroker("a");
  for (int64_t offset = 0; offset < 40; ++offset) {
    ASSERT_EQ(Send(broker).frame.Parse<SendReply>().value().queue_offset, offset);
  }
  world_.RunFor(1s);
  EXPECT_EQ(Outcome(Pull(broker, 0)), std::pair(response::kSuccess, int64_t{32}));
  EXPECT_EQ(Outcome(Pull(broker, 32)), std::pair(response::kSuccess, int64_t{40}));
  EXPECT_EQ(Outcome(Pull(broker, 40)), std::pair(response::kPullNotFound, int64_t{40}));
  EXPECT_EQ(Outcome(Pull(broker, 41)), std::pair(response::kOffsetMoved, int64_t{40}));
  EXPECT_EQ(Outcome(Pull(broker, -1)), std::pair(response::kOffsetMoved, int64_t{0}));
}

TEST_P(Cluster, BadRequestsAreRefusedWithTheirCodes) {
  sim::Node& broker = AddBroker("a");
  const sim::Address address = broker.address(kBrokerPort);
  EXPECT_EQ(Send(broker, {.topic = kTopic, .queue_id = 2}).frame.code(), is_5() ? 29 : 1);
  EXPECT_EQ(Call(address, request::kSend, NoFields{}).frame.code(), response::kSystemError);
  EXPECT_EQ(Call(address, 9999, NoFields{}).frame.code(), response::kUnsupported);
  const std::string properties = "a\1" + std::string(kMaxPropertiesSize, 'x');
  EXPECT_EQ(Send(broker, {.topic = kTopic, .properties = properties}).frame.code(),
            response::kMessageIllegal);
}

TEST_P(Cluster, ASyncMasterWaitsForNoSlaveByDefaultUnder5) {
  sim::Node& master = AddBroker("a", {.broker_role = BrokerRole::kSyncMaster});
  EXPECT_EQ(Send(master).frame.code(), is_5() ? response::kSuccess : response::kSlaveNotAvailable);
}

TEST_P(Cluster, ASyncMasterSaysWhatBecameOfItsSlave) {
  sim::Node& master =
      AddBroker("a", {.broker_role = BrokerRole::kSyncMaster, .in_sync_replicas = 2});
  sim::Node& slave = AddBroker("a", {.broker_role = BrokerRole::kSlave});
  const auto send = [&](std::string_view properties = {}) {
    const Answer answer = Send(master, {.topic = kTopic, .properties = properties});
    return std::pair(answer.frame.code(), std::chrono::round<std::chrono::seconds>(answer.took));
  };
  EXPECT_EQ(send(), std::pair(response::kSuccess, 0s));
  slave.Pause();
  EXPECT_EQ(send(), std::pair(response::kFlushSlaveTimeout, 3s));
  EXPECT_EQ(send("WAIT\1false"), std::pair(response::kSuccess, 0s));
  slave.Kill();
  world_.RunFor(100ms);
  EXPECT_EQ(send(), is_5() ? std::pair(response::kFlushSlaveTimeout, 3s)
                           : std::pair(response::kSlaveNotAvailable, 0s));
  // Every one of them was appended.
  world_.RunFor(100ms);
  EXPECT_EQ(Outcome(Pull(master, 0)), std::pair(response::kSuccess, int64_t{4}));
}

TEST_P(Cluster, ASlaveRefusesSendsAndUnder5PullsToo) {
  sim::Node& master = AddBroker("a");
  sim::Node& slave = AddBroker("a", {.broker_role = BrokerRole::kSlave});
  Send(master);
  world_.RunFor(1s);
  EXPECT_EQ(Send(slave).frame.code(), is_5() ? response::kBusy : response::kServiceNotAvailable);
  EXPECT_EQ(Pull(slave, 0).frame.code(), is_5() ? response::kBusy : response::kSuccess);
}

TEST_P(Cluster, AFlushThatFailsTimesOutAndUnder5HidesTheMessage) {
  sim::Node& broker = AddBroker("a", {.flush_disk_type = FlushDiskType::kSyncFlush});
  EXPECT_EQ(Send(broker).frame.code(), response::kSuccess);
  world_.RunFor(1s);
  broker.disk().SetErrors({.sync = sim::Chance::Percent(100)});
  const Answer send = Send(broker);
  EXPECT_EQ(send.frame.code(), response::kFlushDiskTimeout);
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(send.took), 5s);
  EXPECT_EQ(Pull(broker, 1).frame.code(), is_5() ? response::kPullNotFound : response::kSuccess);
}

}  // namespace
}  // namespace hotfire::broker
