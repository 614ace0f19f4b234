#include "hotfire/scenarios/cluster/route_watch.h"

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/remoting/caller.h"

namespace hotfire::scenarios {

model::Registration RouteWatch::RegistrationIn(const SeenFrame& frame,
                                               std::string_view bytes) const {
  model::Registration registration{nameserver_,
                                   static_cast<uint32_t>(recorder_.node(client_).group), client_};
  if (frame.code() != broker::request::kRegisterBroker) return registration;
  broker::Frame whole = broker::Frame::Decode(bytes).value();
  if (whole.Parse<broker::RegisterBrokerHeader>().value().broker.id != broker::kMasterId)
    return registration;
  registration.epoch = history_.shards[registration.shard].has_controller
                           ? broker::DecodeRegistration(whole.ReadBody()).value().state_version
                           : 0;
  return registration;
}

RouteWatch::Exchange RouteWatch::OnRequestSent(const SeenFrame& frame, std::string_view bytes) {
  if (frame.code() == broker::request::kRegisterBroker ||
      frame.code() == broker::request::kUnregisterBroker) {
    return {.registration = RegistrationIn(frame, bytes)};
  }
  if (frame.code() != broker::request::kRoute) return {};
  const std::string_view name = frame.Parse<broker::RouteHeader>().value().topic;
  const uint32_t topic = recorder_.catalog().FindTopic(name);
  if (topic == model::kNone && name != broker::topic::kAutoCreate) return {};
  return {model::Route{.at = recorder_.now(), .client = client_, .topic = topic}};
}

void RouteWatch::NoteRegistration(model::Registration registration, bool accepted) {
  if (!accepted) registration.epoch.reset();
  registration.from = registration.to = recorder_.now();
  if (registration_) history_.registrations[*registration_].to = recorder_.now();
  registration_ = history_.registrations.size();
  history_.registrations.push_back(registration);
}

void RouteWatch::NoteRoute(model::Route& route, bool found, std::string_view bytes) {
  broker::Frame whole = broker::Frame::Decode(bytes).value();
  const broker::Route said =
      found ? broker::DecodeRoute(whole.ReadBody()).value() : broker::Route();
  model::Direction direction{recorder_.now(), nameserver_, route.topic};
  for (const model::Shard& shard : history_.shards) {
    NodeId& master = direction.masters.emplace_back(model::kNone);
    int32_t& writable = route.writable.emplace_back(0);
    const auto group = said.brokers.find(shard.name);
    const auto config = said.queues.find(shard.name);
    if (group == said.brokers.end() || config == said.queues.end()) continue;
    const auto address = group->second.members.find(broker::kMasterId);
    if (address == group->second.members.end()) continue;
    for (const model::Replica& replica : shard.replicas) {
      if (sim::World::IpOfNode(replica.node) == address->second.ip) master = replica.node;
    }
    if ((config->second.permissions & broker::TopicConfig::kWritable) != 0)
      writable = config->second.write_queues;
  }
  if (route.topic != model::kNone && !recorder_.catalog().IsAutoCreated(route.topic)) {
    history_.directions.push_back(std::move(direction));
  }
}

void RouteWatch::OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes) {
  const bool succeeded = frame.code() == broker::response::kSuccess;
  if (exchange.registration) NoteRegistration(*exchange.registration, succeeded);
  if (exchange.route) NoteRoute(*exchange.route, succeeded, bytes);
  if (!succeeded) exchange.route.reset();
}

void RouteWatch::OnReplyRead(const Exchange& exchange) {
  if (!exchange.route || std::ranges::none_of(history_.groups, &model::Group::orderly)) return;
  model::Route& route = history_.routes.emplace_back(*exchange.route);
  route.at = recorder_.now();
  // Its wait began as it connected, and a drifting clock may have cut that short.
  route.was_late = route.at - exchange.route->at >= broker::Caller::kUsualTimeout / 3;
}

}  // namespace hotfire::scenarios
