// Takes messages from producers, and answers once the flush and replication policies are met.
#pragma once

#include "hotfire/broker/remoting/peer.h"
#include "hotfire/broker/replication/master.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

class SendProcessor {
 public:
  SendProcessor(sim::Host& host, const BrokerOptions& options, Store& store, Metadata& metadata,
                ReplicationMaster& replication)
      : host_(host),
        options_(options),
        store_(store),
        metadata_(metadata),
        replication_(replication),
        threads_(host, kThreads),
        tasks_(host) {}

  void OnSend(const PeerPtr& peer, Frame request);

 private:
  // As many sends as Apache's pool has threads may wait for the log. The rest queue behind them.
  static constexpr size_t kThreads = 4;

  bool Admit(Peer& peer, const Frame& request, const SendHeader& header) const;
  sim::Task<> Process(PeerPtr peer, Frame request, SendHeader header);
  sim::Task<sim::StatusOr<Store::Placement>> Put(Record record);
  sim::Task<int32_t> AwaitPolicies(uint64_t log_end);

  sim::Host& host_;
  const BrokerOptions& options_;
  Store& store_;
  Metadata& metadata_;
  ReplicationMaster& replication_;
  sim::Semaphore threads_;
  size_t putting_ = 0;  // Sends that hold a thread or wait for one.
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
