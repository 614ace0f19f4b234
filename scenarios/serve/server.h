// A simulated cluster on real sockets: what `hotfire serve` runs, and docs/serve.md describes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hotfire/scenarios/cluster/injector.h"
#include "hotfire/scenarios/serve/admin.h"
#include "hotfire/scenarios/serve/clients.h"
#include "hotfire/scenarios/serve/http.h"
#include "hotfire/scenarios/serve/order.h"
#include "hotfire/scenarios/serve/setup.h"

namespace hotfire::serve {

struct ServerOptions {
  // Of the first nameserver. The other servers take free ports at the same address.
  sim::Address listen{sim::kLoopback, broker::kNameserverPort};
  uint32_t advertised = sim::kLoopback;  // The address in routes and message ids.
  sim::LogSink log;
  std::function<void(std::string_view)> complain;  // Of a scenario's step that fails.
};

class Server {
 public:
  Server(Setup setup, ServerOptions options);
  ~Server();

  // Takes the ports and boots the cluster, after which a client's first send succeeds. Fails with
  // kUnavailable if a broker does not start, and otherwise because of the address.
  sim::Status Start();
  // Until the bridge is told to quit.
  void Run() { bridge_.Run(cluster_->world(), booted_); }
  model::observed::History Finish();

  sim::Bridge& bridge() { return bridge_; }
  // The first nameserver's.
  sim::Address address() const { return addresses_[0]; }
  // All of them, as clients take the list.
  std::string Nameservers() const;

 private:
  struct Door {
    std::unique_ptr<sim::Bridge::Port> port;
    scenarios::NodeId server;
  };

  sim::Status Listen();
  sim::Status OpenDoor(scenarios::NodeId server, sim::Address address);
  scenarios::ClusterOptions ClusterOptions();

  // These run on a node of their own, which no step can name.
  sim::Task<> Control(sim::Host& host);
  sim::Task<> KeepAccepting(sim::Host& host, Door& door);
  sim::Task<> Receive(sim::Host& host, std::unique_ptr<sim::Bridge::Socket> socket,
                      scenarios::NodeId server);
  sim::Task<> FireSteps(sim::Host& host);
  sim::Task<> FireOrComplain(sim::Host& host, scenarios::Step step);
  sim::Task<sim::StatusOr<Answer>> Obey(sim::Host& host, std::string text);
  sim::Task<sim::Status> Fire(sim::Host& host, scenarios::Step step);
  sim::Task<sim::StatusOr<Answer>> Redeliver(sim::Host& host, RedeliverOrder order);
  sim::Task<Answer> Status(sim::Host& host);

  Setup setup_;
  ServerOptions options_;
  sim::Bridge bridge_;
  std::vector<Door> doors_;
  std::vector<sim::Address> addresses_;  // By server, as advertised.
  sim::Instant booted_;
  sim::WallTime began_;
  std::optional<Survey> first_survey_;
  std::optional<Clients> clients_;
  std::optional<scenarios::Cluster> cluster_;  // Its tasks use what stands above.
  std::optional<scenarios::Injector> injector_;
  std::optional<scenarios::Observer> observer_;
};

}  // namespace hotfire::serve
