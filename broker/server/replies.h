// Request and reply: a consumer's answer goes straight to the producer that asked, and is then
// stored too.
#pragma once

#include "hotfire/broker/server/client_calls.h"
#include "hotfire/broker/server/producer_groups.h"
#include "hotfire/broker/server/send_processor.h"

namespace hotfire::broker {

class Replies {
 public:
  Replies(const Courier& courier, const BrokerOptions& options, SendProcessor& sends,
          const ProducerGroups& producers, ClientCalls& calls)
      : courier_(courier),
        options_(options),
        sends_(sends),
        producers_(producers),
        calls_(calls),
        tasks_(courier.host()) {}

  void OnReply(const PeerPtr& peer, Frame request);

 private:
  sim::Task<> Pass(PeerPtr peer, Frame request, SendHeader header);
  sim::Task<sim::Status> Push(SendHeader header, Record record);

  const Courier& courier_;
  const BrokerOptions& options_;
  SendProcessor& sends_;
  const ProducerGroups& producers_;
  ClientCalls& calls_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
