// The simple consumer: the application receives messages from any queue, and acknowledges each.
// One that it does not acknowledge within its invisible time is delivered again.
#pragma once

#include <vector>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/consumer_options.h"
#include "hotfire/broker/client/message.h"
#include "hotfire/broker/pop/messages.h"

namespace hotfire::broker {

struct ReceivedMessage : MessageView {
  Receipt receipt;  // Of this delivery.
};

// Any number of tasks may use one at once.
class SimpleConsumer {
 public:
  static constexpr int32_t kDefaultRetries = 16;

  // Throws std::logic_error, which names the cause, if the options are invalid.
  SimpleConsumer(Client& client, ConsumerOptions options);

  // Asks the next master in turn, which waits up to `wait` for a message. Yields from none to
  // `most`, which is at most 32. A failure may leave messages invisible that nobody has.
  sim::Task<sim::StatusOr<std::vector<ReceivedMessage>>> Receive(int32_t most,
                                                                 sim::Duration invisible,
                                                                 sim::Duration wait);
  // After a failure the message may come again, or not.
  sim::Task<sim::Status> Acknowledge(ReceivedMessage message);
  // Hides it for this long from now on, and renews its receipt. It must outlive the call.
  sim::Task<sim::Status> ChangeInvisibleTime(ReceivedMessage& message, sim::Duration invisible);

  // Waits for the dead letters that are on their way. Before the client's Stop.
  sim::Task<> Stop() { co_await tasks_.Join(); }

 private:
  sim::Task<sim::StatusOr<std::string>> NextBroker();
  std::vector<ReceivedMessage> Accept(Frame reply, const std::string& broker);
  // To the master that the route names now.
  template <typename Header>
  sim::Task<sim::StatusOr<Frame>> Call(std::string broker, Caller::Request request, Header header);
  AckHeader HeaderOf(const Receipt& receipt, std::string_view text) const;
  sim::Task<sim::Status> Ack(Receipt receipt);
  sim::Task<> Discard(Receipt receipt);
  sim::Task<> DeadLetter(Receipt receipt, int64_t log_offset);

  Client& client_;
  ConsumerOptions options_;
  std::string retry_topic_;
  const Client::Topic& topic_;
  uint64_t turn_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
