#include "hotfire/broker/server/client_processor.h"

#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/server/retries.h"

namespace hotfire::broker {

bool ClientProcessor::ChangeFingerprint(const std::string& group, int64_t fingerprint) {
  int64_t& known = fingerprints_.try_emplace(group, fingerprint).first->second;
  return std::exchange(known, fingerprint) != fingerprint;
}

void ClientProcessor::OnHeartbeat(const PeerPtr& peer, Frame& request) {
  const std::optional<Heartbeat> heartbeat = DecodeHeartbeat(request.ReadBody());
  if (!heartbeat) return peer->RefuseAsMalformed(request);
  const Envelope& envelope = request.envelope();
  const ConnectedClient client{
      peer,
      {heartbeat->client_id, peer->address(), std::string(envelope.language), envelope.version},
      host_.WallClock()};
  const bool brief = heartbeat->fingerprint != 0 && heartbeat->without_subscriptions;
  HeartbeatReply reply{.wants_subscriptions = heartbeat->fingerprint == 0};
  for (const std::string& group : heartbeat->producer_groups) producers_.Join(group, client);
  for (const Heartbeat::Consumer& consumer : heartbeat->consumers) {
    const GroupConfig* config = metadata_.FindGroup(consumer.group);
    if (config == nullptr) continue;
    reply.wants_subscriptions |= ChangeFingerprint(consumer.group, heartbeat->fingerprint);
    // The subscriptions went with the group's last member, or with a restart.
    reply.wants_subscriptions |= brief && consumers_.MembersOf(consumer.group).empty();
    const std::string retry_topic = RetryTopicOf(consumer.group);
    if (!retry_topic.empty()) metadata_.AddTopic(retry_topic, config->retry_queues);
    consumers_.Join(consumer, client, config->notifies_members, !brief);
  }
  peer->Reply(request, response::kSuccess, reply);
}

void ClientProcessor::OnUnregister(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<UnregisterClientHeader>(request);
  if (!header) return;
  producers_.Leave(header->producer_group, peer);
  metadata_.FindGroup(header->consumer_group);  // As in Apache, even this creates it.
  consumers_.Leave(header->consumer_group, peer);
  peer.Reply(request, response::kSuccess);
}

void ClientProcessor::OnCheckSubscription(Peer& peer, Frame& request) const {
  const std::optional<Subscription> subscription = DecodeSubscriptionCheck(request.ReadBody());
  if (!subscription) return peer.RefuseAsMalformed(request);
  if (subscription->type == FilterType::kTag) return peer.Reply(request, response::kSuccess);
  if (!metadata_.options().settings.enable_property_filter) {
    return peer.Refuse(request, response::kSystemError, "SQL92 needs enablePropertyFilter=true");
  }
  const sim::Status status = Filter::Parse(subscription->type, subscription->expression).status();
  if (!status.ok()) return peer.Refuse(request, response::kBadSubscription, sim::MessageOf(status));
  peer.Reply(request, response::kSuccess);
}

void ClientProcessor::OnConsumerList(Peer& peer, const Frame& request) const {
  const auto header = peer.ParseOrRefuse<GroupHeader>(request);
  if (!header) return;
  const std::vector<std::string> ids = consumers_.ClientIdsOf(header->group);
  if (ids.empty()) {
    return peer.Refuse(request, response::kSystemError, "the group has no member here");
  }
  peer.Reply(request, response::kSuccess, NoFields{}, EncodeConsumerList(ids).view());
}

void ClientProcessor::OnConsumerConnections(Peer& peer, const Frame& request) const {
  const auto header = peer.ParseOrRefuse<GroupHeader>(request);
  if (!header) return;
  const std::optional<Heartbeat::Consumer> consumer = consumers_.Describe(header->group);
  if (!consumer) return peer.Refuse(request, response::kConsumerNotOnline, "no member is online");
  std::vector<ClientInfo> clients;
  for (const auto& member : consumers_.MembersOf(header->group)) clients.push_back(member.info);
  peer.Reply(request, response::kSuccess, NoFields{},
             EncodeConnections(clients, &*consumer).view());
}

void ClientProcessor::OnProducerConnections(Peer& peer, const Frame& request) const {
  const auto header = peer.ParseOrRefuse<ProducerGroupHeader>(request);
  if (!header) return;
  const std::vector<ClientInfo> clients = producers_.MembersOf(header->group);
  if (clients.empty()) return peer.Refuse(request, response::kSystemError, "no member is online");
  peer.Reply(request, response::kSuccess, NoFields{}, EncodeConnections(clients, nullptr).view());
}

}  // namespace hotfire::broker
