// What a change of master may lose: a history inside each excuse, and its twin outside.
#include <gtest/gtest.h>

#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using enum Invariant;
using namespace std::chrono_literals;

constexpr Promises kDefaults{.has_controller = true};
constexpr Promises kAllAck{.has_controller = true, .all_ack = true};
constexpr Promises kSafe{
    .sync_flush = true, .has_controller = true, .all_ack = true, .min_in_sync = 2};

Story OnBoth(Promises promises) { return Story(promises).Begin().Store().Replicate().Ack(); }
Story FailOver(Story story) { return story.Wait(kTick).Kill(kMaster).Elect(); }

TEST(Failover, KeepsWhatTheSlaveHad) {
  Story story = FailOver(OnBoth(kSafe)).Send().Take(kFirst, 0, kSlave);
  story.Consume(kFirst, 0).Consume(kFirst, 1);
  for (const Invariant invariant : {kNoLoss, kStableOffsets, kDenseOffsets, kDeliveredStays}) {
    EXPECT_EQ(story.Says(invariant), kHolds) << NameOf(invariant);
  }
  EXPECT_EQ(FailOver(OnBoth(kDefaults)).DropLog(0).Says(kNoLoss), kViolated);
}

TEST(UnreplicatedTail, CoversOnlyWhatNoSettingPromised) {
  EXPECT_EQ(FailOver(Story(kDefaults).Send()).Says(kNoLoss), "unreplicated-tail");
  EXPECT_EQ(FailOver(Story(kDefaults).Send()).Send().Says(kStableOffsets), "unreplicated-tail");
  EXPECT_EQ(FailOver(Story(kAllAck).Send()).Says(kNoLoss), kViolated);
  EXPECT_EQ(FailOver(Story({.copies_needed = 2, .has_controller = true}).Send()).Says(kNoLoss),
            kViolated);
}

TEST(UnreplicatedTail, NeedsAFaultInTheWay) {
  EXPECT_EQ(FailOver(Story(kDefaults).Send().Wait(1s)).Says(kNoLoss), "unreplicated-tail");
  EXPECT_EQ(FailOver(Story(kDefaults).Send().Wait(3s)).Says(kNoLoss), kViolated);
  EXPECT_EQ(Story(kDefaults).Send().Elect().Says(kNoLoss), kViolated);
}

TEST(UnreplicatedTail, NeverCoversWhatAllAckDelivered) {
  const auto delivered = [](Promises promises) {
    return FailOver(Story(promises).Begin().Store().Take(kFirst, 0).Consume(kFirst, 0));
  };
  EXPECT_EQ(delivered(kDefaults).Says(kDeliveredStays), "unreplicated-tail");
  EXPECT_EQ(delivered(kAllAck).Says(kDeliveredStays), kViolated);
}

TEST(UnawaitedCopy, CoversARetryThatTheSlaveNeverHad) {
  Story story = OnBoth(kSafe).Take(kFirst, 0).Receive(kFirst, 0).Fail(kFirst, 0).Put(kLevel3, 1);
  EXPECT_EQ(FailOver(story).Says(kNoLoss), "unawaited-copy");
  EXPECT_EQ(FailOver(story.Replicate()).Says(kNoLoss), kViolated);
}

TEST(UnflushedReplica, EndsWhenTheSlavesFlushIsDue) {
  EXPECT_EQ(FailOver(OnBoth(kSafe).Wait(kFlush).LoseSlavesPower(0)).Says(kNoLoss),
            "unflushed-replica");
  EXPECT_EQ(FailOver(OnBoth(kSafe).Wait(kFlush + kTick).LoseSlavesPower(0)).Says(kNoLoss),
            kViolated);
}

TEST(ShortMaster, NeedsDamageThatTheFlushPolicyAllows) {
  EXPECT_EQ(OnBoth(kAllAck).LosePower(0).Says(kNoLoss), "short-master");
  EXPECT_EQ(OnBoth(kAllAck).Wait(kFlush + kTick).LosePower(0).Says(kNoLoss), kViolated);
  EXPECT_EQ(OnBoth(kSafe).LosePower(0).Says(kNoLoss), kViolated);
  EXPECT_EQ(OnBoth(kSafe).FlipBit(kMaster, 0).Kill(kMaster).DropLog(0).Says(kNoLoss),
            "short-master");
  EXPECT_EQ(OnBoth(kSafe).Kill(kMaster).DropLog(0).Says(kNoLoss), kViolated);
}

TEST(SetShrank, CoversOnlyAWriteThatWasInFlight) {
  const Story cut_off = Story(kSafe).Isolate(kSlave, 1s);
  EXPECT_EQ(Story(cut_off).Begin().Store().Wait(2s).ShrinkSet().Ack().WipeDisk().Says(kNoLoss),
            "set-shrank");
  EXPECT_EQ(Story(cut_off).ShrinkSet().Wait(2s).Send().WipeDisk().Says(kNoLoss), kViolated);
  EXPECT_EQ(Story(cut_off).Send().WipeDisk().Says(kNoLoss), kViolated);
}

TEST(UncleanElection, NeedsTheSetting) {
  const auto elects = [](bool allowed, bool was_in_sync) {
    Story story({.has_controller = true, .all_ack = true, .elects_unclean = allowed});
    return story.ShrinkSet().Send().Kill(kMaster).Elect(was_in_sync).Says(kNoLoss);
  };
  EXPECT_EQ(elects(true, false), "unclean-election");
  EXPECT_EQ(elects(true, true), kViolated);
  EXPECT_EQ(elects(false, false), kViolated);
}

TEST(NoElectableReplica, NeedsEveryDiskOfTheSetGone) {
  EXPECT_EQ(Story(kDefaults).ShrinkSet().WipeDisk().Heal().Says(kProgress), "no-electable-replica");
  EXPECT_EQ(Story(kDefaults).ShrinkSet().Kill(kMaster).Heal().Says(kProgress), kViolated);
}

TEST(UnsyncedOffsets, CoversANewMasterUntilItsCopyWasDue) {
  const auto asks_after = [](Duration quiet, int64_t answer) {
    Story story = OnBoth(kDefaults).Take(kFirst, 0).Consume(kFirst, 0).Commit(kFirst, 1);
    return FailOver(story.Wait(quiet)).Take(kSecond, answer, kSlave).Says(kMonotonicCommits);
  };
  EXPECT_EQ(asks_after(kCopyOffsets - 1s, 0), "unsynced-offsets");
  EXPECT_EQ(asks_after(kCopyOffsets + 1s, 0), kViolated);
  EXPECT_EQ(asks_after(1s, 7), kViolated);
}

TEST(Outage, LastsFromTheFaultToTheNextAcknowledgement) {
  Story story = Story().Send().Wait(1s).Kill(kMaster).Wait(2s).Begin().Store().Wait(5ms).Ack();
  const std::vector<Outage> outages =
      story.Wait(1s).Kill(kMaster).Begin().Wait(1s).Kill(kMaster).Judge().outages;
  ASSERT_EQ(outages.size(), 2);
  EXPECT_EQ(Duration(outages[0].length_us), 3005ms);
  EXPECT_TRUE(outages[0].ended);
  EXPECT_FALSE(outages[1].ended);
}

}  // namespace
}  // namespace hotfire::model
