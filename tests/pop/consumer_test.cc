// The simple consumer against a real broker, scripted and under seeded crashes.
#include <gmock/gmock.h>

#include <map>

#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/client/simple_consumer.h"
#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Messages = std::vector<ReceivedMessage>;

sim::Task<> ExpectOk(sim::Task<sim::Status> process) {
  const sim::Status status = co_await process;
  EXPECT_EQ(status, absl::OkStatus());
}

std::vector<std::string> BodiesOf(const Messages& messages) {
  std::vector<std::string> bodies;
  for (const ReceivedMessage& message : messages) bodies.emplace_back(message.body());
  return bodies;
}

// A nameserver, a broker with four queues of "Orders", and a machine with a client.
struct Shop {
  explicit Shop(uint64_t seed = 1, FlushDiskType flush = FlushDiskType::kAsyncFlush)
      : machine({.seed = seed}) {
    options.settings.flush_disk_type = flush;
    world.RunFor(1s);
    machine.Await(client.Start());
  }

  void Send(Message message) {
    message.topic = "Orders";
    EXPECT_TRUE(machine.Await(producer.Send(std::move(message))).ok());
  }
  Messages Receive(SimpleConsumer& consumer, sim::Duration wait = 20s) {
    return machine.Await(consumer.Receive(32, 5s, wait)).value();
  }

  BrokerOptions options{.name = "a",
                        .topics = {{"Orders", {4, 4}}},
                        .nameservers = {{sim::World::IpOfNode(1), kNameserverPort}},
                        .advertised = {sim::World::IpOfNode(2), kBrokerPort},
                        .advertised_replication = {sim::World::IpOfNode(2), kReplicationPort}};
  sim::Machine machine;
  sim::World& world = machine.world;
  sim::Node& nameserver = world.AddNode(
      "nameserver", [](sim::Host& host) { return ExpectOk(RunNameserver(host, VersionTraits{})); });
  sim::Node& broker = world.AddNode(
      "broker", [this](sim::Host& host) { return ExpectOk(RunBroker(host, options)); });
  Client client{machine.host, {}, options.nameservers};
  Producer producer{client, "shop"};
};

TEST(SimpleConsumer, RetriesAndThenMakesADeadLetter) {
  Shop shop;
  SimpleConsumer consumer(shop.client,
                          {.group = "g", .subscription = {"Orders"}, .max_retries = 2});
  const std::string body(10'000, 'x');  // It is compressed.
  shop.Send({.body = body});
  for (int attempt = 1; attempt <= 3; ++attempt) {
    const Messages messages = shop.Receive(consumer);
    ASSERT_THAT(BodiesOf(messages), ElementsAre(body));
    EXPECT_EQ(messages[0].delivery_attempt(), attempt);
    EXPECT_EQ(messages[0].topic(), "Orders");
  }
  for (int round = 0; round < 3; ++round) EXPECT_THAT(shop.Receive(consumer), IsEmpty());
  SimpleConsumer undertaker(shop.client, {.group = "u", .subscription = {"%DLQ%g"}});
  EXPECT_THAT(BodiesOf(shop.Receive(undertaker)), ElementsAre(body));
}

TEST(SimpleConsumer, AcknowledgesWithARenewedReceipt) {
  Shop shop;
  SimpleConsumer consumer(shop.client, {.group = "g", .subscription = {"Orders"}});
  shop.Send({.body = "a"});
  shop.Receive(consumer);
  Messages retried = shop.Receive(consumer);
  ASSERT_EQ(retried.size(), 1);
  EXPECT_TRUE(shop.machine.Await(consumer.ChangeInvisibleTime(retried[0], 1min)).ok());
  EXPECT_THAT(shop.Receive(consumer, 50s), IsEmpty());
  EXPECT_TRUE(shop.machine.Await(consumer.Acknowledge(retried[0])).ok());
  EXPECT_THAT(shop.Receive(consumer, 100s), IsEmpty());
}

TEST(SimpleConsumer, DiscardsATagThatOnlyHashesAlike) {
  Shop shop;
  SimpleConsumer consumer(shop.client, {.group = "g", .subscription = {"Orders", "Aa"}});
  for (const char* tag : {"BB", "other", "Aa"}) shop.Send({.body = tag, .tag = tag});
  shop.world.RunFor(10ms);
  const Messages messages = shop.Receive(consumer);
  ASSERT_THAT(BodiesOf(messages), ElementsAre("Aa"));
  EXPECT_TRUE(shop.machine.Await(consumer.Acknowledge(messages[0])).ok());
  EXPECT_THAT(shop.Receive(consumer), IsEmpty());
  EXPECT_EQ(shop.world.Hits(*sim::FindSite("client.tag-mismatch", sim::SiteKind::kProbe)), 1);
}

TEST(SimpleConsumer, AnOrderlyOneCountsItsAttemptsAndMovesOn) {
  Shop shop;
  SimpleConsumer consumer(
      shop.client, {.group = "g", .subscription = {"Orders"}, .orderly = true, .max_retries = 1});
  shop.Send({.body = "poison", .sharding_key = "k"});
  EXPECT_EQ(shop.Receive(consumer).at(0).delivery_attempt(), 1);
  EXPECT_EQ(shop.Receive(consumer).at(0).delivery_attempt(), 2);
  shop.Send({.body = "next", .sharding_key = "k"});
  EXPECT_THAT(BodiesOf(shop.Receive(consumer)), ElementsAre("next"));
}

TEST(SimpleConsumer, RefusesWhatItCannotDo) {
  Shop shop;
  EXPECT_THROW(
      SimpleConsumer(shop.client, {.group = "g", .subscription = {"Orders"}, .broadcasting = true}),
      std::logic_error);
  EXPECT_THROW(
      SimpleConsumer(shop.client, {.group = std::string(115, 'g'), .subscription = {"Orders"}}),
      std::logic_error);
  SimpleConsumer consumer(shop.client, {.group = "g", .subscription = {"None"}});
  EXPECT_TRUE(absl::IsInvalidArgument(shop.machine.Await(consumer.Receive(33, 5s, 0s)).status()));
  EXPECT_TRUE(absl::IsNotFound(shop.machine.Await(consumer.Receive(1, 5s, 0s)).status()));
}

// How often each message was dealt with.
using Tally = std::map<std::string, int>;

// It leaves some messages alone, and postpones others.
sim::Task<> Consume(sim::Host& host, sim::Address nameserver, Tally& tally) {
  Client client(host, {}, {nameserver});
  SimpleConsumer consumer(client, {.group = "g", .subscription = {"Orders"}, .max_retries = 1'000});
  co_await client.Start();
  while (true) {
    auto messages = co_await consumer.Receive(4, 5s, 3s);
    if (!messages.ok()) co_await host.Sleep(1s);
    for (ReceivedMessage& message : std::move(messages).value_or(Messages())) {
      const uint64_t choice = host.random().Below(5);
      if (choice == 0) (co_await consumer.ChangeInvisibleTime(message, 2s)).IgnoreError();
      if (choice <= 1) continue;
      ++tally[std::string(message.body())];
      (co_await consumer.Acknowledge(message)).IgnoreError();
    }
  }
}

// Sends 60 messages to two consumers, and calls `strike` after every sixth.
template <typename Strike>
Tally RunUnder(uint64_t seed, Strike strike) {
  Tally tally;
  Shop shop(seed, FlushDiskType::kSyncFlush);
  const sim::Address nameserver = shop.options.nameservers[0];
  const auto consume = [&tally, nameserver](sim::Host& host) {
    return Consume(host, nameserver, tally);
  };
  std::vector<sim::Node*> nodes = {&shop.broker};
  for (const char* name : {"one", "two"}) nodes.push_back(&shop.world.AddNode(name, consume));
  sim::Random random = shop.world.Fork("faults");
  for (int count = 1; count <= 60; ++count) {
    shop.Send({.body = std::to_string(count)});
    shop.world.RunFor(random.Between(0ms, count % 2 == 0 ? 2ms : 1500ms));
    if (count % 6 != 0) continue;
    sim::Node& node = *random.Pick(nodes);
    strike(node);
    shop.world.RunFor(random.Between(1s, 10s));
    node.Start();
    shop.world.RunFor(1s);
  }
  shop.world.RunFor(5min);
  return tally;
}

TEST(SimpleConsumer, WithNoFaultEachMessageIsDealtWithOnce) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    const Tally tally = RunUnder(seed, [](sim::Node&) {});
    EXPECT_THAT(tally, testing::SizeIs(60)) << "seed " << seed;
    EXPECT_THAT(tally, testing::Each(testing::Pair(testing::_, 1))) << "seed " << seed;
  }
}

TEST(SimpleConsumer, KillsOfBrokerAndConsumersLoseNothing) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    EXPECT_THAT(RunUnder(seed, [](sim::Node& node) { node.Kill(); }), testing::SizeIs(60))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace hotfire::broker
