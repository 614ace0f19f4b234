// Each time that a message was out with a simple consumer's group: from a pop, or from a change of
// its invisible time. The frames and the masters' logs both bear witness.
#pragma once

#include <absl/container/btree_map.h>

#include <deque>
#include <vector>

#include "hotfire/model/copies.h"

namespace hotfire::model {

struct Lease {
  Duration soonest_end() const { return began + invisible; }
  Duration latest_end() const { return seen + invisible; }

  Claim claim;
  int64_t offset = 0;
  const Copy* copy = nullptr;  // That lay at this offset then.
  NodeId broker = 0;
  Duration seen{0};   // When it first showed, in a reply or in the log.
  Duration began{0};  // Or later.
  Duration invisible{0};

  NodeId member = kNone;  // To which a reply handed it.
  bool renews = false;
  Lease* origin = nullptr;  // What it renews, if that is known.
  bool has_rival = false;   // It was renewed, or its origin had been before.
  bool consumed = false;    // Under it, or under one that it renews.

  // The records in the timer's queue and in the revive topic, in the order of time.
  std::vector<const Copy*> checkpoints;
  std::vector<const Copy*> acks;
  Duration ack_read = kForever;  // When a broker first read a request that would end it.
  Duration acked = kForever;     // When one first said that it had.
};

class Leases {
 public:
  // In the order in which they were seen.
  using List = std::vector<const Lease*>;

  Leases(const History& history, const Timeline& timeline, const Copies& copies);

  // By group and message.
  const absl::btree_map<std::pair<uint32_t, MessageId>, List>& by_message() const {
    return by_message_;
  }
  const List& Of(uint32_t group, MessageId message) const;
  // Those of pops alone.
  const List& In(uint32_t group, QueueId queue) const;

 private:
  Lease* Find(const Claim& claim, int64_t offset);
  Lease& Add(const Claim& claim, int64_t offset, NodeId broker, Duration seen);
  void AddHandout(const Handout& handout);
  void AddCheckpoint(const ReviveNote& note, int64_t offset);
  void FindOrigin(Lease& lease);
  // The record at this place in the log that `later` was appended to.
  const Copy* CopyBefore(const Copy& later, QueueId queue, int64_t offset) const;

  const History& history_;
  const Timeline& timeline_;
  const Copies& copies_;
  std::deque<Lease> all_;
  absl::btree_map<std::pair<Claim, int64_t>, Lease*> by_claim_;
  absl::btree_multimap<std::pair<QueueId, int64_t>, const AckRequest*> renewals_;  // Unmatched.
  absl::btree_map<std::pair<uint32_t, MessageId>, List> by_message_;
  absl::btree_map<std::pair<uint32_t, QueueId>, List> by_queue_;
};

}  // namespace hotfire::model
