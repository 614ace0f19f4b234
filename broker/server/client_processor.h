// Serves what clients say of themselves, and what they and operators ask about one another.
#pragma once

#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/broker/server/metadata.h"
#include "hotfire/broker/server/producer_groups.h"

namespace hotfire::broker {

class ClientProcessor {
 public:
  ClientProcessor(sim::Host& host, Metadata& metadata, ConsumerGroups& consumers,
                  ProducerGroups& producers)
      : host_(host), metadata_(metadata), consumers_(consumers), producers_(producers) {}

  void OnHeartbeat(const PeerPtr& peer, Frame& request);
  void OnUnregister(Peer& peer, const Frame& request);
  void OnCheckSubscription(Peer& peer, Frame& request) const;
  void OnConsumerList(Peer& peer, const Frame& request) const;
  void OnConsumerConnections(Peer& peer, const Frame& request) const;
  void OnProducerConnections(Peer& peer, const Frame& request) const;

 private:
  // Yields whether the group's last heartbeat had another fingerprint.
  bool ChangeFingerprint(const std::string& group, int64_t fingerprint);

  sim::Host& host_;
  Metadata& metadata_;
  ConsumerGroups& consumers_;
  ProducerGroups& producers_;
  ByName<int64_t> fingerprints_;  // By consumer group.
};

}  // namespace hotfire::broker
