#include "hotfire/scenarios/cluster/route_watch.h"

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/remoting/caller.h"

namespace hotfire::scenarios {

RouteWatch::Exchange RouteWatch::OnRequestSent(const SeenFrame& frame, std::string_view /*bytes*/) {
  if (frame.code() != broker::request::kRoute ||
      std::ranges::none_of(recorder_.history().groups, &model::Group::orderly)) {
    return std::nullopt;
  }
  const std::string_view name = frame.Parse<broker::RouteHeader>().value().topic;
  const uint32_t topic = recorder_.catalog().FindTopic(name);
  if (topic == model::kNone && name != broker::topic::kAutoCreate) return std::nullopt;
  return model::Route{.at = recorder_.now(), .client = client_, .topic = topic};
}

void RouteWatch::OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes) {
  if (frame.code() != broker::response::kSuccess) exchange.reset();
  if (!exchange) return;
  broker::Frame whole = broker::Frame::Decode(bytes).value();
  const broker::Route route = broker::DecodeRoute(whole.ReadBody()).value();
  for (const model::Shard& shard : recorder_.history().shards) {
    const auto group = route.brokers.find(shard.name);
    const auto config = route.queues.find(shard.name);
    const bool is_writable = group != route.brokers.end() && config != route.queues.end() &&
                             group->second.members.contains(broker::kMasterId) &&
                             (config->second.permissions & broker::TopicConfig::kWritable) != 0;
    exchange->writable.push_back(is_writable ? config->second.write_queues : 0);
  }
}

void RouteWatch::OnReplyRead(const Exchange& exchange) {
  if (!exchange) return;
  model::Route& route = recorder_.history().routes.emplace_back(*exchange);
  route.at = recorder_.now();
  // Its wait began as it connected, and a drifting clock may have cut that short.
  route.was_late = route.at - exchange->at >= broker::Caller::kUsualTimeout / 3;
}

}  // namespace hotfire::scenarios
