// What controllers promise each other: each history beside the twin that breaks the promise.
#include <gtest/gtest.h>

#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;
using enum Pledge::Kind;

// Any nodes will do for the other controllers.
constexpr NodeId kRival = kFirst;
constexpr NodeId kOther = kSecond;

// The pledges are a second apart, from 1 s on. A wipe comes between the first two.
std::string Says(const std::vector<Pledge>& pledges, bool wiped = false) {
  Story story({.has_controller = true});
  if (wiped) story.Wait(500ms).WipeController();
  story.Wait(10s).Edit([&](History& history) {
    for (Pledge pledge : pledges) {
      pledge.decided = pledge.at = 1s * (1 + std::ssize(history.pledges));
      history.pledges.push_back(pledge);
    }
  });
  return story.Says(Invariant::kReplicasAgree);
}

Pledge Vote(NodeId candidate, uint64_t term, Pledge::Entry last = {}) {
  return {.kind = kVotes, .node = kController, .to = candidate, .term = term, .entry = last};
}

Pledge Lead(NodeId node, uint64_t term) { return {.kind = kLeads, .node = node, .term = term}; }
Pledge Hold(NodeId node, Pledge::Entry entry) {
  return {.kind = kKeeps, .node = node, .entry = entry};
}

TEST(Controllers, VoteOnceInATermUnlessTheyLoseTheirLogs) {
  EXPECT_EQ(Says({Vote(kRival, 2), Vote(kRival, 2), Vote(kOther, 3)}), kHolds);
  EXPECT_EQ(Says({Vote(kRival, 2), Vote(kOther, 2)}), kViolated);
  EXPECT_EQ(Says({Vote(kRival, 2), Vote(kOther, 2)}, true), kHolds);
}

TEST(Controllers, BackNobodyWhoLacksWhatTheyHoldCommitted) {
  const Pledge held = Hold(kController, {2, 5});
  EXPECT_EQ(Says({held, Vote(kRival, 3, {2, 5})}), kHolds);
  EXPECT_EQ(Says({held, Vote(kRival, 3, {2, 4})}), kViolated);
  EXPECT_EQ(Says({held, Vote(kRival, 3, {1, 9})}), kViolated);
  EXPECT_EQ(Says({held, Vote(kRival, 3, {2, 4})}, true), kHolds);
  EXPECT_EQ(Says({Hold(kOther, {2, 5}), Vote(kRival, 3, {2, 4})}), kHolds);
}

TEST(Controllers, HaveOneLeaderInATerm) {
  EXPECT_EQ(Says({Lead(kRival, 2), Lead(kRival, 2), Lead(kOther, 3)}), kHolds);
  EXPECT_EQ(Says({Lead(kRival, 2), Lead(kOther, 2)}), kViolated);
}

TEST(Controllers, CommitOneEntryAtAnIndex) {
  EXPECT_EQ(Says({Hold(kRival, {2, 5}), Hold(kOther, {2, 5}), Hold(kOther, {3, 6})}), kHolds);
  EXPECT_EQ(Says({Hold(kRival, {2, 5}), Hold(kOther, {3, 5})}), kViolated);
}

TEST(Controllers, NameOneMasterForAnEpoch) {
  Story story = Story({.has_controller = true}).Kill(kMaster).Elect();
  EXPECT_EQ(story.Says(Invariant::kReplicasAgree), kHolds);
  story.Edit([](History& history) { history.elections[1].epoch = history.elections[0].epoch; });
  EXPECT_EQ(story.Says(Invariant::kReplicasAgree), kViolated);
}

}  // namespace
}  // namespace hotfire::model
