// Finds the acknowledged messages that lie beyond the end of their queue, as it was last seen. Only
// the last sighting counts, because a queue that has grown again may only have been slow.
#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

// How long an undisturbed master may take to put an acknowledged record in its queue.
constexpr Duration kDispatch = std::chrono::seconds(2);

// Whether the master would have shown the message at the step `end`, if it had it.
bool WasDue(const Trial& trial, Step send, Step end) {
  const Causes& causes = trial.causes;
  const Event& shown = trial.evidence[end];
  const Duration answered = trial.evidence[send].done();
  const Duration lately = shown.at - kDispatch;
  if (answered > shown.at) return false;
  if (causes.During(Effect::kJams, shown.broker, lately, end) != nullptr) return false;
  // With controllers it holds back what a member in sync has yet to copy, but never what it
  // had when it took over.
  if (trial.evidence.history.BrokerOf(shown.broker).fails_over) {
    if (shown.other_replica) return true;
    if (causes.Disturbing(shown.broker, end, end) != nullptr) return false;
  } else if (causes.First(Effect::kCrashes, shown.broker, send, end) != nullptr) {
    return true;  // Recovery fills the queues before the broker listens.
  }
  if (!trial.evidence.timed) return true;
  return answered <= lately && causes.During(Effect::kStalls, shown.broker, lately, end) == nullptr;
}

}  // namespace

void CheckEnds(Trial& trial) {
  const Evidence& evidence = trial.evidence;
  std::vector<Step> ends(evidence.queues.size(), 0);
  std::vector<Step> delivered(evidence.messages.size(), 0);
  for (Step step = 0; step < evidence.end(); ++step) {
    const uint32_t queue = evidence.links[step].queue;
    if (evidence[step].kind == Kind::kQueueEnd && queue != kNone) ends[queue] = step;
    if (evidence[step].kind == Kind::kDeliver) delivered[evidence[step].id] = step;
  }
  std::vector<Step> reuses(evidence.queues.size(), 0);
  absl::flat_hash_set<Step> known;
  for (const auto& [send, noticed] : trial.displaced) {
    reuses[evidence.links[send].queue] = noticed;
    known.insert(send);
  }
  for (size_t queue = 0; queue < evidence.queues.size(); ++queue) {
    const std::vector<Step>& acked = evidence.queues[queue].acked;
    for (const Step send : acked) {
      const Event& sent = evidence[send];
      const Event& newest = evidence[acked.back()];
      const Step last = std::max(acked.back(), ends[queue]);
      if (sent.offset < evidence[last].offset || known.contains(send)) continue;
      if (delivered[sent.id] > last) continue;
      // A queue whose offsets are being used again ends where the latest send went.
      const bool overwritten = reuses[queue] > send && sent.offset > newest.offset &&
                               sent.until != kNoTime && sent.until < newest.at;
      if (overwritten || (last != acked.back() && WasDue(trial, send, last))) {
        trial.displaced.emplace_back(send, last);
      }
    }
  }
}

}  // namespace hotfire::model::observed
