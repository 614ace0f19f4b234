#include "hotfire/model/judge.h"

#include "hotfire/model/checks.h"
#include "hotfire/model/slice.h"

namespace hotfire::model {

Counts CountSoFar(const History& history) {
  Counts counts{.sent = history.sends.size(),
                .transaction_checks = history.transaction_checks,
                .faults = history.faults};
  for (const Send& send : history.sends) counts.acked += send.queue != kNone ? 1 : 0;
  std::vector<std::vector<bool>> consumed(history.groups.size());
  for (const Tenure& tenure : history.tenures) {
    std::vector<bool>& seen = consumed[tenure.group];
    seen.resize(history.sends.size());
    for (const Finish& finish : tenure.finishes) {
      const MessageId message = tenure.deliveries[finish.delivery].message;
      if (message == kNone || finish.failed) continue;
      ++(seen[message] ? counts.duplicated : counts.consumed);
      seen[message] = true;
    }
  }
  return counts;
}

Verdict Judge(const History& history, std::span<const Invariant> required, Witness witness) {
  const Evidence evidence(history);
  Findings findings(required, std::move(witness));
  findings.counts() = CountSoFar(history);
  const Rewinds rewinds = CheckMonotonicCommits(evidence, findings);
  if (findings.counts().duplicated > 0) CheckNoDuplicates(evidence, rewinds, findings);
  for (const auto check : {CheckNoLoss,
                           CheckSafeCommits,
                           CheckStableOffsets,
                           CheckDeliveredStays,
                           CheckDenseOffsets,
                           CheckNoPhantoms,
                           CheckReplicasAgree,
                           CheckPromises,
                           CheckProgress,
                           CheckOrder,
                           CheckTransactionsResolve,
                           CheckTransactionIsolation,
                           CheckNotEarly,
                           CheckBoundedRetries,
                           CheckPopRepeats,
                           CheckPopFates,
                           CheckRetention,
                           CheckLookups,
                           CheckDirections,
                           CheckRoutesConverge,
                           CheckControllersAgree,
                           CheckLocks}) {
    check(evidence, findings);
  }
  Verdict verdict = findings.Take();
  verdict.outages = MeasureOutages(evidence);
  if (verdict.violations.empty()) return verdict;
  const Lives lives(evidence);
  for (Violation& violation : verdict.violations) {
    violation.slice = Retell(SliceOf(lives, violation.subject), violation.cause);
  }
  return verdict;
}

}  // namespace hotfire::model
