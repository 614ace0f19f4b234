// What a change of master may lose: a history inside each excuse, and its twin outside.
#include <gtest/gtest.h>

#include "hotfire/model/judge.h"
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

TEST(UnsavedOffsets, MayLeaveANewMasterWithWhatItHadCopied) {
  const auto killed_after = [](Duration time) {
    Story story = Story(kDefaults).Send(3).Replicate().Take(kSecond, 0).Take(kFirst, 0);
    for (const Who member : {kFirst, kSecond}) {
      story.Consume(member, 0).Consume(member, 1).Consume(member, 2);
    }
    story.Commit(kFirst, 2).Commit(kFirst, 3).Stop(kMaster).Elect().Wait(2s);
    story.Commit(kSecond, 1, kSlave).Commit(kSecond, 3, kSlave).Wait(time).Kill(kSlave);
    return story.Take(kFirst, 2, kSlave).Says(kMonotonicCommits);
  };
  EXPECT_NE(killed_after(kSaveOffsets), kViolated);
  EXPECT_EQ(killed_after(kSaveOffsets + kTick), kViolated);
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

TEST(NoElectableReplica, OrMostControllersWipedSinceTheSetWasMade) {
  EXPECT_EQ(Story(kDefaults).ShrinkSet().WipeController().Heal().Says(kProgress),
            "no-electable-replica");
  EXPECT_EQ(Story(kDefaults).WipeController().ShrinkSet().Heal().Says(kProgress), kViolated);
  History history = Story(kDefaults).ShrinkSet().WipeController().Heal().Told();
  history.controllers.push_back(kNameserver);      // One of two is no majority.
  EXPECT_TRUE(Judge(history).violations.empty());  // But this one has never had a vote.
  history.pledges.push_back({.kind = Pledge::Kind::kMayVote, .node = kNameserver});
  EXPECT_EQ(Judge(history).violations.at(0).invariant, kProgress);
}

TEST(UnsyncedTopic, NeedsAFailoverSoonAfterASendCreatedIt) {
  const auto failed_over = [](bool creates_topic, Duration after) {
    return FailOver(OnBoth({.has_controller = true, .creates_topic = creates_topic}).Wait(after));
  };
  EXPECT_EQ(failed_over(true, kCopyOffsets - 1s).Says(kNoLoss), "unsynced-topic");
  EXPECT_EQ(failed_over(true, kCopyOffsets + 1s).Says(kNoLoss), kViolated);
  EXPECT_EQ(failed_over(false, 1s).Says(kNoLoss), kViolated);
  EXPECT_EQ(failed_over(true, 1s).Wait(2s).Send().Says(kNoLoss), kViolated);
}

TEST(UnsyncedTopic, CoversAQueueThatTheNewMasterDoesNotList) {
  const auto says = [](Story story, Duration before_failover, int32_t listed) {
    story.Begin().Put(kMoreOrders).Replicate().Ack().Wait(before_failover);
    return FailOver(story)
        .Wait(2s)
        .Begin()
        .Put(kOrders)
        .Ack()
        .Take(kFirst, 0, kSlave)
        .Consume(kFirst, 0)
        .AskForRoute(true, listed)
        .Says(kNoLoss);
  };
  EXPECT_EQ(says(Story(kDefaults).Resize(2), kCopyOffsets - 1s, 1), "unsynced-topic");
  EXPECT_EQ(says(Story({.has_controller = true, .creates_topic = true}), 1s, 1), "unsynced-topic");
  EXPECT_EQ(says(Story(kDefaults).Resize(2), kCopyOffsets + 1s, 1), kViolated);
  EXPECT_EQ(says(Story(kDefaults).Resize(2), 1s, 2), kViolated);
  EXPECT_EQ(says(Story(kDefaults), 1s, 1), kViolated);
}

TEST(UnsyncedTopic, CoversTheRetriesOfAGroupThatPops) {
  const auto says = [](bool pops) {
    Story story = FailOver(
        OnBoth({.has_controller = true, .creates_topic = true}).Put(kRetries, 1).Replicate());
    return Healed(story.Edit([&](History& history) { history.groups[0].pops = pops; }))
        .Says(kProgress);
  };
  EXPECT_EQ(says(true), "unsynced-topic");
  EXPECT_EQ(says(false), kViolated);
}

TEST(NoElectableReplica, OrOnlyBrokenMembersElectedSinceTheHealing) {
  EXPECT_EQ(Story(kDefaults).Heal().Wait(1s).Elect().LeaveBroken(kSlave).Says(kProgress),
            "no-electable-replica");
  EXPECT_EQ(Story(kDefaults).Heal().Wait(1s).Elect().LeaveBroken(kMaster).Says(kProgress),
            kViolated);
  EXPECT_EQ(Story(kDefaults).Elect().Heal().LeaveBroken(kSlave).Says(kProgress), kViolated);
}

TEST(BitFlip, StopsTheQueuesOfASlaveButNotItsLog) {
  const Story story =
      Story(kDefaults).Heal().Probe(true).Send().Take(kFirst, 0).Consume(kFirst, 0).Commit(kFirst,
                                                                                           1);
  const Story unlisted = Story(story).Replicate().Misindex(kSlave, 0);
  EXPECT_EQ(Story(unlisted).FlipBit(kSlave, 0).Says(kProgress), "bit-flip");
  EXPECT_EQ(Story(unlisted).FlipBit(kMaster, 0).Says(kProgress), "bit-flip");
  EXPECT_EQ(Story(unlisted).Garble(kSlave, 0).Says(kProgress), kViolated);
  EXPECT_EQ(Story(story).FlipBit(kMaster, 0).Says(kProgress), kViolated);
}

TEST(BitFlip, HoldsUpNoSend) {
  Story story = Story({.copies_needed = 2, .has_controller = true, .min_in_sync = 2}).Heal();
  EXPECT_EQ(story.Probe(false).Replicate().FlipBit(kMaster, 0).Says(kProgress), kViolated);
}

TEST(Progress, AsksNoSlaveForWhatItsMasterHasLost) {
  const Story story = Story().Heal().Probe(true).Replicate().Probe(false);
  EXPECT_EQ(Story(story).LosePower(1).Says(kProgress), kHolds);
  EXPECT_EQ(Story(story).Kill(kMaster).Says(kProgress), kViolated);
}

TEST(UnsyncedTopic, DropsACommitUntilTheNewMasterStoresThere) {
  Story story = OnBoth({.has_controller = true, .creates_topic = true}).Take(kFirst, 0);
  story = FailOver(story.Consume(kFirst, 0)).Wait(2s);
  const auto forgets = [](Story then) {
    return then.Commit(kFirst, 1, kSlave).Take(kSecond, 0, kSlave).Says(kMonotonicCommits);
  };
  EXPECT_NE(forgets(story), kViolated);
  EXPECT_EQ(forgets(story.Send()), kViolated);
}

TEST(NoElectableReplica, LeavesAMemberToRetryInPlace) {
  const auto says = [](Story story) {
    return story.Wait(1h)
        .Fail(kFirst, 0)
        .Wait(5s)
        .Receive(kFirst, 0, 0)
        .Fail(kFirst, 0)
        .Says(kBoundedRetries);
  };
  const Story story = OnBoth(kDefaults).Take(kFirst, 0).Receive(kFirst, 0).ShrinkSet();
  EXPECT_EQ(says(Story(story).WipeDisk()), "no-electable-replica");
  EXPECT_EQ(says(Story(story).Kill(kMaster)), kViolated);
}

TEST(NoElectableReplica, OrAMasterWithAFailingDiskElectedSinceTheHealing) {
  const auto says = [](Disturbance::Kind kind) {
    Story story = Story(kDefaults).Heal().Wait(1s).Elect().LeaveBroken(kSlave);
    story.Edit([&](History& history) {
      history.sync_sets.back().members.push_back({kMaster});
      history.disturbances.push_back({.kind = kind, .node = kSlave});
    });
    return story.Says(kProgress);
  };
  EXPECT_EQ(says(Disturbance::Kind::kDisk), "no-electable-replica");
  EXPECT_EQ(says(Disturbance::Kind::kCrashed), kViolated);
}

TEST(Failover, ADeposedMasterServesItsOwnTwinOfARecord) {
  const auto says = [](Who server) {
    Story story = FailOver(Story(kDefaults).Begin().Store()).Retry().Store().Ack();
    return story.Take(kFirst, 0, server).Consume(kFirst, 0).Says(kDeliveredStays);
  };
  EXPECT_EQ(says(kMaster), "unreplicated-tail");
  EXPECT_EQ(says(kSlave), kHolds);
}

TEST(Acknowledgement, PromisesTheHalfAndNotWhatTheBrokerMakesOfIt) {
  const Story story =
      Story({.copies_needed = 2, .has_controller = true}).Begin({.transaction = true}).Put(kHalves);
  EXPECT_EQ(Story(story).Replicate().Put(kAbandoned).Ack().Says(kReplicasAgree), kHolds);
  EXPECT_EQ(Story(story).Put(kAbandoned).Ack().Says(kReplicasAgree), kViolated);
}

TEST(Reset, UnderAllAckGoesNoFurtherThanASlaveHasCopied) {
  const auto says = [](Who cut_from_master) {
    Story story = OnBoth(kAllAck).Take(kFirst, 0).Partition(kMaster, cut_from_master, 1s);
    for (int count = 0; count < 3; ++count) story.Begin().Store();
    return story.Wait(1s).Reset(0s).Take(kSecond, 1).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(kSlave), kHolds);
  EXPECT_EQ(says(kProducer), kViolated);
}

TEST(SyncMaster, CountsASlaveAgainOnlyIfItHasReconnected) {
  const auto holds = [](Who restarted) {
    History history =
        Story({.copies_needed = 3}).Begin().Store().Replicate().Kill(restarted).Ack().Told();
    history.shards[0].replicas[kSlave].extents = {
        {history.appends[0].at, history.appends[0].log_end()}};
    return std::ranges::count(Judge(history).violations, kReplicasAgree, &Violation::invariant) ==
           0;
  };
  EXPECT_TRUE(holds(kSlave));
  EXPECT_FALSE(holds(kFirst));
}

TEST(Retention, ANewMasterMayScanHalvesAgain) {
  const Story story = OneHalf(Story(kDefaults)).Put(kHalves).Replicate().Wait(1s);
  EXPECT_EQ(Story(story).Elect().Put(kHalves).Says(kRetention), kHolds);
  EXPECT_EQ(Story(story).Put(kHalves).Says(kRetention), kViolated);
}

// The first file holds all of the topic's queue.
Story TwoFiles() { return Story(kDefaults).Send(4).Begin().Put(kMoreOrders).Replicate(); }
Story Cleaned(Story story) { return story.Fill(kForceMark + 1).Wait(1s).Delete(0).Wait(1s); }

TEST(Cleanup, CoversAQueueThatANewMasterBeginsAgain) {
  EXPECT_EQ(FailOver(Cleaned(TwoFiles())).Begin().Store(0).Says(kDenseOffsets), "cleanup");
  EXPECT_EQ(FailOver(Cleaned(TwoFiles()).Begin().Store()).Begin().Store(0).Says(kDenseOffsets),
            "cleanup");
  EXPECT_EQ(FailOver(TwoFiles()).Begin().Store(0).Says(kDenseOffsets), kViolated);
  EXPECT_EQ(Cleaned(TwoFiles()).Begin().Store(0).Says(kDenseOffsets), kViolated);
}

TEST(Lookups, ByTimeFindOffset0InAQueueThatHasBegunAgain) {
  const auto says = [](Story story) {
    return FailOver(story.Send(2)).LookUp(Lookup::By::kTime, 6, {0}).Says(kLookups);
  };
  EXPECT_EQ(says(Cleaned(TwoFiles())), "cleanup");
  EXPECT_EQ(says(TwoFiles().Wait(1s)), kViolated);
}

TEST(Lookups, FindACleanedRecordOnlyOnAMasterThatKeptItsFile) {
  const auto finds = [](Story story) {
    return story.LookUp(Lookup::By::kId, 0, {0}).Says(kLookups);
  };
  EXPECT_EQ(finds(FailOver(Cleaned(TwoFiles()))), kHolds);
  EXPECT_EQ(finds(Cleaned(FailOver(Cleaned(TwoFiles())))), kViolated);
  EXPECT_EQ(finds(Cleaned(TwoFiles())), kViolated);
}

TEST(NotEarly, AllowsForTheSkewBetweenMasters) {
  const auto says = [](Story story, Duration early) {
    const Duration due = story.Told().sends[0].began + kThirdLevel;
    return story.Wait(due - early - (story.Told().ended - kEpilogue)).Store().Says(kNotEarly);
  };
  const Story story = Story(kDefaults).Begin({.delay_level = 3}).Put(kLevel3).Replicate().Ack();
  EXPECT_EQ(says(FailOver(story), 55ms), kHolds);
  EXPECT_EQ(says(FailOver(story), 56ms), kViolated);
  EXPECT_EQ(says(story, 6ms), kViolated);
}

TEST(WipedDisk, CoversALaterCommitOnlyUntilTheNextElection) {
  const auto forgets = [](Story story) {
    return story.Commit(kFirst, 1).Take(kSecond, 0).Says(kMonotonicCommits);
  };
  const Story wiped = OnBoth(kDefaults).Take(kFirst, 0).Consume(kFirst, 0).Wait(1s).WipeDisk();
  EXPECT_EQ(forgets(wiped), "wiped-disk");
  EXPECT_EQ(forgets(Story(wiped).Elect().Replicate().Elect().Wait(2s)), kViolated);
}

TEST(AllAck, IsHinderedOnlyByALinkThatItNeeds) {
  const auto says = [](Who cut_from_master) {
    Story story = OneHalf(Story(kAllAck)).Decide(Send::Outcome::kCommitted).SendCommit().Store();
    story.Take(kFirst, 0).Consume(kFirst, 0).Partition(kMaster, cut_from_master, kCheckInterval);
    return story.Put(kHalves).SendCommit().Store().Consume(kFirst, 1).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(kSlave), "repeated-commit");
  EXPECT_EQ(says(kController), "repeated-commit");
  EXPECT_EQ(says(kSecond), kViolated);
}

TEST(FaultsLeft, AQueueIsComparedAsFarAsItWasDispatched) {
  const Story story = Story(kDefaults).Send(2).Replicate().HealNothing();
  EXPECT_EQ(Story(story).Misindex(kMaster, 0).Says(kDenseOffsets), kViolated);
  EXPECT_EQ(Story(story).Misindex(kMaster, 1).Says(kDenseOffsets), kHolds);
  EXPECT_EQ(Story(story).Misindex(kSlave, 0).Says(kReplicasAgree), kViolated);
  // It has copied nothing from the new master, and so may have yet to truncate.
  EXPECT_EQ(FailOver(story).Garble(kMaster, 0).Says(kReplicasAgree), kHolds);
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
