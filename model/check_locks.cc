// order, at the moment that a lock is granted, relied on or given back. So no rival has to be at
// work for a broken lock to show.
#include <fmt/format.h>

#include <algorithm>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using Frames = std::vector<const LockFrame*>;  // Of one group and queue.

// A broker honours a grant for this long.
constexpr Duration kLockLife = 2 * kLockTrust;

void CheckGrants(const Evidence& evidence, const Frames& frames, Findings& findings) {
  const History& history = evidence.history;
  absl::flat_hash_map<NodeId, const LockFrame*> latest;  // By broker.
  for (const LockFrame* grant : frames) {
    if (!grant->grants) continue;
    const LockFrame* rival = std::exchange(latest[grant->broker], grant);
    if (rival == nullptr || rival->member == grant->member ||
        grant->sent - rival->sent + kSkew >= kLockLife)
      continue;
    const auto frees_it = [&](const LockFrame* unlock) {
      return !unlock->grants && unlock->member == rival->member &&
             unlock->broker == rival->broker && rival->sent <= unlock->read &&
             unlock->read <= grant->sent;
    };
    if (std::ranges::any_of(frames, frees_it) ||
        evidence.timeline.FirstDown(grant->broker, rival->sent, grant->sent) != nullptr ||
        evidence.timeline.FirstClockFault(grant->broker, grant->sent) != nullptr)
      continue;
    findings.Add(Invariant::kOrder, {kNone, grant->queue, grant->group, grant->sent}, {}, [&] {
      return fmt::format("at {} {} was granted the lock on {}, which {} had held since {}",
                         Time(grant->sent), history.nodes[grant->member],
                         NameOfQueue(history, grant->queue), history.nodes[rival->member],
                         Time(rival->sent));
    });
  }
}

void CheckCalls(const Evidence& evidence, const Tenure& tenure, const Frames& frames,
                Findings& findings) {
  const History& history = evidence.history;
  std::vector<Duration> grants;
  std::vector<Duration> unlocks;
  for (const LockFrame* frame : frames) {
    if (frame->member != tenure.member) continue;
    frame->grants ? grants.push_back(frame->read) : unlocks.push_back(frame->sent);
  }
  std::ranges::sort(grants);
  // An offset that is read without the lock need not be the last owner's final one.
  if (!tenure.deliveries.empty() && (grants.empty() || grants.front() > tenure.answered)) {
    findings.Add(Invariant::kOrder, {kNone, tenure.queue, tenure.group, tenure.answered}, {}, [&] {
      return fmt::format("at {} {} read its offset for {}, before it had the lock",
                         Time(tenure.answered), history.nodes[tenure.member],
                         NameOfQueue(history, tenure.queue));
    });
  }
  for (const Finish& finish : tenure.finishes) {
    const Delivery& call = tenure.deliveries[finish.delivery];
    const auto later = std::ranges::upper_bound(grants, call.at);
    const bool is_trusted =
        later != grants.begin() && (call.at - later[-1] <= kLockTrust ||
                                    evidence.timeline.FirstClockFault(tenure.member, call.at));
    const auto unlock = std::ranges::upper_bound(unlocks, call.at);
    if (is_trusted && (unlock == unlocks.end() || *unlock >= finish.at)) continue;
    findings.Add(Invariant::kOrder, {call.message, tenure.queue, tenure.group, call.at}, {}, [&] {
      return fmt::format("at {} {} began a message of {}, {}", Time(call.at),
                         history.nodes[tenure.member], NameOfQueue(history, tenure.queue),
                         is_trusted ? "and gave up its lock before it was done"
                                    : "with no lock that it could still trust");
    });
  }
}

}  // namespace

void CheckLocks(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  absl::btree_map<std::pair<uint32_t, QueueId>, Frames> by_queue;
  for (const LockFrame& frame : history.locks)
    by_queue[{frame.group, frame.queue}].push_back(&frame);
  for (const auto& [key, frames] : by_queue) {
    if (!history.groups[key.first].has_equal_ids) CheckGrants(evidence, frames, findings);
    for (const Tenure* tenure : evidence.SuccessionOf(key.first, key.second))
      CheckCalls(evidence, *tenure, frames, findings);
  }
}

}  // namespace hotfire::model
