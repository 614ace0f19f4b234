#include "hotfire/broker/client/client.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {
namespace {

Client::Topic TopicOf(const std::string& name, Route route) {
  Client::Topic topic{.route = std::move(route)};
  for (const auto& [broker, config] : topic.route.queues) {
    const auto add = [&](std::vector<QueueName>& queues, int32_t permission, int32_t count) {
      if ((config.permissions & permission) == 0) return;
      for (int32_t id = 0; id < count; ++id) queues.push_back({name, broker, id});
    };
    add(topic.readable, TopicConfig::kReadable, config.read_queues);
    const std::optional<Client::Target> target = Client::Locate(topic, broker);
    if (target && target->is_master)
      add(topic.writable, TopicConfig::kWritable, config.write_queues);
  }
  return topic;
}

}  // namespace

Client::Client(sim::Host& host, ClientSettings settings, std::vector<sim::Address> nameservers,
               std::string client_id)
    : host_(host),
      settings_(settings),
      nameservers_(std::move(nameservers)),
      nameserver_(host.random().Below(nameservers_.size())),
      caller_(host, settings.version.protocol_version, settings.binary_headers,
              {.request =
                   [this](const Frame& request) {
                     if (request.code() == request::kConsumersChanged) NotifyChange();
                   },
               .connected = [this](sim::Address server) { OnConnected(server); }}),
      tasks_(host) {
  // Like the Java client's, it differs at each start.
  const uint64_t instance = host.random().Next() >> 16;
  identity_.client_id = fmt::format("{}@{}", sim::IpToString(host.network().ip()), instance);
  if (!client_id.empty()) identity_.client_id = std::move(client_id);
}

sim::Task<> Client::Start() {
  co_await RefreshRoutes();
  co_await SendHeartbeats();
  running_ = true;
  tasks_.Spawn(Repeat(settings_.poll_name_server_interval, &Client::RefreshRoutes));
  tasks_.Spawn(Repeat(settings_.heartbeat_broker_interval, &Client::SendHeartbeats));
}

sim::Task<> Client::Stop() {
  running_ = false;
  tasks_.Cancel();
  for (const sim::Address broker : Brokers()) tasks_.Spawn(Unregister(broker));
  co_await tasks_.Join();
}

void Client::NotifyChange() {
  for (const auto& action : on_change_) action();
}

// The broker may have restarted, and so know nothing of us.
void Client::OnConnected(sim::Address server) {
  if (running_ && settings_.version.heartbeats_on_connect &&
      std::ranges::binary_search(Brokers(), server)) {
    tasks_.Spawn(Rejoin(server));
  }
}

sim::Task<> Client::Rejoin(sim::Address broker) {
  co_await Announce(broker);
  NotifyChange();
}

sim::Task<> Client::Repeat(sim::Duration interval, sim::Task<> (Client::*job)()) {
  for (sim::Instant next = host_.DeadlineIn(interval);;) {
    co_await host_.SleepUntil(next);
    next = host_.DeadlineIn(interval);
    co_await (this->*job)();
  }
}

const Client::Topic& Client::Watch(const std::string& topic) {
  std::unique_ptr<Topic>& known = topics_[topic];
  if (!known) known = std::make_unique<Topic>();
  return *known;
}

sim::Task<> Client::RefreshRoutes() {
  std::vector<std::string> names;
  for (const auto& [name, topic] : topics_) names.push_back(name);
  for (const std::string& name : names) co_await RefreshRoute(name);
}

sim::Task<> Client::RefreshRoute(std::string topic) {
  for (size_t tries = 0; tries < nameservers_.size(); ++tries) {
    const size_t asked = nameserver_;
    auto reply = co_await caller_.Call({nameservers_[asked], request::kRoute}, RouteHeader{topic});
    if (!reply.ok()) {
      host_.Probe<"client.nameserver-failed">();
      if (nameserver_ == asked) nameserver_ = (asked + 1) % nameservers_.size();
      continue;
    }
    std::optional<Route> route = Succeeded(reply) ? DecodeRoute(reply->ReadBody()) : std::nullopt;
    Topic& known = *topics_.at(topic);
    if (route && *route != known.route) {
      known = TopicOf(topic, *std::move(route));
      host_.Log("route", "topic", topic, "writable", known.writable.size(), "readable",
                known.readable.size());
    }
    break;
  }
}

std::optional<Client::Target> Client::Locate(const Topic& topic, std::string_view broker) {
  const auto group = topic.route.brokers.find(broker);
  if (group == topic.route.brokers.end() || group->second.members.empty()) return std::nullopt;
  const auto& [id, address] = *group->second.members.begin();
  return Target{address, id == kMasterId};
}

// Slaves need to know only of consumers.
std::vector<sim::Address> Client::Brokers() const {
  std::vector<sim::Address> brokers;
  for (const auto& [topic_name, topic] : topics_) {
    for (const auto& [group_name, group] : topic->route.brokers) {
      for (const auto& [id, address] : group.members) {
        if (id == kMasterId || !identity_.consumers.empty()) brokers.push_back(address);
      }
    }
  }
  std::ranges::sort(brokers);
  brokers.erase(std::unique(brokers.begin(), brokers.end()), brokers.end());
  return brokers;
}

sim::Task<> Client::SendHeartbeats() {
  sim::TaskGroup calls(host_);
  for (const sim::Address broker : Brokers()) calls.Spawn(Announce(broker));
  co_await calls.Join();
}

sim::Task<> Client::Announce(sim::Address broker) {
  const sim::Buffer body = EncodeHeartbeat(identity_);
  const auto reply = co_await caller_.Call({broker, request::kHeartbeat}, NoFields{}, body.view());
  if (!Succeeded(reply)) host_.Log("heartbeat-failed", "to", broker);
}

sim::Task<> Client::Unregister(sim::Address broker) {
  std::vector<UnregisterClientHeader> groups;
  for (const std::string& group : identity_.producer_groups) {
    groups.push_back({.client_id = identity_.client_id, .producer_group = group});
  }
  for (const Heartbeat::Consumer& consumer : identity_.consumers) {
    groups.push_back({.client_id = identity_.client_id, .consumer_group = consumer.group});
  }
  for (const UnregisterClientHeader& header : groups) {
    if (!Succeeded(co_await caller_.Call({broker, request::kUnregisterClient}, header))) break;
  }
}

}  // namespace hotfire::broker
