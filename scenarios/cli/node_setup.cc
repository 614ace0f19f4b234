#include "hotfire/scenarios/cli/node_setup.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <map>

#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::cli {
namespace {

using scenarios::Quote;

constexpr auto kRoles = std::to_array<std::string_view>({"namesrv", "broker", "controller"});
// Apache's controllers have one port for brokers and for each other. Ours need a second.
constexpr uint16_t kRaftPortOffset = 100;
constexpr uint32_t kAllAddresses = 0;
// Short, so that a client which reads nothing cannot hold up a stop.
constexpr sim::Duration kLinger = std::chrono::seconds(1);

// Leaves the many steps of a setup as straight code. SetUpNode catches it.
struct Refusal {
  sim::Status status;
};

template <typename... Values>
[[noreturn]] void Refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw Refusal{absl::InvalidArgumentError(fmt::format(format, std::forward<Values>(values)...))};
}

template <typename T>
T Take(sim::StatusOr<T> result) {
  if (!result.ok()) throw Refusal{result.status()};
  return *std::move(result);
}

// From here on, `source` is the key or option to blame.
uint16_t ReadPort(std::string_view source, std::string_view text) {
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (error == std::errc() && end == text.data() + text.size()) return port;
  Refuse("{}: {} is not a port from 0 to 65535", source, Quote(text));
}

uint32_t ReadIp(std::string_view source, std::string_view host) {
  const auto fits = [](char letter) { return scenarios::FitsName(letter) || letter == '.'; };
  if (host.empty() || !std::ranges::all_of(host, fits)) {
    Refuse("{}: {} is not an IPv4 address or a host name", source, Quote(host));
  }
  const sim::StatusOr<uint32_t> ip = sim::ResolveIp(std::string(host));
  if (ip.ok()) return *ip;
  Refuse("{}: {} has no IPv4 address: {}", source, Quote(host), sim::MessageOf(ip.status()));
}

sim::Address ReadAddress(std::string_view source, std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == text.npos || colon != text.rfind(':')) {
    Refuse("{}: {} is not HOST:PORT, or several with ';' between them", source, Quote(text));
  }
  const uint16_t port = ReadPort(source, text.substr(colon + 1));
  return {ReadIp(source, text.substr(0, colon)), port};
}

std::vector<std::string_view> ItemsOf(std::string_view list) {
  std::vector<std::string_view> items;
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find(';', begin), list.size());
    const std::string_view item = scenarios::Trim(list.substr(begin, end - begin));
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

std::vector<sim::Address> ReadAddresses(std::string_view source, std::string_view list) {
  std::vector<sim::Address> addresses;
  for (const std::string_view item : ItemsOf(list)) {
    const sim::Address address = ReadAddress(source, item);
    if (std::ranges::count(addresses, address) == 0) addresses.push_back(address);
  }
  return addresses;
}

// "n0-10.0.0.1:9878;n1-10.0.0.2:9878". The ids give an order on which all controllers agree.
std::map<std::string, sim::Address> ReadPeers(std::string_view list) {
  constexpr std::string_view kKey = "controllerDLegerPeers";
  std::map<std::string, sim::Address> peers;
  for (const std::string_view item : ItemsOf(list)) {
    const size_t dash = item.find('-');
    if (dash == item.npos) Refuse("{}: {} is not ID-HOST:PORT", kKey, Quote(item));
    const sim::Address address = ReadAddress(kKey, item.substr(dash + 1));
    if (address.port == 0 || address.port > UINT16_MAX - kRaftPortOffset) {
      Refuse("{}: {} needs a port from 1 to {}", kKey, Quote(item), UINT16_MAX - kRaftPortOffset);
    }
    const bool shared =
        std::ranges::any_of(peers, [&](auto& peer) { return peer.second == address; });
    if (shared || !peers.emplace(item.substr(0, dash), address).second) {
      Refuse("{}: {} repeats an id or an address", kKey, Quote(item));
    }
  }
  return peers;
}

std::string HostName() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

class Planner {
 public:
  Planner(const Arguments& arguments, Role role)
      : arguments_(arguments), conf_(Take(ReadNodeConf(arguments, role))) {
    setup_.role = role;
    setup_.notes = conf_.notes;
    setup_.broker.settings = conf_.settings;
    setup_.address.ip = ReadIp("--listen", arguments.listen.value_or("127.0.0.1"));
    setup_.live = {.name = arguments.role,
                   .root = arguments.store.value_or(""),
                   .diskless = !arguments.store,
                   .listen_on_all_addresses = setup_.address.ip == kAllAddresses,
                   .linger = kLinger};
    if (!setup_.live.listen_on_all_addresses) setup_.live.ip = setup_.address.ip;
    if (role != Role::kNameserver && !arguments.store) {
      Refuse("a {} needs --store DIR, the folder for its files", arguments.role);
    }
    if (role != Role::kBroker && arguments.nameservers) Refuse("--namesrv is only for a broker");
    if (role == Role::kNameserver) setup_.address.port = Reserve(PortOr(broker::kNameserverPort));
    if (role == Role::kBroker) PlanBroker();
    if (role == Role::kController) PlanController();
  }

  NodeSetup setup() && { return std::move(setup_); }

 private:
  uint16_t PortOr(uint16_t usual) const {
    if (arguments_.port) return ReadPort("--port", *arguments_.port);
    return conf_["listenPort"].empty() ? usual : ReadPort("listenPort", conf_["listenPort"]);
  }

  uint16_t Reserve(uint16_t port) {
    return setup_.ports.emplace_back(Take(sim::ReservePort({setup_.address.ip, port}))).port;
  }

  void NoteIfUnreachable(std::string_view key, uint32_t ip) {
    if (setup_.live.listen_on_all_addresses || ip == setup_.address.ip) return;
    setup_.notes.push_back(
        fmt::format("{0} sends others to {1}, but this server listens on {2} alone; unless "
                    "something forwards to it, add --listen {1} or override {0} with --set",
                    key, sim::IpToString(ip), sim::IpToString(setup_.address.ip)));
  }

  uint32_t Advertised(std::string_view key, uint32_t usual) {
    if (conf_[key].empty()) return usual;
    const uint32_t ip = ReadIp(key, conf_[key]);
    NoteIfUnreachable(key, ip);
    return ip;
  }

  std::vector<sim::Address> Nameservers() const {
    if (arguments_.nameservers) return ReadAddresses("--namesrv", *arguments_.nameservers);
    if (!conf_["namesrvAddr"].empty()) return ReadAddresses("namesrvAddr", conf_["namesrvAddr"]);
    const char* const variable = std::getenv("NAMESRV_ADDR");
    return ReadAddresses("NAMESRV_ADDR", variable == nullptr ? "" : variable);
  }

  void PlanBroker() {
    broker::BrokerOptions& broker = setup_.broker;
    setup_.live.lock_file = "lock";  // Apache's.
    broker.name = conf_.file.broker_name.empty() ? HostName() : conf_.file.broker_name;
    if (!conf_["brokerClusterName"].empty()) broker.cluster = conf_["brokerClusterName"];
    broker.id = conf_.file.broker_id;
    if (conf_.file.is_slave && broker.id <= 0 && !broker.settings.enable_controller_mode) {
      Refuse("a slave's brokerId must be above 0");
    }
    if (broker.settings.enable_controller_mode) {
      broker.controllers = ReadAddresses("controllerAddr", conf_["controllerAddr"]);
      if (broker.controllers.empty()) Refuse("enableControllerMode needs a controllerAddr");
    }
    broker.nameservers = Nameservers();
    if (broker.nameservers.empty()) {
      setup_.notes.emplace_back(
          "no client will find this broker, as it has no nameserver; set namesrvAddr, "
          "NAMESRV_ADDR or --namesrv");
    }
    broker.advertised.ip = Advertised("brokerIP1", setup_.live.ip);
    const bool everywhere = setup_.live.listen_on_all_addresses;
    broker.advertised_replication.ip =
        Advertised("brokerIP2", everywhere ? broker.advertised.ip : setup_.live.ip);
    if (everywhere && conf_["brokerIP1"].empty()) {
      setup_.notes.emplace_back("routes name 127.0.0.1; for clients elsewhere, set brokerIP1");
    }
    ReserveBrokerPorts();
  }

  void ReserveBrokerPorts() {
    broker::BrokerOptions& broker = setup_.broker;
    const uint16_t port = PortOr(broker::kBrokerPort);
    const std::string written = conf_["haListenPort"];
    // As in Apache, one that is not above 0 means the next after listenPort.
    const bool follows = written.empty() || written == "0" || written.starts_with('-');
    const uint16_t replication =
        ReadPort("haListenPort", follows ? std::to_string(port == 0 ? 0 : port + 1) : written);
    if (replication == port && port != 0) Refuse("haListenPort and listenPort are both {}", port);
    setup_.address.port = broker.advertised.port = broker.port = Reserve(port);
    // A classic slave does not listen there, and may well have its master's setting.
    const bool replicates = !broker.is_slave() || broker.settings.enable_controller_mode;
    broker.replication_port = replicates ? Reserve(replication) : replication;
    broker.advertised_replication.port = broker.replication_port;
  }

  void PlanController() {
    broker::ControllerOptions& controller = setup_.controller;
    controller.settings = conf_.settings;
    const std::map<std::string, sim::Address> peers = ReadPeers(conf_["controllerDLegerPeers"]);
    const std::string id = conf_["controllerDLegerSelfId"];
    const auto self = peers.find(id);
    if (!peers.empty() && self == peers.end()) {
      Refuse("controllerDLegerSelfId: {} is not an id in controllerDLegerPeers", Quote(id));
    }
    if (peers.size() > 1 && arguments_.port) {
      Refuse("--port: one of several controllers takes its port from controllerDLegerPeers");
    }
    sim::Address& own = controller.advertised;
    own = peers.empty() ? sim::Address{setup_.live.ip} : self->second;
    if (peers.empty() || arguments_.port) {
      own.port = PortOr(broker::kControllerPort);
    } else if (!conf_["listenPort"].empty() && PortOr(0) != own.port) {
      setup_.notes.emplace_back(
          "listenPort is ignored: as in Apache, the port is the one in controllerDLegerPeers");
    }
    NoteIfUnreachable("controllerDLegerPeers", own.ip);
    setup_.address.port = controller.port = own.port = Reserve(own.port);
    if (peers.size() <= 1) {
      controller.raft_port = Reserve(0);
      controller.peers = {{own.ip, controller.raft_port}};
      return;
    }
    controller.raft_port = Reserve(own.port + kRaftPortOffset);
    controller.index = std::distance(peers.begin(), self);
    for (const auto& [name, peer] : peers) {
      controller.peers.push_back({peer.ip, static_cast<uint16_t>(peer.port + kRaftPortOffset)});
    }
  }

  const Arguments& arguments_;
  NodeConf conf_;
  NodeSetup setup_;
};

}  // namespace

sim::StatusOr<NodeSetup> SetUpNode(const Arguments& arguments) try {
  const auto role = std::ranges::find(kRoles, arguments.role);
  if (role == kRoles.end()) {
    Refuse("node: no role {}{}", Quote(arguments.role), scenarios::Hint(arguments.role, kRoles));
  }
  return Planner(arguments, static_cast<Role>(role - kRoles.begin())).setup();
} catch (const Refusal& refusal) {
  return refusal.status;
}

}  // namespace hotfire::cli
