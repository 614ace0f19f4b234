// Keeps a long poll open on a queue, and adds what it brings to the queue's assignment.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "hotfire/broker/client/assignment.h"

namespace hotfire::broker {

// Hears of each message once it is among the assignment's unfinished ones.
using MessageSink = std::function<void(const AssignmentPtr&, const MessageView&)>;

class QueuePuller {
 public:
  // `consumer`, which is what heartbeats say, must outlive it.
  QueuePuller(Client& client, const Heartbeat::Consumer& consumer, bool orderly, MessageSink sink);

  // Pulls until the assignment is dropped, or until the broker refuses its offset. Then it yields
  // the offset that the broker names instead.
  sim::Task<std::optional<int64_t>> Pull(AssignmentPtr assignment);

 private:
  sim::Task<sim::StatusOr<Frame>> Request(const Assignment& assignment, Client::Target target);
  // False if the pull failed.
  bool Accept(const AssignmentPtr& assignment, Frame reply, const PullReply& header);
  void Deliver(const AssignmentPtr& assignment, Frame reply, int64_t end);
  const Subscription& SubscriptionOf(const Assignment& assignment) const;

  Client& client_;
  sim::Host& host_;
  const Heartbeat::Consumer& consumer_;
  bool orderly_;
  std::vector<std::string_view> tags_;  // Of the first subscription. Empty takes all.
  MessageSink sink_;
};

}  // namespace hotfire::broker
