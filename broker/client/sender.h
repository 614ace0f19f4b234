// Takes a packed message to a master: chooses the queue, and retries by the Java client's rules.
#pragma once

#include <optional>
#include <string>

#include "hotfire/broker/client/packing.h"
#include "hotfire/broker/client/producer.h"

namespace hotfire::broker {

class Sender {
 public:
  enum class Mode { kSync, kAsync, kOneWay };

  Sender(Client& client, std::string group);

  const std::string& group() const { return group_; }

  // A failure to pack is passed on. The receipt of a one-way send names only the id and the queue.
  sim::Task<sim::StatusOr<SendReceipt>> Send(sim::StatusOr<Outgoing> message, Mode mode,
                                             std::optional<QueueName> queue = std::nullopt);

 private:
  struct Outcome {
    sim::StatusOr<SendReceipt> receipt;
    bool worth_retrying = false;
  };

  int64_t RetriesOf(Mode mode, bool fixed_queue) const;
  const QueueName& NextQueue(const Client::Topic& topic, std::string_view avoided_broker);
  sim::Task<Outcome> Attempt(const Outgoing& message, Mode mode, const QueueName& queue,
                             Caller::Request request);

  Client& client_;
  std::string group_;
  uint64_t turn_;
};

}  // namespace hotfire::broker
