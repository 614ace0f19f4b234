// The requests that only Apache's clients and tools make. tests/interop/apache compares the answers
// with Apache's own.
#include <gmock/gmock.h>

#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/remoting/peer.h"
#include "hotfire/tests/server/rig.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Requests : public Rig {
 protected:
  template <typename Header = NoFields>
  Frame AskNameserver(int32_t code, const Header& header = {}) {
    return CallAt(nameserver_.address(kNameserverPort), code, header);
  }
  static std::string TextOf(const Frame& frame) { return std::string(frame.body()); }
  static int64_t OffsetOf(const Frame& frame) { return frame.Parse<OffsetReply>().value().offset; }

  // A client that answers the broker's first request after its heartbeat, and keeps that request.
  static sim::Task<> AnswerOnce(sim::Host& host, sim::Address broker, Heartbeat heartbeat,
                                std::optional<Frame>& asked) {
    auto stream = co_await host.network().Connect(broker, 3s);
    Peer peer(host, *std::move(stream), 0);
    peer.Tell(request::kHeartbeat, NoFields{}, EncodeHeartbeat(heartbeat).view());
    while (!asked) {
      Frame frame = *co_await peer.Receive();
      if (frame.envelope().is_one_way()) continue;
      peer.Reply(frame, response::kSuccess, NoFields{}, "answer");
      asked = std::move(frame);
    }
    co_await host.Sleep(1s);
  }
  void AddClient(const Heartbeat& heartbeat) {
    world_.AddNode("client", [this, heartbeat](sim::Host& host) {
      return AnswerOnce(host, broker_->address(kBrokerPort), heartbeat, asked_);
    });
    world_.RunFor(1s);
  }

  const Heartbeat member_{.client_id = "member",
                          .consumers = {{.group = std::string(kGroup),
                                         .subscriptions = {{std::string(kTopic), "red"}}}}};
  std::optional<Frame> asked_;
};

INSTANTIATE_TEST_SUITE_P(, Requests, testing::Values(Version::k5));

TEST_P(Requests, AMessageIsStampedAndGetsAnIdIfItHasNone) {
  Boot();
  const Frame reply = Call(request::kSend, SendHeader{.topic = kTopic}, "body");
  const std::string_view id = reply.Parse<SendReply>().value().unique_key;
  EXPECT_EQ(id.size(), 32);
  const Frame pulled = Pull(kTopic, 0, "*", PullHeader::kSuspends);
  const std::string_view properties = RecordsOf(pulled).at(0).properties;
  EXPECT_EQ(property::Find(properties, property::kUniqueKey), id);
  EXPECT_EQ(property::Find(properties, "TRACE_ON"), "true");
}

TEST_P(Requests, AReplyGoesToTheClientThatAskedAndIsStored) {
  constexpr std::string_view kReplies = "DefaultCluster_REPLY_TOPIC";
  Boot();
  const SendHeader header{.topic = kReplies, .properties = "REPLY_TO_CLIENT\1asker\2"};
  EXPECT_EQ(Call(request::kReply, header, "lost").code(), response::kSystemError);
  AddClient({.client_id = "asker", .producer_groups = {"shop"}});
  EXPECT_EQ(Call(request::kReply, header, "pong").code(), 0);
  EXPECT_EQ(asked_.value().code(), request::kPushReply);
  EXPECT_EQ(asked_.value().body(), "pong");
  EXPECT_THAT(After(1s, kReplies), ElementsAre("lost", "pong"));
}

TEST_P(Requests, AQuestionForAMemberIsPassedOnOrTimesOut) {
  Boot();
  AddClient(member_);
  EXPECT_EQ(Call(request::kRunningInfo, MemberHeader{kGroup, "other"}).code(), 1);
  EXPECT_EQ(Call(request::kRunningInfo, MemberHeader{kGroup, "member"}).body(), "answer");
  world_.RunFor(2s);
  Beat(member_);  // The rig's own connection answers nothing.
  EXPECT_EQ(Call(request::kRunningInfo, MemberHeader{kGroup, "member"}).code(),
            response::kClientTimeout);
}

TEST_P(Requests, ABriefHeartbeatKeepsTheSubscriptionsOrAsksForThem) {
  Boot();
  const auto wants_subscriptions = [&] {
    constexpr std::string_view kBrief =
        R"({"consumerDataSet":[{"groupName":"group"}],"heartbeatFingerprint":7,"withoutSub":true})";
    const Frame reply = Call(request::kHeartbeat, NoFields{}, kBrief);
    return reply.Parse<HeartbeatReply>().value().wants_subscriptions;
  };
  EXPECT_TRUE(wants_subscriptions());
  Beat(member_);
  EXPECT_TRUE(wants_subscriptions());  // Its fingerprint was another.
  EXPECT_FALSE(wants_subscriptions());
  EXPECT_THAT(TextOf(Call(request::kConsumerConnections, GroupHeader{kGroup})),
              HasSubstr(R"("subString":"red")"));
}

TEST_P(Requests, ARecalledTimerNeverFiresEvenAfterARestart) {
  settings_.recall_message_enable = true;
  Boot();
  const Frame sent = Send("recalled", {{property::kTimerDelaySeconds, "60"}});
  Send("kept", {{property::kTimerDelaySeconds, "60"}});
  const RecallHeader recall{"shop", kTopic, sent.Parse<SendReply>().value().recall_handle};
  EXPECT_EQ(Call(request::kRecall, RecallHeader{"shop", kTopic, "djE="}).code(), 604);
  EXPECT_EQ(Call(request::kRecall, recall).code(), 0);
  Restart();
  EXPECT_THAT(After(70s), ElementsAre("kept"));
  EXPECT_EQ(Call(request::kRecall, recall).code(), response::kIllegalOperation);
}

TEST_P(Requests, OffsetsAreFoundByTimeAndResetForOneQueue) {
  Boot();
  FullQueryOffsetHeader query;
  query.group = kGroup;
  query.queue = {"Nowhere", 0};
  EXPECT_EQ(Call(request::kQueryOffset, query).code(), response::kQueryNotFound);
  EXPECT_EQ(OffsetOf(Call(request::kMaxOffset, query.queue)), 0);
  Send("a");
  world_.RunFor(1s);
  const int64_t between = NowMillis();
  world_.RunFor(1s);
  Send("b");
  EXPECT_THAT(After(1s), ElementsAre("a", "b"));
  query.queue = {kTopic, 0};
  EXPECT_EQ(OffsetOf(Call(request::kSearchByTime, SearchByTimeHeader{query.queue, between})), 1);
  EXPECT_EQ(
      OffsetOf(Call(request::kSearchByTime, SearchByTimeHeader{query.queue, between, "UPPER"})), 0);
  const Frame earliest = Call(request::kEarliestTime, query.queue);
  EXPECT_NEAR(earliest.Parse<TimeReply>().value().timestamp, between - 1'000, 200);

  ResetOffsetsHeader reset{kTopic, kGroup, -1, true, 0, "9"};
  EXPECT_EQ(Call(request::kResetOffsets, reset).code(), response::kSystemError);
  reset.offset = "1";
  EXPECT_EQ(Call(request::kResetOffsets, reset).code(), 0);
  EXPECT_THAT(TextOf(Call(request::kConsumeStats, ConsumeStatsHeader{kGroup})),
              HasSubstr(R"("brokerOffset":2,"consumerOffset":1,)"));
  EXPECT_EQ(Call(request::kDeleteGroup, DeleteGroupHeader{kGroup, true}).code(), 0);
  EXPECT_EQ(OffsetOf(Call(request::kQueryOffset, query)), 0);
}

TEST_P(Requests, ATopicHasItsRouteOnceItIsCreated) {
  Boot();
  CreateTopicHeader create{.topic = "Fresh", .read_queues = 2, .write_queues = 2};
  create.attributes = "+message.type=FIFO,+cleanup.policy=COMPACTION";
  EXPECT_EQ(Call(request::kCreateTopic, create).code(), response::kSystemError);
  EXPECT_THAT(TextOf(AskNameserver(request::kRoutedTopics)), Not(HasSubstr("Fresh")));
  create.attributes = "";
  EXPECT_EQ(Call(request::kCreateTopic, create).code(), 0);
  EXPECT_EQ(Call(request::kDeleteTopic, TopicHeader{"DefaultCluster"}).code(), 29);
  EXPECT_THAT(TextOf(AskNameserver(request::kTopicsOfCluster, ClusterHeader{"DefaultCluster"})),
              AllOf(HasSubstr("Fresh"), HasSubstr("SCHEDULE_TOPIC_XXXX")));
  EXPECT_THAT(TextOf(AskNameserver(request::kClusters)), HasSubstr(R"("DefaultCluster":["a"])"));
  EXPECT_THAT(TextOf(Call(request::kRuntimeInfo, NoFields{})), HasSubstr("V5_3_3"));
}

TEST_P(Requests, AWipedPermissionOutlastsRegistrationsThatChangeNothing) {
  Boot();
  AskNameserver(request::kWipeWritePermission, NamedBrokersHeader{"a"});
  world_.RunFor(60s);
  EXPECT_EQ(Routed(kTopic).value().permissions, TopicConfig::kReadable);
  AskNameserver(request::kAddWritePermission, NamedBrokersHeader{"a"});
  EXPECT_EQ(Routed(kTopic).value().permissions, 6);
}

TEST_P(Requests, ANameserverKeepsValues) {
  world_.RunFor(1s);
  AskNameserver(request::kPutValue, ValueHeader{"space", "key", "value"});
  const Frame found = AskNameserver(request::kGetValue, ValueHeader{"space", "key"});
  EXPECT_EQ(found.Parse<ValueReply>().value().value, "value");
  AskNameserver(request::kDeleteValue, ValueHeader{"space", "key"});
  EXPECT_EQ(AskNameserver(request::kGetValue, ValueHeader{"space", "key"}).code(), 22);
}

TEST_P(Requests, AGroupWithNoRetryQueuesDropsWhatFails) {
  Boot();
  const GroupConfig group{.name = std::string(kGroup), .retry_queues = 0};
  Call(request::kSetGroup, NoFields{}, EncodeGroupConfig(group).view());
  Send("a");
  EXPECT_EQ(Call(request::kSendBack, SendBackHeader{0, kGroup}).code(), 0);
  EXPECT_THAT(After(20s, "%RETRY%group"), IsEmpty());
}

}  // namespace
}  // namespace hotfire::broker
