// Near twins: for each invariant a history that breaks it and one that does not, and for each
// excuse one just inside its fact and bound and one just outside.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using enum Invariant;
using namespace std::chrono_literals;
using testing::HasSubstr;

// One message, consumed by the first member.
Story OneConsumed(Promises promises = {}) {
  return Story(promises).Send().Take(kFirst, 0).Consume(kFirst, 0);
}

Story OneCommitted() { return OneConsumed().Commit(kFirst, 1); }

// The invariants.

TEST(NoLoss, EachAcknowledgedMessageIsConsumed) {
  const Story story = OneConsumed().Send().Receive(kFirst, 1);
  EXPECT_EQ(story.Says(kNoLoss), kViolated);
  EXPECT_EQ(Story(story).Finish(kFirst, 1).Says(kNoLoss), kHolds);
}

TEST(NoLoss, AMessageThatWasNotAcknowledgedMayGo) {
  EXPECT_EQ(Story().Begin().Store().DropLog(0).Says(kNoLoss), kHolds);
  EXPECT_EQ(Story().Begin().Store().Ack().DropLog(0).Says(kNoLoss), kViolated);
}

TEST(NoLoss, AGroupHasNoClaimToWhatPrecedesItsFirstPosition) {
  EXPECT_EQ(Story().Send().TakeFromEnd(kFirst).Says(kNoLoss), kHolds);
  EXPECT_EQ(Story().TakeFromEnd(kFirst).Send().Says(kNoLoss), kViolated);
  EXPECT_EQ(Story().Send().Take(kFirst, 1).Says(kNoLoss), kViolated);
}

TEST(NoDuplicates, OnlyASecondSuccessCounts) {
  const Story story = OneConsumed().Receive(kFirst, 0);
  EXPECT_EQ(story.Says(kNoDuplicates), kHolds);
  EXPECT_EQ(Story(story).Finish(kFirst, 0).Says(kNoDuplicates), kViolated);
}

TEST(NoDuplicates, ASuccessorStartsWhereItIsTold) {
  const Story story = OneCommitted().Send().Take(kSecond, 1);
  EXPECT_EQ(Story(story).Consume(kSecond, 1).Says(kNoDuplicates), kHolds);
  EXPECT_EQ(Story(story).Consume(kSecond, 0).Says(kNoDuplicates), kViolated);
}

TEST(StableOffsets, AnOffsetThatWasSeenIsNotUsedAgain) {
  EXPECT_EQ(Story().Begin().Store().DropLog(0).Send().Says(kStableOffsets), kHolds);
  EXPECT_EQ(Story().Begin().Store().Ack().DropLog(0).Send().Says(kStableOffsets), kViolated);
}

TEST(DeliveredStays, WhatWasReceivedIsNeitherDroppedNorChanged) {
  const Story story = OneConsumed().Send();
  EXPECT_EQ(Story(story).DropLog(1).Says(kDeliveredStays), kHolds);
  EXPECT_EQ(Story(story).DropLog(0).Says(kDeliveredStays), kViolated);
  EXPECT_EQ(Story(story).Garble(kMaster, 1).Says(kDeliveredStays), kHolds);
  EXPECT_EQ(Story(story).Garble(kMaster, 0).Says(kDeliveredStays), kViolated);
}

TEST(DenseOffsets, AQueueHasNoGap) {
  EXPECT_EQ(Story().Send().Begin().Store(1).Says(kDenseOffsets), kHolds);
  EXPECT_EQ(Story().Send().Begin().Store(2).Says(kDenseOffsets), kViolated);
}

TEST(DenseOffsets, ASendsOffsetIsWhereAPullFindsIt) {
  const Story story = Story().Send().Begin().Store().Take(kFirst, 0);
  EXPECT_EQ(Story(story).Ack(1).Receive(kFirst, 1, 1).Says(kDenseOffsets), kHolds);
  EXPECT_EQ(Story(story).Ack(0).Says(kDenseOffsets), kViolated);
  EXPECT_EQ(Story(story).Receive(kFirst, 0, 1).Says(kDenseOffsets), kViolated);
  EXPECT_EQ(Story(story).Misindex(kMaster, 1).Says(kDenseOffsets), kViolated);
}

TEST(MonotonicCommits, AnOffsetGoesNeitherBackNorPastTheEnd) {
  EXPECT_EQ(OneCommitted().Commit(kFirst, 1).Says(kMonotonicCommits), kHolds);
  EXPECT_EQ(OneCommitted().Commit(kFirst, 0).Says(kMonotonicCommits), kViolated);
  EXPECT_EQ(OneCommitted().Commit(kFirst, 2).Says(kMonotonicCommits), kViolated);
}

TEST(MonotonicCommits, TheMasterAnswersWithWhatWasCommitted) {
  const Story story = OneCommitted().Send();
  EXPECT_EQ(Story(story).Take(kSecond, 1).Says(kMonotonicCommits), kHolds);
  EXPECT_EQ(Story(story).Take(kSecond, 0).Says(kMonotonicCommits), kViolated);
  EXPECT_EQ(Story(story).Take(kSecond, 2).Says(kMonotonicCommits), kViolated);
}

TEST(SafeCommits, ACommitWaitsForTheLowestUnfinishedMessage) {
  const Story story = Story().Send(2).Take(kFirst, 0).Receive(kFirst, 0).Consume(kFirst, 1);
  EXPECT_EQ(Story(story).Commit(kFirst, 0).Says(kSafeCommits), kHolds);
  EXPECT_EQ(Story(story).Finish(kFirst, 0).Commit(kFirst, 2).Says(kSafeCommits), kHolds);
  EXPECT_EQ(Story(story).Commit(kFirst, 2).Finish(kFirst, 0).Says(kSafeCommits), kViolated);
}

TEST(NoPhantoms, WhatIsDeliveredWasSentAndIsIntact) {
  const Story story = Story().Send().Take(kFirst, 0);
  EXPECT_EQ(Story(story).Receive(kFirst, 0).Says(kNoPhantoms), kHolds);
  EXPECT_EQ(Story(story).Receive(kFirst, 0, kNone).Says(kNoPhantoms), kViolated);
  EXPECT_EQ(Story(story).ReceiveGarbled(kFirst, 0).Says(kNoPhantoms), kViolated);
}

TEST(NoPhantoms, ASendThatWasAlwaysRejectedIsNeverDelivered) {
  const Story story = Story().Take(kFirst, 0).Begin().Reject().Retry().Store();
  EXPECT_EQ(Story(story).Receive(kFirst, 0).Says(kNoPhantoms), kHolds);
  EXPECT_EQ(Story(story).Reject().Receive(kFirst, 0).Says(kNoPhantoms), kViolated);
}

TEST(ReplicasAgree, ASlaveMayLagButNotDiffer) {
  const Story story = Story().Send(2).Replicate().Send();
  EXPECT_EQ(story.Says(kReplicasAgree), kHolds);
  EXPECT_EQ(Story(story).Garble(kSlave, 1).Says(kReplicasAgree), kViolated);
  EXPECT_EQ(Story(story).Misindex(kSlave, 1).Says(kReplicasAgree), kViolated);
}

TEST(Progress, SendsSucceed) {
  EXPECT_EQ(Story().Heal().Probe(true).Replicate().Says(kProgress), kHolds);
  EXPECT_EQ(Story().Heal().Probe(false).Replicate().Says(kProgress), kViolated);
}

TEST(Progress, SlavesCatchUp) {
  const Story story = Story().Heal().Probe(true);
  EXPECT_EQ(story.Says(kProgress), kViolated);
  EXPECT_FALSE(story.HasSettled());
  EXPECT_TRUE(Story(story).Replicate().HasSettled());
}

TEST(Progress, GroupsDrain) {
  const Story story = OneConsumed().Send().Heal().Probe(true).Replicate();
  EXPECT_EQ(Story(story).Commit(kFirst, 1).Says(kProgress), kViolated);
  EXPECT_EQ(Story(story).Consume(kFirst, 1).Commit(kFirst, 2).Says(kProgress), kHolds);
}

// The excuses.

TEST(UnflushedTail, EndsWhenTheFlushIsDue) {
  EXPECT_EQ(Story().Send().Wait(kFlush).LosePower(0).Says(kNoLoss), "unflushed-tail");
  EXPECT_EQ(Story().Send().Wait(kFlush + kTick).LosePower(0).Says(kNoLoss), kViolated);
}

TEST(UnflushedTail, EndsSoonerOnceEnoughPagesAreDirty) {
  EXPECT_EQ(Story().Send(4).Wait(kFullFlush).LosePower(0).Says(kNoLoss), "unflushed-tail");
  EXPECT_EQ(Story().Send(3).Wait(kFullFlush + kTick).LosePower(0).Says(kNoLoss), "unflushed-tail");
  EXPECT_EQ(Story().Send(4).Wait(kFullFlush + kTick).LosePower(0).Says(kNoLoss), kViolated);
}

TEST(UnflushedTail, OnlyAFaultOfTheMasterItselfStretchesIt) {
  EXPECT_EQ(Story().Send().Pause(kMaster, 1min).LosePower(0).Says(kNoLoss), "unflushed-tail");
  EXPECT_EQ(Story().Send().Pause(kSlave, 1min).LosePower(0).Says(kNoLoss), kViolated);
  EXPECT_EQ(Story().Send().Isolate(kMaster, 1min).LosePower(0).Says(kNoLoss), kViolated);
}

TEST(UnflushedTail, CoversOnlyWhatThePowerLossTook) {
  EXPECT_EQ(OneConsumed().LosePower(0).Says(kDeliveredStays), "unflushed-tail");
  EXPECT_EQ(OneConsumed().Kill(kMaster).DropLog(0).Says(kDeliveredStays), kViolated);
  EXPECT_EQ(OneConsumed().Send().LosePower(1).DropLog(0).Says(kDeliveredStays), kViolated);
}

TEST(UnflushedTail, NeverCoversWhatSyncFlushAcknowledged) {
  EXPECT_EQ(Story().Send().LosePower(0).Send().Says(kStableOffsets), "unflushed-tail");
  const Story story = Story({.sync_flush = true}).Send().LosePower(0).Send();
  EXPECT_EQ(story.Says(kStableOffsets), kViolated);
  EXPECT_EQ(Story(story).Take(kFirst, 0).Consume(kFirst, 0).Says(kNoLoss), kViolated);
}

TEST(UnflushedTail, CoversWhatSyncFlushServedOnlyIfUnflushedLogIsVisible) {
  const auto served = [](bool hides) {
    Story story({.sync_flush = true, .hides_unflushed = hides});
    return story.Begin().Store().Take(kFirst, 0).Receive(kFirst, 0).LosePower(0);
  };
  EXPECT_EQ(served(false).Says(kDeliveredStays), "unflushed-tail");
  EXPECT_EQ(served(true).Says(kDeliveredStays), kViolated);
}

TEST(WipedDisk, CoversOnlyWhatTheDiskHeld) {
  EXPECT_EQ(Story({.sync_flush = true}).Send().Wait(1h).WipeDisk().Says(kNoLoss), "wiped-disk");
  EXPECT_EQ(Story().WipeDisk().Send().Kill(kMaster).DropLog(0).Says(kNoLoss), kViolated);
}

TEST(WipedDisk, CoversSavedOffsets) {
  const Story story = OneCommitted().Wait(1h);
  EXPECT_EQ(Story(story).WipeDisk().Take(kSecond, 0).Says(kMonotonicCommits), "wiped-disk");
  EXPECT_EQ(Story(story).LosePower(1).Take(kSecond, 0).Says(kMonotonicCommits), kViolated);
}

TEST(BitFlip, CoversOnlyTheRecordThatItStruck) {
  const Story story = Story().Send(2).Replicate().Take(kFirst, 0).FlipBit(kMaster, 0);
  EXPECT_EQ(Story(story).ReceiveGarbled(kFirst, 0).Says(kNoPhantoms), "bit-flip");
  EXPECT_EQ(Story(story).ReceiveGarbled(kFirst, 1).Says(kNoPhantoms), kViolated);
  EXPECT_EQ(story.Says(kReplicasAgree), "bit-flip");
}

TEST(BitFlip, CoversACutOnlyAtThatRecordAndAfterARestart) {
  const Story story =
      OneConsumed().Send(3).Consume(kFirst, 1).Consume(kFirst, 2).Consume(kFirst, 3);
  const Story flipped = Story(story).FlipBit(kMaster, 1);
  EXPECT_EQ(Story(flipped).Kill(kMaster).DropLog(1).Says(kDeliveredStays), "bit-flip");
  EXPECT_EQ(Story(flipped).Kill(kMaster).DropLog(0).Says(kDeliveredStays), kViolated);
  EXPECT_EQ(Story(flipped).DropLog(1).Says(kDeliveredStays), kViolated);
}

TEST(TornRecord, HasTheBoundsOfAnUnflushedTail) {
  EXPECT_EQ(OneConsumed().Wait(kFlush).LosePowerAndTear(0).Says(kDeliveredStays), "torn-record");
  EXPECT_EQ(OneConsumed().Wait(kFlush + kTick).LosePowerAndTear(0).Says(kDeliveredStays),
            kViolated);
  EXPECT_EQ(OneConsumed({.sync_flush = true}).LosePowerAndTear(0).Says(kDeliveredStays), kViolated);
}

TEST(OffsetBeyondLog, CoversOnlyOffsetsThatTheGroupHadPassed) {
  const Story story = OneCommitted().LosePower(0).Send();
  EXPECT_EQ(story.Says(kNoLoss), "offset-beyond-log");
  EXPECT_EQ(Story(story).Send().Says(kNoLoss), kViolated);
}

TEST(OffsetBeyondLog, NeedsAnExcuseForTheShorterLog) {
  EXPECT_EQ(OneCommitted().Wait(kFlush + kTick).LosePower(0).Send().Says(kNoLoss), kViolated);
}

TEST(OffsetBeyondLog, CoversAMoveToTheNewEndButNotToTheStart) {
  const Story story = OneConsumed().Send().Consume(kFirst, 1).Commit(kFirst, 2).LosePower(1);
  EXPECT_EQ(Story(story).Move(kFirst, 1).Commit(kFirst, 1).Says(kMonotonicCommits),
            "offset-beyond-log");
  EXPECT_EQ(Story(story).Move(kFirst, 0).Commit(kFirst, 0).Says(kMonotonicCommits), kViolated);
}

TEST(SendRetry, NeedsAnAllowedAttemptForEachCopy) {
  const auto says = [](Story story) {
    story.Store().Ack().Take(kFirst, 0).Consume(kFirst, 0).Consume(kFirst, 1);
    return story.Says(kNoDuplicates);
  };
  const Story stored = Story().Begin().Store();
  EXPECT_EQ(says(Story(stored).Retry()), "send-retry");
  EXPECT_EQ(says(Story(stored).Retry().Retry()), "send-retry");
  EXPECT_EQ(says(stored), kViolated);
  EXPECT_EQ(says(Story(stored).Reject().Retry()), kViolated);
  EXPECT_EQ(says(Story(stored).Retry().Retry().Retry()), kViolated);
}

TEST(Rebalance, EndsWhenTheCommitIsDue) {
  const auto says = [](Duration idle) {
    Story story = OneConsumed().Wait(idle).Commit(kFirst, 0);
    return story.Take(kSecond, 0).Consume(kSecond, 0).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(kCommit), "rebalance");
  EXPECT_EQ(says(kCommit + kTick), kViolated);
}

TEST(StaleOwner, EndsWithTheHandover) {
  const Story story = Story().Send().Take(kFirst, 0).Take(kSecond, 0).Consume(kSecond, 0);
  EXPECT_EQ(Story(story).Wait(kHandover).Consume(kFirst, 0).Says(kNoDuplicates), "stale-owner");
  EXPECT_EQ(Story(story).Wait(kHandover + kTick).Consume(kFirst, 0).Says(kNoDuplicates), kViolated);
}

TEST(StaleOwner, AfterAFaultEndsWhenMemberListsHaveConverged) {
  Story story = Story().Send().Take(kFirst, 0).Take(kSecond, 0).Consume(kSecond, 0);
  story.Commit(kSecond, 1).Isolate(kFirst, 1h).Wait(kConvergence);
  EXPECT_EQ(Story(story).Commit(kFirst, 0).Says(kMonotonicCommits), "stale-owner");
  EXPECT_EQ(Story(story).Wait(kTick).Commit(kFirst, 0).Says(kMonotonicCommits), kViolated);
}

TEST(UnsavedOffsets, EndWhenTheSaveIsDue) {
  const auto killed_after = [](Duration time) {
    return OneCommitted().Wait(time).Kill(kMaster).Take(kSecond, 0).Consume(kSecond, 0);
  };
  for (const Invariant invariant : {kMonotonicCommits, kNoDuplicates}) {
    EXPECT_EQ(killed_after(kSaveOffsets).Says(invariant), "unsaved-offsets");
    EXPECT_EQ(killed_after(kSaveOffsets + kTick).Says(invariant), kViolated);
  }
}

TEST(UnsavedOffsets, NeedACrashOfThatMaster) {
  EXPECT_EQ(OneCommitted().Stop(kMaster).Take(kSecond, 0).Says(kMonotonicCommits), kViolated);
  EXPECT_EQ(OneCommitted().Kill(kSlave).Take(kSecond, 0).Says(kMonotonicCommits), kViolated);
}

TEST(UnsyncedOffsets, EndWhenTheSlaveIsDueToCopyThem) {
  const Story story = OneCommitted().Wait(kCopyOffsets);
  EXPECT_EQ(Story(story).Take(kSecond, 0, kSlave).Says(kMonotonicCommits), "unsynced-offsets");
  EXPECT_EQ(Story(story).Wait(kTick).Take(kSecond, 0, kSlave).Says(kMonotonicCommits), kViolated);
}

TEST(UnsyncedOffsets, CoverACommitThatOnlyTheSlaveTook) {
  const auto committed_to = [](Who broker) {
    return OneConsumed().Commit(kFirst, 1, broker).Take(kSecond, 0).Consume(kSecond, 0);
  };
  EXPECT_EQ(committed_to(kSlave).Says(kNoDuplicates), "unsynced-offsets");
  EXPECT_EQ(committed_to(kMaster).Says(kNoDuplicates), kViolated);
}

TEST(DivergedSlave, CoversOnlyLogThatTheMasterLostWithAnExcuse) {
  const Story story = Story().Send(2).Replicate();
  EXPECT_EQ(Story(story).LosePower(1).Send().Says(kReplicasAgree), "diverged-slave");
  EXPECT_EQ(Story(story).LosePower(1).Send().Garble(kSlave, 0).Says(kReplicasAgree), kViolated);
  EXPECT_EQ(Story(story).Kill(kMaster).DropLog(1).Send().Says(kReplicasAgree), kViolated);
}

TEST(DivergedSlave, StallsSendsOnlyWhileTheMasterIsBehindIt) {
  Story story = Story({.copies_needed = 2}).Send(2).Replicate().LosePower(0).Heal().Probe(false);
  EXPECT_EQ(Story(story).Wait(1min).Says(kProgress), "diverged-slave");
  EXPECT_EQ(story.Probe(false).Wait(1min).Says(kProgress), kViolated);
}

TEST(TooFewReplicas, NeedsMoreCopiesThanMembersAndAMasterThatAppends) {
  const auto healed = [](size_t copies) { return Story({.copies_needed = copies}).Heal(); };
  EXPECT_EQ(healed(3).Probe(false).Replicate().Says(kProgress), "too-few-replicas");
  EXPECT_EQ(healed(2).Probe(false).Replicate().Says(kProgress), kViolated);
  EXPECT_EQ(healed(3).Says(kProgress), kViolated);
}

// The verdict.

TEST(Verdict, OfASoundRunHasNoViolationEvenWithAllRequired) {
  std::vector<Invariant> all(kInvariants.size());
  for (size_t index = 0; index < all.size(); ++index) all[index] = static_cast<Invariant>(index);
  Story story = OneConsumed().Kill(kMaster).Heal().Probe(true).Replicate().Commit(kFirst, 1);
  for (const Violation& violation : story.Judge(all).violations) ADD_FAILURE() << violation.what;
  EXPECT_TRUE(story.HasSettled());
}

TEST(Verdict, CountsExcusedAnomaliesToo) {
  Story story = OneConsumed().Take(kSecond, 0).Consume(kSecond, 0).Send(2).Begin().LosePower(1);
  const Counts counts = story.Judge().counts;
  EXPECT_EQ(counts.sent, 4);
  EXPECT_EQ(counts.acked, 3);
  EXPECT_EQ(counts.consumed, 1);
  EXPECT_EQ(counts.duplicated, 1);
  EXPECT_EQ(counts.lost, 2);
}

TEST(Verdict, UnderRequireNamesTheMessageAndTheFaultBehindIt) {
  const Verdict verdict = Story().Send(2).Wait(200ms).LosePower(0).Judge({kNoLoss});
  ASSERT_FALSE(verdict.violations.empty());
  const Violation& first = verdict.violations.front();
  EXPECT_EQ(first.invariant, kNoLoss);
  EXPECT_EQ(first.count, 2);
  EXPECT_THAT(first.what, HasSubstr("message 0 from shop-0"));
  EXPECT_THAT(first.cause, HasSubstr("broker-a-0 lost power"));
  EXPECT_THAT(first.cause, HasSubstr("unflushed-tail"));
}

}  // namespace
}  // namespace hotfire::model
