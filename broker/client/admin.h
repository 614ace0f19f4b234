// What mqadmin does: it changes topics, groups and offsets, and looks messages up.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/client/message.h"

namespace hotfire::broker {

class Admin {
 public:
  explicit Admin(Client& client) : client_(client) {}

  // Also changes a topic that exists.
  sim::Task<sim::Status> CreateTopic(sim::Address broker, std::string topic, TopicConfig config);
  // From each master in its route, then from each nameserver. Fails if any of them does.
  sim::Task<sim::Status> DeleteTopic(std::string topic);
  sim::Task<sim::Status> SetGroup(sim::Address broker, GroupConfig config);
  // Moves the group, in each of this broker's queues, to the first message stored at `to` or later.
  sim::Task<sim::Status> ResetOffsets(sim::Address broker, std::string group, std::string topic,
                                      sim::WallTime to);

  // By one of its keys, or by its id. Empty if there is none.
  sim::Task<sim::StatusOr<std::vector<MessageView>>> FindByKey(sim::Address broker,
                                                               std::string topic, std::string key);
  // Fails with kNotFound if no record begins there.
  sim::Task<sim::StatusOr<MessageView>> ViewById(sim::Address broker, int64_t log_offset);
  sim::Task<sim::StatusOr<int64_t>> SearchByTime(sim::Address broker, QueueName queue,
                                                 sim::WallTime time);
  // Fails with kNotFound if this nameserver does not know the topic.
  sim::Task<sim::StatusOr<Route>> RouteFrom(sim::Address nameserver, std::string topic);

 private:
  sim::Task<sim::Status> ResetStoredOffsets(sim::Address broker, std::string group,
                                            std::string topic, sim::WallTime to);

  Client& client_;
};

}  // namespace hotfire::broker
