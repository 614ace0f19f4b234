// Holds what brokers handed out against what was sent to them.
#include <fmt/core.h>

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

bool IsReceipt(const Event& event) {
  return event.kind == Kind::kDeliver || event.kind == Kind::kConsumed || event.kind == Kind::kAck;
}

// Returns the sighting that stands.
Step ResolveClash(Trial& trial, Step earlier, Step later) {
  const Evidence& evidence = trial.evidence;
  const Reason forward = trial.causes.WhyLost(earlier, later);
  // A slave, or a master that has been deposed, can still serve what was lost.
  const bool is_stale =
      evidence[later].kind != Kind::kSend && evidence.messages[evidence[later].id].first < earlier;
  const Reason backward = is_stale ? trial.causes.WhyLost(later, later) : Reason();
  const Reason reason =
      FirstExcuse({forward, backward, trial.causes.WhyDamaged(evidence[later].broker, later)});
  trial.Report(Invariant::kStableOffsets, evidence[earlier].id, later, reason, [&] {
    return fmt::format("{} named {}, and then {}", NameOfPlace(evidence, evidence[later]),
                       NameOfMessage(evidence, evidence[earlier].id),
                       NameOfMessage(evidence, evidence[later].id));
  });
  if (!forward.excuse && backward.excuse) return earlier;
  if (evidence[earlier].kind == Kind::kSend && evidence[earlier].result == Result::kOk) {
    trial.displaced.emplace_back(earlier, later);
  }
  return later;
}

// A message that was stored once is found only where its send was told.
void CheckFoundWhereAcked(Trial& trial, Step step) {
  const Evidence& evidence = trial.evidence;
  const Event& found = evidence[step];
  const Message& message = evidence.messages[found.id];
  if (message.attempts != 1 || message.acked == kNone || message.ambiguous) return;
  const Event& send = evidence[message.acked];
  const uint32_t queue = evidence.links[message.acked].queue;
  if (queue == kNone || evidence.TopicOf(found) != send.topic) return;
  if (queue == evidence.links[step].queue && send.offset == found.offset) return;
  trial.Report(Invariant::kDenseOffsets, found.id, step,
               trial.causes.WhyDamaged(found.broker, step), [&] {
                 return fmt::format("{} was acknowledged at {}, but delivered from {}",
                                    NameOfMessage(evidence, found.id), NameOfPlace(evidence, send),
                                    NameOfPlace(evidence, found));
               });
}

// A send that begins after another was acknowledged gets a later offset.
void CheckAscending(Trial& trial, const Queue& queue) {
  const Evidence& evidence = trial.evidence;
  Step highest = kNone;
  for (const Step step : queue.acked) {
    const Event& send = evidence[step];
    if (highest != kNone && send.offset < evidence[highest].offset) {
      const Event& before = evidence[highest];
      // Without the time of the answer, the two may have been in flight together.
      if (before.until == kNoTime || before.until >= send.at) continue;
      const Reason reason = trial.causes.WhyAnyLost(send.broker, step);
      // What a shortened log did to its offsets is a matter for stable-offsets.
      if (!reason.excuse) {
        trial.Report(Invariant::kDenseOffsets, send.id, step, reason, [&] {
          return fmt::format("{} got {}, after {} had been acknowledged at offset {}",
                             NameOfMessage(evidence, send.id), NameOfPlace(evidence, send),
                             NameOfMessage(evidence, before.id), before.offset);
        });
      }
    }
    highest = step;
  }
}

using Variants = absl::flat_hash_set<std::tuple<Name, Name, uint64_t>>;

// What is wrong with a delivery, or nothing.
std::string FlawOf(const Evidence& evidence, const Variants& variants, const Event& event) {
  const Message& message = evidence.messages[event.id];
  if (message.first == kNone) return "nobody sent";
  if (message.attempts == 0) return "was rejected at every attempt";
  if (const Duration early = evidence[message.first].at - event.at; early > kClockSlack) {
    return fmt::format("was not sent until {} later", Time(early));
  }
  const Name topic = evidence.TopicOf(event);
  // A client that hands a message back by sending it may compress it otherwise.
  if (evidence.IsDerived(topic) || event.retries > 0) return "";
  if (message.ambiguous) {
    const bool known = variants.contains(std::tuple(event.id, topic, event.body)) ||
                       variants.contains(std::tuple(event.id, topic, uint64_t{0}));
    return known || event.body == 0 || event.topic == 0 ? "" : "was not sent there with that body";
  }
  const Event& send = evidence[message.first];
  if (send.topic != topic) return "was sent to " + evidence.Text(send.topic);
  const bool differs = send.body != event.body && send.body != 0 && event.body != 0;
  return differs ? "was sent with another body" : "";
}

// A broker filters by a tag's hash and leaves the rest to the client, so only a result can tell.
void CheckWanted(Trial& trial, Step step) {
  const Evidence& evidence = trial.evidence;
  const Event& event = evidence[step];
  const Message& message = evidence.messages[event.id];
  if (message.first == kNone || message.ambiguous) return;
  const Event& send = evidence[message.first];
  if (!trial.filters.Excludes(event.group, send)) return;
  trial.Report(
      Invariant::kNoPhantoms, event.id, step, trial.causes.WhyDamaged(event.broker, step), [&] {
        return fmt::format("{} consumed {}, {}, which its filter excludes",
                           evidence.Text(event.group), NameOfMessage(evidence, event.id),
                           send.label == 0 ? "with no tag" : "tagged " + evidence.Text(send.label));
      });
}

void CheckRelease(Trial& trial, Step step) {
  const Evidence& evidence = trial.evidence;
  const Event& event = evidence[step];
  const Message& message = evidence.messages[event.id];
  const auto received = [&] {
    return fmt::format("{} received {}", evidence.Text(event.group),
                       NameOfMessage(evidence, event.id));
  };
  if (message.transaction && message.committed > step) {
    // A commit names its half by offsets, which log loss can give to another.
    Reason reason = trial.causes.WhyDamaged(event.broker, step);
    if (!reason.excuse) {
      reason = trial.causes.WhyAnyLost(event.broker, step);
      if (reason.excuse) reason.excuse = Excuse::kHalfReused;
    }
    trial.Report(Invariant::kTransactionIsolation, event.id, step, reason,
                 [&] { return received() + ", whose transaction nobody had committed"; });
  }
  if (evidence.timed && event.at < message.due) {
    const Reason reason = FirstExcuse({trial.causes.WhyClockWasOff(event.broker, event.id, step),
                                       trial.causes.WhyDamaged(event.broker, step)});
    trial.Report(Invariant::kNotEarly, event.id, step, reason, [&] {
      return fmt::format("{} {} before it could be due", received(), Time(message.due - event.at));
    });
  }
}

}  // namespace

void CheckOffsets(Trial& trial) {
  const Evidence& evidence = trial.evidence;
  absl::flat_hash_map<std::pair<uint32_t, int64_t>, Step> sightings;
  for (Step step = 0; step < evidence.end(); ++step) {
    const Event& event = evidence[step];
    const uint32_t queue = evidence.links[step].queue;
    if (queue == kNone || event.id == 0) continue;
    if (event.kind != Kind::kSend) CheckFoundWhereAcked(trial, step);
    Step& standing = sightings.try_emplace(std::pair(queue, event.offset), step).first->second;
    if (evidence[standing].id != event.id) standing = ResolveClash(trial, standing, step);
  }
  for (const Queue& queue : evidence.queues) CheckAscending(trial, queue);
}

void CheckDeliveries(Trial& trial) {
  const Evidence& evidence = trial.evidence;
  Variants variants;
  if (std::ranges::any_of(evidence.messages, &Message::ambiguous)) {
    for (const Event& event : evidence.history.events) {
      if (event.kind == Kind::kSend && evidence.messages[event.id].ambiguous) {
        variants.emplace(event.id, event.topic, event.body);
      }
    }
  }
  // A result tells nothing new of a message that was seen to be delivered.
  std::vector<bool> delivered(evidence.messages.size());
  for (Step step = 0; step < evidence.end(); ++step) {
    const Event& event = evidence[step];
    if (!IsReceipt(event)) continue;
    if (event.kind == Kind::kConsumed) CheckWanted(trial, step);
    if (event.kind == Kind::kDeliver) delivered[event.id] = true;
    const bool is_news = event.kind == Kind::kDeliver || !delivered[event.id];
    if (!is_news && event.body == 0) continue;
    const std::string flaw = FlawOf(evidence, variants, event);
    if (flaw.empty()) {
      if (is_news) CheckRelease(trial, step);
      continue;
    }
    trial.Report(
        Invariant::kNoPhantoms, event.id, step, trial.causes.WhyDamaged(event.broker, step), [&] {
          return fmt::format("{} received {} from {}, which {}", evidence.Text(event.group),
                             NameOfMessage(evidence, event.id), NameOfPlace(evidence, event), flaw);
        });
  }
}

}  // namespace hotfire::model::observed
