// What comes undone or comes late, as masters and holders change: a history inside each excuse, and
// its twin outside.
#include <gtest/gtest.h>

#include "hotfire/model/judge.h"
#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using enum Invariant;
using namespace std::chrono_literals;

constexpr Promises kUnclean{.has_controller = true, .all_ack = true, .elects_unclean = true};

Story MovedBack(Story story, Who by) {
  story.Pull(kFirst).Move(kFirst, 0);
  story.Edit([&](History& history) { history.tenures[0].moved_by = by; });
  return story.Commit(kFirst, 0, by).Wait(1s);
}

TEST(OffsetBeyondLog, CoversAMoveByAMasterThatLackedWhatTheNextHas) {
  const auto says = [](bool had_it) {
    Story story = Story(kUnclean).Send().Take(kFirst, 0).Commit(kFirst, 1);
    if (had_it) story.Replicate();
    story = MovedBack(story.Kill(kMaster).Elect(false), kSlave);
    return story.Kill(kSlave).Elect(false).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(false), "offset-beyond-log");
  EXPECT_EQ(says(true), kViolated);
}

TEST(OffsetBeyondLog, CoversAMoveByAMasterThatStartedAfreshAfterCleanup) {
  const auto says = [](bool cleaned, bool emptied) {
    Story story = Story(kUnclean).Send(5).Replicate().Take(kFirst, 0);
    story.Commit(kFirst, 1).Wait(1s);
    if (cleaned) story.Fill(kForceMark + 1).Delete(0).Wait(1s);
    story.Edit([&](History& history) {
      if (emptied) history.removals.push_back({.node = kSlave, .at = 3s, .was_newest = true});
    });
    return MovedBack(story.Wait(2s).Kill(kMaster).Elect(), kSlave).Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(true, true), "offset-beyond-log");
  EXPECT_EQ(says(true, false), kViolated);
  EXPECT_EQ(says(false, true), kViolated);
}

TEST(OffsetBeyondLog, CoversWhatABroadcastingMemberReadsAgain) {
  const auto says = [](bool was_moved) {
    Story story = Story(kUnclean, {.broadcasting = true}).Send().Take(kFirst, 0);
    story.Consume(kFirst, 0).Wait(1min).Pull(kFirst).Kill(kFirst).Kill(kMaster).Elect(false);
    story.Take(kFirst, 1, kSlave);
    if (was_moved) story.Pull(kFirst).Move(kFirst, 0);
    story.Edit([](History& history) { history.tenures[1].moved_by = kSlave; });
    story.Wait(1s).Kill(kSlave).Elect(false);
    return story.Take(kFirst, 0).Receive(kFirst, 0, 0).Finish(kFirst, 0).Says(kNoDuplicates);
  };
  EXPECT_EQ(says(true), "offset-beyond-log");
  EXPECT_EQ(says(false), kViolated);
}

TEST(UnsyncedTopic, LastsUntilASendAndNotUntilARelease) {
  const auto says = [](bool sends) {
    Story story({.has_controller = true, .creates_topic = true});
    story.Begin({.delay_level = 3}).Put(kLevel3).Replicate().Ack().Wait(kThirdLevel).Store();
    story.Take(kFirst, 0).Consume(kFirst, 0).Kill(kMaster).Elect().Wait(5s).Store();
    if (sends) story.Begin({.delay_level = 3}).Put(kLevel3).Ack();
    return story.Wait(1s)
        .Commit(kFirst, 1, kSlave)
        .Take(kSecond, 0, kSlave)
        .Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(false), "unsynced-topic");
  EXPECT_EQ(says(true), kViolated);
}

TEST(TopicShrunk, CoversAResizeThatOvertookTheNext) {
  const auto says = [](bool held_up, int32_t listed) {
    Story story = Story().Begin().Put(kMoreOrders).Ack().Resize(1);
    if (held_up) story.Isolate(kMaster, 5s);
    return story.Resize(2).Wait(1min).AskForRoute(true, listed).Says(kNoLoss);
  };
  EXPECT_EQ(says(true, 1), "topic-shrunk");
  EXPECT_EQ(says(true, 2), kViolated);
  EXPECT_EQ(says(false, 1), kViolated);
}

TEST(LockExpired, CoversAnUnlockThatCameLate) {
  const auto says = [](bool held_before) {
    Story story = Story({}, {.orderly = true}).Send();
    if (held_before) story.Take(kFirst, 0);
    story.Isolate(kMaster, 5s).Take(kFirst, 0).Receive(kFirst, 0).Wait(1s);
    return story.Take(kSecond, 0).Consume(kSecond, 0).Wait(1s).Finish(kFirst, 0).Says(kOrder);
  };
  EXPECT_EQ(says(true), "lock-expired");
  EXPECT_EQ(says(false), kViolated);
}

TEST(Drain, WaitsForCleanupOnlyOnADiskThatWasPressed) {
  const auto staged_until = [](int32_t used) {
    Story story = OneLevelDelayed().Send(4).Heal().Wait(1h).Fill(used).Delete(0);
    return StagedUntil(story.Told());
  };
  EXPECT_GT(staged_until(kForceMark + 1), 1h);
  EXPECT_LT(staged_until(kForceMark), 1h);
}

}  // namespace
}  // namespace hotfire::model
