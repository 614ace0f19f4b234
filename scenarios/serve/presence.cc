#include "hotfire/scenarios/serve/presence.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/sim/live/bridge.h"

namespace hotfire::serve {
namespace {

namespace request = broker::request;
using broker::Envelope;
using broker::Heartbeat;

std::vector<std::string_view> GroupsAndTopicsOf(const Heartbeat& heartbeat) {
  std::vector<std::string_view> names;
  for (const Heartbeat::Consumer& consumer : heartbeat.consumers) {
    names.emplace_back(consumer.group);
    for (const auto& subscription : consumer.subscriptions) names.emplace_back(subscription.topic);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

void Presence::OnRequest(std::string_view whole, const Frame& request) {
  const int32_t code = request.code();
  version_ = request.envelope().version;
  if (code == request::kHeartbeat) return OnHeartbeat(WithBody(whole));
  if (code == request::kUnregisterClient) return OnUnregister(request);
  if (code != request::kLockQueues && code != request::kUnlockQueues) return;
  std::optional<broker::LockRequest> asked = DecodeLockRequest(WithBody(whole).ReadBody());
  if (!asked) return;
  if (code == request::kUnlockQueues) {
    for (const auto& queue : asked->queues) locks_[{asked->group, asked->client_id}].erase(queue);
  } else if (!request.envelope().is_one_way()) {
    locking_[request.envelope().opaque] = *std::move(asked);
  }
}

void Presence::OnReply(std::string_view whole, const Frame& reply) {
  const auto answered = locking_.extract(reply.envelope().opaque);
  if (answered.empty()) return;
  const broker::LockRequest& asked = answered.mapped();
  auto& held = locks_[{asked.group, asked.client_id}];
  for (const broker::QueueName& queue : asked.queues) held.erase(queue);
  if (const auto granted = DecodeLockedQueues(WithBody(whole).ReadBody())) {
    held.insert(granted->begin(), granted->end());
  }
}

void Presence::OnHeartbeat(Frame request) {
  std::optional<Heartbeat> heartbeat = DecodeHeartbeat(request.ReadBody());
  if (!heartbeat) return;
  if (std::exchange(heartbeat->without_subscriptions, false)) {
    for (Heartbeat::Consumer& consumer : heartbeat->consumers) {
      if (const Heartbeat::Consumer* known = Find(consumer.group)) consumer = *known;
    }
  }
  if (GroupsAndTopicsOf(*heartbeat) != GroupsAndTopicsOf(heartbeat_)) {
    subscribed_ = sim::Bridge::Now();
  }
  heartbeat_ = *std::move(heartbeat);
}

void Presence::OnUnregister(const Frame& request) {
  const auto header = request.Parse<broker::UnregisterClientHeader>();
  if (!header) return;
  const std::string_view group = header->consumer_group;
  std::erase(heartbeat_.producer_groups, header->producer_group);
  std::erase_if(heartbeat_.consumers, [&](const auto& known) { return known.group == group; });
  std::erase_if(locks_, [&](const auto& held) { return held.first.first == group; });
}

void Presence::AddProducer(std::string_view group) {
  std::vector<std::string>& groups = heartbeat_.producer_groups;
  if (std::ranges::count(groups, group) == 0) groups.emplace_back(group);
}

void Presence::Renew(Outlet& outlet) const {
  const auto tell = [&](int32_t code, int32_t flag, const sim::Buffer& body) {
    const Envelope envelope{.code = code, .version = version_, .opaque = -1, .flag = flag};
    outlet.TellServer(Encode(envelope, broker::NoFields{}, body.view()).view());
  };
  if (heartbeat_.producer_groups.empty() && heartbeat_.consumers.empty()) {
    // A server ignores an answer to nothing, but no longer takes the connection for idle.
    tell(broker::response::kSuccess, Envelope::kResponse, {});
  } else {
    tell(request::kHeartbeat, Envelope::kOneWay, EncodeHeartbeat(heartbeat_));
  }
  for (const auto& [holder, queues] : locks_) {
    if (queues.empty()) continue;
    tell(request::kLockQueues, Envelope::kOneWay,
         broker::EncodeLockRequest({holder.first, holder.second, {queues.begin(), queues.end()}}));
  }
}

std::vector<const Heartbeat::Consumer*> Presence::PushConsumers() const {
  std::vector<const Heartbeat::Consumer*> consumers;
  for (const Heartbeat::Consumer& consumer : heartbeat_.consumers) {
    if (!consumer.pulls) consumers.push_back(&consumer);
  }
  return consumers;
}

const Heartbeat::Consumer* Presence::Find(std::string_view group) const {
  const auto found = std::ranges::find(heartbeat_.consumers, group, &Heartbeat::Consumer::group);
  return found == heartbeat_.consumers.end() ? nullptr : &*found;
}

bool Presence::CommitsAsItPulls(std::string_view group) const {
  const Heartbeat::Consumer* consumer = Find(group);
  return consumer != nullptr && !consumer->pulls && !consumer->broadcasting;
}

}  // namespace hotfire::serve
