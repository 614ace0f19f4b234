// The producer against scripted brokers, and the parts of a consumer that need no broker.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "hotfire/broker/client/allocation.h"
#include "hotfire/broker/client/assignment.h"
#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/client/pull_consumer.h"
#include "hotfire/broker/remoting/server.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int32_t kSilence = -1;
constexpr int32_t kHangUp = -2;

Message Plain() { return {.topic = "Orders", .body = "x"}; }

// Is the nameserver and brokers "a" and "b". It answers sends with the codes of its script.
class ScriptedCluster final : public Service {
 public:
  ScriptedCluster(const ClientSettings& settings, std::vector<int32_t> script)
      : script_(std::move(script)),
        client_(machine_.host, settings, {address_}),
        producer_(client_, "group"),
        tasks_(machine_.host) {
    tasks_.Spawn(Serve(machine_.host, machine_.host.network().Listen(address_.port).value(), *this,
                       settings.version.protocol_version));
  }

  template <typename Sent = Message>
  sim::StatusOr<SendReceipt> Send(Sent sent = Plain()) {
    return machine_.Await(producer_.Send(std::move(sent)));
  }
  sim::StatusOr<SendReceipt> SendAsync() { return machine_.Await(producer_.SendAsync(Plain())); }
  sim::StatusOr<SendReceipt> SendTo(const std::string& broker) {
    return machine_.Await(producer_.SendTo({topic_, broker, 0}, Plain()));
  }
  // Sends a half message and commits it. Yields the outcomes that reach the broker.
  std::vector<int32_t> Transact() {
    Transaction transaction;
    EXPECT_TRUE(machine_.Await(producer_.Send(Plain(), transaction)).ok());
    transaction.Commit();
    machine_.world.RunFor(1s);
    return outcomes_;
  }

  // The queue that each attempt named.
  const std::vector<QueueName>& attempts() const { return attempts_; }
  sim::Duration now() const { return machine_.world.now(); }

  void OnRequest(const PeerPtr& peer, Frame request) override {
    if (request.code() == request::kRoute) {
      const BrokerGroup group{.members = {{kMasterId, address_}}};
      const Route route{{{"a", group}, {"b", group}}, {{"a", {4, 4}}, {"b", {4, 4}}}};
      return peer->Reply(request, response::kSuccess, NoFields{}, EncodeRoute(route, true).view());
    }
    if (request.code() == request::kTopicConfig) return peer->RefuseAsUnsupported(request);
    if (request.code() == request::kEndTransaction) {
      return outcomes_.push_back(request.Parse<EndTransactionHeader>().value().outcome);
    }
    const SendHeader header = request.Parse<SendHeader>().value();
    const int32_t code = script_.at(attempts_.size());
    attempts_.push_back({topic_, std::string(header.broker_name), header.queue_id});
    if (code == kHangUp) peer->Close();
    if (code >= 0) peer->Reply(request, code, SendReply{OffsetId(address_, 0), header.queue_id, 0});
  }
  void OnClose(const Peer& /*peer*/) override {}

 private:
  sim::Machine machine_;
  const sim::Address address_ = machine_.node.address(kBrokerPort);
  const std::string topic_ = "Orders";
  std::vector<int32_t> script_;
  std::vector<QueueName> attempts_;
  std::vector<int32_t> outcomes_;
  Client client_;
  Producer producer_;
  sim::TaskGroup tasks_;
};

TEST(Producer, TakesTheQueuesInTurn) {
  ScriptedCluster cluster({}, std::vector(8, response::kSuccess));
  for (int count = 0; count < 8; ++count) ASSERT_TRUE(cluster.Send().ok());
  EXPECT_EQ(std::set(cluster.attempts().begin(), cluster.attempts().end()).size(), 8U);
}

TEST(Producer, TriesThreeTimesAndChangesBrokerEachTime) {
  for (const int32_t code : {response::kSystemError, response::kBusy, response::kNoPermission,
                             response::kServiceNotAvailable, response::kNoTopic}) {
    ScriptedCluster cluster({}, std::vector(4, code));
    EXPECT_FALSE(cluster.Send().ok()) << code;
    ASSERT_EQ(cluster.attempts().size(), 3U) << code;
    EXPECT_NE(cluster.attempts()[0].broker, cluster.attempts()[1].broker);
    EXPECT_NE(cluster.attempts()[1].broker, cluster.attempts()[2].broker);
  }
}

TEST(Producer, StopsAtTheFirstSuccess) {
  ScriptedCluster cluster({}, {response::kSystemError, response::kSuccess});
  EXPECT_EQ(cluster.Send().value().code, response::kSuccess);
  EXPECT_EQ(cluster.attempts().size(), 2U);
}

TEST(Producer, DoesNotRetryAnIllegalMessageOrAChosenQueueOrBusyUnder49) {
  ScriptedCluster cluster({.version = VersionTraits::Of(Version::k4_9)},
                          {response::kMessageIllegal, response::kSystemError, response::kBusy});
  EXPECT_FALSE(cluster.Send().ok());
  EXPECT_FALSE(cluster.SendTo("b").ok());
  EXPECT_FALSE(cluster.Send().ok());
  EXPECT_EQ(cluster.attempts().size(), 3U);
}

TEST(Producer, HasNoTimeToRetryAfterATimeout) {
  ScriptedCluster cluster({}, {kSilence});
  EXPECT_EQ(cluster.Send().status().code(), absl::StatusCode::kDeadlineExceeded);
  EXPECT_EQ(cluster.attempts().size(), 1U);
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(cluster.now()), 3s);
}

TEST(Producer, RetriesAnAppendedMessageOnlyIfAsked) {
  for (const int32_t code :
       {response::kFlushDiskTimeout, response::kSlaveNotAvailable, response::kFlushSlaveTimeout}) {
    for (const bool asked : {false, true}) {
      ScriptedCluster cluster({.retry_another_broker_when_not_store_ok = asked},
                              {code, code, response::kSystemError});
      EXPECT_EQ(cluster.Send().value().code, code);
      EXPECT_EQ(cluster.attempts().size(), asked ? 3U : 1U);
    }
  }
}

TEST(Producer, RetriesAnAsynchronousSendOnlyIfNoReplyCame) {
  ScriptedCluster cluster({}, {kHangUp, response::kSystemError});
  EXPECT_THAT(cluster.SendAsync().status().ToString(), HasSubstr("code 1"));
  EXPECT_EQ(cluster.attempts().size(), 2U);
}

TEST(Producer, SendsAKeyedMessageOnceToTheQueueOfJavasHash) {
  ScriptedCluster cluster({}, {response::kSystemError, response::kSuccess});
  Message message = Plain();
  message.sharding_key = "e";  // 101
  EXPECT_FALSE(cluster.Send(message).ok());
  message.sharding_key = "polygenelubricants";  // INT32_MIN
  EXPECT_TRUE(cluster.Send(message).ok());
  EXPECT_THAT(cluster.attempts(),
              ElementsAre(QueueName{"Orders", "b", 1}, QueueName{"Orders", "a", 0}));
}

TEST(Producer, RollsBackAHalfMessageThatWasNotStoredAsAsked) {
  EXPECT_THAT(ScriptedCluster({}, {response::kSuccess}).Transact(),
              ElementsAre(EndTransactionHeader::kCommit));
  EXPECT_THAT(ScriptedCluster({}, {response::kFlushDiskTimeout}).Transact(),
              ElementsAre(EndTransactionHeader::kRollback));
}

TEST(Producer, RefusesABadMessageAndSaysWhy) {
  ScriptedCluster cluster({.max_message_size = 100}, {});
  const auto why = [&](auto sent) {
    const sim::Status status = cluster.Send(std::move(sent)).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    return status.ToString();
  };
  using Batch = std::vector<Message>;
  EXPECT_THAT(why(Message{"a/b", "x"}), HasSubstr("a/b"));
  EXPECT_THAT(why(Message{"T", ""}), HasSubstr("0 bytes"));
  EXPECT_THAT(why(Message{"T", std::string(101, 'x')}), HasSubstr("maxMessageSize"));
  EXPECT_THAT(why(Message{.topic = "T", .body = "x", .tag = "a\2b"}), HasSubstr("byte 1 or 2"));
  EXPECT_THAT(why(Message{.topic = "T", .body = "x", .keys = {"a b"}}), HasSubstr("space"));
  EXPECT_THAT(why(Message{.topic = "T", .body = "x", .properties = {{"DELAY", "1"}}}),
              HasSubstr("reserved"));
  EXPECT_THAT(why(Message{.topic = "T", .body = "x", .tag = std::string(40'000, 't')}),
              HasSubstr("over 32767"));
  EXPECT_THAT(why(Message{.topic = "T", .body = "x", .delay = 1s, .delay_level = 1}),
              HasSubstr("one kind of delay"));
  EXPECT_THAT(why(Batch{}), HasSubstr("empty"));
  EXPECT_THAT(why(Batch{{"T", "x"}, {"U", "x"}}), HasSubstr("one topic"));
  EXPECT_THAT(why(Batch{{.topic = "T", .body = "x", .delay_level = 1}}), HasSubstr("delayed"));
  EXPECT_THAT(why(Batch(3, Plain())), HasSubstr("maxMessageSize"));
}

TEST(Consumer, RefusesBadOptionsAndSaysWhy) {
  sim::Machine machine;
  Client client(machine.host, {}, {});
  const auto refused = [&](const ConsumerOptions& options, const char* why) {
    EXPECT_THAT([&] { PullConsumer(client, options); },
                testing::ThrowsMessage<std::logic_error>(HasSubstr(why)));
  };
  refused({"../g", {"T"}}, "the group");
  refused({"g", {""}}, "the topic");
  refused({"g", {.topic = "T", .expression = "a >", .type = FilterType::kSql92}}, "consumer \"g\"");
}

using Ids = std::vector<int32_t>;

// The ids of each member's queues.
std::vector<Ids> Shares(Allocation strategy, int32_t count, const std::vector<std::string>& all) {
  std::vector<QueueName> queues(count);
  for (int32_t id = 0; id < count; ++id) queues[id].id = id;
  std::vector<Ids> shares;
  for (const std::string& member : all) {
    Ids& ids = shares.emplace_back();
    for (const QueueName& queue : ShareOf(strategy, queues, all, member)) ids.push_back(queue.id);
  }
  return shares;
}

TEST(Allocation, GivesBlocksOrTurns) {
  using enum Allocation;
  EXPECT_THAT(Shares(kAverage, 8, {"a", "b", "c"}),
              ElementsAre(Ids{0, 1, 2}, Ids{3, 4, 5}, Ids{6, 7}));
  EXPECT_THAT(Shares(kAverage, 2, {"a", "b", "c"}), ElementsAre(Ids{0}, Ids{1}, Ids{}));
  EXPECT_THAT(Shares(kAverage, 4, {"a", "a"}), ElementsAre(Ids{0, 1}, Ids{0, 1}));
  EXPECT_THAT(Shares(kCircle, 5, {"a", "b"}), ElementsAre(Ids{0, 2, 4}, Ids{1, 3}));
}

TEST(Allocation, ByHashMovesQueuesOnlyToANewMember) {
  const auto before = Shares(Allocation::kConsistentHash, 64, {"a", "b"});
  const auto after = Shares(Allocation::kConsistentHash, 64, {"a", "b", "c"});
  std::multiset<int32_t> taken;
  for (const Ids& share : after) {
    EXPECT_FALSE(share.empty());
    taken.insert(share.begin(), share.end());
  }
  EXPECT_EQ(taken.size(), 64U);
  EXPECT_EQ(std::set(taken.begin(), taken.end()).size(), 64U);
  for (const size_t old : {0, 1}) EXPECT_TRUE(std::ranges::includes(before[old], after[old]));
}

TEST(Assignment, CommitsTheLowestOffsetInFlightOrElseTheNext) {
  sim::Machine machine;
  Assignment assignment(machine.host, {});
  assignment.StartAt(10, true);
  for (const int64_t offset : {10, 11, 12}) {
    assignment.Begin({nullptr, *assignment.queue, {.queue_offset = offset}});
  }
  assignment.next_offset = 20;
  assignment.Finish(12);
  assignment.SkipToNextOffset();
  EXPECT_EQ(assignment.committable(), 10);
  assignment.Finish(10);
  EXPECT_EQ(assignment.committable(), 11);
  assignment.Finish(11);
  EXPECT_EQ(assignment.committable(), 13);
}

}  // namespace
}  // namespace hotfire::broker
