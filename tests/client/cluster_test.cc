// Producers, consumers and the admin against real brokers, under both versions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <set>

#include "hotfire/broker/client/admin.h"
#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/client/pull_consumer.h"
#include "hotfire/broker/client/push_consumer.h"
#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using From = ConsumerOptions::From;

sim::Task<> ExpectOk(sim::Task<sim::Status> process) {
  const sim::Status status = co_await process;
  EXPECT_EQ(status, absl::OkStatus());
}

// A push consumer's process. Its listener fails on "bad", and takes `slow` over "slow".
struct App {
  struct Call {
    MessageView message;
    sim::Duration at;
  };

  sim::Task<ConsumeResult> Listen(const MessageView& message) {
    calls.push_back({message, world->now()});
    if (message.body() == "slow") co_await node->host().Sleep(std::exchange(slow, 0s));
    if (message.body() == "bad") throw std::runtime_error("bad");
    co_return ConsumeResult::kSuccess;
  }

  sim::Task<> Run(sim::Host& host) {
    Client client(host, settings, {nameserver});
    PushConsumer consumer(client, options, std::bind_front(&App::Listen, this));
    co_await client.Start();
    consumer.Start();
    co_await host.stopping().Wait();
    co_await consumer.Stop();
    co_await client.Stop();
  }

  std::vector<std::string> bodies() const {
    std::vector<std::string> all;
    all.reserve(calls.size());
    for (const Call& call : calls) all.emplace_back(call.message.body());
    return all;
  }

  ConsumerOptions options;
  ClientSettings settings;
  sim::Address nameserver;
  sim::World* world;
  sim::Node* node = nullptr;
  sim::Duration slow{0};
  std::vector<Call> calls;
};

// A nameserver, a master with the topics "One" and "Four", and a machine with a client.
class Clients : public testing::TestWithParam<Version> {
 protected:
  Clients() { Await(client_.Start()); }

  bool is_5() const { return GetParam() == Version::k5; }

  template <typename T>
  T Await(sim::Task<T> task) {
    return machine_.Await(std::move(task));
  }

  sim::Node& AddBroker(int64_t id) {
    return world_.AddNode(fmt::format("broker-{}", id), std::bind_front(&Clients::Serve, this, id));
  }

  sim::Task<> Serve(int64_t id, sim::Host& host) {
    const uint32_t ip = host.network().ip();
    BrokerOptions options{.name = "a",
                          .id = id,
                          .settings = broker_settings_,
                          .topics = {{"One", {1, 1}}, {"Four", {4, 4}}},
                          .nameservers = {nameserver_},
                          .advertised = {ip, kBrokerPort},
                          .advertised_replication = {ip, kReplicationPort}};
    if (id != kMasterId) options.settings.broker_role = BrokerRole::kSlave;
    co_await ExpectOk(RunBroker(host, options));
  }

  void RestartMaster() {
    master_.Stop();
    master_.Start();
    world_.RunFor(2s);
  }

  // From the last offset, a group could pass over a message that is sent as it starts.
  App& AddApp(ConsumerOptions options) {
    if (!options.broadcasting) options.from = From::kFirst;
    App& app = apps_.emplace_back(App{std::move(options), settings_, nameserver_, &world_});
    app.node =
        &world_.AddNode(fmt::format("app-{}", apps_.size()), std::bind_front(&App::Run, &app));
    return app;
  }

  SendReceipt Send(Message message) { return Await(producer_.Send(std::move(message))).value(); }
  void Send(const std::string& topic, std::initializer_list<const char*> bodies) {
    for (const char* body : bodies) Send({topic, body});
  }

  uint64_t Hits(std::string_view probe) {
    return world_.Hits(*sim::FindSite(probe, sim::SiteKind::kProbe));
  }

  ClientSettings settings_{.version = VersionTraits::Of(GetParam())};
  BrokerSettings broker_settings_ = BrokerSettings::DefaultsOf(GetParam());
  std::deque<App> apps_;
  sim::Machine machine_;
  sim::World& world_ = machine_.world;
  sim::Address nameserver_ = world_
                                 .AddNode("nameserver",
                                          [version = settings_.version](sim::Host& host) {
                                            return ExpectOk(RunNameserver(host, version));
                                          })
                                 .address(kNameserverPort);
  sim::Node& master_ = AddBroker(kMasterId);
  sim::Address broker_ = master_.address(kBrokerPort);
  Client client_{machine_.host, settings_, {nameserver_}};
  Producer producer_{client_, "senders"};
  Admin admin_{client_};

 private:
  void SetUp() override { world_.RunFor(1s); }
};

INSTANTIATE_TEST_SUITE_P(, Clients, testing::Values(Version::k4_9, Version::k5),
                         [](const auto& each) { return each.param == Version::k5 ? "5" : "4_9"; });

TEST_P(Clients, EachKindOfSendArrives) {
  const std::string large(100'000, 'z');
  const SendReceipt first = Send({.topic = "One", .body = large, .tag = "t", .keys = {"j", "k"}});
  const auto batch = Await(producer_.Send({{"One", "b1"}, Message{.topic = "One", .body = "b2"}}));
  EXPECT_EQ(batch.value().queue_offset, 1);
  EXPECT_LT(batch->log_offset, 1'000);  // So the first was compressed.
  EXPECT_TRUE(Await(producer_.SendAsync(Message{"One", "async"})).ok());
  EXPECT_TRUE(Await(producer_.SendOneway({"One", "oneway"})).ok());
  Send({.topic = "One", .body = "late", .delay_level = 3});
  const App& app = AddApp({.group = "g", .subscription = {"One"}, .orderly = true});
  world_.RunFor(9s);
  ASSERT_THAT(app.bodies(), ElementsAre(large, "b1", "b2", "async", "oneway"));
  EXPECT_EQ(app.calls[0].message.id(), first.message_id);
  EXPECT_THAT(app.calls[0].message.keys(), ElementsAre("j", "k"));
  EXPECT_EQ(app.calls[1].message.id(), batch->message_id);
  EXPECT_NE(app.calls[2].message.id(), batch->message_id);
  world_.RunFor(2s);
  EXPECT_EQ(app.bodies().back(), "late");
}

TEST_P(Clients, AnUnknownTopicIsCreatedAndItsOwnRouteFollows) {
  Send("New", {"x"});
  const Client::Topic& topic = client_.Watch("New");
  EXPECT_EQ(topic.writable.size(), 4U);
  EXPECT_THAT(topic.readable, IsEmpty());
  ASSERT_TRUE(Await(admin_.CreateTopic(broker_, "New", {6, 6})).ok());
  world_.RunFor(31s);
  EXPECT_EQ(topic.writable.size(), 6U);
  EXPECT_EQ(topic.readable.size(), 6U);
  EXPECT_TRUE(Await(admin_.DeleteTopic("New")).ok());
  EXPECT_TRUE(absl::IsNotFound(Await(admin_.RouteFrom(nameserver_, "New")).status()));
}

TEST_P(Clients, TypesAndTimersExistOnlyUnder5) {
  const TopicConfig config{.read_queues = 1, .write_queues = 1, .type = MessageType::kDelay};
  ASSERT_TRUE(Await(admin_.CreateTopic(broker_, "Later", config)).ok());
  const App& app = AddApp({"g", {"Later"}});
  world_.RunFor(5s);
  EXPECT_EQ(Await(producer_.Send(Message{"Later", "now"})).ok(), !is_5());
  EXPECT_EQ(Await(producer_.Send({.topic = "Later", .body = "then", .delay = 7s})).ok(), is_5());
  world_.RunFor(5s);
  EXPECT_EQ(app.calls.size(), is_5() ? 0U : 1U);
  world_.RunFor(5s);
  EXPECT_THAT(app.bodies(), ElementsAre(is_5() ? "then" : "now"));
}

sim::Task<TransactionResolution> CommitIfYes(const MessageView& half) {
  co_return half.body() == "yes" ? TransactionResolution::kCommit
                                 : TransactionResolution::kRollback;
}

TEST_P(Clients, AMemberThatNeverSentDecidesOpenTransactions) {
  const App& app = AddApp({"g", {"One"}});
  {
    Client sending(machine_.host, settings_, {nameserver_});
    Producer producer(sending, "bank");
    for (const std::string body : {"commit", "rollback", "yes", "no"}) {
      Transaction transaction;
      ASSERT_TRUE(Await(producer.Send({"One", body}, transaction)).ok());
      if (body == "commit") transaction.Commit();
      if (body == "rollback") transaction.Rollback();
    }
  }
  const Producer checker(client_, "bank", CommitIfYes);
  world_.RunFor(5min);
  EXPECT_THAT(app.bodies(), ElementsAre("commit", "yes"));
}

sim::Task<TransactionResolution> CommitWhenSet(sim::Event* event, const MessageView& /*half*/) {
  co_await event->Wait();
  co_return TransactionResolution::kCommit;
}

TEST_P(Clients, AStalledCheckerAnswersOnlyTheChecksThatItCouldHold) {
  const App& app = AddApp({"g", {"One"}});
  settings_.check_request_hold_max = 2;
  sim::Event recovered(machine_.host);
  Client client(machine_.host, settings_, {nameserver_});
  Producer producer(client, "bank", std::bind_front(CommitWhenSet, &recovered));
  Await(client.Start());
  Transaction transaction;
  ASSERT_TRUE(Await(producer.Send({"One", "x"}, transaction)).ok());
  ASSERT_TRUE(world_.RunUntil([&] { return Hits("client.check-dropped") == 2; }));
  recovered.Set();
  world_.RunFor(5s);
  EXPECT_THAT(app.bodies(), ElementsAre("x", "x", "x"));
}

TEST_P(Clients, AFailedMessageComesBackAndThenIsADeadLetter) {
  ASSERT_TRUE(Await(admin_.SetGroup(broker_, {.name = "g", .retry_max_times = 2})).ok());
  const App& app = AddApp({"g", {"One"}});
  const App& dead = AddApp({"d", {"%DLQ%g"}});
  dead.node->Kill();
  const std::string id = Send({"One", "bad"}).message_id;
  world_.RunFor(5min);
  ASSERT_EQ(app.calls.size(), 3U);
  const MessageView& last = app.calls.back().message;
  EXPECT_EQ(last.id(), id);
  EXPECT_EQ(last.delivery_attempt(), 3);
  EXPECT_EQ(last.topic(), "One");
  EXPECT_EQ(last.queue().topic, "%RETRY%g");
  dead.node->Start();
  world_.RunFor(5s);
  ASSERT_THAT(dead.bodies(), ElementsAre("bad"));
  EXPECT_EQ(dead.calls[0].message.id(), id);
}

TEST_P(Clients, TheOffsetWaitsForAMessageThatNoBrokerTookBack) {
  Send("One", {"bad", "good"});
  broker_settings_.broker_permission = TopicConfig::kReadable;
  RestartMaster();
  App& app = AddApp({"g", {"One"}});
  world_.RunFor(20s);
  EXPECT_GE(app.calls.back().message.delivery_attempt(), 4);
  app.node->Stop();
  app.node->Start();
  app.calls.clear();
  world_.RunFor(4s);
  EXPECT_THAT(app.bodies(), UnorderedElementsAre("bad", "good"));
}

TEST_P(Clients, AStuckMessageIsSentBackAfterTheTimeout) {
  settings_.consume_timeout = 1;
  App& app = AddApp({"g", {"One"}});
  app.slow = 1h;
  Send("One", {"slow"});
  world_.RunFor(10min);
  ASSERT_THAT(app.bodies(), ElementsAre("slow", "slow"));
  EXPECT_GT(app.calls[1].at - app.calls[0].at, 1min);
}

TEST_P(Clients, AnOrderlyConsumerRetriesInPlaceAndThenGivesUp) {
  const App& app =
      AddApp({.group = "g", .subscription = {"One"}, .orderly = true, .max_retries = 2});
  Send("One", {"bad", "next"});
  world_.RunFor(10min);
  EXPECT_THAT(app.bodies(), ElementsAre("bad", "bad", "bad", "next"));
  const App& dead = AddApp({"d", {"%DLQ%g"}});
  world_.RunFor(5s);
  EXPECT_THAT(dead.bodies(), ElementsAre("bad"));
}

TEST_P(Clients, AnOrderlyQueueChangesHandsOnlyWhenItsCallHasEnded) {
  const ConsumerOptions options{.group = "g", .subscription = {"Four"}, .orderly = true};
  App& first = AddApp(options);
  first.slow = 100s;
  ASSERT_TRUE(Await(producer_.SendTo({"Four", "a", 3}, {.body = "slow"})).ok());
  world_.RunFor(5s);
  const App& second = AddApp(options);  // Its id sorts last, so it is given queue 3.
  world_.RunFor(3min);
  ASSERT_THAT(first.bodies(), ElementsAre("slow"));
  ASSERT_THAT(second.bodies(), ElementsAre("slow"));
  EXPECT_THAT(second.calls[0].at - first.calls[0].at,
              testing::AllOf(testing::Ge(100s), testing::Le(122s)));
}

TEST_P(Clients, FlowControlHoldsPullsUntilTheListenerCatchesUp) {
  settings_.pull_threshold_for_queue = 1;
  settings_.pull_batch_size = 2;
  App& app = AddApp({.group = "g", .subscription = {"One"}, .orderly = true});
  app.slow = 1min;
  Send("One", {"slow", "1", "2", "3", "4"});
  world_.RunFor(30s);
  EXPECT_GT(Hits("client.flow-controlled"), 0U);
  world_.RunFor(40s);
  EXPECT_THAT(app.bodies(), ElementsAre("slow", "1", "2", "3", "4"));
}

TEST_P(Clients, BroadcastOffsetsSurviveAPowerLossAndFailuresAreDropped) {
  Send("One", {"before"});
  world_.RunFor(1s);
  const ConsumerOptions options{.group = "g", .subscription = {"One"}, .broadcasting = true};
  const App& steady = AddApp(options);
  const App& struck = AddApp(options);
  world_.RunFor(5s);
  Send("One", {"bad"});
  world_.RunFor(20s);
  struck.node->PowerLoss();
  Send("One", {"meanwhile"});
  struck.node->Start();
  world_.RunFor(1min);
  EXPECT_THAT(steady.bodies(), ElementsAre("bad", "meanwhile"));
  EXPECT_THAT(struck.bodies(), ElementsAre("bad", "meanwhile"));
}

TEST_P(Clients, AStartByTimeSkipsWhatIsOlder) {
  Send("One", {"old"});
  world_.RunFor(2s);
  const sim::WallTime between = machine_.host.WallClock() - 1s;
  Send("One", {"new"});
  const App& app = AddApp({"g", {"One"}, From::kTimestamp, between, true});
  world_.RunFor(5s);
  EXPECT_THAT(app.bodies(), ElementsAre("new"));
}

TEST_P(Clients, TagsThatShareAHashAreToldApart) {
  const App& app = AddApp({"g", {"One", "Aa || c"}});
  for (const char* tag : {"Aa", "BB", "c", "d"}) Send({.topic = "One", .body = tag, .tag = tag});
  world_.RunFor(10s);
  EXPECT_THAT(app.bodies(), UnorderedElementsAre("Aa", "c"));
  EXPECT_EQ(Hits("client.tag-mismatch"), 1U);
}

TEST_P(Clients, AResetRewindsAGroupWhetherOrNotItIsOnline) {
  const App& app = AddApp({"g", {"One"}});
  Send("One", {"x"});
  world_.RunFor(30s);
  ASSERT_EQ(Await(admin_.ResetOffsets(broker_, "g", "One", {})), absl::OkStatus());
  world_.RunFor(1min);
  EXPECT_EQ(app.calls.size(), 2U);
  app.node->Stop();
  world_.RunFor(1s);
  ASSERT_EQ(Await(admin_.ResetOffsets(broker_, "g", "One", {})), absl::OkStatus());
  app.node->Start();
  world_.RunFor(1min);
  EXPECT_EQ(app.calls.size(), 3U);
}

TEST_P(Clients, AnOffsetOutOfRangeStallsAQueueFor20SecondsUnder49) {
  Send("One", {"old"});
  world_.RunFor(1s);
  ASSERT_TRUE(Await(Admin(client_).SetGroup(broker_, {.name = "g"})).ok());
  const UpdateOffsetHeader beyond{"g", {"One", 0}, 99};
  ASSERT_TRUE(Succeeded(Await(client_.caller().Call({broker_, request::kUpdateOffset}, beyond))));
  const sim::Duration start = world_.now();
  const App& app = AddApp({"g", {"One"}});
  ASSERT_TRUE(world_.RunUntil([&] { return Hits("client.offset-moved") > 0; }));
  Send("One", {"new"});
  world_.RunFor(1min);
  ASSERT_THAT(app.bodies(), ElementsAre("new"));
  // A pull that overtakes the heartbeat with its subscription's new version adds 3 s.
  EXPECT_THAT(app.calls[0].at - start,
              testing::AllOf(testing::Ge(is_5() ? 2s : 20s), testing::Le(is_5() ? 4s : 24s)));
}

TEST_P(Clients, AConsumerTurnsToTheSlaveWhenTheMasterIsGone) {
  broker_settings_.slave_read_enable = true;
  AddBroker(1);
  Send("One", {"x"});
  world_.RunFor(90s);
  master_.Kill();
  world_.RunFor(1s);
  const App& app = AddApp({"g", {"One"}});
  world_.RunFor(10s);
  EXPECT_THAT(app.bodies(), ElementsAre("x"));
}

TEST_P(Clients, APullConsumerCommitsOnlyWhatItReturned) {
  Send("Four", {"1", "2", "3", "4"});
  std::multiset<std::string> polled;
  for (const int polls : {1, 3}) {
    PullConsumer consumer(client_, {"g", {"Four"}, From::kFirst});
    consumer.Start();
    world_.RunFor(30s);
    for (int count = 0; count < polls; ++count) {
      for (const MessageView& message : Await(consumer.Poll(1s))) polled.emplace(message.body());
    }
    if (polls == 3) {
      EXPECT_THAT(Await(consumer.Poll(1s)), IsEmpty());
    }
    Await(consumer.Stop());
  }
  EXPECT_THAT(polled, ElementsAre("1", "2", "3", "4"));
}

TEST_P(Clients, TheAdminFindsAMessageByKeyIdAndTime) {
  Send({.topic = "One", .body = "other", .keys = {"BB"}});
  world_.RunFor(2s);
  const SendReceipt sent = Send({.topic = "One", .body = "wanted", .keys = {"Aa"}});
  world_.RunFor(1s);
  for (const std::string& key : {std::string("Aa"), sent.message_id}) {
    const std::vector<MessageView> found = Await(admin_.FindByKey(broker_, "One", key)).value();
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].body(), "wanted");
  }
  EXPECT_THAT(Await(admin_.FindByKey(broker_, "One", "none")).value(), IsEmpty());
  const MessageView viewed = Await(admin_.ViewById(broker_, sent.log_offset)).value();
  EXPECT_EQ(viewed.id(), sent.message_id);
  EXPECT_TRUE(absl::IsNotFound(Await(admin_.ViewById(broker_, 1 << 20)).status()));
  EXPECT_EQ(Await(admin_.SearchByTime(broker_, viewed.queue(), viewed.store_time())).value(), 1);
}

}  // namespace
}  // namespace hotfire::broker
