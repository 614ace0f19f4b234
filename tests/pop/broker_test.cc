// Pop's requests, one at a time, against a real broker.
#include <gmock/gmock.h>

#include "hotfire/broker/pop/messages.h"
#include "hotfire/tests/server/rig.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kRetryTopic = "%RETRY%group_Orders";

class Pops : public Rig {
 protected:
  static PopHeader Ask(int64_t poll_time = 0) {
    return {.group = kGroup,
            .queue = {kTopic, PopHeader::kAnyQueue},
            .max_messages = 32,
            .invisible_time = 10'000,
            .poll_time = poll_time};
  }
  static PopHeader AskInOrder(std::string_view attempt_id = "") {
    PopHeader header = Ask();
    header.max_messages = 2;
    header.orderly = true;
    header.attempt_id = attempt_id;
    return header;
  }
  Frame Pop(const PopHeader& header = Ask()) { return Call(request::kPop, header); }
  Bodies PopAfter(sim::Duration wait, const PopHeader& header = Ask()) {
    world_.RunFor(wait);
    return BodiesOf(Pop(header));
  }

  static Receipt ReceiptIn(const Frame& reply, size_t index = 0) {
    return ReceiptOf(RecordsOf(reply).at(index), reply.Parse<PopReply>().value(), "a").value();
  }
  static AckHeader HeaderOf(const Receipt& receipt, const std::string& text) {
    return {
        kGroup, {receipt.retried ? kRetryTopic : kTopic, receipt.queue_id}, text, receipt.offset};
  }
  int32_t Ack(const Receipt& receipt) {
    return Call(request::kAck, HeaderOf(receipt, receipt.ToString())).code();
  }
  Receipt Change(Receipt receipt, int64_t invisible_time) {
    const Frame reply =
        Call(request::kChangeInvisibleTime,
             ChangeInvisibleTimeHeader{HeaderOf(receipt, receipt.ToString()), invisible_time});
    receipt.lease = reply.Parse<Lease>().value();
    receipt.start_offset = receipt.offset;
    return receipt;
  }

  void BootWith(std::initializer_list<const char*> bodies) {
    Boot();
    for (const char* body : bodies) Send(body);
    world_.RunFor(10ms);
  }
  void Crash() {
    broker_->Kill();
    Restart();
  }

  std::string Assignment(std::string_view client, std::string_view topic = kTopic) {
    const std::string query =
        fmt::format(R"({{"clientId":"{}","consumerGroup":"group","messageModel":"CLUSTERING",)"
                    R"("strategyName":"AVG","topic":"{}"}})",
                    client, topic);
    return std::string(Call(request::kQueryAssignment, NoFields{}, query).body());
  }
  int32_t SetMode(std::string_view topic) {
    const std::string mode = fmt::format(
        R"({{"consumerGroup":"group","mode":"POP","popShareQueueNum":0,"topic":"{}"}})", topic);
    return Call(request::kSetRequestMode, NoFields{}, mode).code();
  }
};
INSTANTIATE_TEST_SUITE_P(, Pops, testing::Values(Version::k5), [](const auto&) { return "v5"; });

TEST_P(Pops, TheReplyListsOffsetsAsApacheDoes) {
  Boot();
  for (const char* tag : {"x", "y", "x", "y"}) Send(tag, {{property::kTags, tag}});
  world_.RunFor(10ms);
  PopHeader header = Ask();
  header.expression = "y";
  const Frame first = Pop(header);
  EXPECT_THAT(BodiesOf(first), ElementsAre("y", "y"));
  const PopReply reply = first.Parse<PopReply>().value();
  EXPECT_EQ(reply.start_offsets, "0 0 0");
  EXPECT_EQ(reply.message_offsets, "0 0 1,3");
  EXPECT_EQ(ReceiptIn(first, 1).ToString(),
            fmt::format("0 {} 10000 {} 0 a 0 3", reply.lease.pop_time, reply.lease.revive_queue));

  world_.RunFor(14s);
  const Frame second = Pop(header);
  const PopReply again = second.Parse<PopReply>().value();
  EXPECT_EQ(again.message_offsets, "1 0 0,1");
  const Record retried = RecordsOf(second).at(1);
  EXPECT_EQ(retried.topic, kTopic);
  EXPECT_EQ(retried.reconsume_times, 1);
  EXPECT_EQ(property::Find(retried.properties, kReceiptProperty),
            fmt::format("0 {} 10000 {} 1 a 0 1", again.lease.pop_time, again.lease.revive_queue));
  EXPECT_EQ(property::Find(retried.properties, kFirstPopProperty),
            std::to_string(reply.lease.pop_time));
}

TEST_P(Pops, OnlyWhatHasNoAckComesAgainAndOnlyOnceItIsVisible) {
  BootWith({"a", "b", "c"});
  const Frame reply = Pop();
  EXPECT_EQ(Ack(ReceiptIn(reply, 1)), 0);
  EXPECT_THAT(PopAfter(11s), IsEmpty());
  world_.RunFor(3s);
  const Frame again = Pop();
  EXPECT_THAT(BodiesOf(again), ElementsAre("a", "c"));
  EXPECT_EQ(Ack(ReceiptIn(again, 0)), 0);
  EXPECT_THAT(PopAfter(60s), ElementsAre("c"));
}

TEST_P(Pops, AQueueWithTooManyInFlightYieldsNothingUntilAnAckOrTheEndOfATime) {
  settings_.enable_pop_message_threshold = true;
  settings_.pop_inflight_message_threshold = 1;
  BootWith({"a", "b"});
  const Frame reply = Pop();
  Send("c");
  EXPECT_THAT(PopAfter(1s), IsEmpty());
  EXPECT_EQ(Ack(ReceiptIn(reply, 0)), 0);
  EXPECT_THAT(PopAfter(1s), ElementsAre("c"));
  Send("d");
  EXPECT_THAT(PopAfter(7s), IsEmpty());
  EXPECT_THAT(PopAfter(1500ms), ElementsAre("d"));
}

TEST_P(Pops, ABatchAckNamesOffsetsByBits) {
  BootWith({"a", "b", "c"});
  const Lease lease = ReceiptIn(Pop()).lease;
  const std::string body = fmt::format(
      R"({{"acks":[{{"b":"BQ==","c":"group","it":10000,"pt":{},"q":0,"r":"0","rq":{},"so":0,)"
      R"("t":"Orders"}}],"brokerName":"a"}})",
      lease.pop_time, lease.revive_queue);
  EXPECT_EQ(Call(request::kBatchAck, NoFields{}, body).code(), 0);
  EXPECT_THAT(PopAfter(15s), ElementsAre("b"));
}

TEST_P(Pops, AChangedTimeReplacesTheOldOne) {
  BootWith({"longer", "shorter", "acked"});
  const Frame reply = Pop();
  Change(ReceiptIn(reply, 0), 40'000);
  Change(ReceiptIn(reply, 1), 1'000);
  EXPECT_EQ(Ack(Change(ReceiptIn(reply, 2), 5'000)), 0);
  world_.RunFor(5s);
  const Frame shorter = Pop();
  EXPECT_THAT(BodiesOf(shorter), ElementsAre("shorter"));
  Ack(ReceiptIn(shorter));
  EXPECT_THAT(PopAfter(34s), IsEmpty());
  EXPECT_THAT(PopAfter(5s), ElementsAre("longer"));
}

TEST_P(Pops, AChangeInThePopsOwnMillisecondLosesNothing) {
  BootWith({"a"});
  const Receipt receipt = ReceiptIn(Pop());
  broker_->clock().Step(-200ms);
  EXPECT_EQ(Change(receipt, 10'000).lease.pop_time, receipt.lease.pop_time + 1);
  EXPECT_THAT(PopAfter(15s), ElementsAre("a"));
}

TEST_P(Pops, AHeldPopIsAnsweredByASendARetryOrItsTime) {
  Boot();
  sim::Duration began = world_.now();
  EXPECT_EQ(Pop(Ask(5'000)).code(), response::kPollingTimeout);
  EXPECT_NEAR((world_.now() - began) / 1ms, 4'950, 20);

  Send("a", {{property::kTimerDelaySeconds, "2"}});
  began = world_.now();
  EXPECT_THAT(BodiesOf(Pop(Ask(30'000))), ElementsAre("a"));
  EXPECT_LT(world_.now() - began, 3100ms);
  began = world_.now();
  EXPECT_THAT(BodiesOf(Pop(Ask(30'000))), ElementsAre("a"));
  EXPECT_NEAR((world_.now() - began) / 1ms, 12'500, 520);
}

TEST_P(Pops, HeldPopsThatCannotTakeAMessageWakeOneThatCan) {
  Boot();
  Call(request::kCreateTopic,
       CreateTopicHeader{.topic = kTopic, .read_queues = 2, .write_queues = 2});
  PopHeader held = Ask(30'000);
  held.queue.queue_id = 0;
  for (int count = 0; count < 3; ++count) {
    caller_.Tell(broker_->address(kBrokerPort), request::kPop, held);
  }
  Send("a", {{property::kTimerDelaySeconds, "2"}}, {.topic = kTopic, .queue_id = 1});
  const sim::Duration began = world_.now();
  held.queue.queue_id = 1;
  EXPECT_THAT(BodiesOf(Pop(held)), ElementsAre("a"));
  EXPECT_LT(world_.now() - began, 3100ms);
}

TEST_P(Pops, AMessageStoredAfterThePopTimeIsRevived) {
  BootWith({"a"});
  broker_->clock().Step(-1min);
  EXPECT_THAT(PopAfter(0s), ElementsAre("a"));
  EXPECT_THAT(PopAfter(15s), ElementsAre("a"));
}

TEST_P(Pops, CheckpointsAndAcksOutliveACrashOfAnyLength) {
  BootWith({"a", "b"});
  world_.RunFor(10s);
  Ack(ReceiptIn(Pop()));
  world_.RunFor(6s);
  broker_->Kill();
  world_.RunFor(1h);
  Restart();
  EXPECT_THAT(PopAfter(3s), ElementsAre("b"));
}

TEST_P(Pops, AKillForgetsUnsavedOffsetsAndAStopForgetsNone) {
  BootWith({"a"});
  Ack(ReceiptIn(Pop()));
  Crash();
  const Frame again = Pop();
  EXPECT_THAT(BodiesOf(again), ElementsAre("a"));
  Ack(ReceiptIn(again));
  Restart();
  EXPECT_THAT(PopAfter(60s), IsEmpty());
}

TEST_P(Pops, AFullDiskDelaysCheckpointsAndLosesNone) {
  BootWith({"a"});
  broker_->disk().FillTo({950'000});
  world_.RunFor(15s);
  const Frame reply = Pop();
  EXPECT_THAT(BodiesOf(reply), ElementsAre("a"));
  EXPECT_EQ(Ack(ReceiptIn(reply)), response::kSystemError);
  EXPECT_THAT(PopAfter(60s), IsEmpty());
  broker_->disk().Mend();
  EXPECT_THAT(PopAfter(20s), ElementsAre("a"));
}

TEST_P(Pops, AFailedReadPassesNothingOver) {
  BootWith({"a", "b"});
  Ack(ReceiptIn(Pop()));
  Send("c");
  world_.RunFor(8s);
  broker_->disk().SetErrors({.read = sim::Chance::Percent(100)});
  EXPECT_EQ(Pop().code(), response::kSystemError);
  world_.RunFor(20s);
  broker_->disk().Mend();
  EXPECT_THAT(PopAfter(3s), testing::UnorderedElementsAre("b", "c"));
}

TEST_P(Pops, AResetSendsTheGroupBack) {
  BootWith({"a"});
  Ack(ReceiptIn(Pop()));
  EXPECT_EQ(Call(request::kResetOffsets, ResetOffsetsHeader{kTopic, kGroup, 1}).code(), 0);
  EXPECT_THAT(PopAfter(1s), ElementsAre("a"));
}

TEST_P(Pops, AnOrderlyBatchBlocksItsQueue) {
  BootWith({"a", "b", "c", "d"});
  const Frame first = Pop(AskInOrder("x"));
  EXPECT_EQ(ReceiptIn(first).lease.revive_queue, Lease::kOrderly);
  EXPECT_THAT(PopAfter(1s, AskInOrder("y")), IsEmpty());
  const Frame repeated = Pop(AskInOrder("x"));
  EXPECT_THAT(BodiesOf(repeated), ElementsAre("a", "b"));
  EXPECT_EQ(repeated.Parse<PopReply>().value().order_counts, "0 0 0");

  Ack(ReceiptIn(repeated, 0));
  Change(ReceiptIn(repeated, 1), 20'000);
  Restart();
  EXPECT_THAT(PopAfter(15s, AskInOrder()), IsEmpty());
  PopHeader held = AskInOrder();
  held.poll_time = 10'000;
  const Frame second = Pop(held);
  EXPECT_THAT(BodiesOf(second), ElementsAre("b", "c"));
  EXPECT_EQ(second.Parse<PopReply>().value().order_counts, "0 qo0%1 1;0 0 0");

  Ack(ReceiptIn(repeated, 1));  // It is of an earlier batch.
  Ack(ReceiptIn(second, 1));
  EXPECT_THAT(PopAfter(1s, AskInOrder()), IsEmpty());
  Ack(ReceiptIn(second, 0));
  EXPECT_THAT(PopAfter(0s, AskInOrder()), ElementsAre("d"));
}

TEST_P(Pops, BadRequestsAreRefused) {
  BootWith({"a"});
  const auto code_with = [&](auto change) {
    PopHeader header = Ask();
    change(header);
    return Pop(header).code();
  };
  EXPECT_EQ(code_with([](PopHeader& pop) { pop.max_messages = 33; }), response::kBadPopParameter);
  EXPECT_EQ(code_with([](PopHeader& pop) { pop.queue.queue_id = 1; }), response::kBadPopParameter);
  EXPECT_EQ(code_with([](PopHeader& pop) { pop.group = "../x"; }), response::kBadPopParameter);
  EXPECT_EQ(code_with([](PopHeader& pop) { pop.invisible_time = INT64_MAX; }),
            response::kBadPopParameter);
  EXPECT_EQ(code_with([](PopHeader& pop) { pop.queue.topic = "None"; }), response::kNoTopic);
  EXPECT_EQ(code_with([&](PopHeader& pop) { pop.born_time = NowMillis() - 600; }),
            response::kPollingTimeout);
  EXPECT_EQ(code_with([](PopHeader& pop) {
              pop.expression_type = "SQL92";
              pop.expression = "a >";
            }),
            response::kBadSubscription);

  const Receipt receipt = ReceiptIn(Pop());
  Receipt wrong = receipt;
  wrong.offset = 1;
  EXPECT_EQ(Ack(wrong), response::kNoSuchMessage);
  wrong = receipt;
  wrong.lease.revive_queue = 8;
  EXPECT_EQ(Ack(wrong), response::kMessageIllegal);
  EXPECT_NE(Call(request::kAck, HeaderOf(receipt, "0 1")).code(), 0);
  EXPECT_NE(Call(request::kBatchAck, NoFields{}, R"({"acks":[{"b":"!"}]})").code(), 0);
  EXPECT_THAT(PopAfter(15s), ElementsAre("a"));
}

TEST_P(Pops, OnlyAMasterWithTimersServesThem) {
  Boot();
  const sim::Node& slave = AddBroker(1);
  EXPECT_EQ(CallAt(slave.address(kBrokerPort), request::kPop, Ask()).code(),
            response::kServiceNotAvailable);
  settings_.timer_wheel_enable = false;
  EXPECT_EQ(CallAt(AddBroker(2).address(kBrokerPort), request::kPop, Ask()).code(),
            response::kSystemError);
  settings_ = BrokerSettings::DefaultsOf(Version::k4_9);
  const sim::Address old = AddBroker(3).address(kBrokerPort);
  for (const int32_t code : {request::kPop, request::kAck, request::kQueryAssignment}) {
    EXPECT_EQ(CallAt(old, code, Ask()).code(), response::kUnsupported);
  }
}

TEST_P(Pops, ABrokerThatNobodyPopsFromWritesNothingForThem) {
  Boot();
  Send("a", {{property::kTimerDelaySeconds, "2"}});
  Restart();
  world_.RunFor(1min);
  Restart();
  for (const std::string& path : broker_->disk().Paths("")) {
    const std::string text =
        path.starts_with("config/consumer") ? broker_->disk().Peek(path, 0, 4096) : "";
    EXPECT_THAT(path + text, testing::Not(testing::ContainsRegex("REVIVE|OrderInfo|RequestMode")));
  }
  EXPECT_FALSE(broker_->disk().Paths("").empty());
}

TEST_P(Pops, AssignmentsFollowTheModeWhichIsSavedAndCopied) {
  Boot();
  const sim::Node& slave = AddBroker(1);
  EXPECT_EQ(Assignment("one"), "{}");
  const Heartbeat member{"one", {}, {{.group = std::string(kGroup)}}};
  Beat(member);
  EXPECT_EQ(Assignment("one"),
            R"({"messageQueueAssignments":[{"messageQueue":)"
            R"({"brokerName":"a","queueId":0,"topic":"Orders"},"mode":"PULL"}]})");
  EXPECT_EQ(Assignment("other"), R"({"messageQueueAssignments":[]})");
  EXPECT_EQ(SetMode("None"), response::kNoTopic);
  EXPECT_EQ(SetMode("%RETRY%group"), response::kNoPermission);
  EXPECT_EQ(SetMode(kTopic), 0);
  Crash();
  Beat(member);
  EXPECT_THAT(Assignment("one"), HasSubstr(R"("queueId":-1,"topic":"Orders"},"mode":"POP")"));
  EXPECT_THAT(Assignment("one", "%RETRY%group"), testing::Not(HasSubstr("POP")));
  world_.RunFor(80s);
  const Frame copied = CallAt(slave.address(kBrokerPort), request::kAllRequestModes, NoFields{});
  EXPECT_THAT(std::string(copied.body()), HasSubstr(R"("mode":"POP")"));
}

}  // namespace
}  // namespace hotfire::broker
