// A consumer that calls a listener with each message of its share of the topic's queues.
#pragma once

#include <memory>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/consumer_options.h"
#include "hotfire/broker/client/message.h"

namespace hotfire::broker {

class PushConsumer {
 public:
  static constexpr sim::Duration kRebalanceInterval = std::chrono::seconds(20);

  // Throws std::logic_error, which names the cause, if the options are invalid.
  PushConsumer(Client& client, ConsumerOptions options, MessageListener listener);
  ~PushConsumer();

  // Once, after the client's Start.
  void Start();
  // Commits what is finished, and cancels the listener's calls. Before the client's Stop.
  sim::Task<> Stop();

 private:
  class Dispatcher;

  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace hotfire::broker
