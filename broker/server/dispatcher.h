// The parts of a broker that answer clients and operators, and which of them takes each request.
#pragma once

#include "hotfire/broker/remoting/server.h"
#include "hotfire/broker/server/admin_processor.h"
#include "hotfire/broker/server/producer_groups.h"
#include "hotfire/broker/server/pull_processor.h"
#include "hotfire/broker/server/send_processor.h"
#include "hotfire/broker/transaction/ends.h"

namespace hotfire::broker {

// It lasts through changes of role.
class Dispatcher final : public Service {
 public:
  Dispatcher(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
             TransactionEnds& ends, Replicas& replication);

  void OnRequest(const PeerPtr& peer, Frame request) override;
  void OnClose(const Peer& peer) override;

  // Forgets the clients that have been silent since before `oldest`.
  void Expire(sim::WallTime oldest);
  ProducerGroups& producers() { return producers_; }

 private:
  void OnHeartbeat(const PeerPtr& peer, Frame& request);
  void OnUnregister(Peer& peer, const Frame& request);

  Metadata& metadata_;
  TransactionEnds& ends_;
  ConsumerGroups consumers_;
  ProducerGroups producers_;
  QueueLocks locks_;
  Retries retries_;
  SendProcessor sends_;
  PullProcessor pulls_;
  AdminProcessor admin_;
};

}  // namespace hotfire::broker
