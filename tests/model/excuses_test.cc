// For each excuse, a history just inside its fact and its bound, and a twin just outside.
#include <gtest/gtest.h>

#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using enum Invariant;
using enum Send::Outcome;
using namespace std::chrono_literals;
using By = Lookup::By;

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

TEST(BitFlip, CoversOnlyWhatWasReadFromThatReplicaAfterIt) {
  const Story story = Story().Send().Replicate();
  const auto says = [](Story from, Who broker) {
    return from.Take(kFirst, 0, broker)
        .ReceiveGarbled(kFirst, 0)
        .Wait(1s)
        .FlipBit(kMaster, 0)
        .Says(kNoPhantoms);
  };
  EXPECT_EQ(says(Story(story).FlipBit(kSlave, 0), kSlave), "bit-flip");
  EXPECT_EQ(says(Story(story).FlipBit(kSlave, 0), kMaster), kViolated);
}

TEST(TornRecord, NeverCoversADeliveredBodyThatHasAChecksum) {
  const Story story = Story().Send().LosePowerAndTear(0).Take(kFirst, 0);
  EXPECT_EQ(Story(story).Receive(kFirst, 0, kNone).Says(kNoPhantoms), "torn-record");
  EXPECT_EQ(Story(story).ReceiveGarbled(kFirst, 0).Says(kNoPhantoms), kViolated);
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

TEST(Rebalance, NeedsALastCommitFromAMemberThatNoFaultHindered) {
  const auto says = [](Story story) {
    return story.Take(kSecond, 0).Consume(kSecond, 0).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(OneReceived().Commit(kFirst, 0).Finish(kFirst, 0)), "rebalance");
  EXPECT_EQ(says(OneConsumed().Kill(kFirst)), "rebalance");
  EXPECT_EQ(says(OneConsumed().Kill(kSecond)), kViolated);
}

TEST(StaleOwner, EndsWithTheHandover) {
  const Story story = Story().Send().Take(kFirst, 0).Take(kSecond, 0).Consume(kSecond, 0);
  const auto says = [](Story late) { return late.Consume(kFirst, 0).Says(kNoDuplicates); };
  EXPECT_EQ(says(Story(story).Wait(kHandover).Pull(kSecond)), "stale-owner");
  EXPECT_EQ(says(Story(story).Wait(kHandover + kTick).Pull(kSecond)), kViolated);
  // The newer gave the queue back in time, and the older got to the message only later.
  EXPECT_EQ(says(Story(story).Wait(kHandover).Pull(kSecond).Wait(1min)), "stale-owner");
}

TEST(StaleOwner, AfterAFaultEndsWhenMemberListsHaveConverged) {
  Story story = Story().Send().Take(kFirst, 0).Take(kSecond, 0).Consume(kSecond, 0);
  story.Commit(kSecond, 1).Isolate(kFirst, 1h).Wait(kConvergence);
  const auto says = [](Story late) {
    return late.Commit(kFirst, 0).Pull(kSecond).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(story), "stale-owner");
  EXPECT_EQ(says(Story(story).Wait(kTick)), kViolated);
}

TEST(StaleOwner, MayCommitLongAfterANewerOneHasLeftInTime) {
  const auto says = [](Duration held) {
    Story story = Story().Send().Take(kFirst, 0).Take(kSecond, 0).Consume(kSecond, 0);
    return story.Wait(held).Commit(kSecond, 1).Wait(1h).Commit(kFirst, 0).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(kHandover), "stale-owner");
  EXPECT_EQ(says(kHandover + kTick), kViolated);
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

TEST(UnsavedOffsets, OfABroadcastingMemberEndWhenItsOwnSaveIsDue) {
  const auto says = [](Duration idle) {
    Story story =
        OneReceived({.broadcasting = true}).Finish(kFirst, 0).Wait(idle).Pull(kFirst).Kill(kFirst);
    return story.Take(kFirst, 0).Consume(kFirst, 0).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(kCommit), "unsaved-offsets");
  EXPECT_EQ(says(kCommit + kTick), kViolated);
}

Story RouteLacksMaster(Story story) {
  return story.Edit([](History& history) { history.directions = {{.masters = {kNone}}}; });
}

TEST(UnsyncedOffsets, NeedACauseToAskTheSlave) {
  const auto says = [](Story story) {
    return story.Take(kSecond, 0, kSlave).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(RouteLacksMaster(OneCommitted())), "unsynced-offsets");
  EXPECT_EQ(says(OneCommitted().Kill(kMaster)), "unsynced-offsets");
  EXPECT_EQ(says(OneCommitted().Kill(kFirst)), kViolated);
}

TEST(UnsyncedOffsets, EndWhenTheSlaveIsDueToCopyThem) {
  const Story story = RouteLacksMaster(OneCommitted()).Wait(kCopyOffsets);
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

TEST(Cleanup, NeedsGroundsAndCoversOnlyTheFileThatWent) {
  const Story story = Story().Send(5).Take(kFirst, 0);
  const auto cleaned_at = [&](int32_t used) { return Story(story).Fill(used).Delete(0); };
  EXPECT_EQ(cleaned_at(kForceMark + 1).Consume(kFirst, 4).Says(kNoLoss), "cleanup");
  EXPECT_EQ(cleaned_at(kForceMark).Consume(kFirst, 4).Says(kNoLoss), kViolated);
  EXPECT_EQ(cleaned_at(kForceMark + 1).Says(kNoLoss), kViolated);
}

TEST(Cleanup, CoversASlaveWhoseLogEndsBeforeItsMasterBegins) {
  const auto says = [](int replicated) {
    Story story = Story().Send(replicated).Replicate().Send(5 - replicated).Take(kFirst, 0);
    story.Fill(kForceMark + 1).Delete(0).Heal().Probe(true).Consume(kFirst, 4).Commit(kFirst, 5);
    return story.Says(kProgress);
  };
  EXPECT_EQ(says(3), "cleanup");
  EXPECT_EQ(says(4), kViolated);
}

TEST(DiskFull, NeedsADiskThatPassedTheThirdMarkAndStaysOverTheSecond) {
  const auto says = [](int32_t peak, int32_t last) {
    return Story().Fill(peak).Wait(1min).Fill(last).Heal().Says(kProgress);
  };
  EXPECT_EQ(says(kRefuseMark + 1, kForceMark + 1), "disk-full");
  EXPECT_EQ(says(kRefuseMark, kForceMark + 1), kViolated);
  EXPECT_EQ(says(kRefuseMark + 1, kForceMark), kViolated);
}

TEST(DiskFull, NeedsCleanupToHaveTakenAllThatItMay) {
  const auto full = [](bool forces) {
    return Story({.forces_cleanup = forces}).Send(5).Replicate().Fill(kRefuseMark + 1).Heal();
  };
  EXPECT_EQ(full(true).Says(kProgress), kViolated);
  EXPECT_EQ(full(true).Delete(0).Says(kProgress), "disk-full");
  EXPECT_EQ(full(false).Says(kProgress), "disk-full");
}

TEST(MixedSubscriptions, CoverALossOnlyIfSomeMemberExcludesThatMessage) {
  EXPECT_EQ(Story().Send().Exclude(kFirst, 0).Says(kNoLoss), "mixed-subscriptions");
  EXPECT_EQ(Story().Send().Exclude(kFirst, 1).Says(kNoLoss), kViolated);
  EXPECT_EQ(Story().Send().Exclude(kFirst, 0).Exclude(kSecond, 0).Says(kNoLoss), kHolds);
}

TEST(MixedSubscriptions, CoverADeliveryOnlyIfSomeMemberTakesThatMessage) {
  EXPECT_EQ(OneConsumed().Exclude(kFirst, 0).Says(kNoPhantoms), "mixed-subscriptions");
  EXPECT_EQ(OneConsumed().Exclude(kFirst, 0).Exclude(kSecond, 0).Says(kNoPhantoms), kViolated);
}

TEST(MixedSubscriptions, CoverOrderOnlyIfSomeMemberExcludesTheEarlierMessage) {
  Story story = Keyed(Keyed(Story({}, {.orderly = true}), 7), 7).Take(kFirst, 0);
  story.Consume(kFirst, 1).Wait(1s).Take(kSecond, 0).Consume(kSecond, 0);
  EXPECT_EQ(Story(story).Exclude(kFirst, 0).Says(kOrder), "mixed-subscriptions");
  EXPECT_EQ(Story(story).Exclude(kSecond, 1).Says(kOrder), kViolated);
}

TEST(BroadcastDrop, NeedsAFailureThatTheMemberDoesNotRetry) {
  EXPECT_EQ(OneFailed({.broadcasting = true}).Says(kNoLoss), "broadcast-drop");
  EXPECT_EQ(OneReceived({.broadcasting = true}).Says(kNoLoss), kViolated);
  EXPECT_EQ(OneFailed().Says(kNoLoss), kViolated);
  EXPECT_EQ(OneFailed({.broadcasting = true, .orderly = true}).Wait(1h).Says(kNoLoss), kViolated);
}

TEST(TopicShrunk, CoversOnlyTheQueuesThatWent) {
  const auto resized = [](Where where, int32_t queues) {
    return Healed(Story().Begin().Put(where).Ack().Resize(queues));
  };
  for (const Invariant invariant : {kNoLoss, kProgress}) {
    EXPECT_EQ(resized(kMoreOrders, 1).Says(invariant), "topic-shrunk");
    EXPECT_EQ(resized(kMoreOrders, 2).Says(invariant), kViolated);
    EXPECT_EQ(resized(kOrders, 1).Says(invariant), kViolated);
  }
}

TEST(TopicShrunk, EndsOnceTheQueueIsBack) {
  const Story story = Story().Begin().Put(kMoreOrders).Ack().Resize(1).Wait(1s).Resize(2);
  EXPECT_EQ(Healed(story).Says(kProgress), "topic-shrunk");
  EXPECT_EQ(Healed(Story(story).Wait(kHandover)).Says(kProgress), kViolated);
}

TEST(Reset, CoversARewindToItsTimeAndOneMessageMore) {
  Story story = Story().Send(2).Wait(1min).Send().Take(kFirst, 0);
  story.Consume(kFirst, 0).Consume(kFirst, 1).Consume(kFirst, 2).Commit(kFirst, 3).Wait(1s);
  const auto again_from = [](Story story, int64_t offset) {
    return story.Take(kSecond, offset).Consume(kSecond, offset);
  };
  for (const Invariant invariant : {kMonotonicCommits, kNoDuplicates}) {
    EXPECT_EQ(again_from(Story(story).Reset(30s), 1).Says(invariant), "reset");
    EXPECT_EQ(again_from(Story(story).Reset(30s), 0).Says(invariant), kViolated);
    EXPECT_EQ(again_from(story, 1).Wait(kTick).Reset(30s).Says(invariant), kViolated);
  }
}

TEST(Reset, CoversASkipOnlyUpToItsTime) {
  const Story story = Story().Send().Wait(1min).Send().Wait(1s).Reset(30s);
  EXPECT_EQ(Story(story).Take(kFirst, 1).Consume(kFirst, 1).Says(kNoLoss), "reset");
  EXPECT_EQ(Story(story).Take(kFirst, 2).Says(kNoLoss), kViolated);
}

// The master releases the message once more, and the group consumes both copies.
std::string SaysOfSecondCopy(Story story) {
  return story.Store().Take(kFirst, 0).Consume(kFirst, 0).Consume(kFirst, 1).Says(kNoDuplicates);
}

TEST(UnsavedDelays, EndWhenTheSaveIsDue) {
  for (auto [story, bound] :
       {std::pair(OneLevelDelayed(), kSaveDelays), std::pair(OneTimed(1min), kSaveTimers)}) {
    story.Wait(1min).Store().Wait(bound);
    EXPECT_EQ(SaysOfSecondCopy(Story(story).Kill(kMaster)), "unsaved-delays");
    EXPECT_EQ(SaysOfSecondCopy(story.Wait(kTick).Kill(kMaster)), kViolated);
  }
}

TEST(UnsavedDelays, NeedACrashOfThatMaster) {
  const Story story = OneLevelDelayed().Wait(1min).Store();
  EXPECT_EQ(SaysOfSecondCopy(Story(story).Stop(kMaster)), kViolated);
  EXPECT_EQ(SaysOfSecondCopy(Story(story).Kill(kSlave)), kViolated);
}

TEST(RepeatedCommit, NeedsACommitForEachCopy) {
  const Story story = OneHalf().SendCommit().Store().Kill(kMaster);
  EXPECT_EQ(SaysOfSecondCopy(Story(story).SendCommit()), "repeated-commit");
  EXPECT_EQ(SaysOfSecondCopy(story), kViolated);
}

TEST(RepeatedCommit, AfterALateCheckNeedsAFault) {
  const auto says = [](Story story) {
    return SaysOfSecondCopy(story.Wait(1h).Put(kHalves).SendCommit());
  };
  const Story story = OneHalf().SendCommit().Store();
  EXPECT_EQ(says(Story(story).Kill(kMaster)), "repeated-commit");
  EXPECT_EQ(says(story), kViolated);
}

TEST(CheckLimit, NeedsEveryCheckOrTheAgeOfExpiry) {
  const auto says = [](int checks, Duration idle) {
    Story story = OneHalf().Decide(kCommitted);
    while (checks-- > 0) story.Wait(kCheckInterval).Put(kHalves);
    return story.Wait(idle).Put(kAbandoned).Says(kTransactionsResolve);
  };
  EXPECT_EQ(says(kMostChecks, kCheckInterval), "check-limit");
  EXPECT_EQ(says(kMostChecks - 1, kCheckInterval), kViolated);
  EXPECT_EQ(says(0, kReserved), "check-limit");
  EXPECT_EQ(says(0, kReserved - 1s), kViolated);
}

TEST(HalfReused, NeedsAnExcusedLossOfTheHalfAtThatOffset) {
  const auto says = [](const Story& story) {
    return OneHalf(story).Store().Says(kTransactionIsolation);
  };
  EXPECT_EQ(says(OneHalf().LosePower(0)), "half-reused");
  EXPECT_EQ(says(OneHalf().Wait(kFlush + kTick).LosePower(0)), kViolated);
  EXPECT_EQ(says(OneHalf().Send().LosePower(1)), kViolated);
}

// The second member consumes the message from the retry queue.
Story Retried(Story story) {
  story.Put(kLevel3, 1).Wait(kThirdLevel).Put(kRetries, 1);
  return story.TakeQueue(kSecond, kRetries).Consume(kSecond, 0);
}

TEST(ConsumeTimeout, NeedsAListenerThatRanThatLong) {
  const auto says = [](Duration took) {
    Story story = OneReceived({.consume_timeout = 15min});
    return Retried(story.Wait(took).Finish(kFirst, 0)).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(15min), "consume-timeout");
  EXPECT_EQ(says(15min - kTick), kViolated);
}

TEST(ConsumeTimeout, RunsOnInAPauseThatStrikesAsTheListenerReturns) {
  const auto says = [](Duration gap) {
    Story story = OneReceived({.consume_timeout = 1min}).Finish(kFirst, 0).Wait(gap);
    return Retried(story.Pause(kFirst, 1min)).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(50ms), "consume-timeout");
  EXPECT_EQ(says(50ms + kTick), kViolated);
}

TEST(FailedSendBack, NeedsAHandBackInDoubt) {
  for (const Invariant invariant : {kNoDuplicates, kBoundedRetries}) {
    EXPECT_EQ(Retried(OneFailed().LoseHandBack().Consume(kFirst, 0)).Says(invariant),
              "failed-send-back");
    EXPECT_EQ(Retried(OneFailed().Consume(kFirst, 0)).Says(invariant), kViolated);
  }
}

TEST(FailedSendBack, AfterAFaultEndsWhenRoutesHaveConverged) {
  const auto says = [](Duration quiet) {
    Story story = OneReceived().Isolate(kMaster, 1min).Wait(quiet).Fail(kFirst, 0);
    return story.Wait(5s).Consume(kFirst, 0).Says(kBoundedRetries);
  };
  EXPECT_EQ(says(kConvergence), "failed-send-back");
  EXPECT_EQ(says(kConvergence + kTick), kViolated);
}

TEST(FailedSendBack, LetsTheConsumeTimeoutRunOn) {
  const auto says = [](Duration waited) {
    Story story = OneFailed({.consume_timeout = 1min}).LoseHandBack();
    return story.Wait(waited).Put(kLevel3, 2).Says(kBoundedRetries);
  };
  EXPECT_EQ(says(1min), kHolds);
  EXPECT_EQ(says(59s), kViolated);
}

// The second message of a key goes to this queue, and is consumed first.
std::string SaysOfOvertaking(Story story, Where second) {
  story = Keyed(story, 7, second).TakeQueue(kSecond, second);
  story.Consume(kSecond, second == kOrders ? 1 : 0).Wait(1s);
  return story.Take(kFirst, 0).Consume(kFirst, 0).Says(kOrder);
}

TEST(QueuesChanged, NeedsRoutesWithDifferentQueues) {
  const Story story = Keyed(Story({}, {.orderly = true}).ReadRoute(2), 7).Kill(kNameserver);
  EXPECT_EQ(SaysOfOvertaking(Story(story).ReadRoute(3), kMoreOrders), "queues-changed");
  EXPECT_EQ(SaysOfOvertaking(Story(story).ReadRoute(2), kMoreOrders), kViolated);
  EXPECT_EQ(SaysOfOvertaking(Story(story).ReadRoute(3).ReadRoute(2), kMoreOrders), kViolated);
  EXPECT_EQ(SaysOfOvertaking(Story(story).ReadRoute(1), kMoreOrders), kViolated);
  EXPECT_EQ(SaysOfOvertaking(Story(story).ReadRoute(3), kOrders), kViolated);
  EXPECT_EQ(Keyed(Story(story).ReadRoute(3), 7, kMoreOrders).Says(kOrder), kHolds);
  EXPECT_EQ(Keyed(story, 7, kMoreOrders).Says(kOrder), kViolated);
}

// The second member takes the queue and consumes while the first is still at work.
std::string SaysOfOverlap(Story story) {
  return story.Take(kSecond, 0).Consume(kSecond, 0).Wait(1s).Finish(kFirst, 0).Says(kOrder);
}

TEST(LockExpired, NeedsALongCallOrAFault) {
  const Story story = OneReceived({.orderly = true});
  EXPECT_EQ(SaysOfOverlap(Story(story).Wait(1min)), "lock-expired");
  EXPECT_EQ(SaysOfOverlap(Story(story).Wait(30s - kTick)), kViolated);
  EXPECT_EQ(SaysOfOverlap(Story(story).Kill(kMaster)), "lock-expired");
  EXPECT_EQ(SaysOfOverlap(Story(story).Pause(kFirst, 1s)), "lock-expired");
  EXPECT_EQ(SaysOfOverlap(Story(story).Kill(kProducer)), kViolated);
  EXPECT_EQ(SaysOfOverlap(Story(story).Isolate(kFirst, 1s)), kViolated);
}

TEST(ClockStep, NeedsAnEarlierStepOnThatMaster) {
  const Story story = OneTimed(1min);
  EXPECT_EQ(Story(story).StepClock(kMaster).Store().Says(kNotEarly), "clock-step");
  EXPECT_EQ(Story(story).StepClock(kSlave).Store().Says(kNotEarly), kViolated);
  EXPECT_EQ(Story(story).Store().Wait(kTick).StepClock(kMaster).Says(kNotEarly), kViolated);
}

TEST(ClockStep, CoversALookupByTime) {
  const auto says = [](Who stepped) {
    return Story()
        .Send()
        .StepClock(stepped)
        .Send()
        .Wait(1s)
        .LookUp(By::kTime, 0, {1})
        .Says(kLookups);
  };
  EXPECT_EQ(says(kMaster), "clock-step");
  EXPECT_EQ(says(kSlave), kViolated);
}

TEST(EqualClientIds, CoverTwoMembersOnOneQueueAndNoneOnAnother) {
  for (const bool equal : {true, false}) {
    const std::string expected = equal ? "equal-client-ids" : kViolated;
    Story story = Story({}, {.orderly = true, .has_equal_ids = equal}).Send();
    EXPECT_EQ(Healed(story).Says(kProgress), expected);
    story.Take(kFirst, 0);
    EXPECT_EQ(SaysOfOverlap(Story(story).Receive(kFirst, 0).Wait(1s)), expected);
    story.Take(kSecond, 0).Consume(kSecond, 0).Wait(1h).Pull(kSecond).Consume(kFirst, 0);
    EXPECT_EQ(story.Says(kNoDuplicates), expected);
  }
}

TEST(EqualClientIds, DoNotCoverOneMemberThatRepeatsItself) {
  Story story = OneReceived({.has_equal_ids = true}).Finish(kFirst, 0);
  EXPECT_EQ(story.Consume(kFirst, 0).Says(kNoDuplicates), kViolated);
}

TEST(OrderlyPoison, NeedsAnOrderlyMemberWithNoLimitThatStillTries) {
  const Duration recent = kConvergence - kEpilogue;
  for (const Invariant invariant : {kNoLoss, kProgress}) {
    const auto says = [&](Habits habits, Duration idle) {
      return Healed(OneFailed(habits)).Wait(idle).Says(invariant);
    };
    EXPECT_EQ(says({.orderly = true}, recent), "orderly-poison");
    EXPECT_EQ(says({.orderly = true}, recent + kTick), kViolated);
    EXPECT_EQ(says({.orderly = true, .max_retries = 3}, recent), kViolated);
    EXPECT_EQ(says({}, recent), kViolated);
  }
}

}  // namespace
}  // namespace hotfire::model
