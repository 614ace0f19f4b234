#include "hotfire/broker/server/dispatcher.h"

namespace hotfire::broker {

Dispatcher::Dispatcher(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
                       TransactionEnds& ends, Replicas& replication)
    : metadata_(metadata),
      ends_(ends),
      consumers_(courier.host(), options.settings),
      producers_(courier.host()),
      locks_(courier.host()),
      retries_(courier, options, metadata, locks_),
      sends_(courier, options, metadata, retries_, replication),
      pulls_(courier.host(), options, courier.store(), metadata, consumers_),
      admin_(courier.host(), options, courier.store(), metadata, consumers_) {}

void Dispatcher::OnRequest(const PeerPtr& peer, Frame request) {
  switch (request.code()) {
    case request::kSend:
    case request::kSendV1:
    case request::kSendBatch:
      return sends_.OnSend(peer, std::move(request));
    case request::kSendBack:
      return retries_.OnSendBack(peer, std::move(request));
    case request::kEndTransaction:
      return ends_.OnEnd(peer, std::move(request));
    case request::kPull:
      return pulls_.OnPull(peer, std::move(request));
    case request::kQueryOffset:
      return pulls_.OnQueryOffset(*peer, request);
    case request::kUpdateOffset:
      return pulls_.OnUpdateOffset(*peer, request);
    case request::kMinOffset:
    case request::kMaxOffset:
      return pulls_.OnBoundRequest(*peer, request);
    case request::kLockQueues:
      return locks_.OnLock(*peer, request);
    case request::kUnlockQueues:
      return locks_.OnUnlock(*peer, request);
    case request::kHeartbeat:
      return OnHeartbeat(peer, request);
    case request::kUnregisterClient:
      return OnUnregister(*peer, request);
    case request::kConsumerList:
      return consumers_.OnListRequest(*peer, request);
    default:
      return admin_.OnRequest(peer, std::move(request));
  }
}

void Dispatcher::OnClose(const Peer& peer) {
  consumers_.OnClose(peer);
  producers_.OnClose(peer);
}

void Dispatcher::OnHeartbeat(const PeerPtr& peer, Frame& request) {
  const std::optional<Heartbeat> heartbeat = DecodeHeartbeat(request.ReadBody());
  if (!heartbeat) return peer->RefuseAsMalformed(request);
  for (const std::string& group : heartbeat->producer_groups) producers_.Join(group, peer);
  for (const Heartbeat::Consumer& consumer : heartbeat->consumers) {
    if (metadata_.FindGroup(consumer.group) == nullptr) continue;
    const std::string retry_topic = RetryTopicOf(consumer.group);
    if (!consumer.broadcasting && !retry_topic.empty()) metadata_.AddTopic(retry_topic);
    consumers_.Join(consumer, heartbeat->client_id, peer);
  }
  peer->Reply(request, response::kSuccess);
}

void Dispatcher::OnUnregister(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<UnregisterClientHeader>(request);
  if (!header) return;
  producers_.Leave(header->producer_group, peer);
  consumers_.Leave(header->consumer_group, peer);
  peer.Reply(request, response::kSuccess);
}

void Dispatcher::Expire(sim::WallTime oldest) {
  consumers_.Expire(oldest);
  producers_.Expire(oldest);
}

}  // namespace hotfire::broker
