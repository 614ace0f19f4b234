// The invariants, one function for each. docs/guarantees.md states them and their excuses.
#pragma once

#include <vector>

#include "hotfire/model/evidence.h"

namespace hotfire::model {

// A member trusts its lock for this long.
inline constexpr Duration kLockTrust = std::chrono::seconds(30);

// The offset that brokers hold for a group fell.
struct Rewind {
  uint64_t turn = 0;
  int64_t from = 0;
  int64_t to = 0;
  Reason reason;
};

// By group and queue.
using Rewinds = absl::btree_map<std::pair<uint32_t, QueueId>, std::vector<Rewind>>;

Rewinds CheckMonotonicCommits(const Evidence& evidence, Findings& findings);
void CheckNoDuplicates(const Evidence& evidence, const Rewinds& rewinds, Findings& findings);

void CheckNoLoss(const Evidence& evidence, Findings& findings);
void CheckSafeCommits(const Evidence& evidence, Findings& findings);
void CheckStableOffsets(const Evidence& evidence, Findings& findings);
void CheckDeliveredStays(const Evidence& evidence, Findings& findings);
void CheckDenseOffsets(const Evidence& evidence, Findings& findings);
void CheckNoPhantoms(const Evidence& evidence, Findings& findings);
void CheckReplicasAgree(const Evidence& evidence, Findings& findings);
void CheckControllersAgree(const Evidence& evidence, Findings& findings);
void CheckPromises(const Evidence& evidence, Findings& findings);
void CheckProgress(const Evidence& evidence, Findings& findings);
void CheckOrder(const Evidence& evidence, Findings& findings);
void CheckLocks(const Evidence& evidence, Findings& findings);
void CheckTransactionsResolve(const Evidence& evidence, Findings& findings);
void CheckTransactionIsolation(const Evidence& evidence, Findings& findings);
void CheckNotEarly(const Evidence& evidence, Findings& findings);
void CheckBoundedRetries(const Evidence& evidence, Findings& findings);
// For the groups that pop: no-duplicates, not-early, monotonic-commits and bounded-retries.
void CheckPopRepeats(const Evidence& evidence, Findings& findings);
void CheckPopFates(const Evidence& evidence, Findings& findings);
void CheckRetention(const Evidence& evidence, Findings& findings);
void CheckLookups(const Evidence& evidence, Findings& findings);
void CheckDirections(const Evidence& evidence, Findings& findings);
void CheckRoutesConverge(const Evidence& evidence, Findings& findings);

std::vector<Outage> MeasureOutages(const Evidence& evidence);

// The copy that carries the message furthest towards the group, or null.
const Copy* LeadingCopy(const Evidence& evidence, MessageId message, uint32_t group);

// Why a group that is entitled to this copy never consumed it.
Reason WhyNotConsumed(const Evidence& evidence, uint32_t group, const Copy& copy);

// The same for a group that pops. None if it has no claim to the copy after all.
std::optional<Reason> WhyNotPopped(const Evidence& evidence, uint32_t group, const Copy& copy);
// Why a broker, for a group that pops, had gone past the copy's offset without reading it.
Reason WhyPassedInLostLog(const Evidence& evidence, const Copy& copy);
// Why a pop at `at` began where it did, if a reset had moved the group's offset.
Reason WhyPoppedFrom(const Evidence& evidence, const Claim& claim, Duration at);
// Why a retry is garbled, if the message was so when a listener failed it.
Reason WhyResentGarbled(const Evidence& evidence, const Tenure& tenure, const Delivery& delivery);
// Why the message's own topic holds it more than once.
Reason WhyStoredAgain(const Evidence& evidence, MessageId message);

// Until when a message that was popped may still come again.
Duration InvisibleUntil(const History& history, Duration room_made);
// Whether the master has told the group, since the healing and the queue's last append, that it has
// nothing to pop.
bool HasPoppedAll(const History& history, uint32_t group, QueueId queue);

}  // namespace hotfire::model
