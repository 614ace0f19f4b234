// Where a consumer's offsets live: on the brokers or, if it is broadcasting, in a file of its own.
#pragma once

#include <optional>
#include <string>

#include "hotfire/broker/client/assignment.h"
#include "hotfire/broker/client/consumer_options.h"

namespace hotfire::broker {

// The offset that a successful reply names.
sim::StatusOr<int64_t> OffsetIn(const sim::StatusOr<Frame>& reply);

class OffsetStore {
 public:
  // `options` must outlive it.
  OffsetStore(Client& client, const ConsumerOptions& options);

  // Sets where the assignment starts. Fails rather than guess, which would repeat or skip messages.
  sim::Task<sim::Status> Position(Assignment& assignment);
  void Commit(const Assignment& assignment);
  // Writes the file, if commits have changed it. One call at a time.
  sim::Task<> Save();

 private:
  // Both fail with kNotFound if no offset is stored.
  sim::Task<sim::StatusOr<int64_t>> ReadFromFile(const QueueName& queue);
  sim::Task<sim::StatusOr<int64_t>> ReadFromBroker(const QueueName& queue, sim::Address broker);
  sim::Task<sim::StatusOr<int64_t>> FindFirstPosition(const QueueName& queue, sim::Address broker);

  Client& client_;
  const ConsumerOptions& options_;
  std::string path_;
  std::optional<QueueOffsets> local_;  // Once the file is read.
  QueueOffsets saved_;
};

}  // namespace hotfire::broker
