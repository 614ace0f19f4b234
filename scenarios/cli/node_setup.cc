#include "hotfire/scenarios/cli/node_setup.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::cli {
namespace {

using scenarios::Quote;

constexpr auto kRoles = std::to_array<std::string_view>({"namesrv", "broker", "controller"});
constexpr uint16_t kControllerPort = 19876;
constexpr uint32_t kAllAddresses = 0;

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

// In these three, `source` is the key or option to blame.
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

std::vector<sim::Address> ReadAddresses(std::string_view source, std::string_view list) {
  std::vector<sim::Address> addresses;
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find(';', begin), list.size());
    const std::string_view item = scenarios::Trim(list.substr(begin, end - begin));
    if (item.empty()) continue;
    const size_t colon = item.find(':');
    if (colon == item.npos || colon != item.rfind(':')) {
      Refuse("{}: {} is not HOST:PORT, or several with ';' between them", source, Quote(item));
    }
    const uint16_t port = ReadPort(source, item.substr(colon + 1));
    const sim::Address address{ReadIp(source, item.substr(0, colon)), port};
    if (std::ranges::count(addresses, address) == 0) addresses.push_back(address);
  }
  return addresses;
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
                   .listen_on_all_addresses = setup_.address.ip == kAllAddresses};
    if (!setup_.live.listen_on_all_addresses) setup_.live.ip = setup_.address.ip;
    if (role != Role::kNameserver && !arguments.store) {
      Refuse("a {} needs --store DIR, the folder for its files", arguments.role);
    }
    if (role != Role::kBroker && arguments.nameservers) Refuse("--namesrv is only for a broker");
    if (role == Role::kNameserver) setup_.address.port = Reserve(PortOr(broker::kNameserverPort));
    if (role == Role::kBroker) PlanBroker();
    if (role == Role::kController) setup_.address.port = Reserve(PortOr(kControllerPort));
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

  uint32_t Advertised(std::string_view key, uint32_t usual) {
    const std::string host = conf_[key];
    if (host.empty()) return usual;
    const uint32_t ip = ReadIp(key, host);
    if (!setup_.live.listen_on_all_addresses && ip != setup_.address.ip) {
      setup_.notes.push_back(fmt::format(
          "{0} sends others to {1}, but the broker listens on {2} alone; unless something "
          "forwards to it, add --listen {1} or --set {0}={2}",
          key, sim::IpToString(ip), sim::IpToString(setup_.address.ip)));
    }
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
