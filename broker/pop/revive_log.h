// Writes checkpoints ("these messages are out until then") and acks to the revive topic, in
// Apache's format. Both go through the timer, so that they arrive there as the lease runs out.
#pragma once

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/replication/replicas.h"

namespace hotfire::broker {

// Its offsets are those of the last entries that are dealt with.
inline constexpr std::string_view kReviveGroup = "CID_RMQ_SYS_REVIVE_GROUP";

struct ReviveEntry {
  // None if the record is damaged, or of no kind that we know.
  static std::optional<ReviveEntry> Decode(const Record& record);

  bool is_checkpoint = false;
  Popped popped;  // An ack has only the pop time of its lease.
};

class ReviveLog {
 public:
  ReviveLog(const Courier& courier, std::string_view cluster, Replicas& replicas);

  sim::Host& host() const { return courier_.host(); }
  const Courier& courier() const { return courier_; }
  const std::string& topic() const { return topic_; }

  // Whether the timer can hold a checkpoint for this many milliseconds.
  bool CanWait(int64_t invisible_time) const;

  // To be held around each put of pop's, and the note that it was made.
  sim::Semaphore::Waiter Lock() { return putting_.Lock(); }

  // These fail as the store does, and while too few replicas are in sync.
  sim::Task<sim::StatusOr<Store::Placement>> Put(Draft& draft) const;
  sim::Task<sim::StatusOr<Store::Placement>> PutCheckpoint(const Popped& popped);
  sim::Task<sim::StatusOr<Store::Placement>> PutAck(const Popped& popped);

  // Waits as a send does for the flush and the slaves. As in Apache, a timeout counts as success.
  sim::Task<> AwaitPolicies(Store::Placement placement) const;

 private:
  sim::Task<sim::StatusOr<Store::Placement>> PutEntry(std::string_view tag, sim::Buffer body,
                                                      int32_t queue_id, int64_t due);

  const Courier& courier_;
  std::string topic_;
  Replicas& replicas_;
  sim::Mutex putting_;
};

}  // namespace hotfire::broker
