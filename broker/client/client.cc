// The client's life and its heartbeats. Its routes are in client_routes.cc.
#include "hotfire/broker/client/client.h"

#include <fmt/core.h>

#include <algorithm>

namespace hotfire::broker {

Client::Client(sim::Host& host, ClientSettings settings, std::vector<sim::Address> nameservers,
               std::string client_id)
    : host_(host),
      settings_(settings),
      nameservers_(std::move(nameservers)),
      nameserver_(host.random().Below(nameservers_.size())),
      id_(std::move(client_id)),
      learning_type_(host),
      caller_(host, settings.version.protocol_version, settings.binary_headers,
              {.request =
                   [this](const Frame& request, sim::Address broker) {
                     for (Party* party : parties_) {
                       if (party->Handle(request, broker)) return;
                     }
                   },
               .connected = [this](sim::Address server) { OnConnected(server); }}),
      tasks_(host) {
  const uint64_t instance = host.random().Next() >> 16;
  if (id_.empty()) id_ = fmt::format("{}@{}", sim::IpToString(host.network().ip()), instance);
}

void Client::Add(Party& party) {
  parties_.push_back(&party);
  if (running_) tasks_.Spawn(Introduce());
}

sim::Task<> Client::Introduce() {
  co_await RefreshRoutes();
  co_await SendHeartbeats();
}

sim::Task<> Client::Start() {
  co_await Introduce();
  running_ = true;
  tasks_.Spawn(Repeat(settings_.poll_name_server_interval, &Client::RefreshRoutes));
  tasks_.Spawn(Repeat(settings_.heartbeat_broker_interval, &Client::SendHeartbeats));
}

sim::Task<> Client::Stop() {
  running_ = false;
  tasks_.Cancel();
  co_await Withdraw(Identity());
}

sim::Task<> Client::Repeat(sim::Duration interval, sim::Task<> (Client::*job)()) {
  for (sim::Instant next = host_.DeadlineIn(interval);;) {
    co_await host_.SleepUntil(next);
    next = host_.DeadlineIn(interval);
    co_await (this->*job)();
  }
}

Heartbeat Client::Identity() const {
  Heartbeat identity{.client_id = id_};
  for (const Party* party : parties_) party->Describe(identity);
  return identity;
}

// Slaves need to know only of consumers.
std::vector<sim::Address> Client::BrokersFor(const Heartbeat& identity) const {
  std::vector<sim::Address> brokers;
  if (identity.consumers.empty() && identity.producer_groups.empty()) return brokers;
  for (const auto& [topic_name, topic] : topics_) {
    for (const auto& [group_name, group] : topic->route.brokers) {
      for (const auto& [id, address] : group.members) {
        if (id == kMasterId || !identity.consumers.empty()) brokers.push_back(address);
      }
    }
  }
  std::ranges::sort(brokers);
  brokers.erase(std::unique(brokers.begin(), brokers.end()), brokers.end());
  return brokers;
}

// The broker may have restarted, and so know nothing of us.
void Client::OnConnected(sim::Address server) {
  if (running_ && settings_.version.heartbeats_on_connect &&
      std::ranges::binary_search(BrokersFor(Identity()), server)) {
    tasks_.Spawn(Rejoin(server));
  }
}

sim::Task<> Client::Rejoin(sim::Address broker) {
  co_await Announce(broker);
  for (Party* party : parties_) party->OnRejoined();
}

sim::Task<> Client::SendHeartbeats() {
  sim::TaskGroup calls(host_);
  for (const sim::Address broker : BrokersFor(Identity())) calls.Spawn(Announce(broker));
  co_await calls.Join();
}

sim::Task<> Client::Announce(sim::Address broker) {
  const sim::Buffer body = EncodeHeartbeat(Identity());
  const auto reply = co_await caller_.Call({broker, request::kHeartbeat}, NoFields{}, body.view());
  if (!Succeeded(reply)) host_.Log("heartbeat-failed", "to", broker);
}

sim::Task<> Client::Unregister(Party& party) {
  Heartbeat identity;
  party.Describe(identity);
  Remove(party);
  co_await Withdraw(std::move(identity));
}

sim::Task<> Client::Withdraw(Heartbeat identity) {
  sim::TaskGroup calls(host_);
  for (const sim::Address broker : BrokersFor(identity)) {
    calls.Spawn(WithdrawFrom(broker, identity));
  }
  co_await calls.Join();
}

sim::Task<> Client::WithdrawFrom(sim::Address broker, const Heartbeat& identity) {
  std::vector<UnregisterClientHeader> groups;
  groups.reserve(identity.producer_groups.size() + identity.consumers.size());
  for (const std::string& group : identity.producer_groups) {
    groups.push_back({.client_id = id_, .producer_group = group});
  }
  for (const Heartbeat::Consumer& consumer : identity.consumers) {
    groups.push_back({.client_id = id_, .consumer_group = consumer.group});
  }
  for (const UnregisterClientHeader& header : groups) {
    if (!Succeeded(co_await caller_.Call({broker, request::kUnregisterClient}, header))) break;
  }
}

}  // namespace hotfire::broker
