// Asks and changes a served cluster with the requests that mqadmin uses. Topics and groups are
// those that real clients have made, which no Plan knows. Each call leaves out brokers that do not
// answer.
#pragma once

#include <map>
#include <string>

#include "hotfire/broker/client/client.h"
#include "hotfire/scenarios/serve/clients.h"

namespace hotfire::serve {

// Users' topics, dead letters and retries included, and how far each group has got in them.
struct Survey {
  struct Topic {
    int64_t queues = 0;
    int64_t messages = 0;
  };

  std::vector<scenarios::NodeId> silent;  // Brokers.
  std::map<std::string, Topic> topics;
  std::map<std::pair<std::string, std::string>, int64_t> lags;  // By group and topic.
};

class Admin {
 public:
  Admin(sim::Host& host, const scenarios::Plan& plan, scenarios::Cluster& cluster);

  sim::Task<Survey> Look();
  // Creates the topic if need be.
  sim::Task<sim::Status> Resize(std::string topic, int32_t queues);
  // In each topic in which the group has an offset.
  sim::Task<sim::Status> Reset(std::string group, sim::WallTime to);
  sim::Task<sim::Status> Commit(Redelivery::Idle idle);
  // Where a heartbeat would create it.
  sim::Task<> AddRetryTopic(std::string_view topic);

 private:
  struct Holdings;

  std::vector<scenarios::NodeId> Brokers() const;
  broker::Caller::Request To(scenarios::NodeId broker, int32_t code) const;
  sim::Task<std::optional<broker::TopicTable>> TopicsOf(scenarios::NodeId broker);
  sim::Task<bool> LookAt(scenarios::NodeId broker, Holdings& holdings);
  sim::Task<sim::Status> SetQueues(scenarios::NodeId broker, std::string_view topic,
                                   int32_t queues);

  const scenarios::Plan& plan_;
  scenarios::Cluster& cluster_;
  broker::Client client_;
};

}  // namespace hotfire::serve
