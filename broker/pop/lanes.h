// Where each group that pops stands in each queue. The members of a group share that position, so
// one pop at a time reads from it.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <memory>
#include <vector>

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/pop/orders.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

class Lane;

// The pops of one group on one topic.
struct Audience {
  // A pop that found nothing.
  struct Sleeper : sim::ListNode {
    Sleeper(sim::Host& host, uint64_t changes) : seen(changes), woken(host) {}

    uint64_t seen;  // How many changes it has looked at.
    sim::Signal woken;
  };

  // A sleeper may find something now. As in Apache, only the oldest wakes at once.
  void Notify() {
    ++changes;
    if (!sleepers.empty()) sleepers.PopFront().woken.Notify();
  }
  // Once a pop has looked, or has left without looking: wakes the next if anything may be left.
  void PassOn();

  std::string group;
  std::string topic;
  sim::List<Sleeper> sleepers;
  uint64_t changes = 0;
  uint64_t drained_at = 0;  // The count of changes when every lane was last seen drained.
  int64_t held = 0;         // How many pops wait.
  absl::btree_map<int32_t, std::unique_ptr<Lane>> lanes;
  std::vector<Lane*> first_lanes;  // Those from 0 up to the first that is missing.
};

// The groups' offsets as lanes move them, which can tell when anything else has.
class LaneOffsets {
 public:
  explicit LaneOffsets(Metadata& metadata) : metadata_(metadata) {}

  Metadata& metadata() const { return metadata_; }
  void Commit(std::string_view group, const QueueHeader& queue, int64_t offset);
  uint64_t other_changes() const { return metadata_.offsets().version() - own_changes_; }

 private:
  Metadata& metadata_;
  uint64_t own_changes_ = 0;
};

// One queue, as one group pops it.
class Lane {
 public:
  // In place of a queue id: queue 0 of the group's retry topic.
  static constexpr int32_t kRetry = -1;

  Lane(Store& store, LaneOffsets& offsets, ConfigFile<OrderTable>& orders, Audience& audience,
       int32_t id);

  bool is_retry() const { return topic_ != audience_.topic; }
  const QueueHeader& name() const { return name_; }
  ConsumeQueue& queue() const { return queue_; }

  // Where the next pop reads, which is never outside the queue. Not while `reading`.
  int64_t Position(sim::Host& host, int32_t init_mode);
  // True only if Position would yield the end of the queue, and change nothing. It is far cheaper,
  // as a pop looks at every queue of its topic.
  bool is_drained() const {
    return drained_at_ == queue_.max() && changes_seen_ == offsets_.other_changes();
  }
  // The next pop reads from `next`. The group's offset follows once this step, and each earlier
  // one, is confirmed: until its checkpoint is stored, only the offset remembers a message.
  uint64_t Step(int64_t next);
  void Confirm(uint64_t step);

  // For orderly pops. Null if the queue has had none. Valid until the caller next suspends.
  const OrderedBatch* batch() const;
  // Hands the messages out, in place of the last batch.
  const OrderedBatch& Order(const Popped& popped, std::string_view attempt_id);
  // Both ignore a receipt of an earlier batch. False if its batch has no such offset.
  [[nodiscard]] bool AckInOrder(int64_t pop_time, int64_t offset);
  void Postpone(int64_t pop_time, int64_t offset, int64_t visible_at);

  // For the limit on messages in flight: those that are popped, unacknowledged and invisible.
  void TakeOff(const Popped& popped);
  void Land(const Popped& popped);
  // When the first of them comes free, if at `now` there are more than `most`.
  std::optional<int64_t> CrowdedUntil(int64_t most, int64_t now);

  // A pop time and a first offset name a checkpoint, so no two may have both alike. False if one
  // has lately had these.
  bool Name(int64_t pop_time, int64_t start);

  bool reading = false;

 private:
  struct Pending {
    int64_t next = 0;
    bool confirmed = false;
  };

  OrderedBatch& ChangeBatch() { return orders_.Change()[order_key_][name_.queue_id]; }
  void CommitAtLeast(int64_t offset);

  LaneOffsets& offsets_;
  ConfigFile<OrderTable>& orders_;
  Audience& audience_;
  std::string topic_;
  std::string order_key_;
  QueueHeader name_;
  ConsumeQueue& queue_;
  int64_t drained_at_ = -1;
  uint64_t changes_seen_ = 0;
  uint64_t steps_made_ = 0;
  absl::btree_map<uint64_t, Pending> steps_;
  absl::btree_set<std::pair<int64_t, int64_t>> in_flight_;  // The lease's end, and the offset.
  absl::btree_set<std::pair<int64_t, int64_t>> names_;
};

// What it yields lasts as long as it does.
class Lanes {
 public:
  Lanes(const Courier& courier, Metadata& metadata, ConfigFile<OrderTable>& orders)
      : courier_(courier), offsets_(metadata), orders_(orders), tasks_(courier.host()) {}

  Audience& AudienceOf(std::string_view group, std::string_view topic);
  Lane& LaneOf(Audience& audience, int32_t id) {
    const bool near = static_cast<size_t>(id) < audience.first_lanes.size();
    return near ? *audience.first_lanes[id] : FindOrAdd(audience, id);
  }

 private:
  Lane& FindOrAdd(Audience& audience, int32_t id);
  static sim::Task<> KeepWatching(ConsumeQueue& queue, int64_t known, Audience& audience);

  const Courier& courier_;
  LaneOffsets offsets_;
  ConfigFile<OrderTable>& orders_;
  ByName<std::unique_ptr<Audience>> audiences_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
