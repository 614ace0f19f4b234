// The invariants, one function for each. docs/guarantees.md states them and their excuses.
#pragma once

#include <vector>

#include "hotfire/model/copies.h"

namespace hotfire::model {

// The history, and what every check derives from it.
struct Evidence {
  explicit Evidence(const History& facts);

  NodeId MasterOf(QueueId queue) const {
    return history.shards[history.queues[queue].shard].master().node;
  }
  // Why `older` was still at work on its queue at `at`, although `newer` had taken it.
  Reason WhyBothHeld(const Tenure& older, const Tenure& newer, Duration at) const;

  const History& history;
  Timeline timeline;
  Copies copies;
};

// One group's tenures of one queue, in order.
using Succession = std::vector<const Tenure*>;

// For each group that has held a queue, by group and then by queue.
std::vector<Succession> SuccessionsOf(const History& history);

// The offset that brokers hold for a group fell.
struct Rewind {
  uint64_t turn = 0;
  int64_t from = 0;
  int64_t to = 0;
  Reason reason;
};

// For each finish of the tenure, the offset before which everything was then finished.
std::vector<int64_t> Frontiers(const Tenure& tenure);

void CheckStableOffsets(const Evidence& evidence, Findings& findings);
void CheckDeliveredStays(const Evidence& evidence, Findings& findings);
void CheckDenseOffsets(const Evidence& evidence, Findings& findings);
void CheckReplicasAgree(const Evidence& evidence, Findings& findings);
void CheckNoPhantoms(const Evidence& evidence, Findings& findings);
void CheckSafeCommits(const Evidence& evidence, Findings& findings);
void CheckProgress(const Evidence& evidence, Findings& findings);

// Yields the rewinds of each succession.
std::vector<std::vector<Rewind>> CheckMonotonicCommits(const Evidence& evidence,
                                                       const std::vector<Succession>& successions,
                                                       Findings& findings);
void CheckNoDuplicates(const Evidence& evidence, const std::vector<Succession>& successions,
                       const std::vector<std::vector<Rewind>>& rewinds, Findings& findings);
void CheckNoLoss(const Evidence& evidence, const std::vector<Succession>& successions,
                 Findings& findings);

// Why a member passed over an offset that it had received, or was moved past.
Reason WhySkipped(const Evidence& evidence, const Tenure& tenure, int64_t offset);

}  // namespace hotfire::model
