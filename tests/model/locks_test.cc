// An orderly group's locks, judged as they are granted, relied on and given back.
#include <gtest/gtest.h>

#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;

// A story begins at 1 s.
LockFrame Grant(Who member, Duration at) {
  return {.grants = true, .member = member, .broker = kMaster, .sent = at, .read = at};
}

LockFrame Unlock(Who member, Duration at) {
  return {.member = member, .broker = kMaster, .sent = at, .read = at};
}

std::string Says(Story story, const std::vector<LockFrame>& frames) {
  return story.Edit([&](History& history) { history.locks = frames; }).Says(Invariant::kOrder);
}

Story Orderly() { return Story({}, {.orderly = true}).Send(); }

TEST(Locks, GoToARivalOnlyOnceTheyAreGivenBackOrOld) {
  const Story story = Orderly().Wait(2min);
  const LockFrame held = Grant(kFirst, 1s);
  EXPECT_EQ(Says(story, {held, Grant(kFirst, 20s), Grant(kSecond, 80s)}), kHolds);
  EXPECT_EQ(Says(story, {held, Grant(kFirst, 20s), Grant(kSecond, 79s)}), kViolated);
  EXPECT_EQ(Says(story, {held, Unlock(kFirst, 2s), Grant(kSecond, 3s)}), kHolds);
  EXPECT_EQ(Says(story, {held, Unlock(kSecond, 2s), Grant(kSecond, 3s)}), kViolated);
}

TEST(Locks, AreForgottenByARestartOfTheirBroker) {
  const std::vector<LockFrame> frames = {Grant(kFirst, 1s), Grant(kSecond, 10s)};
  EXPECT_EQ(Says(Orderly().Wait(1s).Kill(kMaster).Wait(1min), frames), kHolds);
  EXPECT_EQ(Says(Orderly().Wait(1s).Kill(kSlave).Wait(1min), frames), kViolated);
}

TEST(Locks, AreTrustedForHalfAMinute) {
  const auto says = [](Duration wait) {
    return Says(Orderly().Take(kFirst, 0).Wait(wait).Consume(kFirst, 0), {Grant(kFirst, 1s)});
  };
  EXPECT_EQ(says(30s), kHolds);
  EXPECT_EQ(says(30s + kTick), kViolated);
}

TEST(Locks, ComeBeforeTheOffsetIsRead) {
  const Story story = Orderly().Wait(1s).Take(kFirst, 0).Wait(1s).Consume(kFirst, 0);
  EXPECT_EQ(Says(story, {Grant(kFirst, 2s)}), kHolds);
  EXPECT_EQ(Says(story, {Grant(kFirst, 2s + kTick)}), kViolated);
}

TEST(Locks, AreKeptUntilTheListenerReturns) {
  const Story story = Orderly().Take(kFirst, 0).Receive(kFirst, 0).Wait(5s).Finish(kFirst, 0);
  EXPECT_EQ(Says(story, {Grant(kFirst, 1s), Unlock(kFirst, 6s)}), kHolds);
  EXPECT_EQ(Says(story, {Grant(kFirst, 1s), Unlock(kFirst, 6s - kTick)}), kViolated);
}

}  // namespace
}  // namespace hotfire::model
