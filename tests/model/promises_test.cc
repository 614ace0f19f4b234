// The checks that judge a promise as it is given, though nothing is lost in the end.
#include <gtest/gtest.h>

#include <algorithm>

#include "hotfire/model/judge.h"
#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;

bool Breaks(const History& history, Invariant invariant) {
  return std::ranges::count(Judge(history).violations, invariant, &Violation::invariant) > 0;
}

Story StoredWithBothInSync() {
  Story story({.has_controller = true, .all_ack = true});
  story.Edit([](History& history) { history.sync_sets.push_back({{}, {{kMaster}, {kSlave}}}); });
  return story.Wait(1s).Begin().Store();
}

TEST(Promises, AnAcknowledgedRecordIsOnEachElectableMember) {
  const Story stored = StoredWithBothInSync();
  EXPECT_EQ(Story(stored).Replicate().Ack().Says(Invariant::kReplicasAgree), kHolds);
  EXPECT_EQ(Story(stored).Ack().Wait(kTick).Replicate().Says(Invariant::kReplicasAgree), kViolated);
  EXPECT_EQ(Story(stored).ShrinkSet().Ack().Says(Invariant::kReplicasAgree), kHolds);
}

TEST(Promises, SoIsOneThatIsServed) {
  const Story stored = StoredWithBothInSync();
  const auto serve = [](Story story) {
    return story.Take(kFirst, 0).Consume(kFirst, 0).Wait(kTick).Replicate();
  };
  EXPECT_EQ(serve(Story(stored).Replicate()).Says(Invariant::kReplicasAgree), kHolds);
  EXPECT_EQ(serve(stored).Says(Invariant::kReplicasAgree), kViolated);
}

TEST(Promises, AnAnswerMayBeForTheAttemptThatAnotherMasterHasHadCopied) {
  const auto says = [](bool copied) {
    Story story({.copies_needed = 2, .has_controller = true});
    story.Wait(1s).Begin().Store().Wait(1s).Elect().Retry().Store();
    story.Edit([&](History& history) {
      if (copied) history.replications.push_back({3s, kSlave, 0});
    });
    return story.Wait(1s).Ack().Wait(kTick).Replicate().Says(Invariant::kReplicasAgree);
  };
  EXPECT_EQ(says(true), kHolds);
  EXPECT_EQ(says(false), kViolated);
}

TEST(Promises, ASyncMasterCountsOnlyASlaveThatReachesTheRecordAndNoFurtherThanItself) {
  History history = Story({.copies_needed = 2}).Send().Replicate().Told();
  const Copy copy = history.appends.front();
  const auto breaks = [&](Extent extent) {
    history.shards[0].replicas[kSlave].extents = {extent};
    return Breaks(history, Invariant::kReplicasAgree);
  };
  EXPECT_FALSE(breaks({copy.at, copy.log_end()}));
  EXPECT_TRUE(breaks({copy.at + kTick, copy.log_end()}));
  EXPECT_TRUE(breaks({copy.at, copy.log_end() - 1}));
  EXPECT_TRUE(breaks({copy.at, copy.log_end() + 1}));
}

TEST(Promises, SyncFlushNeedsASyncOfTheFileBetweenTheWriteAndTheAnswer) {
  History history = Story({.sync_flush = true}).Begin().Store().Wait(1s).Ack().Told();
  const Duration written = history.appends.front().at;
  const auto has_unsynced = [&](Sync sync) {
    history.shards[0].replicas[kMaster].syncs = {sync};
    return std::ranges::any_of(Judge(history).violations, [](const Violation& violation) {
      return violation.what.find("SYNC_FLUSH") != std::string::npos;
    });
  };
  history.groups.clear();
  EXPECT_FALSE(has_unsynced({written, written + 1s}));
  EXPECT_TRUE(has_unsynced({written - kTick, written + 1s}));
  EXPECT_TRUE(has_unsynced({written, written + 1s + kTick}));
  EXPECT_TRUE(has_unsynced({written, written + 1s, 4096}));
}

TEST(Promises, ANameserverRoutesToAMasterWhileItsRegistrationStands) {
  History history = Story().Told();
  history.registrations = {{kNameserver, 0, kMaster, 0, 1s, 200s}};
  const auto breaks = [&](Duration at, NodeId master) {
    history.directions = {{at, kNameserver, 0, {master}}};
    return Breaks(history, Invariant::kRoutesConverge);
  };
  EXPECT_FALSE(breaks(2s, kMaster));
  EXPECT_TRUE(breaks(2s, kNone));
  EXPECT_TRUE(breaks(2s, kSlave));
  EXPECT_FALSE(breaks(150s, kNone));  // It may have expired.
  history.registrations[0].to = 1s;   // Its connection may have closed.
  EXPECT_FALSE(breaks(2s, kNone));
}

TEST(Promises, ANewMastersRegistrationStandsWhateverEpochItClaims) {
  History history = Story({.has_controller = true}).Kill(kMaster).Elect().Told();
  history.registrations = {{kNameserver, 0, kSlave, 0, 3s, 100s}};
  history.directions = {{4s, kNameserver, 0, {kSlave}}};
  EXPECT_FALSE(Breaks(history, Invariant::kRoutesConverge));
  history.directions[0].masters = {kMaster};
  EXPECT_TRUE(Breaks(history, Invariant::kRoutesConverge));
}

}  // namespace
}  // namespace hotfire::model
