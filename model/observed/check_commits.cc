// Follows the offset that brokers hold for each clustering group.
#include <fmt/core.h>

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

// `serve` sees a commit before the broker does, and another client's request can overtake it.
constexpr Duration kInFlight = std::chrono::seconds(1);

struct Held {
  Step by = kNone;      // The commit or the answer that shows it.
  Step lowest = kNone;  // The lowest that may have been taken after that one.
  int64_t highest = 0;
};

Reason WhyCommitWentBack(const Trial& trial, Step step, Step held) {
  const Evidence& evidence = trial.evidence;
  const Event& commit = evidence[step];
  if (const Event* reset = trial.causes.First(Effect::kResets, commit.group, held, step)) {
    return trial.causes.Blame(*reset, Excuse::kReset);
  }
  if (commit.client != evidence[held].client) {
    return {Excuse::kStaleOwner, "another member had committed the higher offset"};
  }
  const Step seek = evidence.links[step].seek;
  if (seek == kNone || seek < held || evidence[seek].offset > commit.offset) return {};
  return trial.causes.Blame(evidence[seek], Excuse::kReset);
}

Reason WhyAnswerWentBack(const Trial& trial, Step step, Step held) {
  const Causes& causes = trial.causes;
  const Event& answer = trial.evidence[step];
  const Event& commit = trial.evidence[held];
  // A broker that has been told to reset an offset ignores commits until the next pull.
  if (const Event* reset = causes.First(Effect::kResets, answer.group, 0, step)) {
    return causes.Blame(*reset, Excuse::kReset);
  }
  if (answer.other_replica) return {Excuse::kUnsyncedOffsets, "another replica took the commit"};
  if (const Event* wipe = causes.First(Effect::kWipes, answer.broker, held, step)) {
    return causes.Blame(*wipe, Excuse::kWipedDisk);
  }
  const Broker& broker = trial.evidence.history.BrokerOf(answer.broker);
  const Event* crash = causes.First(Effect::kCrashes, answer.broker, held, step);
  if (crash != nullptr && crash->at - commit.at <= broker.contract.save_offsets) {
    return causes.Blame(*crash, Excuse::kUnsavedOffsets);
  }
  if (Reason lost = causes.WhyAnyLost(answer.broker, step); lost.excuse) {
    return {Excuse::kOffsetBeyondLog, std::move(lost.text)};
  }
  // A commit is not answered, so one that a fault met may never have arrived, or been saved.
  const Step by = crash == nullptr || broker.replicas > 1 ? step : trial.evidence.StepOf(*crash);
  if (const Event* fault = causes.Unsettling(held, by)) {
    return causes.Blame(*fault,
                        crash != nullptr ? Excuse::kUnsavedOffsets : Excuse::kUnsyncedOffsets);
  }
  if (crash == nullptr) return {};
  return {std::nullopt, causes.Blame(*crash, {}).text + ", by when the commit was due to be saved"};
}

void CheckAnswer(Trial& trial, Step step, const Held& held) {
  const Evidence& evidence = trial.evidence;
  const Event& answer = evidence[step];
  const auto told = [&] {
    return fmt::format("{} was told {}", evidence.Text(answer.group),
                       NameOfPlace(evidence, answer));
  };
  if (answer.offset > held.highest) {
    if (trial.causes.First(Effect::kResets, answer.group, 0, step) != nullptr) return;
    trial.Report(Invariant::kMonotonicCommits, 0, step, {}, [&] {
      return fmt::format("{}, though it never committed more than {}", told(), held.highest);
    });
  } else if (answer.offset < evidence[held.lowest].offset) {
    const Reason& reason = trial.rewinds[step] = WhyAnswerWentBack(trial, step, held.by);
    trial.Report(Invariant::kMonotonicCommits, 0, step, reason, [&] {
      return fmt::format("{}, after it had committed {}", told(), evidence[held.by].offset);
    });
  }
}

void TakeCommit(Trial& trial, Step step, Held& held) {
  const Evidence& evidence = trial.evidence;
  const Event& commit = evidence[step];
  const Step before = std::exchange(held.by, step);
  if (commit.offset < evidence[before].offset) {
    trial.Report(Invariant::kMonotonicCommits, 0, step, WhyCommitWentBack(trial, step, before),
                 [&] {
                   return fmt::format("{} committed {}, after {}", evidence.Text(commit.group),
                                      NameOfPlace(evidence, commit), evidence[before].offset);
                 });
  }
  const bool races = evidence.history.served && commit.client != evidence[held.lowest].client &&
                     evidence[held.lowest].kind == Kind::kCommit &&
                     commit.at - evidence[held.lowest].at < kInFlight;
  if (!races || commit.offset <= evidence[held.lowest].offset) held.lowest = step;
}

}  // namespace

void CheckCommits(Trial& trial) {
  const Evidence& evidence = trial.evidence;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, Held> offsets;
  for (Step step = 0; step < evidence.end(); ++step) {
    const Event& event = evidence[step];
    const auto [queue, reader, seek, answer] = evidence.links[step];
    if (event.kind != Kind::kCommit && event.kind != Kind::kQuery) continue;
    if (queue == kNone || reader == kNone) continue;
    // A broker commits for a group that pops.
    if (evidence.readers[reader].broadcasting || evidence.readers[reader].pops) continue;
    Held& held = offsets[{reader, queue}];
    const int64_t highest = std::exchange(held.highest, std::max(held.highest, event.offset));
    if (event.result != Result::kOk) continue;
    if (event.kind == Kind::kCommit) trial.commits[{reader, queue}].push_back(step);
    if (held.by == kNone) {
      held.by = held.lowest = step;
      continue;
    }
    const bool in_flight = evidence.history.served && event.at - evidence[held.by].at < kInFlight;
    if (event.kind == Kind::kCommit) {
      TakeCommit(trial, step, held);
    } else if (!in_flight) {
      CheckAnswer(trial, step, {held.by, held.lowest, highest});
      held.by = held.lowest = step;
    }
  }
}

}  // namespace hotfire::model::observed
