// A history with what every check derives from it, and the explanations that several checks share.
#pragma once

#include <absl/container/btree_map.h>

#include <vector>

#include "hotfire/model/leases.h"

namespace hotfire::model {

// Between two wall clocks that no fault has touched.
inline constexpr Duration kSkew = std::chrono::milliseconds(50);

// One group's tenures of one queue, in order.
using Succession = std::vector<const Tenure*>;

// When each offset that a tenure received was first finished for good.
class Completions {
 public:
  Completions(const Group& group, const Tenure& tenure);

  int64_t received_end() const { return start_ + std::ssize(finishes_); }
  // Its position in the tenure's finishes, or kNone.
  uint32_t FinishOf(int64_t offset) const {
    return offset >= start_ && offset < received_end() ? finishes_[offset - start_] : kNone;
  }

 private:
  int64_t start_;
  std::vector<uint32_t> finishes_;
};

struct Evidence {
  explicit Evidence(const History& facts);

  const Succession& SuccessionOf(uint32_t group, QueueId queue) const;
  std::vector<const Succession*> SuccessionsOf(uint32_t group) const;
  const Queue& QueueOf(const Copy& copy) const { return history.queues[copy.queue]; }
  const Shard& ShardOf(NodeId broker) const;
  // How many of the group's members have a filter that takes the message.
  size_t CountTakers(uint32_t group, MessageId message) const;

  // Whether the node is a member of the group whose own filter does not take the message.
  bool Refuses(uint32_t group, NodeId node, MessageId message) const;
  // Whether a filter that a broker may hold for the group passes the message over.
  bool MayBeFilteredOut(uint32_t group, MessageId message) const;

  // How far its writer's clock may be from that of the master which set its time.
  Duration SkewAt(const Copy& copy) const;
  // Whether a fault, or a disk over its mark, can have kept the broker from a put in [from, to].
  bool WasHindered(const Replica& broker, Duration from, Duration to) const;

  // The log offset up to which the replica's queues are due to list its master's log.
  uint64_t DispatchedBy(const Replica& replica) const;

  // Why `older` was still at work on its queue at `at`, although `newer` had taken it.
  Reason WhyBothHeld(const Tenure& older, const Tenure& newer, Duration at) const;
  // Why a member passed over an offset that it had received.
  Reason WhySkipped(const Tenure& tenure, int64_t offset) const;
  // Why a group's offset jumped to `offset`, by `at`.
  Reason WhyReset(uint32_t group, QueueId queue, int64_t offset, Duration at) const;
  // Why a group does not get to the end of a queue.
  Reason WhyUndrained(uint32_t group, QueueId queue) const;
  // Why a member that failed the message at `at` could not be sure that a broker took it back.
  Reason WhyNotTakenBack(MessageId message, Duration at) const;
  // Why an orderly member, which counts on from what the record says, may never reach its limit.
  Reason WhyMiscounted(const Tenure& tenure, const Delivery& delivery) const;
  // Why a master sent the tenure back to an earlier offset.
  Reason WhyMovedBack(const Tenure& tenure) const;
  // Why members that ask different nameservers share out different queues.
  Reason WhyRoutesDiffer(QueueId queue) const;
  // When the shard first stored a message for the topic, from `since` on, or kForever.
  Duration FirstSendTo(uint32_t shard, uint32_t topic, Duration since = {}) const;
  // Why a member can have held a route that lacked the queue's master, and so asked a slave.
  Reason WhyAskedSlave(const Tenure& tenure) const;
  // Why the last master lacks the topic of a queue that it holds.
  Reason WhyTopicMissing(QueueId queue) const;
  // Why the last master lacks a queue that an earlier one had added.
  Reason WhyQueueForgotten(QueueId queue) const;
  // Why the queue was not part of its topic at `at`.
  Reason WhyShrunk(QueueId queue, Duration at) const;
  // Why a replica ended the run unable to write.
  Reason WhyFull(const Replica& replica) const;
  // Why a broker group ended the run with no master that can write.
  Reason WhyOutOfService(uint32_t shard) const;
  // Why its master ended the run storing sends, but acknowledging none.
  Reason WhySendsStall(uint32_t shard) const;
  // Why its master, whose log had been longer, turned its slaves away at `at`.
  Reason WhySlavesAhead(uint32_t shard, Duration at) const;
  // Why one of its slaves ended the run unable to acknowledge.
  Reason WhySlavesLag(uint32_t shard) const;
  // Why a new master may not know what the old one had done by `since`, as it answers at `by`.
  Reason WhyNotHandedOver(uint32_t shard, Duration since, Duration by, Duration saved) const;
  // Why a replica could not write, as the run ended, what it had yet to dispatch.
  Reason WhyOutOfSpace(const Replica& replica) const;
  Reason WhyClockWrong(NodeId node, Duration by) const;
  // Of any node that had been the shard's master by then: its times stay in the log.
  Reason WhyMastersClockWrong(uint32_t shard, Duration by) const;
  // Why a node deleted a file. If it is a master's, names the messages that the pass took.
  Reason WhyRemoved(const Removal& removal) const;
  // Why a message got no further than this copy, which waits in a staging queue or was given up.
  Reason WhyNotReleased(const Copy& copy) const;
  Reason WhyHalfReused(MessageId message) const;

  const History& history;
  Timeline timeline;
  Copies copies;
  Leases leases;
  absl::btree_map<std::pair<uint32_t, QueueId>, Succession> successions;  // By group and queue.
  mutable absl::btree_map<uint32_t, Reason> slave_lags;                   // By shard.
  mutable absl::btree_map<const Removal*, Reason> removal_reasons;        // For look-up only.
};

// The first of the reasons that is an excuse, or else the first. Each is a call, made if need be.
template <typename First, typename... Rest>
Reason FirstExcuse(First first, Rest... rest) {
  Reason reason = first();
  if constexpr (sizeof...(rest) > 0) {
    if (reason.excuse) return reason;
    if (Reason other = FirstExcuse(rest...); other.excuse) return other;
  }
  return reason;
}

}  // namespace hotfire::model
