// For each invariant, a history that breaks it and a near twin that does not. Then the verdict,
// the happens-before graph and the page that states it all.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include <fstream>

#include "hotfire/model/happens_before.h"
#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using enum Invariant;
using enum Send::Outcome;
using namespace std::chrono_literals;
using By = Lookup::By;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// What the model allows for a broker's whole milliseconds, and for a cleanup pass.
constexpr Duration kRounding = 5ms;
constexpr Duration kPass = 2s;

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

TEST(NoLoss, ADeadLetterIsNotLostButAWaitingRetryIs) {
  const Story story = OneFailed({.max_retries = 0});
  EXPECT_EQ(Story(story).Put(kDeadLetters, 1).Says(kNoLoss), kHolds);
  EXPECT_EQ(Story(story).Put(kLevel3, 1).Says(kNoLoss), kViolated);
}

TEST(NoLoss, ATransactionIsPromisedOnceItIsCommitted) {
  EXPECT_EQ(OneHalf().Says(kNoLoss), kHolds);
  EXPECT_EQ(OneHalf().SendCommit().Says(kNoLoss), kViolated);
}

TEST(SafeCommits, AFailedMessageIsFinishedOnceABrokerHasTakenItBack) {
  EXPECT_EQ(OneFailed().Put(kLevel3, 1).Commit(kFirst, 1).Says(kSafeCommits), kHolds);
  EXPECT_EQ(OneFailed().LoseHandBack().Commit(kFirst, 1).Says(kSafeCommits), kViolated);
}

TEST(Order, BindsOneKeyInAnOrderlyGroup) {
  const auto says = [](bool orderly, uint32_t second_key, int64_t first_consumed) {
    Story story = Keyed(Keyed(Story({}, {.orderly = orderly}), 7), second_key).Take(kFirst, 0);
    story.Consume(kFirst, first_consumed).Wait(1s).Consume(kFirst, 1 - first_consumed);
    return story.Says(kOrder);
  };
  EXPECT_EQ(says(true, 7, 1), kViolated);
  EXPECT_EQ(says(true, 7, 0), kHolds);
  EXPECT_EQ(says(true, 8, 1), kHolds);
  EXPECT_EQ(says(false, 7, 1), kHolds);
}

TEST(Order, AQueueHasOneListenerAtATime) {
  const Story story = OneReceived({.orderly = true}).Send().Wait(1s);
  EXPECT_EQ(Story(story).Finish(kFirst, 0).Consume(kFirst, 1).Says(kOrder), kHolds);
  EXPECT_EQ(Story(story).Consume(kFirst, 1).Wait(kTick).Finish(kFirst, 0).Says(kOrder), kViolated);
}

TEST(TransactionsResolve, ALocalCommitReachesTheTopic) {
  EXPECT_EQ(OneHalf().Decide(kCommitted).Says(kTransactionsResolve), kViolated);
  EXPECT_EQ(OneHalf().Decide(kCommitted).SendCommit().Store().Says(kTransactionsResolve), kHolds);
  EXPECT_EQ(OneHalf().Decide(kRolledBack).Says(kTransactionsResolve), kHolds);
}

TEST(TransactionIsolation, TheCommitComesFirst) {
  EXPECT_EQ(OneHalf().SendCommit().Store().Says(kTransactionIsolation), kHolds);
  EXPECT_EQ(OneHalf().Store().Wait(kTick).SendCommit().Says(kTransactionIsolation), kViolated);
  EXPECT_EQ(OneHalf().Decide(kRolledBack).Store().Says(kTransactionIsolation), kViolated);
}

TEST(NotEarly, ALevelWaitsItsWholeDelay) {
  const Duration least = kThirdLevel - kRounding;
  EXPECT_EQ(OneLevelDelayed().Wait(least).Store().Says(kNotEarly), kHolds);
  EXPECT_EQ(OneLevelDelayed().Wait(least - kTick).Store().Says(kNotEarly), kViolated);
}

TEST(NotEarly, ATimerMayBeEarlyByItsPrecision) {
  const Duration least = 1min - kTimerPrecision - kRounding;
  EXPECT_EQ(OneTimed(1min).Wait(least).Store().Says(kNotEarly), kHolds);
  EXPECT_EQ(OneTimed(1min).Wait(least - kTick).Store().Says(kNotEarly), kViolated);
}

TEST(BoundedRetries, ARetryFollowsAFailure) {
  EXPECT_EQ(OneFailed().Put(kLevel3, 1).Says(kBoundedRetries), kHolds);
  EXPECT_EQ(OneConsumed().Put(kLevel3, 1).Says(kBoundedRetries), kViolated);
}

TEST(BoundedRetries, EachRetryNeedsAFailureOfItsOwn) {
  EXPECT_EQ(OneFailed().Put(kLevel3, 1).Put(kLevel3, 1).Says(kBoundedRetries), kViolated);
  EXPECT_EQ(OneFailed().LoseHandBack().Put(kLevel3, 1).Put(kLevel3, 1).Says(kBoundedRetries),
            kHolds);
}

TEST(BoundedRetries, ACallThatWasHandedBackMakesNoRetryAsItFails) {
  const auto says = [](Duration gap) {
    Story story = OneReceived({.consume_timeout = 1min}).Wait(1min).Put(kLevel3, 1);
    return story.Wait(gap).Fail(kFirst, 0).Put(kLevel3, 1).Says(kBoundedRetries);
  };
  EXPECT_EQ(says(3s), kHolds);  // The first request may still be out.
  EXPECT_EQ(says(3s + kTick), kViolated);
}

TEST(BoundedRetries, ARetryWaitsAtItsLevel) {
  EXPECT_EQ(OneFailed().Put(kLevel4, 1).Says(kBoundedRetries), kViolated);
  const auto back_after = [](Duration time) {
    return OneFailed().Put(kLevel3, 1).Wait(time).Put(kRetries, 1).Says(kBoundedRetries);
  };
  EXPECT_EQ(back_after(kThirdLevel - kRounding), kHolds);
  EXPECT_EQ(back_after(kThirdLevel - kRounding - kTick), kViolated);
}

TEST(BoundedRetries, TheLimitDividesRetriesFromDeadLetters) {
  const auto says = [](int32_t limit, Where where) {
    Story story = OneFailed({.max_retries = limit}).Put(kLevel3, 1).Wait(1min).Put(kRetries, 1);
    story.TakeQueue(kFirst, kRetries).Receive(kFirst, 0).Fail(kFirst, 0);
    return story.Put(where, 2).Says(kBoundedRetries);
  };
  EXPECT_EQ(says(2, kLevel4), kHolds);
  EXPECT_EQ(says(1, kLevel4), kViolated);
  EXPECT_EQ(says(1, kDeadLetters), kHolds);
  EXPECT_EQ(says(2, kDeadLetters), kViolated);
}

TEST(BoundedRetries, AnOrderlyGroupMakesOnlyDeadLetters) {
  const Story story =
      OneFailed({.orderly = true, .max_retries = 1}).Receive(kFirst, 0).Fail(kFirst, 0);
  EXPECT_EQ(Story(story).Put(kDeadLetters, 2).Says(kBoundedRetries), kHolds);
  EXPECT_EQ(Story(story).Put(kLevel3, 1).Says(kBoundedRetries), kViolated);
}

TEST(BoundedRetries, OnlyAnOrderlyMemberRetriesInPlaceAndUpToItsLimit) {
  EXPECT_EQ(OneFailed().Consume(kFirst, 0).Says(kBoundedRetries), kViolated);
  Story story = OneFailed({.orderly = true, .max_retries = 1}).Receive(kFirst, 0).Fail(kFirst, 0);
  EXPECT_EQ(story.Says(kBoundedRetries), kHolds);
  EXPECT_EQ(story.Consume(kFirst, 0).Says(kBoundedRetries), kViolated);
}

TEST(Retention, AFileExpiresByAge) {
  const Story story = Story().Send(5).Wait(kDeleteHour * 1h);
  EXPECT_EQ(Story(story).Delete(0, kReserved - kPass).Says(kRetention), kHolds);
  EXPECT_EQ(Story(story).Delete(0, kReserved - kPass - kTick).Says(kRetention), kViolated);
}

TEST(Retention, AnExpiredFileWaitsForItsHourOrTheFirstMark) {
  const Story story = Story().Send(5).Wait(kDeleteHour * 1h + 90min);
  EXPECT_EQ(Story(story).Fill(kExpireMark + 1).Delete(0, kReserved).Says(kRetention), kHolds);
  EXPECT_EQ(Story(story).Fill(kExpireMark).Delete(0, kReserved).Says(kRetention), kViolated);
}

TEST(Retention, AFreshFileGoesOnlyByForceOverTheSecondMark) {
  const auto says = [](bool forces, int32_t used) {
    return Story({.forces_cleanup = forces}).Send(5).Fill(used).Delete(0).Says(kRetention);
  };
  EXPECT_EQ(says(true, kForceMark + 1), kHolds);
  EXPECT_EQ(says(true, kForceMark), kViolated);
  EXPECT_EQ(says(false, kForceMark + 1), kViolated);
}

TEST(Retention, TheOldestFileGoesFirst) {
  const Story story = Story().Send(9).Fill(kForceMark + 1);
  EXPECT_EQ(Story(story).Delete(0).Delete(1).Says(kRetention), kHolds);
  EXPECT_EQ(Story(story).Delete(1).Delete(0).Says(kRetention), kViolated);
}

TEST(Retention, PutsStopWithinAPassOfTheThirdMark) {
  const auto says = [](int32_t used, Duration time) {
    return Story().Fill(used).Wait(time).Send().Says(kRetention);
  };
  EXPECT_EQ(says(kRefuseMark + 1, kCleanInterval + kPass), kHolds);
  EXPECT_EQ(says(kRefuseMark + 1, kCleanInterval + kPass + kTick), kViolated);
  EXPECT_EQ(says(kRefuseMark, 1h), kHolds);
}

TEST(Retention, ASlowDiskPutsTheRefusalOffByTwoCalls) {
  const auto says = [](Duration before_send, Duration before_put) {
    Story story = Story().Send().SlowDisk(4s).Fill(kRefuseMark + 1).Wait(before_send);
    return story.Begin().Wait(before_put).Store().Says(kRetention);
  };
  EXPECT_EQ(says(kCleanInterval + kPass + 8s, 1h), kHolds);
  EXPECT_EQ(says(kCleanInterval + kPass + 8s + kTick, 0s), kViolated);
  // Nothing shows how long it took to recover.
  EXPECT_EQ(Story()
                .Send()
                .SlowDisk(4s)
                .Fill(kRefuseMark + 1)
                .Kill(kMaster)
                .Wait(1h)
                .Send()
                .Says(kRetention),
            kHolds);
}

TEST(FaultsLeft, TheQueuesOfAnUndisturbedReplicaAreCompared) {
  const Story story = Story().Send(2).Replicate().HealNothing();
  EXPECT_EQ(Story(story).Misindex(kMaster, 1).Says(kDenseOffsets), kViolated);
  EXPECT_EQ(Story(story).Misindex(kMaster, 1).SlowDisk(1s).Says(kDenseOffsets), kHolds);
  EXPECT_EQ(Story(story).Misindex(kSlave, 1).Says(kReplicasAgree), kViolated);
}

TEST(Retention, AScanAppendsAHalfAgainAtMostOnce) {
  const auto says = [](Duration time) {
    return OneHalf().Put(kHalves).Wait(time).Put(kHalves).Says(kRetention);
  };
  EXPECT_EQ(says(kCheckInterval), kHolds);
  EXPECT_EQ(says(kCheckInterval - kTick), kViolated);
}

TEST(Progress, AnEmptySlaveHasNothingToCopyFromAFullMastersEmptyFile) {
  const auto says = [](bool ends_its_file) {
    Story story = Story({.forces_cleanup = false}).Heal().Probe(true).Probe(false);
    if (ends_its_file) story.Edit([](History& history) { history.appends.back().queue = kNone; });
    return story.Fill(kRefuseMark + 1).Says(kProgress);
  };
  EXPECT_EQ(says(true), "disk-full");
  EXPECT_EQ(says(false), kViolated);
}

TEST(Lookups, AreNotAskedOfAMasterThatIsLeftBroken) {
  const Story story = Story().Send().Wait(1s).LookUp(By::kId, 0, {});
  EXPECT_EQ(Story(story).LeaveBroken(kMaster).Says(kLookups), kHolds);
  EXPECT_EQ(Story(story).LeaveBroken(kSlave).Says(kLookups), kViolated);
}

TEST(Lookups, AKeyFindsAtMost64Copies) {
  const auto says = [](size_t found) {
    Story story = Story().Begin();
    for (int copy = 0; copy < 70; ++copy) story.Store();
    std::vector<int64_t> records(found);
    std::iota(records.begin(), records.end(), 0);
    return story.Wait(1s).LookUp(By::kKey, 0, records).Says(kLookups);
  };
  EXPECT_EQ(says(64), kHolds);
  EXPECT_EQ(says(63), kViolated);
}

TEST(Lookups, AWrongAnswerToAnErrandHasNoExcuse) {
  Story story = Story().Send().WipeDisk();
  EXPECT_EQ(story.Says(kLookups), kHolds);
  story.Edit([](History& history) { history.wrong_answers.push_back({.what = "a wrong answer"}); });
  EXPECT_EQ(story.Says(kLookups), kViolated);
}

TEST(SendBack, MayTakeTheRecordThatNowLiesAtALostOnesLogOffset) {
  // The group is given a retry of the latest message, which is another topic's.
  const auto retried = [](Story story) {
    story.Edit([](History& history) {
      history.sends.back().topic = 1;
      history.topics.emplace_back("others");
    });
    return story.Wait(1s).Put(kRetries, 1).TakeQueue(kSecond, kRetries).Consume(kSecond, 0);
  };
  const Story lost = OneFailed().Wait(1s).WipeDisk();
  for (const Invariant invariant : {kNoPhantoms, kBoundedRetries}) {
    EXPECT_EQ(retried(Story(lost).Send()).Says(invariant), "wiped-disk");
    EXPECT_EQ(retried(Story(lost).Send(2)).Says(invariant), kViolated);
  }
}

TEST(Lookups, AnIdFindsItsOneRecord) {
  const Story story = Story().Begin().Store().Retry().Store().Wait(1s);
  EXPECT_EQ(Story(story).LookUp(By::kId, 1, {1}).Says(kLookups), kHolds);
  EXPECT_EQ(Story(story).LookUp(By::kId, 1, {0}).Says(kLookups), kViolated);
  EXPECT_EQ(Story(story).LookUp(By::kId, 1, {}).Says(kLookups), kViolated);
}

TEST(Lookups, AKeyFindsEachCopyOnce) {
  const Story story = Story().Begin().Store().Retry().Store().Send().Wait(1s);
  EXPECT_EQ(Story(story).LookUp(By::kKey, 0, {1, 0}).Says(kLookups), kHolds);
  EXPECT_EQ(Story(story).LookUp(By::kKey, 0, {0}).Says(kLookups), kViolated);
  EXPECT_EQ(Story(story).LookUp(By::kKey, 0, {0, 1, 1}).Says(kLookups), kViolated);
  EXPECT_EQ(Story(story).LookUp(By::kKey, 0, {0, 1, 2}).Says(kLookups), kViolated);
}

TEST(Lookups, ATimeFindsTheFirstRecordThatIsNoOlder) {
  const Story story = Story().Send().Wait(1s).Send(2).Wait(1s);
  EXPECT_EQ(Story(story).LookUp(By::kTime, 2, {1}).Says(kLookups), kHolds);
  EXPECT_EQ(Story(story).LookUp(By::kTime, 2, {0}).Says(kLookups), kViolated);
  EXPECT_EQ(Story(story).LookUp(By::kTime, 2, {2}).Says(kLookups), kViolated);
}

TEST(Lookups, WhatCleanupTookIsGone) {
  const Story story = Story().Send(5).Fill(kForceMark + 1).Delete(0).Wait(1s);
  EXPECT_EQ(Story(story).LookUp(By::kId, 0, {}).LookUp(By::kTime, 0, {4}).Says(kLookups), kHolds);
  EXPECT_EQ(Story(story).LookUp(By::kId, 0, {0}).Says(kLookups), kViolated);
  EXPECT_EQ(Story(story).LookUp(By::kTime, 0, {0}).Says(kLookups), kViolated);
}

TEST(Lookups, UnlessItsFileHasComeBackWithACrash) {
  const Story story = Story().Send(5).Fill(kForceMark + 1).Delete(0).Wait(1s);
  EXPECT_EQ(Story(story).Kill(kMaster).Undelete(0).LookUp(By::kId, 0, {0}).Says(kLookups), kHolds);
  EXPECT_EQ(Story(story).Kill(kMaster).LookUp(By::kId, 0, {0}).Says(kLookups), kViolated);
  EXPECT_EQ(Story(story).Undelete(0).LookUp(By::kId, 0, {0}).Says(kLookups), kViolated);
}

TEST(RoutesConverge, ANameserverNamesTheMaster) {
  EXPECT_EQ(Story().Heal().AskForRoute(true).Says(kRoutesConverge), kHolds);
  EXPECT_EQ(Story().Heal().AskForRoute(false).Says(kRoutesConverge), kViolated);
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

TEST(Verdict, CountsReorderingsDeadLettersAndAbandonedTransactions) {
  Story story = Keyed(Keyed(Keyed(Story({}, {.orderly = true, .max_retries = 0}), 7), 7), 7);
  story.Take(kFirst, 0).Consume(kFirst, 1).Wait(1s).Consume(kFirst, 0);
  story.Receive(kFirst, 2).Fail(kFirst, 2).Put(kDeadLetters, 1).Put(kDeadLetters, 1);
  const Counts counts = OneHalf(OneHalf(story).Put(kAbandoned)).Judge().counts;
  EXPECT_EQ(counts.reordered, 1);
  EXPECT_EQ(counts.dead_lettered, 1);
  EXPECT_EQ(counts.transactions_abandoned, 1);
}

TEST(Verdict, UnderRequireNamesTheCleanupPassAndWhatItTook) {
  const Verdict verdict = Story().Send(5).Fill(kForceMark + 1).Wait(1s).Delete(0).Judge({kNoLoss});
  const Violation& first = verdict.violations.at(0);
  EXPECT_THAT(first.cause, HasSubstr("pass of broker-a-0 at 2s took 4 messages, from 0 to 3"));
  EXPECT_THAT(first.slice, testing::Contains("2.000s broker-a-0 deletes the file that holds it"));
}

// The happens-before graph.

// Each message is sent and acknowledged at the given seconds.
std::vector<std::vector<MessageId>> Cycles(const std::vector<std::pair<int, int>>& spans,
                                           const std::vector<MessageId>& consumed) {
  History history;
  for (const auto& [began, acked] : spans) {
    history.sends.push_back({.acked = acked * 1s, .began = began * 1s});
  }
  return FindCycles(history, consumed);
}

TEST(FindCycles, SendsThatOverlapHaveNoOrder) {
  EXPECT_THAT(Cycles({{1, 2}, {3, 4}}, {0, 1}), IsEmpty());
  EXPECT_THAT(Cycles({{1, 2}, {3, 4}}, {1, 0}), ElementsAre(ElementsAre(1, 0)));
  EXPECT_THAT(Cycles({{1, 3}, {2, 4}}, {1, 0}), IsEmpty());
  EXPECT_THAT(Cycles({}, {}), IsEmpty());
}

TEST(FindCycles, ACycleTakesInWhatWasConsumedBetweenAndNothingElse) {
  const std::vector<std::pair<int, int>> spans = {{1, 2}, {3, 4}, {5, 6}, {7, 8}, {0, 9}};
  EXPECT_THAT(Cycles(spans, {0, 2, 4, 1, 3}), ElementsAre(ElementsAre(2, 4, 1)));
  EXPECT_THAT(Cycles(spans, {1, 0, 4, 3, 2}), ElementsAre(ElementsAre(1, 0), ElementsAre(3, 2)));
}

TEST(Guarantees, HasARowForEachInvariantAndExcuseAndNoOther) {
  std::vector<std::string> rows;
  std::ifstream page(HOTFIRE_SOURCE_DIR "/docs/guarantees.md");
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) rows.push_back(line.substr(3, line.find('`', 3) - 3));
  }
  std::vector<std::string> names;
  names.reserve(kInvariants.size() + kExcuses.size());
  for (const Term& term : kInvariants) names.emplace_back(term.name);
  for (const Term& term : kExcuses) names.emplace_back(term.name);
  EXPECT_THAT(rows, testing::UnorderedElementsAreArray(names));
}

}  // namespace
}  // namespace hotfire::model
