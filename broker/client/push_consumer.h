// A consumer that calls a listener with each message of its share of the topic's queues.
#pragma once

#include <memory>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/consumer_options.h"
#include "hotfire/broker/client/message.h"

namespace hotfire::broker {

class Member;

class PushConsumer {
 public:
  static constexpr sim::Duration kRebalanceInterval = std::chrono::seconds(20);

  PushConsumer(Client& client, ConsumerOptions options, MessageListener listener);
  ~PushConsumer();

  // After the client's Start.
  void Start();
  // Commits what is finished, and cancels the listener's calls. Before the client's Stop.
  sim::Task<> Stop();

 private:
  std::unique_ptr<Member> member_;
};

}  // namespace hotfire::broker
