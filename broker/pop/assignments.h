// Tells a consumer that leaves rebalancing to the broker which queues are its own, and whether to
// pull or pop them. Each group's mode is in Apache's config/messageRequestMode.json.
#pragma once

#include <functional>
#include <memory>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

struct GroupMode {
  bool operator==(const GroupMode&) const = default;

  std::string topic;
  std::string group;
  RequestMode mode = RequestMode::kPull;
  // A member also pops the queues of this many that follow it. With none, each pops them all.
  int64_t shares = 0;
};

// By topic, then by group.
using ModeTable = ByName<ByName<GroupMode>>;

class Assignments {
 public:
  // The members of a group, in any order.
  using ClientIds = std::function<std::vector<std::string>(std::string_view group)>;

  Assignments(sim::Host& host, const BrokerOptions& options, Metadata& metadata,
              ClientIds client_ids);

  static bool Takes(int32_t code) {
    return code >= request::kQueryAssignment && code <= request::kAllRequestModes;
  }

  sim::Task<sim::Status> Load() { return modes_.Load(); }
  void OnRequest(const PeerPtr& peer, Frame request);
  sim::Task<> CopyModes(Caller& caller, sim::Address master);

 private:
  GroupMode ModeOf(const std::string& topic, const std::string& group) const;
  sim::Task<> SetMode(PeerPtr peer, Frame request);
  sim::Task<> Assign(PeerPtr peer, Frame request);
  // On all brokers. Empty if the nameservers know of none.
  sim::Task<std::vector<QueueName>> QueuesOf(std::string topic);

  sim::Host& host_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  ClientIds client_ids_;
  ConfigFile<ModeTable> modes_;
  std::unique_ptr<Client> client_;  // For routes. Made when it is first needed.
  ByName<sim::Instant> stale_at_;   // Of each topic's route.
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
