// Sends messages synchronously, with the Java client's choice of queue and its retries.
#pragma once

#include <string>
#include <string_view>

#include "hotfire/broker/client/client.h"

namespace hotfire::broker {

// Its views must last until the send is over.
struct Message {
  std::string_view unique_key;  // Its id, which the broker stores and never compares.
  std::string_view body;
};

// The broker appended the message. Only response::kSuccess says that its policies were met.
struct SendResult {
  int32_t code = 0;
  std::string broker;
  int32_t queue_id = 0;
  int64_t queue_offset = 0;
};

class Producer {
 public:
  Producer(Client& client, std::string group);

  // Sends to the topic's next queue. A failure does not mean that the message was not stored.
  sim::Task<sim::StatusOr<SendResult>> Send(const std::string& topic, Message message);
  // Sends to one queue, once.
  sim::Task<sim::StatusOr<SendResult>> SendTo(QueueName queue, Message message);

 private:
  const QueueName& NextQueue(const Client::Topic& topic, std::string_view avoided_broker);
  sim::Task<sim::StatusOr<SendResult>> Attempt(const Client::Topic& topic, QueueName queue,
                                               Message message, sim::Duration timeout);

  Client& client_;
  std::string group_;
  uint64_t turn_;
};

}  // namespace hotfire::broker
