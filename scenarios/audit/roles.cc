#include "hotfire/scenarios/audit/roles.h"

#include <algorithm>
#include <filesystem>

#include "hotfire/broker/config/server_keys.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::audit {

using broker::ConfLine;
using broker::Version;

Role RoleOf(const scenarios::Conf& conf) {
  const auto has = [&](auto test) {
    return std::ranges::any_of(conf.file.lines, test, &ConfLine::key);
  };
  const auto is_brokers = [](const std::string& key) {
    return FindConfKey(key, Version::k5) || FindConfKey(key, Version::k4_9);
  };
  const auto names_broker = [&](const std::string& key) {
    return is_brokers(key) && !FindServerKey(key, Version::k5);
  };
  const auto is_servers = [&](const std::string& key) {
    return !is_brokers(key) && FindServerKey(key, Version::k5);
  };
  const auto is_controllers = [](const std::string& key) {
    return FindControllerKey(key, Version::k5) && !FindNameserverKey(key, Version::k5) &&
           !FindConfKey(key, Version::k5);
  };
  // A broker container's own file only lists those of its brokers.
  if (has([](const std::string& key) { return key == "brokerConfigPaths"; }))
    return Role::kStranger;
  if (has(names_broker)) return Role::kBroker;
  const std::string name = scenarios::Fold(std::filesystem::path(conf.path).filename().string());
  const auto is_called = [&](std::string_view word) { return name.find(word) != name.npos; };
  if (has(is_controllers)) return Role::kController;
  // It has only keys that every server has, or none that Apache knows.
  const std::optional<std::string> port = conf.file.Effective("listenPort");
  if (has(is_servers) || is_called("namesrv") || is_called("nameserver") || port == "9876") {
    return Role::kNameserver;
  }
  if (conf.file.lines.empty()) return Role::kEmpty;
  if (is_called("broker")) return Role::kBroker;
  if (is_called("controller") || port == "9878") return Role::kController;
  return has(is_brokers) ? Role::kBroker : Role::kStranger;
}

std::optional<broker::ConfKey> FindServerKey(std::string_view name, Version version) {
  std::optional<broker::ConfKey> key = FindControllerKey(name, version);
  if (!key) key = FindNameserverKey(name, version);
  // Where a controller runs, and on which Raft, makes no difference while no fault strikes it.
  if (key && key->bearing == broker::Bearing::kFeature) key->bearing = broker::Bearing::kNone;
  return key;
}

}  // namespace hotfire::audit
