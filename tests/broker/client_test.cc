// The producer against scripted brokers, the sharing of queues, and settings by Apache's names.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "hotfire/broker/client/assignment.h"
#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/remoting/server.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int32_t kSilence = -1;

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

  sim::StatusOr<SendResult> Send() { return machine_.Await(producer_.Send(topic_, {"id", "x"})); }
  sim::StatusOr<SendResult> SendTo(const std::string& broker) {
    return machine_.Await(producer_.SendTo({topic_, broker, 0}, {"id", "x"}));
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
    const SendHeader header = request.Parse<SendHeader>().value();
    const int32_t code = script_.at(attempts_.size());
    attempts_.push_back({topic_, std::string(header.broker_name), header.queue_id});
    if (code != kSilence) peer->Reply(request, code, SendReply{"id", header.queue_id, 0});
  }
  void OnClose(const Peer& /*peer*/) override {}

 private:
  sim::Machine machine_;
  const sim::Address address_ = machine_.node.address(kBrokerPort);
  const std::string topic_ = "Orders";
  std::vector<int32_t> script_;
  std::vector<QueueName> attempts_;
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

// The ids of each member's queues.
std::vector<std::vector<int32_t>> Shares(int32_t count, size_t members) {
  std::vector<QueueName> queues(count);
  for (int32_t id = 0; id < count; ++id) queues[id].id = id;
  std::vector<std::vector<int32_t>> shares(members);
  for (size_t index = 0; index < members; ++index) {
    for (const QueueName& queue : ShareOf(queues, index, members))
      shares[index].push_back(queue.id);
  }
  return shares;
}

TEST(Allocation, GivesContiguousBlocksAndTheFirstOneMore) {
  using Ids = std::vector<int32_t>;
  EXPECT_THAT(Shares(8, 3), ElementsAre(Ids{0, 1, 2}, Ids{3, 4, 5}, Ids{6, 7}));
  EXPECT_THAT(Shares(4, 2), ElementsAre(Ids{0, 1}, Ids{2, 3}));
  EXPECT_THAT(Shares(2, 4), ElementsAre(Ids{0}, Ids{1}, Ids{}, Ids{}));
  EXPECT_THAT(Shares(0, 1), ElementsAre(Ids{}));
}

TEST(Assignment, CommitsTheLowestOffsetInFlightOrElseTheNext) {
  Assignment assignment({}, 10, 10);
  for (const int64_t offset : {10, 11, 12}) assignment.Begin(offset, 1);
  assignment.Finish(12);
  EXPECT_EQ(assignment.committable(), 10);
  assignment.Finish(10);
  EXPECT_EQ(assignment.committable(), 11);
  assignment.Finish(11);
  EXPECT_EQ(assignment.committable(), 13);
}

TEST(Settings, TakeApachesNames) {
  BrokerSettings broker;
  EXPECT_TRUE(broker.Set("flushDiskType", "SYNC_FLUSH").ok());
  EXPECT_TRUE(broker.Set("brokerRole", "slave").ok());
  EXPECT_TRUE(broker.Set("slaveTimeout", "1500").ok());
  EXPECT_TRUE(broker.Set("slaveReadEnable", "TRUE").ok());
  EXPECT_TRUE(broker.Set("haSlaveFallbehindMax", "4096").ok());
  EXPECT_EQ(broker.flush_disk_type, FlushDiskType::kSyncFlush);
  EXPECT_EQ(broker.broker_role, BrokerRole::kSlave);
  EXPECT_EQ(broker.slave_timeout, 1500ms);
  EXPECT_TRUE(broker.slave_read_enable);
  EXPECT_EQ(broker.ha_max_gap_not_in_sync, 4096);

  ClientSettings client;
  EXPECT_TRUE(client.Set("serializeType", "ROCKETMQ").ok());
  EXPECT_TRUE(client.Set("retryTimesWhenSendFailed", "0").ok());
  EXPECT_TRUE(client.binary_headers);
  EXPECT_EQ(client.retry_times_when_send_failed, 0);
}

TEST(Settings, RefuseABadValueSayWhatTheyTakeAndStayAsTheyWere) {
  BrokerSettings settings;
  for (const char* value : {"", "0", "-1", "3s", "1.5", "2147483648", "99999999999999999999"}) {
    const sim::Status status = settings.Set("slaveTimeout", value);
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << value;
    EXPECT_THAT(status.ToString(), HasSubstr("slaveTimeout takes milliseconds"));
  }
  EXPECT_EQ(settings.slave_timeout, 3s);
  EXPECT_THAT(settings.Set("brokerRole", "MASTER").ToString(),
              HasSubstr("ASYNC_MASTER, SYNC_MASTER or SLAVE, not 'MASTER'"));
  EXPECT_TRUE(absl::IsNotFound(settings.Set("FlushDiskType", "SYNC_FLUSH")));
  EXPECT_TRUE(absl::IsNotFound(ClientSettings().Set("flushDiskType", "SYNC_FLUSH")));
}

}  // namespace
}  // namespace hotfire::broker
