// Excuses that rest on a quirk of Apache's, as docs/grounds.md lists them: a history inside each,
// and its twin outside.
#include <gtest/gtest.h>

#include <algorithm>

#include "hotfire/model/judge.h"
#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using enum Invariant;
using namespace std::chrono_literals;

constexpr Promises kControllers{.has_controller = true};
constexpr Promises kUnclean{.has_controller = true, .elects_unclean = true};
// No send can succeed, since the group has two members.
constexpr Promises kStalling{.copies_needed = 3};

// The flip in the story's latest damaged record moves to this byte of it.
auto AtByte(uint64_t byte) {
  return [byte](History& history) {
    Damage& flip = history.damages.back();
    flip.begin += byte;
    flip.end = flip.begin + 1;
  };
}

// The story ends with a queue undrained, and then the probes succeed or stall.
std::string SaysOfUndrained(Story story, bool stalls) {
  return story.Heal().Probe(!stalls).Replicate().Says(kProgress);
}

TEST(DiskFull, LastsWhileCleanupIsAtWork) {
  const auto says = [](Duration idle) {
    Story story = Story().Send(9).Replicate().Fill(kRefuseMark + 1).Heal();
    return story.Delete(0).Wait(idle).Says(kProgress);
  };
  EXPECT_EQ(says(kCleanInterval), "disk-full");
  EXPECT_EQ(says(kCleanInterval + kTick), kViolated);
}

TEST(DiskFull, IsJudgedAsOfTheLastProbe) {
  const auto says = [](Duration gave_up) {
    Story story = Story().Send(9).Replicate().Fill(kRefuseMark + 1).Heal();
    story.Delete(0).Wait(3 * kCleanInterval);
    return story.Edit([&](History& history) { history.gave_up = gave_up; }).Says(kProgress);
  };
  EXPECT_EQ(says(kCleanInterval), "disk-full");
  EXPECT_EQ(says(2 * kCleanInterval), kViolated);
}

TEST(StalledSends, HoldUpAnOrderlyMemberThatGivesAMessageUp) {
  const Story received = Story(kStalling, {.orderly = true, .max_retries = 1})
                             .Begin()
                             .Store()
                             .Take(kFirst, 0)
                             .Receive(kFirst, 0);
  const Story unasked = Story(received).Fail(kFirst, 0).Receive(kFirst, 0).Fail(kFirst, 0);
  const Story failed = Story(unasked).LoseHandBack();
  EXPECT_EQ(SaysOfUndrained(unasked, true), kViolated);
  EXPECT_EQ(SaysOfUndrained(failed, true), "too-few-replicas");
  EXPECT_EQ(SaysOfUndrained(failed, false), kViolated);
  EXPECT_EQ(SaysOfUndrained(Story(received).Finish(kFirst, 0), true), kViolated);
  EXPECT_EQ(SaysOfUndrained(Story(failed).Wait(kConvergence), true), kViolated);
}

TEST(StalledSends, HoldUpTheOtherQueuesOfAMemberThatHandsAMessageBack) {
  const auto says = [](Who other_owner) {
    Story story = Story(kStalling).Begin().Put(kMoreOrders).TakeQueue(other_owner, kMoreOrders);
    story.Begin().Store().Take(kFirst, 0).Receive(kFirst, 0).Fail(kFirst, 0).LoseHandBack();
    return SaysOfUndrained(story, true);
  };
  EXPECT_EQ(says(kFirst), "too-few-replicas");
  EXPECT_EQ(says(kSecond), kViolated);
}

TEST(StalledSends, HoldUpAMemberThatSharesTheirConnection) {
  const Story apart = Story(kStalling).Begin().Store();
  const Story shared =
      Story(apart).Edit([](History& history) { history.groups[0].members[0].node = kProducer; });
  EXPECT_EQ(SaysOfUndrained(shared, true), "too-few-replicas");
  EXPECT_EQ(SaysOfUndrained(shared, false), kViolated);
  EXPECT_EQ(SaysOfUndrained(apart, true), kViolated);
}

TEST(UnsyncedOffsets, CoverAMoveByADeposedMaster) {
  const auto says = [](Who mover) {
    Story story = Story(kControllers).Isolate(kMaster, 1s).Elect().Send().Take(kFirst, 0, kSlave);
    story.Consume(kFirst, 0).Commit(kFirst, 1, kSlave).Pull(kFirst).Move(kFirst, 0);
    story.Edit([&](History& history) { history.tenures[0].moved_by = mover; });
    return story.Commit(kFirst, 0, kSlave).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(kMaster), "unsynced-offsets");
  EXPECT_EQ(says(kSlave), kViolated);
}

TEST(OffsetBeyondLog, CoversADelayWhoseOffsetALostBranchHadPassed) {
  const auto says = [](Where on_branch) {
    Story story = Story(kUnclean).Begin({.delay_level = 3}).Put(kLevel3).Ack().Kill(kMaster);
    story.Elect(false).Begin().Put(on_branch).Kill(kSlave).Elect(false);
    return story.Wait(1min).Says(kNoLoss);
  };
  EXPECT_EQ(says(kLevel3), "offset-beyond-log");
  EXPECT_EQ(says(kLevel4), kViolated);
}

TEST(Order, YieldsToAMasterThatLackedTheEarlierMessage) {
  const auto says = [](bool had_it) {
    Story story = Keyed(Story(kUnclean, {.orderly = true}), 7);
    if (had_it) story.Replicate();
    const int64_t offset = had_it ? 1 : 0;
    story = Keyed(story.Kill(kMaster).Elect(false), 7).Take(kFirst, offset, kSlave);
    story.Consume(kFirst, offset).Kill(kSlave).Elect(false);
    return story.Take(kSecond, 0).Receive(kSecond, 0, 0).Finish(kSecond, 0).Says(kOrder);
  };
  EXPECT_EQ(says(false), "unclean-election");
  EXPECT_EQ(says(true), kViolated);
}

TEST(Reset, CoversWhatAMemberDropsAsItResetsItself) {
  const auto says = [](Duration ago) {
    Story story = Story().Wait(1min).Send(3).Take(kFirst, 0).Wait(1s).Reset(ago);
    return story.Commit(kFirst, 3).Says(kNoLoss);
  };
  EXPECT_EQ(says(0s), "reset");
  EXPECT_EQ(says(30s), kViolated);
}

TEST(BitFlip, HidesNoOtherRecordsKey) {
  const auto says = [](size_t record) {
    Story story = Story().Send(4).FlipBit(kMaster, 0).Wait(1s).Stop(kMaster);
    return story.LookUp(Lookup::By::kKey, record, {}).Says(kLookups);
  };
  EXPECT_EQ(says(0), "bit-flip");
  EXPECT_EQ(says(3), kViolated);
}

TEST(BitFlip, CutsALogOnlyIfRecoveryCanHaveReadIt) {
  const auto says = [](Duration since_start) {
    Story story = Story(kControllers).Send(2).Replicate().Take(kFirst, 0).Consume(kFirst, 0);
    story.Wait(1s).Kill(kMaster);
    return story.Wait(since_start).FlipBit(kMaster, 0).Wait(1s).DropLog(0).Says(kNoLoss);
  };
  EXPECT_EQ(says(10ms), "short-master");
  EXPECT_EQ(says(1min), kViolated);
}

TEST(BitFlip, SendsATimerToAQueueThatNeverWas) {
  const auto says = [](bool flips, int32_t listed) {
    Story story = OneTimed(1s);
    if (flips) story.FlipBit(kMaster, 0);
    return Healed(story.Wait(1s).Put(kMoreOrders)).AskForRoute(true, listed).Says(kProgress);
  };
  EXPECT_EQ(says(true, 1), "bit-flip");
  EXPECT_EQ(says(true, 2), kViolated);
  EXPECT_EQ(says(false, 1), kViolated);
  // A queue that has acknowledged a send is real.
  Story real = OneTimed(1s).FlipBit(kMaster, 0).Wait(1s).Store().Take(kFirst, 0).Consume(kFirst, 0);
  real.Put(kProbes).Begin().Put(kMoreOrders).Put(kMoreOrders).Ack().AskForRoute(true, 1);
  EXPECT_EQ(real.Says(kNoLoss), kViolated);
}

TEST(BitFlip, PutsAnOrderlyMembersLimitOutOfReachOnlyInTheSignOfTheCount) {
  const auto says = [](uint64_t byte) {
    Story story = Story({}, {.orderly = true, .max_retries = 1}).Send().FlipBit(kMaster, 0);
    story.Edit(AtByte(byte)).Take(kFirst, 0);
    for (int call = 0; call < 3; ++call) story.Receive(kFirst, 0).Fail(kFirst, 0);
    return story.Says(kBoundedRetries);
  };
  EXPECT_EQ(says(72), "bit-flip");
  EXPECT_EQ(says(73), kViolated);
}

TEST(BitFlip, ShiftsTheQueueThatAFirstRecordThenNames) {
  const auto says = [](uint64_t byte) {
    Story story = Story().Begin().Put(kMoreOrders).Ack().Wait(kTick).Send(3);
    story.FlipBit(kMaster, 0).Edit(AtByte(byte)).Wait(1s).Kill(kMaster);
    return story.Take(kFirst, 2).Receive(kFirst, 2, 2).Says(kDenseOffsets);
  };
  EXPECT_EQ(says(15), "bit-flip");
  EXPECT_EQ(says(16), kViolated);
}

TEST(BitFlip, GarblesARetryOnAnotherBrokerGroup) {
  const auto breaks = [](bool failed_garbled) {
    // Damage to a waiting record covers its own group alone.
    Story story = OneTimed(1h).FlipBit(kMaster, 0).Send().Take(kFirst, 0);
    failed_garbled ? story.ReceiveGarbled(kFirst, 0) : story.Receive(kFirst, 0);
    story.Fail(kFirst, 0).LoseHandBack().Put(kRetries, 1).TakeQueue(kSecond, kRetries);
    History history = story.ReceiveGarbled(kSecond, 0).Told();
    // The retry moves to a group of its own, whose master is the other broker.
    Shard other = history.shards[0];
    other.replicas = {other.replicas[kSlave]};
    history.shards[0].replicas.pop_back();
    history.shards.push_back(other);
    Copy& retry = history.appends.back();
    retry.shard = history.queues[retry.queue].shard = 1;
    retry.node = history.tenures[1].broker = history.tenures[1].fetches[0].broker = kSlave;
    retry.log_offset = 0;
    return std::ranges::count(Judge(history).violations, kNoPhantoms, &Violation::invariant) > 0;
  };
  EXPECT_FALSE(breaks(true));
  EXPECT_TRUE(breaks(false));
}

TEST(UnsyncedTopic, CoversATopicWhoseDiskFailedUntilTheCrash) {
  using enum Disturbance::Kind;
  const auto says = [](Disturbance span) {
    Story story({.creates_topic = true});
    story.Edit([&](History& history) { history.disturbances.push_back(span); });
    return story.Send().Wait(1s).Kill(kMaster).Says(kNoLoss);
  };
  EXPECT_EQ(says({.kind = kDisk, .node = kMaster, .to = 2s}), "unsynced-topic");
  EXPECT_EQ(says({.kind = kDisk, .node = kMaster, .to = 1500ms}), kViolated);
  EXPECT_EQ(says({.kind = kDisk, .node = kMaster, .to = 2s, .slowness = 1ms}), kViolated);
  EXPECT_EQ(says({.kind = kClock, .node = kMaster, .to = 2s}), kViolated);
}

TEST(UnsyncedTopic, CoversATopicThatItsMakerLostAsASlave) {
  Story story({.has_controller = true, .creates_topic = true});
  story.Begin().Store().Replicate().Ack().Wait(1s).Kill(kMaster).Elect();
  story.Wait(1s).Kill(kSlave).Elect();
  EXPECT_EQ(story.Says(kNoLoss), "unsynced-topic");
  EXPECT_EQ(story.Wait(2s).Send().Says(kNoLoss), kViolated);  // A send makes it again.
}

}  // namespace
}  // namespace hotfire::model
