// When faults disturbed which nodes, and who was master when. A bound from the settings counts only
// undisturbed time.
#pragma once

#include <vector>

#include "hotfire/model/history.h"

namespace hotfire::model {

// The shard's latest SyncStateSet, or null.
const SyncSet* LatestSetOf(const History& history, uint32_t shard);
// The members of the set that still have their disks.
std::vector<NodeId> ElectableIn(const History& history, const SyncSet& set);

// Whether the controller has shown by then, and since it last lost its log, that it has a vote. One
// that missed the first election has none either, until a majority of the others has taught it.
bool HasVote(const History& history, NodeId controller, Duration by);

class Timeline {
 public:
  explicit Timeline(const History& history);

  // The longest stretch of [from, to] in which the node ran, and its disk and clock were sound.
  Duration LongestQuiet(NodeId node, Duration from, Duration to) const;
  // The longest that a call to the node's disk took in [from, to]. None if anything but a slow or
  // full disk disturbed the node.
  std::optional<Duration> SlownessIn(NodeId node, Duration from, Duration to) const;
  // Whether the node has been undisturbed for so long as the run ends.
  bool EndsQuietFor(NodeId node, Duration span) const {
    return LongestQuiet(node, history_.ended - span, history_.ended) == span;
  }
  // Whether a fault in [from, to] struck one of the shard's members, or a link from one of them to
  // another or to a controller.
  bool WasShardDisturbed(const Shard& shard, Duration from, Duration to) const;
  // Whether a file that the node saves within `bound` must have been saved in [from, to).
  bool HadTimeToSave(NodeId node, Duration from, Duration to, Duration bound) const;
  // How long before `at` nothing had been wrong with any link, server or consumer.
  Duration QuietBefore(Duration at) const;

  // The first time in [from, to] that the node's process ended, or null.
  const Disturbance* FirstDown(NodeId node, Duration from, Duration to) const;
  // The first time that it was down at any moment of [from, to], or null.
  const Disturbance* FirstAbsence(NodeId node, Duration from, Duration to) const;
  // The end of a pause that struck the node just after that moment, or else the moment.
  Duration ResumedAt(NodeId node, Duration at) const;
  // The first such damage to the node in [from, to], or null.
  const Damage* FirstWipe(NodeId node, Duration from, Duration to) const;
  // Whether a fault could still have been felt at `at`.
  bool IsUnsettled(Duration at) const { return QuietBefore(at) <= history_.convergence; }
  // The first step or drift of the node's clock up to `by`, or null.
  const Disturbance* FirstClockFault(NodeId node, Duration by) const;
  // The least and the most that the node's disk held in [from, to].
  Usage UsageIn(NodeId node, Duration from, Duration to) const;
  const std::vector<const Damage*>& DamageTo(NodeId node) const { return damages_[node]; }

  // The shard's elections, in order. None without a controller.
  const std::vector<const Election*>& ElectionsOf(uint32_t shard) const {
    return elections_[shard];
  }
  NodeId MasterAt(uint32_t shard, Duration at) const;
  // Whether the master at `at` was so only in name, having lost its disk since it was elected.
  bool WasWipedInOffice(uint32_t shard, Duration at) const;
  // Whether the master has since gone down, or another member been elected.
  bool LeftOffice(uint32_t shard, NodeId master, Duration since) const;
  // The first election, after the shard's very first, that was under way in [from, to], or null.
  // It is so until the new master has taken over, and the old one has made its last append.
  const Election* FailoverIn(uint32_t shard, Duration from, Duration to) const;

 private:
  const History& history_;
  std::vector<std::vector<const Disturbance*>> local_;  // By node, less those of the network.
  std::vector<std::vector<const Election*>> elections_;
  std::vector<Duration> last_strays_;  // By election: when a deposed master last appended.
  std::vector<bool> only_produces_;
  std::vector<std::vector<const Damage*>> damages_;
  std::vector<std::vector<const Usage*>> usages_;
};

}  // namespace hotfire::model
