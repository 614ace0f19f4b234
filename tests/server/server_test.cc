// What a broker does with topics, filters, retries, delays and transactions, in both versions.
#include <gmock/gmock.h>

#include "hotfire/tests/server/rig.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Server : public Rig {
 protected:
  static constexpr std::string_view kRetry = "%RETRY%group";
  static constexpr std::string_view kDead = "%DLQ%group";

  static int64_t NextOf(const Frame& pull) { return pull.Parse<PullReply>().value().next_offset; }

  HalfHeader Prepare(std::string_view body, std::string_view immunity = "") {
    const Frame reply = Send(body,
                             {{property::kTransactional, "true"},
                              {property::kProducerGroup, "bank"},
                              {property::kCheckImmunity, immunity}},
                             {.topic = kTopic, .sys_flag = Record::kUncommitted});
    const SendReply sent = reply.Parse<SendReply>().value();
    return {sent.queue_offset, std::stoll(std::string(sent.offset_id.substr(16)), nullptr, 16)};
  }
  int32_t End(HalfHeader half, int32_t outcome) {
    return Call(request::kEndTransaction, EndTransactionHeader{"bank", outcome, false, half})
        .code();
  }
  // Stays connected as a producer, and gives each check this answer.
  void AnswerChecks(int32_t outcome, sim::Duration span) {
    on_request_ = [this, outcome](const Frame& check) {
      EXPECT_EQ(RecordsOf(check).at(0).topic, kTopic);
      checked_.push_back(BodiesOf(check).at(0));
      caller_.Tell(broker_->address(kBrokerPort), request::kEndTransaction,
                   EndTransactionHeader{"bank", outcome, true, check.Parse<HalfHeader>().value()});
    };
    for (const sim::Duration end = world_.now() + span; world_.now() < end; world_.RunFor(10s)) {
      Beat({.producer_groups = {"bank"}});
    }
  }
  std::vector<QueueName> Lock(const std::string& client) {
    const LockRequest asked{std::string(kGroup), client, {{std::string(kTopic), "a", 0}}};
    Frame reply = Call(request::kLockQueues, NoFields{}, EncodeLockRequest(asked).view());
    return DecodeLockedQueues(reply.ReadBody()).value();
  }

  Bodies checked_;
};

constexpr int32_t kCommit = EndTransactionHeader::kCommit;
constexpr int32_t kRollback = EndTransactionHeader::kRollback;

INSTANTIATE_TEST_SUITE_P(, Server, testing::Values(Version::k4_9, Version::k5),
                         [](const auto& each) { return each.index == 0 ? "v4_9" : "v5"; });

TEST_P(Server, TopicChangesAreRoutedAtOnceAndSurviveACrash) {
  Boot();
  EXPECT_EQ(Send("a", {}, {.topic = "Fresh"}).code(), 0);
  EXPECT_EQ(Routed("Fresh"), (TopicConfig{4, 4}));
  CreateTopicHeader create{.topic = "Fresh", .read_queues = 6, .write_queues = 5};
  create.attributes = "+message.type=FIFO";
  EXPECT_EQ(Call(request::kCreateTopic, create).code(), 0);
  EXPECT_EQ(Routed("Fresh"), (TopicConfig{6, 5}));
  EXPECT_EQ(Call(request::kDeleteTopic, TopicHeader{kTopic}).code(), 0);
  CallAt(nameserver_.address(kNameserverPort), request::kDeleteRoute, TopicHeader{kTopic});
  EXPECT_EQ(Routed(kTopic), std::nullopt);
  broker_->PowerLoss();
  world_.RunFor(Peer::kIdleLimit + 1s);
  Restart();
  EXPECT_EQ(Routed(kTopic), std::nullopt);
  Frame config = Call(request::kTopicConfig, TopicHeader{"Fresh"});
  EXPECT_EQ(DecodeTopicConfig(config.ReadBody()), (TopicConfig{6, 5, 6, MessageType::kFifo}));
  EXPECT_EQ(Send("a", {}, {.topic = topic::kHalf}).code(), response::kNoPermission);
  EXPECT_EQ(Send("a", {}, {.topic = "../up"}).code(), is_5() ? 29 : response::kSystemError);
}

TEST_P(Server, ABatchIsStoredWholeAndEachIdFindsItsMessage) {
  Boot();
  sim::Buffer batch;
  for (const char* body : {"a", "b"}) AppendBatchItem(batch, {0, body, "KEYS\1key\2"});
  const SendHeader header{.topic = kTopic, .batch = true};
  EXPECT_EQ(Call(request::kSendBatch, header, batch.view().substr(0, batch.size() - 1)).code(), 13);
  const Frame reply = Call(request::kSendBatch, header, batch.view());
  EXPECT_THAT(After(1s), ElementsAre("a", "b"));
  const std::string last(reply.Parse<SendReply>().value().offset_id.substr(33 + 16));
  EXPECT_THAT(BodiesOf(Call(request::kViewById, ViewByIdHeader{std::stoll(last, nullptr, 16)})),
              ElementsAre("b"));
  EXPECT_THAT(
      BodiesOf(Call(request::kQueryByKey, QueryByKeyHeader{kTopic, "key", 9, 0, INT64_MAX})),
      ElementsAre("a", "b"));
}

TEST_P(Server, AHeldPullPassesOverWhatItsFilterRefuses) {
  Boot();
  world_.After(1s, [&] {
    caller_.Tell(broker_->address(kBrokerPort), request::kSend,
                 SendHeader{.topic = kTopic, .properties = "TAGS\1red"}, "one-way");
  });
  const sim::Duration start = world_.now();
  const Frame held = Pull(kTopic, 0, "blue", PullHeader::kSuspends);
  EXPECT_GE(world_.now() - start, 15s);
  EXPECT_EQ(held.code(), response::kPullAgain);
  EXPECT_EQ(NextOf(held), 1);
  EXPECT_THAT(BodiesOf(Pull(kTopic, 0, "blue || red")), ElementsAre("one-way"));
  EXPECT_EQ(Pull(kTopic, 0, "TAGS = 'red'", 0, "SQL92").code(), response::kSystemError);
  EXPECT_EQ(Pull(kTopic, 0, "TAGS = ", 0, "SQL92").code(), response::kBadSubscription);
}

TEST_P(Server, ASendBackIsRetriedByTheGroupsLimitAndThenDeadLettered) {
  Boot();
  Call(request::kSetGroup, NoFields{}, EncodeGroupConfig({"group", true, 1}).view());
  const auto send_back = [&](std::string_view topic) {
    const int64_t offset = RecordsOf(Pull(topic, 0)).at(0).log_offset;
    return Call(request::kSendBack, SendBackHeader{.log_offset = offset, .group = kGroup});
  };
  Send("a");
  world_.RunFor(1s);
  EXPECT_EQ(send_back(kTopic).code(), 0);
  EXPECT_THAT(After(9s, kRetry), IsEmpty());
  EXPECT_THAT(After(2s, kRetry), ElementsAre("a"));
  EXPECT_EQ(send_back(kRetry).code(), 0);
  world_.RunFor(1s);
  const Frame dead = Pull(kDead, 0);
  const Record letter = RecordsOf(dead).at(0);
  EXPECT_EQ(letter.reconsume_times, 2);
  EXPECT_EQ(property::Find(letter.properties, property::kUniqueKey), "a");
  EXPECT_EQ(property::Find(letter.properties, property::kRetryTopic), kTopic);
}

TEST_P(Server, ALockLastsAMinuteAndIn5DeadLettersPlainRetries) {
  Boot();
  EXPECT_EQ(Lock("one").size(), 1);
  Send("a", {}, {.topic = kRetry, .reconsume_times = 1, .max_reconsume_times = 2});
  EXPECT_THAT(After(59s, is_5() ? kDead : kRetry), ElementsAre("a"));
  EXPECT_THAT(Lock("two"), IsEmpty());
  world_.RunFor(2s);
  Send("b", {}, {.topic = kRetry, .reconsume_times = is_5() ? 3 : 2, .max_reconsume_times = 2});
  EXPECT_THAT(After(1s, kDead), testing::Contains("b"));
  EXPECT_EQ(Lock("two").size(), 1);
}

TEST_P(Server, AResetMovesTheNextPullOrTellsTheMembers) {
  Boot();
  Send("a");
  EXPECT_THAT(After(1s), ElementsAre("a"));
  Call(request::kUpdateOffset, UpdateOffsetHeader{kGroup, {kTopic, 0}, 1});
  const ResetOffsetsHeader reset{kTopic, kGroup, 0};
  EXPECT_EQ(Call(request::kResetOffsets, reset).code(), is_5() ? 0 : response::kConsumerNotOnline);
  int told = 0;
  on_request_ = [&](const Frame& request) { told += request.code() == 220 ? 1 : 0; };
  Beat({.consumers = {{.group = "group"}}});
  EXPECT_EQ(Routed(kRetry), (TopicConfig{1, 1}));
  Frame reply = Call(request::kResetOffsets, reset);
  EXPECT_EQ(DecodeQueueOffsets(reply.ReadBody()), (QueueOffsets{{{"Orders", "a", 0}, 0}}));
  EXPECT_EQ(told, is_5() ? 0 : 1);
  EXPECT_EQ(NextOf(Pull(kTopic, 1)), is_5() ? 0 : 1);
  EXPECT_EQ(Pull(kTopic, 1).code(), response::kPullNotFound);
}

TEST_P(Server, ALevelRepeatsAfterACrashButNotAfterAStop) {
  Boot();
  Send("a", {{property::kDelayLevel, "1"}});
  Send("late", {{property::kDelayLevel, "99"}});
  EXPECT_THAT(After(900ms), IsEmpty());
  EXPECT_THAT(After(200ms), ElementsAre("a"));
  broker_->Kill();
  Restart();
  Restart();
  EXPECT_THAT(After(1h), ElementsAre("a", "a"));
  broker_->clock().Step(1h);
  EXPECT_THAT(After(1100ms), ElementsAre("a", "a", "late"));
}

TEST_P(Server, DelaysAndTransactionsWaitOutAFullDisk) {
  Boot();
  Send("a", {{property::kDelayLevel, "6"}});
  Send("b", {{property::kTimerDelaySeconds, "130"}});
  Prepare("c", "100");
  broker_->disk().FillTo({950'000});
  AnswerChecks(kCommit, 30min);
  EXPECT_EQ(Send("refused").code(), response::kServiceNotAvailable);
  EXPECT_EQ(After(0s).size(), is_5() ? 0 : 1);
  broker_->disk().Mend();
  AnswerChecks(kCommit, 2min);
  EXPECT_THAT(After(0s), UnorderedElementsAre("a", "b", "c"));
}

TEST_P(Server, ProgressBeyondALostTailSkipsNothing) {
  Boot();
  broker_->Kill();
  broker_->disk().Install("config/delayOffset.json", R"({"offsetTable":{1:9}})");
  broker_->disk().Install("config/timerProgress.json", R"({"first":9,"marks":[]})");
  broker_->disk().Install(
      "config/consumerOffset.json",
      R"({"offsetTable":{"RMQ_SYS_TRANS_HALF_TOPIC@CID_RMQ_SYS_TRANS":{0:9}}})");
  Restart();
  Send("a", {{property::kDelayLevel, "1"}});
  Send("b", {{property::kTimerDelaySeconds, "2"}});
  Prepare("c");
  broker_->Kill();
  Restart();
  AnswerChecks(kCommit, 2min);
  EXPECT_THAT(After(0s), UnorderedElementsAre("a", "b", "c"));
}

TEST_P(Server, TimersFireOnceAcrossCrashesAndAStepBack) {
  Boot();
  const auto timer = [&](std::string_view seconds) {
    return Send(seconds, {{property::kTimerDelaySeconds, seconds}}).code();
  };
  EXPECT_EQ(timer("259201"), is_5() ? response::kMessageIllegal : 0);
  if (!is_5()) {
    EXPECT_THAT(After(1s), ElementsAre("259201"));
    return;
  }
  for (const char* seconds : {"259200", "60", "5"}) timer(seconds);
  EXPECT_THAT(After(4900ms), IsEmpty());
  EXPECT_THAT(After(1200ms), ElementsAre("5"));
  broker_->clock().Step(-1h);
  timer("10");
  timer("20");
  EXPECT_THAT(After(13s), ElementsAre("5", "10"));
  broker_->Kill();
  Restart();
  EXPECT_THAT(After(59min), ElementsAre("5", "10", "20"));
  broker_->clock().Step(71h);
  EXPECT_THAT(After(3s), ElementsAre("5", "10", "20", "60"));
  EXPECT_EQ(Hits("broker.timer-rolled"), 1);
  Restart();
  EXPECT_THAT(After(62min), ElementsAre("5", "10", "20", "60", "259200"));
}

TEST_P(Server, OnlyUndecidedTransactionsAreChecked) {
  Boot();
  EXPECT_EQ(End(Prepare("committed"), kCommit), 0);
  EXPECT_EQ(End(Prepare("rolled back"), kRollback), 0);
  Restart();
  world_.RunFor(settings_.transaction_check_interval - 5s);
  Prepare("young");
  EXPECT_EQ(End(Prepare("behind it"), kCommit), 0);
  AnswerChecks(kCommit, 10s);
  EXPECT_THAT(checked_, IsEmpty());
  AnswerChecks(kCommit, 5min);
  EXPECT_THAT(checked_, ElementsAre("young"));
  EXPECT_THAT(After(0s), ElementsAre("committed", "behind it", "young"));
}

TEST_P(Server, ATransactionIsAbandonedAfterFifteenChecks) {
  Boot();
  Prepare("a", "100");
  AnswerChecks(EndTransactionHeader::kUnknown, 100s);
  EXPECT_THAT(checked_, IsEmpty());
  AnswerChecks(EndTransactionHeader::kUnknown, 30min);
  const size_t while_immune = is_5() ? 3 : 1;  // Those scans count too.
  EXPECT_EQ(checked_.size() + while_immune, 15);
  EXPECT_THAT(After(0s), IsEmpty());
  EXPECT_THAT(After(0s, topic::kAbandoned), ElementsAre("a"));
}

TEST_P(Server, ALateCommitDeliversWhateverACheckDecided) {
  Boot();
  const HalfHeader twice = Prepare("twice");
  const HalfHeader immune = Prepare("immune", "10");
  AnswerChecks(kCommit, 2min);
  const HalfHeader undone = Prepare("undone");
  AnswerChecks(kRollback, 2min);
  EXPECT_EQ(End({twice.queue_offset + 1, twice.log_offset}, kCommit), response::kSystemError);
  EXPECT_EQ(End(immune, kRollback), is_5() ? response::kIllegalOperation : 0);
  End(twice, kCommit);
  End(undone, kCommit);
  EXPECT_THAT(After(1s), UnorderedElementsAre("twice", "immune", "twice", "undone"));
}

TEST_P(Server, ASlaveCopiesProgressAndGroupsAndDeliversNothingItself) {
  Boot();
  sim::Node& slave = AddBroker(1);
  Call(request::kSetGroup, NoFields{}, EncodeGroupConfig({"group", true, 3}).view());
  Send("a", {{property::kDelayLevel, "1"}});
  world_.RunFor(2min);
  EXPECT_EQ(Hits("broker.delay-delivered"), 1);
  broker_ = &slave;
  EXPECT_EQ(DecodeDelayOffsets(Call(request::kAllDelayOffsets, NoFields{}).ReadBody()),
            (DelayOffsets{{1, 1}}));
  EXPECT_EQ(DecodeGroups(Call(request::kAllGroups, NoFields{}).ReadBody()).value().at("group"),
            (GroupConfig{"group", true, 3}));
}

}  // namespace
}  // namespace hotfire::broker
