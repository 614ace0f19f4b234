// What the producers and consumers of one process share: connections, routes and heartbeats.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/remoting/caller.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::broker {

// Its producers and consumers must be destroyed first.
class Client {
 public:
  struct Target {
    sim::Address address;
    bool is_master = true;
  };

  // What a topic's latest route says. The lists are sorted.
  struct Topic {
    // The member with this id, or else the master or, while the route has none, the first slave.
    std::optional<Target> Locate(std::string_view broker, int64_t id = kMasterId) const;
    std::optional<sim::Address> MasterOf(std::string_view broker) const;

    Route route;
    std::vector<QueueName> writable;  // Only of the groups that have a master.
    std::vector<QueueName> readable;
    bool borrowed = false;  // The route is TBW102's, until the topic has one of its own.
    bool type_asked = false;
    std::optional<MessageType> type;
  };

  // A producer or a consumer, as its client sees it.
  class Party {
   public:
    virtual ~Party() = default;

    virtual void Describe(Heartbeat& heartbeat) const = 0;
    // True if the request, which a broker made, was for this party alone.
    virtual bool Handle(const Frame& request, sim::Address broker) = 0;
    // A broker that may have forgotten it has had a heartbeat.
    virtual void OnRejoined() {}
  };

  // With no `client_id` it makes one that differs at each start.
  Client(sim::Host& host, ClientSettings settings, std::vector<sim::Address> nameservers,
         std::string client_id = "");

  sim::Task<> Start();
  // Tells the brokers that its groups are leaving.
  sim::Task<> Stop();

  sim::Host& host() { return host_; }
  const ClientSettings& settings() const { return settings_; }
  const std::string& id() const { return id_; }
  const std::vector<sim::Address>& nameservers() const { return nameservers_; }
  Caller& caller() { return caller_; }

  // Keeps the topic's route fresh from now on. The reference lasts as long as the client.
  const Topic& Watch(const std::string& topic) { return Known(topic); }
  // As in Apache, a failure or an unknown topic leaves the old route in place.
  sim::Task<> RefreshRoute(std::string topic);

  // The rest is for producers, consumers and the admin.

  void Add(Party& party);
  void Remove(Party& party) { std::erase(parties_, &party); }
  // Removes the party, and tells the brokers.
  sim::Task<> Unregister(Party& party);
  sim::Task<> SendHeartbeats();

  // Both fail with kNotFound if the nameserver does not know the topic.
  sim::Task<sim::StatusOr<Route>> FetchRoute(std::string topic);
  sim::Task<sim::StatusOr<Route>> FetchRouteFrom(sim::Address nameserver, std::string topic);
  // Refreshes the route, and borrows TBW102's if the topic has never had one.
  sim::Task<> FindSendRoute(std::string topic);
  // Asks a master once. If that fails, each later poll of the routes asks again.
  sim::Task<> LearnType(std::string topic);
  // Empty if no watched route has the address.
  std::string BrokerNameOf(sim::Address address) const;

 private:
  Topic& Known(const std::string& topic);
  void Adopt(const std::string& topic, Route route, bool borrowed);
  sim::Task<> AskType(std::string topic);
  sim::Task<> RefreshRoutes();

  Heartbeat Identity() const;
  std::vector<sim::Address> BrokersFor(const Heartbeat& identity) const;
  sim::Task<> Introduce();
  void OnConnected(sim::Address server);
  sim::Task<> Rejoin(sim::Address broker);
  sim::Task<> Announce(sim::Address broker);
  sim::Task<> Withdraw(Heartbeat identity);
  sim::Task<> WithdrawFrom(sim::Address broker, const Heartbeat& identity);
  sim::Task<> Repeat(sim::Duration interval, sim::Task<> (Client::*job)());

  sim::Host& host_;
  ClientSettings settings_;
  std::vector<sim::Address> nameservers_;
  size_t nameserver_;  // The one in use.
  std::string id_;
  bool running_ = false;
  std::vector<Party*> parties_;
  ByName<std::unique_ptr<Topic>> topics_;
  sim::Mutex learning_type_;
  Caller caller_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
