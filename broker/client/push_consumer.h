// A member of a clustering group: it works out its share of the topic's queues, consumes them
// concurrently and commits their offsets. As in Apache, nothing fences a member off a queue.
#pragma once

#include <string>

#include "hotfire/broker/client/queue_puller.h"

namespace hotfire::broker {

struct ConsumerOptions {
  std::string group;
  std::string topic;
  bool from_first = false;  // Where to start in a queue if the broker names no offset.
};

class PushConsumer {
 public:
  static constexpr sim::Duration kRebalanceInterval = std::chrono::seconds(20);
  static constexpr sim::Duration kFirstCommit = std::chrono::seconds(10);

  PushConsumer(Client& client, ConsumerOptions options, Listener listener);

  // After the client's Start.
  void Start();
  // Commits what is finished, and abandons the rest. Before the client's Stop.
  void Stop();

 private:
  sim::Task<> KeepRebalancing();
  // Yields false if a queue of its share could not be taken.
  sim::Task<bool> Rebalance();
  sim::Task<std::optional<std::vector<QueueName>>> FindShare();
  sim::Task<AssignmentPtr> Take(QueueName queue);
  sim::Task<> KeepCommitting();
  void Commit(const Assignment& assignment);

  Client& client_;
  sim::Host& host_;
  ConsumerOptions options_;
  const Client::Topic& topic_;
  size_t index_;  // In the client's identity.
  absl::btree_map<QueueName, AssignmentPtr> assignments_;
  sim::Event rebalance_wanted_;
  QueuePuller puller_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
