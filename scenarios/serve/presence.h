// What a client has told one server about itself. While the world runs ahead the client's own
// timers do not, so the bridge tells it again: heartbeats and lock renewals, which the server
// cannot tell from the client's.
#pragma once

#include <absl/container/btree_set.h>

#include <map>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/scenarios/serve/frames.h"

namespace hotfire::serve {

class Presence {
 public:
  void OnRequest(std::string_view whole, const Frame& request);
  void OnReply(std::string_view whole, const Frame& reply);
  // A client's first heartbeat can be 30 s away, which an advance would turn into for ever.
  void AddProducer(std::string_view group);

  void Renew(Outlet& outlet) const;

  // The consumers that keep a pull waiting on each of their queues.
  std::vector<const broker::Heartbeat::Consumer*> PushConsumers() const;
  bool Consumes(std::string_view group) const { return Find(group) != nullptr; }
  // Whether the group's pulls state how far it has consumed.
  bool CommitsAsItPulls(std::string_view group) const;
  // The real time at which a consumer last joined, or changed its topics.
  Instant subscribed() const { return subscribed_; }

 private:
  using Holder = std::pair<std::string, std::string>;  // A group and a client id.

  const broker::Heartbeat::Consumer* Find(std::string_view group) const;
  void OnHeartbeat(Frame request);
  void OnUnregister(const Frame& request);

  broker::Heartbeat heartbeat_{.client_id = "hotfire"};
  int32_t version_ = 0;
  Instant subscribed_;
  std::map<int32_t, broker::LockRequest> locking_;  // Unanswered, by opaque.
  std::map<Holder, absl::btree_set<broker::QueueName>> locks_;
};

}  // namespace hotfire::serve
