// Passes an operator's questions on to the members of a consumer group, and their answers back.
#pragma once

#include "hotfire/broker/server/broker.h"
#include "hotfire/broker/server/client_calls.h"
#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/broker/store/store.h"

namespace hotfire::broker {

class MemberRelay {
 public:
  MemberRelay(sim::Host& host, const BrokerOptions& options, const Store& store,
              const ConsumerGroups& consumers, ClientCalls& calls)
      : options_(options), store_(store), consumers_(consumers), calls_(calls), tasks_(host) {}

  // For one member's running state, or that it consume a stored message now.
  void OnAskMember(const PeerPtr& peer, Frame request) {
    tasks_.Spawn(AskMember(peer, std::move(request)));
  }
  void OnAskOffsets(const PeerPtr& peer, Frame request) {
    tasks_.Spawn(AskOffsets(peer, std::move(request)));
  }

 private:
  sim::Task<> AskMember(PeerPtr peer, Frame request);
  sim::Task<> AskOffsets(PeerPtr peer, Frame request);

  const BrokerOptions& options_;
  const Store& store_;
  const ConsumerGroups& consumers_;
  ClientCalls& calls_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
