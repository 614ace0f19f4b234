// All real clients, which together are the node `app`, and the two steps that are about them:
// advance and redeliver.
#pragma once

#include <list>
#include <map>

#include "hotfire/scenarios/serve/session.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::serve {

// What a redelivery has set going, and what it has left for the caller.
struct Redelivery {
  struct Idle {
    int shard;
    Feed feed;
    int64_t offset;
  };

  int64_t offsets = 0;     // That running consumers go over again.
  std::vector<Idle> idle;  // No consumer reads these now.
};

// It must outlive the cluster's world.
class Clients {
 public:
  // `control` is a host that no fault strikes.
  Clients(const scenarios::Plan& plan, scenarios::Cluster& cluster, scenarios::Observer& observer,
          sim::Bridge& bridge, sim::Host& control);

  // The process of the node `app`.
  sim::Task<> Run(sim::Host& host);
  // Resets the connection if that process is down.
  void Admit(std::unique_ptr<sim::Bridge::Socket> socket, scenarios::NodeId server);
  size_t connections() const { return sessions_.size(); }

  // On the control host. Moves the world on by `span`, and stops wherever clients have something
  // to answer, until they have or have got no further for `patience`.
  sim::Task<> Advance(Duration span, Duration patience);
  // Sends consumers back to the first message that their group received. An empty name means any.
  Redelivery Redeliver(std::string_view group, std::string_view topic);

  // For the sessions.
  const scenarios::Plan& plan() const { return plan_; }
  scenarios::Cluster& cluster() { return cluster_; }
  scenarios::Observer& observer() { return observer_; }
  const Pace& pace() const { return pace_; }
  void Stir() { stirred_.Notify(); }
  void NoteWrite(scenarios::NodeId server, std::string_view topic, int32_t queue);
  void NoteSubscription() { news_.Notify(); }

 private:
  using Place = std::pair<int, int32_t>;  // A broker group, and one of its queues.

  int ShardOf(const Session& session) const { return cluster_.planned()[session.server()].group; }

  sim::Task<> Carry(sim::Host& host, std::unique_ptr<sim::Bridge::Socket> socket,
                    scenarios::NodeId server);
  sim::Task<> KeepPrompting(sim::Host& host);
  std::vector<std::pair<Session*, std::string>> Laggards(Instant oldest);
  bool Lags(const Session& session, const broker::Heartbeat::Consumer& consumer, Instant oldest);
  sim::Task<> Settle(Duration patience);
  void KeepStarts(Session& session);
  void Renew();

  const scenarios::Plan& plan_;
  scenarios::Cluster& cluster_;
  scenarios::Observer& observer_;
  sim::Bridge& bridge_;
  sim::Host& control_;
  Pace pace_;
  Duration renewal_;
  Duration prompt_span_;
  std::list<Session> sessions_;
  broker::ByName<std::map<Place, Instant>> written_;  // By topic: the real time of the first send.
  std::map<std::pair<int, Feed>, int64_t> starts_;    // By broker group.
  sim::Signal stirred_;                               // When a frame crosses.
  sim::Signal news_;                                  // When a consumer may have a queue to find.
  sim::Mutex advancing_;
  std::function<void(std::unique_ptr<sim::Bridge::Socket>, scenarios::NodeId)> admit_;
};

}  // namespace hotfire::serve
