#include "hotfire/broker/server/dispatcher.h"

namespace hotfire::broker {

Dispatcher::Dispatcher(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
                       TransactionEnds& ends, Replicas& replication)
    : ends_(ends),
      consumers_(courier.host(), options.settings),
      producers_(courier.host()),
      clients_(courier.host(), metadata, consumers_, producers_),
      calls_(courier.host(), options.settings.version.protocol_version),
      locks_(courier.host()),
      retries_(courier, options, metadata, locks_),
      sends_(courier, options, metadata, retries_, replication),
      pulls_(courier.host(), options, courier.store(), metadata, consumers_),
      pop_(courier, options, metadata, replication,
           [this](std::string_view group) { return consumers_.ClientIdsOf(group); }),
      replies_(courier, options, sends_, producers_, calls_),
      recalls_(courier, metadata),
      relay_(courier.host(), options, courier.store(), consumers_, calls_),
      admin_(courier, metadata, consumers_) {}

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
    case request::kLitePull:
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
      return clients_.OnHeartbeat(peer, request);
    case request::kUnregisterClient:
      return clients_.OnUnregister(*peer, request);
    case request::kConsumerList:
      return clients_.OnConsumerList(*peer, request);
    default:
      if (pop_.Takes(request.code())) return pop_.OnRequest(peer, std::move(request));
      return OnRarerRequest(peer, std::move(request));
  }
}

void Dispatcher::OnRarerRequest(const PeerPtr& peer, Frame request) {
  switch (request.code()) {
    case request::kReply:
    case request::kReplyV1:
      return replies_.OnReply(peer, std::move(request));
    case request::kRecall:
      return recalls_.OnRecall(peer, std::move(request));
    case request::kCheckSubscription:
      return clients_.OnCheckSubscription(*peer, request);
    case request::kConsumerConnections:
      return clients_.OnConsumerConnections(*peer, request);
    case request::kProducerConnections:
      return clients_.OnProducerConnections(*peer, request);
    case request::kRunningInfo:
    case request::kConsumeDirectly:
      return relay_.OnAskMember(peer, std::move(request));
    case request::kMemberOffsets:
      return relay_.OnAskOffsets(peer, std::move(request));
    default:
      return admin_.OnRequest(peer, std::move(request));
  }
}

void Dispatcher::OnResponse(const Peer& peer, Frame response) {
  calls_.OnResponse(peer, std::move(response));
}

void Dispatcher::OnClose(const Peer& peer) {
  consumers_.OnClose(peer);
  producers_.OnClose(peer);
  calls_.OnClose(peer);
  pop_.OnClose(peer);
}

void Dispatcher::Expire(sim::WallTime oldest) {
  consumers_.Expire(oldest);
  producers_.Expire(oldest);
}

}  // namespace hotfire::broker
