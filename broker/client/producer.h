// Sends messages, with the Java client's choice of queue and its retries.
// A send that fails may still have been stored, unless the status is kInvalidArgument.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/message.h"

namespace hotfire::broker {

// The broker appended the message. Only response::kSuccess says that its policies were met.
struct SendReceipt {
  int32_t code = 0;
  std::string message_id;
  std::string broker;
  int32_t queue_id = 0;
  int64_t queue_offset = 0;
  int64_t log_offset = 0;
};

// The fate of a half message. With neither call, the broker asks the group's checker.
// Only the first call counts, and only if the send gave code 0. The producer must still exist.
class Transaction {
 public:
  void Commit() { End(TransactionResolution::kCommit); }
  void Rollback() { End(TransactionResolution::kRollback); }

 private:
  friend class Producer;

  void End(TransactionResolution resolution);

  std::function<void(TransactionResolution)> end_;
};

class Producer {
 public:
  // Throws std::logic_error if `group` is not a valid name.
  Producer(Client& client, std::string group, TransactionChecker checker = {});
  ~Producer();

  // Sends to the topic's next queue, with retries. A message group or a sharding key fixes the
  // queue, and then there is one attempt.
  sim::Task<sim::StatusOr<SendReceipt>> Send(Message message);
  // Sends a half message. Any code but 0 rolls it back at once.
  sim::Task<sim::StatusOr<SendReceipt>> Send(Message message, Transaction& transaction);
  // Sends to one queue of one topic in one request. The receipt is that of the first message.
  sim::Task<sim::StatusOr<SendReceipt>> Send(std::vector<Message> batch);
  // As Java's asynchronous send, it retries only where no reply came. Spawn it.
  sim::Task<sim::StatusOr<SendReceipt>> SendAsync(Message message);
  sim::Task<sim::StatusOr<SendReceipt>> SendAsync(std::vector<Message> batch);
  sim::Task<sim::Status> SendOneway(Message message);
  // One attempt.
  sim::Task<sim::StatusOr<SendReceipt>> SendTo(QueueName queue, Message message);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace hotfire::broker
