// A simple consumer's application: it receives a batch, and works on its messages side by side.
#pragma once

#include <functional>

#include "hotfire/broker/client/simple_consumer.h"

namespace hotfire::scenarios {

class PopLoop {
 public:
  // The receipt is that of the pop. An exception counts as a failure.
  using Listener = std::function<sim::Task<broker::ConsumeResult>(const broker::ReceivedMessage&)>;

  PopLoop(broker::Client& client, broker::ConsumerOptions options, Listener listener)
      : host_(client.host()),
        settings_(client.settings()),
        consumer_(client, std::move(options)),
        listener_(std::move(listener)) {}

  // Until it is cancelled.
  sim::Task<> Run();
  sim::Task<> Stop() { return consumer_.Stop(); }

 private:
  sim::Task<> Handle(broker::ReceivedMessage popped);

  sim::Host& host_;
  const broker::ClientSettings& settings_;
  broker::SimpleConsumer consumer_;
  Listener listener_;
};

}  // namespace hotfire::scenarios
