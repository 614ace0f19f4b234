// The lite pull consumer: it fetches ahead from its share of the queues, and the application polls.
#pragma once

#include <memory>
#include <vector>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/consumer_options.h"
#include "hotfire/broker/client/message.h"

namespace hotfire::broker {

class PullConsumer {
 public:
  // Throws std::logic_error, which names the cause, if the options are invalid.
  PullConsumer(Client& client, ConsumerOptions options);
  ~PullConsumer();

  // Once, after the client's Start.
  void Start();
  // Commits what Poll has returned. Before the client's Stop.
  sim::Task<> Stop();

  // The next messages of one queue, or none at the timeout. They count as consumed at once.
  sim::Task<std::vector<MessageView>> Poll(sim::Duration timeout);

 private:
  class Prefetcher;

  std::unique_ptr<Prefetcher> prefetcher_;
};

}  // namespace hotfire::broker
