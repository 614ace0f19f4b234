// What the producers and consumers of one process share: connections, routes and heartbeats.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/remoting/caller.h"

namespace hotfire::broker {

// Make the producers and consumers, then Start. They must be destroyed first.
class Client {
 public:
  struct Target {
    sim::Address address;
    bool is_master = true;
  };

  // What a topic's latest route says. The lists are sorted.
  struct Topic {
    Route route;
    std::vector<QueueName> writable;  // Only of the groups that have a master.
    std::vector<QueueName> readable;
  };

  // With no `client_id` it makes one that differs at each start.
  Client(sim::Host& host, ClientSettings settings, std::vector<sim::Address> nameservers,
         std::string client_id = "");

  sim::Task<> Start();
  // Tells the brokers that its groups are leaving.
  sim::Task<> Stop();

  sim::Host& host() { return host_; }
  const ClientSettings& settings() const { return settings_; }
  Caller& caller() { return caller_; }

  // What heartbeats say. Producers and consumers add themselves.
  Heartbeat& identity() { return identity_; }
  sim::Task<> SendHeartbeats();
  void OnConsumersChanged(std::function<void()> action) { on_change_.push_back(std::move(action)); }

  // Keeps the topic's route fresh from now on. The reference lasts as long as the client.
  const Topic& Watch(const std::string& topic);
  // As in Apache, a failure or an unknown topic leaves the old route in place.
  sim::Task<> RefreshRoute(std::string topic);
  // The group's master or, while the route has none, its first slave.
  static std::optional<Target> Locate(const Topic& topic, std::string_view broker);

 private:
  std::vector<sim::Address> Brokers() const;
  void NotifyChange();
  void OnConnected(sim::Address server);
  sim::Task<> Rejoin(sim::Address broker);
  sim::Task<> RefreshRoutes();
  sim::Task<> Announce(sim::Address broker);
  sim::Task<> Unregister(sim::Address broker);
  sim::Task<> Repeat(sim::Duration interval, sim::Task<> (Client::*job)());

  sim::Host& host_;
  ClientSettings settings_;
  std::vector<sim::Address> nameservers_;
  size_t nameserver_;  // The one in use.
  bool running_ = false;
  Heartbeat identity_;
  ByName<std::unique_ptr<Topic>> topics_;
  std::vector<std::function<void()>> on_change_;
  Caller caller_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
