// The parts of a broker that answer clients and operators, and which of them takes each request.
#pragma once

#include "hotfire/broker/pop/pop.h"
#include "hotfire/broker/remoting/server.h"
#include "hotfire/broker/server/admin_processor.h"
#include "hotfire/broker/server/client_processor.h"
#include "hotfire/broker/server/member_relay.h"
#include "hotfire/broker/server/pull_processor.h"
#include "hotfire/broker/server/recalls.h"
#include "hotfire/broker/server/replies.h"
#include "hotfire/broker/transaction/ends.h"

namespace hotfire::broker {

// It lasts through changes of role.
class Dispatcher final : public Service {
 public:
  Dispatcher(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
             TransactionEnds& ends, Replicas& replication);

  void OnRequest(const PeerPtr& peer, Frame request) override;
  void OnResponse(const Peer& peer, Frame response) override;
  void OnClose(const Peer& peer) override;

  // Forgets the clients that have been silent since before `oldest`.
  void Expire(sim::WallTime oldest);
  ProducerGroups& producers() { return producers_; }
  Pop& pop() { return pop_; }

 private:
  void OnRarerRequest(const PeerPtr& peer, Frame request);

  TransactionEnds& ends_;
  ConsumerGroups consumers_;
  ProducerGroups producers_;
  ClientProcessor clients_;
  ClientCalls calls_;
  QueueLocks locks_;
  Retries retries_;
  SendProcessor sends_;
  PullProcessor pulls_;
  Pop pop_;
  Replies replies_;
  Recalls recalls_;
  MemberRelay relay_;
  AdminProcessor admin_;
};

}  // namespace hotfire::broker
