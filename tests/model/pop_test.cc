// A short history on each side of what the model asks of a group that pops.
#include <gtest/gtest.h>

#include <algorithm>

#include "hotfire/model/judge.h"
#include "hotfire/tests/model/story.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;
using enum Invariant;

constexpr Duration kInvisible = 10s;

// One acknowledged message, and a group that pops it with one retry allowed.
class Popping {
 public:
  explicit Popping(Promises promises = {}) : story_(promises, {.max_retries = 1}) { story_.Send(); }
  explicit Popping(Story before)
      : story_(before.Send()), latest_copy_(story_.Told().appends.size() - 1) {}

  template <typename... Arguments>
  Popping& Then(Story& (Story::*action)(Arguments...), std::type_identity_t<Arguments>... given) {
    (story_.*action)(given...);
    return *this;
  }
  Popping& Wait(Duration time) { return Then(&Story::Wait, time); }

  // The master hands out the latest copy, and writes its checkpoint.
  Popping& Pop() {
    Wait(1ms);
    const History told = story_.Told();
    const Append& copy = told.appends[latest_copy_];
    offset_ = copy.offset;
    claim_ = {0, copy.queue, offset_, now() / 1ms};
    Note(kInvisible);
    facts_.handouts.push_back({claim_,
                               static_cast<uint32_t>(facts_.tenures.size()),
                               now(),
                               kInvisible,
                               {{offset_, copy.message}}});
    facts_.tenures.push_back({.queue = copy.queue,
                              .member = kFirst,
                              .answered = now(),
                              .answer = offset_,
                              .start = offset_,
                              .fetches = {{now(), kMaster, offset_, offset_ + 1}}});
    return *this;
  }
  Popping& Consume() {
    facts_.tenures.back().deliveries.push_back(
        {now(), offset_, facts_.handouts.back().messages[0].second});
    facts_.tenures.back().finishes.push_back({now(), 0});
    return *this;
  }
  Popping& Ack() {
    facts_.ack_requests.push_back({claim_, offset_, std::nullopt, kMaster, now(), now(), true});
    return Note(std::nullopt);
  }
  // The timer passes the latest checkpoint on to the reviver.
  Popping& Release() { return Note(kInvisible, kProbes); }
  Popping& LimitInFlight(Duration clock_offsets) {
    limits_pops_ = true;
    story_.Edit([&](History& history) { history.clock_offsets = clock_offsets; });
    return *this;
  }
  Popping& Revive(int32_t retries = 1) {
    latest_copy_ = story_.Told().appends.size();
    return Then(&Story::Put, kRetries, retries);
  }

  std::string Says(Invariant invariant) const {
    History history = story_.Told();
    history.groups[0].pops = true;
    history.shards[0].replicas[0].contract.revive = 6s;
    history.shards[0].replicas[0].contract.limits_pops = limits_pops_;
    history.tenures = facts_.tenures;
    history.handouts = facts_.handouts;
    history.ack_requests = facts_.ack_requests;
    history.revive_notes = facts_.revive_notes;
    for (const ReviveNote& note : history.revive_notes)
      history.appends[note.append].message = kNone;
    const Verdict lenient = Judge(history);
    if (std::ranges::count(lenient.violations, invariant, &Violation::invariant) > 0)
      return kViolated;
    const Verdict strict = Judge(history, {&invariant, 1});
    const auto needed = std::ranges::mismatch(lenient.excused, strict.excused).in1;
    if (needed == lenient.excused.end()) return kHolds;
    return std::string(kExcuses[needed - lenient.excused.begin()].name);
  }

 private:
  Duration now() const { return story_.Told().ended - kEpilogue; }
  Popping& Note(std::optional<Duration> invisible, Where where = kTimers) {
    facts_.revive_notes.push_back(
        {static_cast<uint32_t>(story_.Told().appends.size()), claim_, invisible, {offset_}});
    return Then(&Story::Put, where, 0);
  }

  Story story_;
  History facts_;
  size_t latest_copy_ = 0;
  Claim claim_;
  int64_t offset_ = 0;
  bool limits_pops_ = false;
};

Popping Acked() { return Popping().Pop().Consume().Ack(); }
Popping Revived() { return Popping().Pop().Wait(12s).Revive(); }

TEST(Pop, ARetryWaitsOutTheInvisibleTime) {
  EXPECT_EQ(Revived().Says(kNotEarly), kHolds);
  EXPECT_EQ(Popping().Pop().Wait(9s).Revive().Says(kNotEarly), kViolated);
  EXPECT_EQ(Popping().Pop().Then(&Story::StepClock, kMaster).Revive().Says(kNotEarly),
            "clock-step");
}

TEST(Pop, ALeaseWithNoAckMakesOneRetryInTime) {
  EXPECT_EQ(Revived().Says(kBoundedRetries), kHolds);
  EXPECT_EQ(Popping().Pop().Wait(17s).Revive().Says(kBoundedRetries), kViolated);
  EXPECT_EQ(Revived().Revive().Says(kBoundedRetries), kViolated);
  EXPECT_EQ(Revived().Then(&Story::Kill, kMaster).Revive().Says(kBoundedRetries),
            "unsaved-offsets");
  EXPECT_EQ(Revived().Wait(1s).Then(&Story::Stop, kMaster).Revive().Says(kBoundedRetries),
            kViolated);
  EXPECT_EQ(Popping().Revive().Says(kBoundedRetries), kViolated);
}

TEST(Pop, AnOffsetIsSavedOnlyAfterItsPutHasWaited) {
  const auto crash_after = [](Duration wait) {
    return Revived().Wait(wait).Then(&Story::Kill, kMaster).Revive().Says(kBoundedRetries);
  };
  EXPECT_EQ(crash_after(kSaveOffsets + kPutWait - 1s), "unsaved-offsets");
  EXPECT_EQ(crash_after(kSaveOffsets + kPutWait + 1s), kViolated);
}

TEST(Pop, ARepeatNeedsAnAckThatWasMissingLateOrLost) {
  const auto again = [](Popping story) {
    return story.Wait(12s).Revive().Pop().Consume().Says(kNoDuplicates);
  };
  EXPECT_EQ(again(Popping().Pop().Consume()), "invisible-timeout");
  EXPECT_EQ(again(Popping().Pop().Consume().Wait(11s).Ack()), "invisible-timeout");
  EXPECT_EQ(again(Acked()), kViolated);
  EXPECT_EQ(again(Acked().Then(&Story::Kill, kMaster)), kViolated);
  EXPECT_EQ(again(Acked().Then(&Story::LosePower, 2)), "unflushed-tail");
}

TEST(Pop, AMemberDiscardsOnlyWhatItsOwnFilterRefuses) {
  const auto says = [](Who refuser) {
    return Popping().Then(&Story::Exclude, refuser, 0).Pop().Ack().Says(kNoLoss);
  };
  EXPECT_EQ(says(kFirst), "mixed-subscriptions");
  EXPECT_EQ(says(kSecond), kViolated);
}

TEST(Pop, ARetryIsLateWhileASlaveIsTurnedAway) {
  const auto says = [](size_t copies_needed) {
    Story story = Story({.copies_needed = copies_needed}).Heal().Probe(false).Probe(false);
    return Popping(story.WipeDisk().Wait(1h)).Pop().Wait(17s).Says(kBoundedRetries);
  };
  EXPECT_EQ(says(2), "diverged-slave");
  EXPECT_EQ(says(1), kViolated);
}

TEST(Pop, ARetryIsLateWhileSendsStall) {
  const auto says = [](bool stalls) {
    const Story story = Story({.copies_needed = 3}).Heal().Probe(!stalls).Replicate();
    return Popping(story).Pop().Wait(17s).Says(kBoundedRetries);
  };
  EXPECT_EQ(says(true), "too-few-replicas");
  EXPECT_EQ(says(false), kViolated);
}

TEST(Pop, ATimerThatForgetsReleasesACheckpointAgain) {
  // No crash lies between the two retries.
  const auto twice = [](Popping story) {
    return story.Wait(1s).Revive().Wait(1s).Revive().Says(kBoundedRetries);
  };
  const Popping released = Popping().Pop().Wait(10s).Release().Wait(kTick);
  EXPECT_EQ(twice(Popping(released).Then(&Story::Kill, kMaster).Release()), "unsaved-offsets");
  EXPECT_EQ(twice(Popping(released).Then(&Story::Kill, kMaster)), kViolated);
  EXPECT_EQ(twice(Popping(released).Release()), kViolated);
}

TEST(Pop, MessagesInFlightOutlastALongStepOfTheClock) {
  const Popping stepped = Popping().Then(&Story::StepClock, kMaster);
  EXPECT_EQ(Popping(stepped).LimitInFlight(kLongestClockWait).Says(kNoLoss), "clock-step");
  EXPECT_EQ(Popping(stepped).LimitInFlight(kLongestClockWait - kTick).Says(kNoLoss), kViolated);
  EXPECT_EQ(Popping().LimitInFlight(kLongestClockWait).Says(kNoLoss), kViolated);
}

TEST(Pop, AfterAResetPassesOverOnlyWhatAFilterRefuses) {
  const auto says = [](bool filters) {
    Story story = Story().Wait(1s).Send().Wait(1s);
    if (filters) story.Exclude(kFirst, 0);
    Popping popping = Popping(story).Pop().Consume().Ack().Then(&Story::Reset, 1500ms);
    return popping.Pop().Says(kMonotonicCommits);
  };
  EXPECT_EQ(says(true), "reset");
  EXPECT_EQ(says(false), kViolated);
}

TEST(Pop, ACopyIsPoppedAgainOnlyIfItsOffsetWasUnsaved) {
  EXPECT_EQ(Popping().Pop().Pop().Says(kNotEarly), kViolated);
  EXPECT_EQ(Acked().Pop().Says(kMonotonicCommits), kViolated);
  const auto crash_after = [](Duration wait) {
    return Acked().Wait(wait).Then(&Story::Kill, kMaster).Pop().Consume().Says(kNoDuplicates);
  };
  EXPECT_EQ(crash_after(kSaveOffsets + kPutWait - 1s), "unsaved-offsets");
  EXPECT_EQ(crash_after(kSaveOffsets + kPutWait + 1s), kViolated);
}

TEST(Pop, AMessageIsLostOnlyWithItsCheckpoint) {
  EXPECT_EQ(Acked().Says(kNoLoss), kHolds);
  EXPECT_EQ(Popping().Says(kNoLoss), kViolated);
  EXPECT_EQ(Popping().Pop().Ack().Says(kNoLoss), kViolated);
  EXPECT_EQ(Popping().Pop().Then(&Story::Kill, kMaster).Says(kNoLoss), kViolated);
  EXPECT_EQ(Popping().Pop().Then(&Story::LosePower, 1).Says(kNoLoss), "unflushed-tail");
  // An earlier timer keeps the checkpoint's offset apart from the message's, which damage covers.
  Popping flushing = Popping({.sync_flush = true}).Then(&Story::Put, kTimers, 0);
  EXPECT_EQ(flushing.Pop()
                .Wait(2ms)
                .Then(&Story::LosePower, 2)
                .Then(&Story::Put, kProbes, 0)
                .Says(kNoLoss),
            kViolated);
}

TEST(Pop, TheRetryOverTheLimitIsADeadLetter) {
  const Popping used_up = Revived().Pop().Wait(12s).Revive(2).Pop();
  EXPECT_EQ(Popping(used_up).Then(&Story::Put, kDeadLetters, 3).Says(kBoundedRetries), kHolds);
  EXPECT_EQ(Popping(used_up).Consume().Says(kBoundedRetries), kViolated);
  EXPECT_EQ(Popping(used_up).Wait(12s).Revive(3).Says(kBoundedRetries), kViolated);
  EXPECT_EQ(Revived().Pop().Then(&Story::Put, kDeadLetters, 2).Says(kBoundedRetries), kViolated);
}

}  // namespace
}  // namespace hotfire::model
