// The brokers, and the settings of brokers and clients.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/config/conf_keys.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/refusal.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios::internal {
namespace {

using broker::BrokerSettings;

template <typename Settings>
void CheckSetting(const Path& path, std::string_view what, const std::string& value) {
  const std::string& key = path.back();
  const sim::Status status = Settings().Set(key, value);
  if (status.ok()) return;
  if (absl::IsNotFound(status)) {
    Refuse(path, fmt::format("unknown or unsupported {} setting {}{}", what, Quote(key),
                             Hint(key, Settings::Keys())));
  }
  // The message ends with the value as it was typed, which may be long or unprintable.
  const std::string_view message = sim::MessageOf(status);
  Refuse(path, fmt::format("{}, not {}", message.substr(0, message.find(", not '")), Quote(value)));
}

void CheckBrokerSetting(const Path& path, const std::string& value) {
  using enum broker::Bearing;
  const std::string& name = path.back();
  std::optional<broker::ConfKey> key = FindConfKey(name, broker::Version::k5);
  if (!key) key = FindConfKey(name, broker::Version::k4_9);
  if (!key || !absl::IsNotFound(BrokerSettings().Set(name, value))) {
    CheckSetting<BrokerSettings>(path, "broker", value);
  } else if (key->bearing == kIdentity) {
    Refuse(path, name + " cannot be set for all brokers; use 'groups' and 'replicas', or 'conf'");
  } else if (key->bearing != kNone && Fold(value) != Fold(key->fallback)) {
    Refuse(path, fmt::format("{} is not supported in this version, except as {}", name,
                             Quote(key->fallback)));
  }
}

void CheckBrokerSettings(const Path& path, const Overrides& overrides) {
  for (const auto& [key, value] : overrides) CheckBrokerSetting(Below(path, key), value);
}

void CheckBrokers(const ClusterPlan& cluster) {
  const Path path = {"cluster", "brokers"};
  if (cluster.brokers.size() > limits::kNodes) {
    Refuse(path, fmt::format("more than the limit of {} nodes", limits::kNodes));
  }
  for (size_t index = 0; index < cluster.brokers.size(); ++index) {
    const auto& [group, config] = cluster.brokers[index];
    const Path own = Below(path, std::to_string(index));
    if (group.empty() || group.size() > limits::kTopicName ||
        !std::ranges::all_of(group, FitsName)) {
      Refuse(own, fmt::format("a broker's group takes 1 to {} ASCII letters, digits and % _ - |, "
                              "not {}",
                              limits::kTopicName, Quote(group)));
    }
    CheckBrokerSettings(Below(own, "config"), config);
  }
  const std::vector<BrokerGroup> groups = BrokerGroupsOf(cluster);
  if (groups.size() > limits::kGroups ||
      std::ranges::max(groups, {}, &BrokerGroup::replicas).replicas > limits::kReplicas) {
    Refuse(path, fmt::format("more than the limit of {} broker groups, or of {} brokers in one",
                             limits::kGroups, limits::kReplicas));
  }
}

Masters MastersOf(const Plan& plan) {
  Masters masters;
  const Path path = {"cluster", "brokers"};
  for (int group = 0; const auto& [name, replicas] : BrokerGroupsOf(plan.cluster)) {
    PlannedNode node{.kind = NodeKind::kBroker, .group = group++, .member = 0, .group_name = name};
    const BrokerSettings& master = masters.emplace_back(BrokerSettingsOf(plan, node));
    if (master.broker_role == broker::BrokerRole::kSlave && !master.enable_controller_mode) {
      Refuse(path, fmt::format("the first broker of {} must be its master", Quote(name)));
    }
    for (node.member = 1; node.member < replicas && !plan.cluster.brokers.empty(); ++node.member) {
      const int64_t segment = BrokerSettingsOf(plan, node).mapped_file_size_commit_log;
      if (segment == master.mapped_file_size_commit_log) continue;
      Refuse(path, fmt::format("mappedFileSizeCommitLog is {} on the master of {} and {} on a "
                               "slave, which could not copy its log",
                               master.mapped_file_size_commit_log, Quote(name), segment));
    }
  }
  return masters;
}

void CheckControllerMode(const Plan& plan) {
  const ClusterPlan& cluster = plan.cluster;
  const Path path = {"cluster", "controllers"};
  const int count = cluster.controllers;
  if (count != 0 && count != 1 && count != 3 && count != 5) {
    Refuse(path, "controllers must be 0, 1, 3 or 5");
  }
  const bool controlled = ControllersOf(cluster) > 0;
  if (controlled && cluster.rocketmq != broker::Version::k5) {
    Refuse(path, "RocketMQ 4.9 has no controller mode");
  }
  const std::string key = "enableControllerMode";
  if (count > 0 && std::ranges::count(cluster.config, key, &Overrides::value_type::first) > 0 &&
      !ControllerSettingsOf(plan).enable_controller_mode) {
    Refuse(path, "controllers cannot go with enableControllerMode=false");
  }
  for (const PlannedNode& node : NodesOf({.cluster = cluster})) {
    if (node.kind == NodeKind::kBroker &&
        BrokerSettingsOf(plan, node).enable_controller_mode != controlled) {
      Refuse({"cluster", "brokers"}, key + " must be the same on every broker");
    }
  }
}

}  // namespace

void CheckClientSettings(const Path& path, const Overrides& overrides) {
  // Those of the Java client that change nothing here: at any value, or at this one.
  using Inert = std::pair<std::string_view, std::string_view>;
  static constexpr auto kInert = std::to_array<Inert>({{"instanceName", ""},
                                                       {"consumeThreadMax", ""},
                                                       {"vipChannelEnabled", ""},
                                                       {"consumeMessageBatchMaxSize", "1"},
                                                       {"pullInterval", "0"},
                                                       {"sendLatencyFaultEnable", "false"}});
  for (const auto& [key, value] : overrides) {
    const auto* inert = std::ranges::find(kInert, key, &Inert::first);
    if (inert == kInert.end()) {
      CheckSetting<broker::ClientSettings>(Below(path, key), "client", value);
    } else if (!inert->second.empty() && Fold(value) != inert->second) {
      Refuse(Below(path, key), fmt::format("{} is not supported in this version, except as {}", key,
                                           Quote(inert->second)));
    }
  }
}

Masters CheckCluster(const Plan& plan) {
  const ClusterPlan& cluster = plan.cluster;
  CheckCount({"cluster", "nameservers"}, cluster.nameservers, 1, limits::kNameservers);
  CheckCount({"cluster", "groups"}, cluster.groups, 1, limits::kGroups);
  CheckCount({"cluster", "replicas"}, cluster.replicas, 1, limits::kReplicas);
  if (cluster.disk < limits::kLeastDisk || cluster.disk > limits::kDisk) {
    Refuse({"cluster", "disk"},
           fmt::format("disk must be from {} to {}, not {}", FormatBytes(limits::kLeastDisk),
                       FormatBytes(limits::kDisk), FormatBytes(cluster.disk)));
  }
  CheckBrokerSettings({"cluster", "config"}, cluster.config);
  for (const auto& [key, value] : cluster.config) {
    if (key != "brokerRole" || Fold(value) != "slave" || ControllersOf(cluster) > 0) continue;
    Refuse({"cluster", "config", key},
           "brokerRole is the masters' role, ASYNC_MASTER or SYNC_MASTER; 'replicas' adds slaves");
  }
  CheckBrokers(cluster);
  CheckControllerMode(plan);
  return MastersOf(plan);
}

}  // namespace hotfire::scenarios::internal
