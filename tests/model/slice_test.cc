// The story of an anomaly: its message's life, and the steps that can have led to it.
#include "hotfire/model/slice.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> Told(const History& history, const Subject& subject,
                              std::string_view cause = "") {
  const Evidence evidence(history);
  return Retell(SliceOf(Lives(evidence), subject), cause);
}

TEST(Slice, HoldsTheMessagesOwnEventsAndTheFaultsThatCanHaveLedToIt) {
  Story story = Story().Send(2).Take(kFirst, 0).Consume(kFirst, 1).Wait(1s).Consume(kFirst, 0);
  // The producer is struck after its last part in this, and the slave after the anomaly.
  story.Kill(kProducer).Kill(kMaster).Consume(kFirst, 0).Wait(1s).Kill(kSlave);
  const Violation first = story.Judge().violations.at(0);
  ASSERT_EQ(first.invariant, Invariant::kNoDuplicates);
  EXPECT_THAT(first.slice,
              ElementsAre("1.000s shop-0 sends message 0 to orders",
                          "1.000s broker-a-0 stores it at offset 0 of orders/0",
                          "1.000s shop-0 is told SEND_OK: it is acknowledged",
                          "2.000s billing-0 consumes it", "3.000s a fault strikes broker-a-0",
                          "4.000s billing-0 consumes it again"));
}

TEST(Slice, FollowsAFaultFromNodeToNode) {
  History history = Story().Send().Told();
  history.interventions = {{2s, {kProducer}, "before the link"},
                           {3s, {kProducer, kMaster}, "on the link"},
                           {4s, {kProducer}, "after the link"},
                           {5s, {kMaster}, "end of kill broker-a-0"}};
  EXPECT_THAT(Told(history, {.queue = 0}),
              ElementsAre("2.000s before the link", "3.000s on the link",
                          "5.000s broker-a-0 starts again"));
  history.interventions.push_back({6s, {}, "anywhere"});
  EXPECT_THAT(Told(history, {.queue = 0}), Contains("4.000s after the link"));
}

TEST(Slice, ALongOneKeepsTheLifeAndTheFaultThatTheCauseNames) {
  History history = Story().Send().Told();
  for (int second = 2; second < 40; ++second) {
    history.interventions.push_back({second * 1s, {kMaster}, "kill broker-a-0", true});
  }
  history.ended = 50s;
  const std::vector<std::string> lines = Told(history, {0, 0, 0}, "it went down at 21s");
  ASSERT_EQ(lines.size(), 10);
  EXPECT_THAT(lines[0], HasSubstr("sends message 0"));
  EXPECT_THAT(lines, Contains("21.000s kill: broker-a-0 crashes"));
  EXPECT_EQ(lines[8], "50.000s the run ends, and billing has never consumed it");
  EXPECT_EQ(lines[9], "(33 lesser events are left out)");
}

TEST(Slice, EachEdgeRunsForwardInTime) {
  const History history = Story().Send(2).Kill(kMaster).DropLog(0).Send(2).Told();
  const Evidence evidence(history);
  const Slice slice = SliceOf(Lives(evidence), {0, 0, 0});
  ASSERT_GE(slice.edges.size(), 5);
  for (const auto& [cause, effect] : slice.edges) EXPECT_LT(cause, effect);
  EXPECT_EQ(slice.edges.back().second, slice.episodes.size());
}

TEST(Slice, NamesTheMessageThatOvertookOneOfItsKey) {
  Story story = Keyed(Keyed(Story({}, {.orderly = true}), 7), 7);
  story.Take(kFirst, 0).Consume(kFirst, 1).Wait(1s).Consume(kFirst, 0);
  EXPECT_THAT(Told(story.Told(), {0, 0, 0}),
              Contains(HasSubstr("later messages of its key overtake it, from message 1 on")));
}

TEST(Slice, WordsAPartitionByItsSides) {
  History history = Story().Send().Told();
  history.interventions = {{2s, {kMaster, kSlave}, "partition broker-a-0 broker-a-1", true}};
  history.disturbances = {{.kind = Disturbance::Kind::kNetwork,
                           .node = kMaster,
                           .from = 2s,
                           .sides = {{{kMaster}, {kSlave}}}}};
  EXPECT_THAT(Told(history, {.queue = 0}),
              ElementsAre("2.000s partition: the links from broker-a-0 to broker-a-1 are cut"));
}

TEST(Life, MissesNothingInARunThatWasStoppedEarly) {
  const History history = Story().Send().Told();
  const Evidence evidence(history);
  EXPECT_EQ(Lives(evidence).Of(0).back().kind, Episode::Kind::kHarm);
  EXPECT_THAT(Lives(evidence, false).Of(0).back().text, HasSubstr("SEND_OK"));
}

}  // namespace
}  // namespace hotfire::model
