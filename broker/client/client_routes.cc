// What the client knows of topics: their routes, and their types.
#include <algorithm>

#include "hotfire/broker/client/client.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {

std::optional<Client::Target> Client::Topic::Locate(std::string_view broker, int64_t id) const {
  const auto group = route.brokers.find(broker);
  if (group == route.brokers.end() || group->second.members.empty()) return std::nullopt;
  const auto& members = group->second.members;
  auto member = members.find(id);
  if (member == members.end()) member = members.begin();
  return Target{member->second, member->first == kMasterId};
}

std::optional<sim::Address> Client::Topic::MasterOf(std::string_view broker) const {
  const std::optional<Target> target = Locate(broker);
  return target && target->is_master ? std::optional(target->address) : std::nullopt;
}

Client::Topic& Client::Known(const std::string& topic) {
  std::unique_ptr<Topic>& known = topics_[topic];
  if (!known) known = std::make_unique<Topic>();
  return *known;
}

std::string Client::BrokerNameOf(sim::Address address) const {
  for (const auto& [topic_name, topic] : topics_) {
    for (const auto& [name, group] : topic->route.brokers) {
      for (const auto& [id, member] : group.members) {
        if (member == address) return name;
      }
    }
  }
  return "";
}

sim::Task<sim::StatusOr<Route>> Client::FetchRouteFrom(sim::Address nameserver, std::string topic) {
  auto reply = co_await caller_.Call({nameserver, request::kRoute}, RouteHeader{topic});
  if (reply.ok() && reply->code() == response::kNoTopic) {
    co_return absl::NotFoundError("the nameserver has no route for " + topic);
  }
  HOTFIRE_CO_TRY(StatusOf(reply));
  std::optional<Route> route = DecodeRoute(reply->ReadBody());
  if (!route) co_return absl::DataLossError("the route is malformed");
  co_return *std::move(route);
}

sim::Task<sim::StatusOr<Route>> Client::FetchRoute(std::string topic) {
  sim::StatusOr<Route> route = absl::UnavailableError("the client has no nameserver");
  for (size_t tries = 0; tries < nameservers_.size(); ++tries) {
    const size_t asked = nameserver_;
    route = co_await FetchRouteFrom(nameservers_[asked], topic);
    if (route.ok() || absl::IsNotFound(route.status())) break;
    host_.Probe<"client.nameserver-failed">();
    if (nameserver_ == asked) nameserver_ = (asked + 1) % nameservers_.size();
  }
  co_return route;
}

// Producers and consumers read one entry, so neither can miss a change that the other saw.
void Client::Adopt(const std::string& topic, Route route, bool borrowed) {
  Topic& known = Known(topic);
  if (route == known.route && borrowed == known.borrowed) return;
  known.route = std::move(route);
  known.borrowed = borrowed;
  known.readable.clear();
  known.writable.clear();
  for (const auto& [broker, config] : known.route.queues) {
    const auto add = [&](std::vector<QueueName>& queues, int32_t permission, int32_t count) {
      if ((config.permissions & permission) == 0) return;
      for (int32_t id = 0; id < count; ++id) queues.push_back({topic, broker, id});
    };
    if (!borrowed) add(known.readable, TopicConfig::kReadable, config.read_queues);
    if (known.MasterOf(broker)) add(known.writable, TopicConfig::kWritable, config.write_queues);
  }
  host_.Log("route", "topic", topic, "writable", known.writable.size(), "readable",
            known.readable.size());
}

sim::Task<> Client::RefreshRoute(std::string topic) {
  sim::StatusOr<Route> route = co_await FetchRoute(topic);
  if (route.ok()) Adopt(topic, *std::move(route), false);
}

sim::Task<> Client::RefreshRoutes() {
  std::vector<std::string> names;
  for (const auto& [name, topic] : topics_) names.push_back(name);
  for (const std::string& name : names) co_await RefreshRoute(name);
  for (const std::string& name : names) {
    if (Known(name).type_asked && !Known(name).type) co_await AskType(name);
  }
}

sim::Task<> Client::FindSendRoute(std::string topic) {
  co_await RefreshRoute(topic);
  const Topic& known = Known(topic);
  const auto has_own = [&] { return !known.borrowed && !known.route.brokers.empty(); };
  if (has_own()) co_return;
  sim::StatusOr<Route> route = co_await FetchRoute(std::string(topic::kAutoCreate));
  if (!route.ok() || has_own()) co_return;
  host_.Probe<"client.route-borrowed">();
  for (auto& [broker, config] : route->queues) {
    config.write_queues = static_cast<int32_t>(
        std::min<int64_t>(config.read_queues, settings_.default_topic_queue_nums));
  }
  Adopt(topic, *std::move(route), true);
}

sim::Task<> Client::LearnType(std::string topic) {
  const sim::Permit turn = co_await learning_type_.Lock();
  Topic& known = Known(topic);
  if (known.type_asked) co_return;
  co_await AskType(std::move(topic));
  known.type_asked = true;
}

sim::Task<> Client::AskType(std::string topic) {
  Topic& known = Known(topic);
  // The version that brought timers brought types.
  if (!settings_.version.has_timers) known.type = MessageType::kUnspecified;
  if (known.type || known.borrowed || known.writable.empty()) co_return;
  const Caller::Request request{.to = *known.MasterOf(host_.random().Pick(known.writable).broker),
                                .code = request::kTopicConfig,
                                .closes_on_timeout = false};
  auto reply = co_await caller_.Call(request, TopicHeader{topic});
  if (Succeeded(reply)) {
    known.type = DecodeTopicConfig(reply->ReadBody()).value_or(TopicConfig{}).type;
  } else if (reply.ok() && reply->code() == response::kUnsupported) {
    known.type = MessageType::kUnspecified;
  }
}

}  // namespace hotfire::broker
