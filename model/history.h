// All that the model knows of a run: what clients saw, and facts that the world observed. None of
// it is the broker's own account. Times are the world's, and each list is in the order of time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hotfire/model/history/cluster.h"
#include "hotfire/model/history/control.h"
#include "hotfire/model/history/faults.h"
#include "hotfire/model/history/locks.h"
#include "hotfire/model/history/log.h"
#include "hotfire/model/history/operations.h"
#include "hotfire/model/history/pops.h"
#include "hotfire/model/history/sends.h"
#include "hotfire/model/history/tenures.h"

namespace hotfire::model {

struct History {
  const Replica& MasterOf(QueueId queue) const { return shards[queues[queue].shard].master(); }
  const Replica& WriterOf(const Append& append) const {
    return shards[append.shard].On(append.node);
  }

  // Each is the longest that it may take while no further fault disturbs it.
  Duration handover{0};     // Of a queue, between members that agree who is in the group.
  Duration convergence{0};  // Of routes and member lists, after a fault.
  Duration longest_immunity{0};
  Duration clock_offsets{0};  // How far steps may have set clocks apart.

  std::vector<std::string> nodes;
  std::vector<NodeId> controllers;
  std::vector<Shard> shards;
  std::vector<std::string> topics;
  std::vector<Queue> queues;
  std::vector<Group> groups;

  std::vector<Send> sends;
  std::vector<Route> routes;
  std::vector<Tenure> tenures;
  std::vector<LockFrame> locks;
  std::vector<Handout> handouts;
  std::vector<AckRequest> ack_requests;
  // When each broker last answered a group's pop with nothing.
  std::map<std::pair<uint32_t, NodeId>, Duration> empty_pops;
  std::vector<Probe> probes;
  std::vector<Resize> resizes;
  std::vector<Reset> resets;
  std::vector<Lookup> lookups;
  std::vector<Sighting> sightings;
  std::vector<WrongAnswer> wrong_answers;
  std::vector<Registration> registrations;
  std::vector<Direction> directions;
  uint64_t transaction_checks = 0;
  int32_t open_nameless_hand_backs = 0;  // As for a Send, of messages whose id is garbled.

  mutable std::vector<Copy> appends;
  std::vector<ReviveNote> revive_notes;
  std::vector<Replication> replications;
  std::vector<Election> elections;
  std::vector<SyncSet> sync_sets;
  std::vector<Pledge> pledges;
  std::vector<Damage> damages;
  std::vector<Disturbance> disturbances;
  std::vector<Removal> removals;
  std::vector<Usage> usages;
  std::vector<Intervention> interventions;
  uint64_t faults = 0;
  Duration healed = kForever;
  bool expects_progress = true;  // False if the healing left every fault in place.
  Duration gave_up = kForever;   // When a drain that had not settled stopped its probes.
  Duration ended{0};
};

}  // namespace hotfire::model
