// Where a message goes when its listener has failed: back to its group after a delay, or to the
// group's dead-letter queue.
#pragma once

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/server/metadata.h"
#include "hotfire/broker/server/queue_locks.h"

namespace hotfire::broker {

class Retries {
 public:
  Retries(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
          const QueueLocks& locks)
      : host_(courier.host()),
        courier_(courier),
        options_(options),
        metadata_(metadata),
        locks_(locks),
        tasks_(host_) {}

  void OnSendBack(const PeerPtr& peer, Frame request);

  // For a plain send to a retry topic: makes it a dead letter if it has had its attempts. False if
  // there is no such group.
  [[nodiscard]] bool Route(Draft& draft, std::optional<int32_t> max_reconsume_times);

 private:
  // Null if there is no such group, or it can have no retry topic.
  const GroupConfig* FindGroup(std::string_view group);
  // `level` is what Apache leaves in DELAY.
  void DeadLetter(Draft& draft, std::string_view group, int32_t level);
  sim::Task<> SendBack(PeerPtr peer, Frame request, SendBackHeader header, GroupConfig group);
  sim::Task<sim::Status> Copy(SendBackHeader header, GroupConfig group);

  sim::Host& host_;
  const Courier& courier_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  const QueueLocks& locks_;
  sim::TaskGroup tasks_;
};

// Empty if the group's name makes no topic's name.
std::string RetryTopicOf(std::string_view group);

}  // namespace hotfire::broker
