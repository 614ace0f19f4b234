#include "hotfire/model/judge.h"

#include <absl/container/btree_map.h>
#include <fmt/core.h>

#include "hotfire/model/checks.h"

namespace hotfire::model {

Evidence::Evidence(const History& facts)
    : history(facts), timeline(facts), copies(facts, timeline) {}

Reason Evidence::WhyBothHeld(const Tenure& older, const Tenure& newer, Duration at) const {
  const std::string fact = fmt::format("{} took the queue at {}, and {} held it until at least {}",
                                       history.nodes[newer.member], Time(newer.answered),
                                       history.nodes[older.member], Time(at));
  const Contract& contract = history.contract;
  if (at - newer.answered <= contract.handover ||
      timeline.QuietBefore(at) <= contract.convergence) {
    return {Excuse::kStaleOwner, fact};
  }
  return {std::nullopt, fact + ", long after any handover or fault"};
}

std::vector<Succession> SuccessionsOf(const History& history) {
  absl::btree_map<std::pair<uint32_t, QueueId>, Succession> by_key;
  for (const Tenure& tenure : history.tenures)
    by_key[{tenure.group, tenure.queue}].push_back(&tenure);
  std::vector<Succession> successions;
  successions.reserve(by_key.size());
  for (auto& [key, succession] : by_key) successions.push_back(std::move(succession));
  return successions;
}

Counts CountSoFar(const History& history) {
  Counts counts{.sent = history.sends.size(), .faults = history.faults};
  for (const Send& send : history.sends) counts.acked += send.queue != kNone ? 1 : 0;
  std::vector<std::vector<bool>> consumed(history.groups.size());
  for (const Tenure& tenure : history.tenures) {
    std::vector<bool>& seen = consumed[tenure.group];
    seen.resize(history.sends.size());
    for (const Finish& finish : tenure.finishes) {
      const MessageId message = tenure.deliveries[finish.delivery].message;
      if (message == kNone) continue;
      ++(seen[message] ? counts.duplicated : counts.consumed);
      seen[message] = true;
    }
  }
  return counts;
}

Verdict Judge(const History& history, std::span<const Invariant> required) {
  const Evidence evidence(history);
  const std::vector<Succession> successions = SuccessionsOf(history);
  Findings findings(required);
  findings.counts() = CountSoFar(history);
  CheckNoLoss(evidence, successions, findings);
  const auto rewinds = CheckMonotonicCommits(evidence, successions, findings);
  if (findings.counts().duplicated > 0) CheckNoDuplicates(evidence, successions, rewinds, findings);
  CheckSafeCommits(evidence, findings);
  CheckNoPhantoms(evidence, findings);
  CheckStableOffsets(evidence, findings);
  CheckDeliveredStays(evidence, findings);
  CheckDenseOffsets(evidence, findings);
  CheckReplicasAgree(evidence, findings);
  CheckProgress(evidence, findings);
  return findings.Take();
}

}  // namespace hotfire::model
