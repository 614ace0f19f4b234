// Our own client, on real sockets, against a served cluster.
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/tests/serve/served.h"

namespace hotfire::serve {
namespace {

using broker::ConsumeResult;
using broker::Message;
using broker::MessageView;
using broker::TransactionResolution;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

// A push consumer of `orders` that notes the id of each delivery.
class Reader {
 public:
  Reader(broker::Client& client, ConsumeResult answer, bool orderly = false)
      : consumer_(client,
                  {.group = "billing",
                   .subscription = {.topic = "orders"},
                   .from = broker::ConsumerOptions::From::kFirst,
                   .orderly = orderly},
                  [this, answer](const MessageView& message) { return Take(message, answer); }) {
    consumer_.Start();
  }

  std::vector<std::string> ids;

 private:
  Task<ConsumeResult> Take(const MessageView& message, ConsumeResult answer) {
    ids.emplace_back(message.id());
    co_return answer;
  }

  broker::PushConsumer consumer_;
};

Task<sim::Status> Send(broker::Producer& producer, std::string id) {
  const Message message{.topic = "orders", .body = "body", .id = std::move(id)};
  co_return (co_await producer.Send(message)).status();
}

Task<TransactionResolution> CommitAtThirdCheck(int& checks) {
  co_return ++checks < 3 ? TransactionResolution::kUnknown : TransactionResolution::kCommit;
}

class ServeClients : public Served {
 public:
  Task<> Redelivers(Host& host) {
    broker::Client client = NewClient(host);
    co_await client.Start();
    broker::Producer producer(client, "shop");
    EXPECT_TRUE((co_await Send(producer, "A")).ok());
    Reader reader(client, ConsumeResult::kSuccess);
    EXPECT_TRUE((co_await Send(producer, "B")).ok());
    EXPECT_TRUE(co_await Eventually(host, [&] { return reader.ids.size() == 2; }));
    co_await Advance(host, "0s");
    co_await Order(host, "redeliver --group billing --topic orders");
    EXPECT_TRUE(co_await Eventually(host, [&] { return reader.ids.size() == 4; }));
    co_await Advance(host, "1h");
    EXPECT_THAT(reader.ids, UnorderedElementsAre("A", "A", "B", "B"));
  }

  Task<> DeadLetters(Host& host) {
    broker::Client client = NewClient(host);
    co_await client.Start();
    broker::Producer producer(client, "shop");
    EXPECT_TRUE((co_await Send(producer, "A")).ok());
    Reader reader(client, ConsumeResult::kFailure);
    EXPECT_TRUE(co_await Eventually(host, [&] { return !reader.ids.empty(); }));
    co_await Advance(host, "4h46m");
    EXPECT_EQ(reader.ids, std::vector<std::string>(17, "A"));
    const Json status = co_await Order(host, "status");
    EXPECT_EQ(Entry(status, "topics", "%DLQ%billing").at("messages"), 1);
  }

  // The first advance is longer than a half message may live.
  Task<> AsksTheChecker(Host& host) {
    co_await Advance(host, "4d");
    broker::Client client = NewClient(host);
    co_await client.Start();
    int checks = 0;
    broker::Producer producer(client, "shop",
                              [&](const MessageView&) { return CommitAtThirdCheck(checks); });
    broker::Transaction transaction;
    const Message message{.topic = "orders", .body = "body"};
    EXPECT_TRUE((co_await producer.Send(message, transaction)).ok());
    co_await Order(host, "advance 0s --patience 0s");  // Forgives it the end that it never sends.
    co_await Advance(host, "1h");
    EXPECT_EQ(checks, 3);
    const Json status = co_await Order(host, "status");
    EXPECT_EQ(Entry(status, "topics", "orders").at("messages"), 1);
  }

  Task<> KeepsTimers(Host& host) {
    co_await Advance(host, "10h");
    broker::Client client = NewClient(host);
    co_await client.Start();
    broker::Producer producer(client, "shop");
    const Message later{
        .topic = "orders", .body = "body", .id = "L", .delivery_timestamp = host.WallClock() + 2h};
    EXPECT_TRUE((co_await Send(producer, "A")).ok());
    EXPECT_TRUE((co_await producer.Send(later)).ok());
    Reader reader(client, ConsumeResult::kSuccess);
    EXPECT_TRUE(co_await Eventually(host, [&] { return !reader.ids.empty(); }));
    co_await Advance(host, "110m");
    EXPECT_THAT(reader.ids, ElementsAre("A"));
    co_await Advance(host, "11m");
    EXPECT_THAT(reader.ids, ElementsAre("A", "L"));
  }

  Task<> KeepsMembersAndLocks(Host& host) {
    const sim::Address broker = AddressOf("broker-a-0");
    broker::Client client = NewClient(host);
    co_await client.Start();
    broker::Producer producer(client, "shop");
    const broker::QueueName queue{"orders", "broker-a", 0};
    EXPECT_TRUE((co_await Send(producer, "A")).ok());
    Reader reader(client, ConsumeResult::kSuccess, true);
    EXPECT_TRUE(co_await Eventually(host, [&] { return !reader.ids.empty(); }));
    const Json before = co_await Order(host, "status");
    co_await Advance(host, "1d");
    const Json after = co_await Order(host, "status");
    EXPECT_EQ(after.at("connections"), before.at("connections"));

    broker::Caller rival(host, 479, false);
    const sim::Buffer lock = broker::EncodeLockRequest({"billing", "rival", {queue}});
    auto locked = co_await rival.Call({broker, broker::request::kLockQueues, kLongWait},
                                      broker::NoFields{}, lock.view());
    EXPECT_EQ(DecodeLockedQueues(locked.value().ReadBody()).value().size(), 0);
    auto members = co_await rival.Call({broker, broker::request::kConsumerList, kLongWait},
                                       broker::GroupHeader{"billing"});
    EXPECT_THAT(DecodeConsumerList(members.value().ReadBody()).value(), ElementsAre(client.id()));
  }

  Task<> Pops(Host& host) {
    co_await Order(host, "resize-topic orders --to 1");
    co_await Advance(host, "1h");
    broker::Client client = NewClient(host);
    broker::Producer producer(client, "shop");
    EXPECT_TRUE((co_await Send(producer, "A")).ok());
    const broker::PopHeader pop{.group = "billing",
                                .queue = {"orders", broker::PopHeader::kAnyQueue},
                                .max_messages = 1,
                                .invisible_time = 60'000,
                                .poll_time = 50'000,
                                .born_time = sim::ToMillis(host.WallClock())};
    const broker::Caller::Request request{AddressOf("broker-a-0"), broker::request::kPop,
                                          kLongWait};
    const auto reply = co_await client.caller().Call(request, pop);
    EXPECT_EQ(reply.value().code(), broker::response::kSuccess);
  }

  // The code of the reply to one send on the caller's connection, or why there was none.
  Task<sim::StatusOr<int32_t>> SendOnce(broker::Caller& caller, sim::Duration timeout) {
    const broker::SendHeader header{.producer_group = "shop", .topic = "orders"};
    const broker::Caller::Request request{broker_, broker::request::kSend, timeout, false};
    const auto reply = co_await caller.Call(request, header, "body");
    HOTFIRE_CO_TRY(reply.status());
    co_return reply->code();
  }

  Task<int> Stored(Host& host) {
    const Json status = co_await Order(host, "status");
    co_return Entry(status, "topics", "orders").at("messages").get<int>();
  }

  Task<> SuffersFaults(Host& host) {
    struct Case {
      std::string step;
      absl::StatusCode failure;
      std::string cure;
      int stored;  // Whether the send that failed is there in the end.
    };
    constexpr auto kSilence = absl::StatusCode::kDeadlineExceeded;
    const std::vector<Case> cases = {
        {"kill broker-a-0", absl::StatusCode::kUnavailable, "start broker-a-0", 0},
        {"kill app", absl::StatusCode::kUnavailable, "start app", 0},
        {"pause broker-a-0", kSilence, "start broker-a-0", 1},
        {"isolate app", kSilence, "heal", 1},
        {"partition broker-a-0 app --one-way", kSilence, "heal", 1},
        {"slow-link app broker-a-0 --by 20s", kSilence, "heal", 1},
        {"lose-request send", kSilence, "heal", 0},
        {"lose-reply send", kSilence, "heal", 1},
        {"power-loss broker-a-0", kSilence, "start broker-a-0", 0}};
    broker_ = AddressOf("broker-a-0");
    for (const Case& each : cases) {
      broker::Caller caller(host, 479, false);
      EXPECT_EQ((co_await SendOnce(caller, kLongWait)).value_or(-1), 0) << each.step;
      co_await Advance(host, "1m");  // All is on the disk.
      const int before = co_await Stored(host);
      co_await Order(host, each.step);
      const auto struck = co_await SendOnce(caller, each.failure == kSilence ? 50ms : kLongWait);
      EXPECT_EQ(struck.status().code(), each.failure) << each.step;
      co_await Order(host, each.cure);
      co_await Advance(host, "1m");
      const int after = co_await Stored(host);
      EXPECT_EQ(after - before, each.stored) << each.step;
    }
    const auto stream = co_await Connect(host, broker_);
    co_await Advance(host, "0s");
    co_await Order(host, "reset-connections app");
    EXPECT_TRUE(absl::IsUnavailable(co_await stream->Receive(1, host.DeadlineIn(kLongWait))));
  }

  // A paused broker reads nothing, so the sender must come to wait.
  Task<> IsHeldUp(Host& host) {
    const auto stream = co_await Connect(host, AddressOf("broker-a-0"));
    co_await Order(host, "pause broker-a-0");
    sim::Buffer frame;
    EncodeFrame(frame, {.code = 12345}, broker::NoFields{}, std::string(1 << 20, 'x'));
    sim::Status written;
    int frames = 0;
    for (; written.ok() && frames < 200; ++frames) {
      written = co_await stream->Write(frame.view(), host.DeadlineIn(200ms));
    }
    EXPECT_TRUE(absl::IsDeadlineExceeded(written));
    co_await Order(host, "start broker-a-0");
    for (; frames > 0; --frames) {
      EXPECT_TRUE((co_await stream->Receive(4, host.DeadlineIn(kLongWait))).ok());
      const size_t size = broker::Frame::SizeOf(stream->received());
      EXPECT_TRUE((co_await stream->Receive(size, host.DeadlineIn(kLongWait))).ok());
      stream->Consume(size);
    }
  }

  // The slave must reach its master at the real address that the nameserver gave it.
  Task<> Replicates(Host& host) {
    broker_ = AddressOf("broker-a-0");
    broker::Caller caller(host, 479, false);
    EXPECT_EQ((co_await SendOnce(caller, kLongWait)).value_or(-1), 0);
    co_await Advance(host, "2m");
    co_await Order(host, "kill broker-a.master");
    EXPECT_EQ(co_await Stored(host), 1);
  }

  Task<> FailsOver(Host& host) {
    broker::Client client = NewClient(host);
    broker::Producer producer(client, "shop");
    EXPECT_TRUE((co_await Send(producer, "A")).ok());
    const Json killed = co_await Order(host, "kill broker-a.master");
    EXPECT_EQ(killed.at("message"), "kill broker-a-0");
    co_await Advance(host, "30s");
    co_await client.RefreshRoute("orders");
    EXPECT_TRUE((co_await Send(producer, "B")).ok());
    const Json status = co_await Order(host, "status");
    EXPECT_EQ(Entry(status, "nodes", "broker-a-1").at("role"), "broker-a.master");
    EXPECT_EQ(Entry(status, "topics", "orders").at("messages"), 2);
  }

  Task<> StartsOverWithNobodyConnected(Host& host) {
    {
      broker::Client client = NewClient(host);
      co_await client.Start();
      broker::Producer producer(client, "shop");
      EXPECT_TRUE((co_await Send(producer, "A")).ok());
      const Reader reader(client, ConsumeResult::kSuccess);
      EXPECT_TRUE(co_await Eventually(host, [&] { return !reader.ids.empty(); }));
      co_await Advance(host, "0s");
    }
    co_await Advance(host, "0s");
    const Json before = co_await Order(host, "status");
    EXPECT_EQ(Entry(before, "groups", "billing").at("lag"), 0);
    co_await Order(host, "redeliver topic orders");
    const Json after = co_await Order(host, "status");
    EXPECT_EQ(Entry(after, "groups", "billing").at("lag"), 1);
  }

  Task<> LosesATail(Host& host) {
    broker_ = AddressOf("broker-a-0");
    co_await Order(host, "resize-topic orders --to 1");
    broker::Client client = NewClient(host);
    broker::Producer producer(client, "shop");
    for (const char* id : {"A", "B", "C"}) EXPECT_TRUE((co_await Send(producer, id)).ok());
    co_await Order(host, "wipe-disk broker-a-0 --for 1s");
    co_await Advance(host, "5s");
    broker::Caller caller(host, 479, false);
    const broker::PullHeader pull{.group = "billing",
                                  .queue = {"orders", 0},
                                  .sys_flag = broker::PullHeader::kHasSubscription,
                                  .subscription = "*"};
    co_await Order(host, "resize-topic orders --to 1");
    const auto reply = co_await caller.Call({broker_, broker::request::kPull, kLongWait}, pull);
    EXPECT_EQ(reply.value().code(), broker::response::kPullNotFound);
  }

 protected:
  void Check(Task<> (ServeClients::*test)(Host&), const std::string& arguments = "") {
    ASSERT_NO_FATAL_FAILURE(Start(arguments));
    Live([&](Host& host) { return (this->*test)(host); });
    EXPECT_EQ(Stop(), 0) << Read("hotfire-out/summary.json");
  }

 private:
  sim::Address broker_;
};

TEST_F(ServeClients, GetTheSameMessagesAgain) { Check(&ServeClients::Redelivers); }
TEST_F(ServeClients, ReachTheDeadLetterQueueInOneAdvance) { Check(&ServeClients::DeadLetters); }
TEST_F(ServeClients, AreAskedAboutTransactions) { Check(&ServeClients::AsksTheChecker); }
TEST_F(ServeClients, SetTimersByTheirOwnClock) { Check(&ServeClients::KeepsTimers); }
TEST_F(ServeClients, OutliveAnAdvance) { Check(&ServeClients::KeepsMembersAndLocks); }
TEST_F(ServeClients, PopAfterAnAdvance) { Check(&ServeClients::Pops); }
TEST_F(ServeClients, FeelEachFault) { Check(&ServeClients::SuffersFaults); }
TEST_F(ServeClients, FeelBackpressure) { Check(&ServeClients::IsHeldUp); }

TEST_F(ServeClients, LeaveARedeliveryToTheNext) {
  Check(&ServeClients::StartsOverWithNobodyConnected);
}

TEST_F(ServeClients, FailAPassingCommandByAViolation) {
  Start("--require no-duplicates -- sh -c 'trap \"exit 0\" TERM; echo up; sleep 900 & wait'");
  ASSERT_EQ(ReadLine(), "up");
  Live([&](Host& host) { return Redelivers(host); });
  EXPECT_EQ(Stop(), 1);

  // The finding outlives the next serve.
  const auto summary = cli::Json::parse(Read("hotfire-out/summary.json"));
  const std::string replay = summary.at("scenarios").at(0).at("failures").at(0).at("replay");
  ASSERT_EQ(Hotfire("serve --port 0 -- true").status, 0);
  EXPECT_EQ(Shell(replay).status, 1);
}

TEST_F(ServeClients, SeeALossInAQueueThatEndsShort) {
  Start("--require no-loss");
  Live([&](Host& host) { return LosesATail(host); });
  EXPECT_EQ(Stop(), 1);
  EXPECT_THAT(Read("hotfire-out/summary.json"), testing::HasSubstr(R"("lost": 3)"));
}

TEST_F(ServeClients, FollowAFailover) {
  Write("elect.yaml", "cluster: {controllers: 3, replicas: 2}\ntopics: [orders]\n");
  Check(&ServeClients::FailsOver, "elect.yaml");
}

TEST_F(ServeClients, AreAcknowledgedByTwoReplicasAtOnce) {
  Write("pair.yaml", R"(
cluster: {replicas: 2, config: {brokerRole: SYNC_MASTER, inSyncReplicas: 2}}
topics: [other]
)");
  Check(&ServeClients::Replicates, "pair.yaml");
}

}  // namespace
}  // namespace hotfire::serve
