#include "hotfire/broker/config/server_keys.h"

#include <algorithm>
#include <array>
#include <span>

namespace hotfire::broker {
namespace {

using enum Bearing;
using enum ConfType;

struct Row {
  std::string_view name;
  ConfKey key;
};

constexpr auto kNameserverKeys = std::to_array<Row>({
    {"enableControllerInNamesrv", {kFeature, kFlag, "false"}},
    {"clusterTest", {kDetail, kFlag, "false"}},
    {"deleteTopicWithBrokerRegistration", {kDetail, kFlag, "false"}},
    {"enableAllTopicList", {kDetail, kFlag, "true"}},
    {"enableTopicList", {kDetail, kFlag, "true"}},
    {"needWaitForService", {kDetail, kFlag, "false"}},
    {"notifyMinBrokerIdChanged", {kDetail, kFlag, "false"}},
    {"orderMessageEnable", {kDetail, kFlag, "false"}},
    {"supportActingMaster", {kDetail, kFlag, "false"}},
    {"kvConfigPath", {kNone, kText}},
    {"productEnvName", {kNone, kText}},
    {"returnOrderTopicConfigToBroker", {kNone, kFlag}},
    {"clientRequestThreadPoolNums", {kNone, kInt}},
    {"clientRequestThreadPoolQueueCapacity", {kNone, kInt}},
    {"defaultThreadPoolNums", {kNone, kInt}},
    {"defaultThreadPoolQueueCapacity", {kNone, kInt}},
    {"unRegisterBrokerQueueCapacity", {kNone, kInt}},
    {"waitSecondsForService", {kNone, kInt}},
    {"scanNotActiveBrokerInterval", {kDetail, kLong, "5000"}},
});

constexpr auto kControllerKeys = std::to_array<Row>({
    {"controllerType", {kFeature, kText, "DLedger"}},
    {"controllerDLegerGroup", {kNone, kText}},
    {"controllerDLegerPeers", {kNone, kText}},
    {"controllerDLegerSelfId", {kNone, kText}},
    {"controllerStorePath", {kNone, kText}},
    {"controllerThreadPoolNums", {kNone, kInt}},
    {"controllerRequestThreadPoolQueueCapacity", {kNone, kInt}},
    {"mappedFileSize", {kNone, kInt}},
    {"processReadEvent", {kNone, kFlag}},
    {"jRaftGroupId", {kNone, kText}},
    {"jRaftServerId", {kNone, kText}},
    {"jRaftInitConf", {kNone, kText}},
    {"jRaftControllerRPCAddr", {kNone, kText}},
    {"jRaftElectionTimeoutMs", {kNone, kInt}},
    {"jRaftSnapshotIntervalSecs", {kNone, kInt}},
    {"jRaftScanWaitTimeoutMs", {kNone, kInt}},
    {"enableElectUncleanMaster", {kSimulated, kFlag, "false"}},
    {"notifyBrokerRoleChanged", {kSimulated, kFlag, "true"}},
    {"scanNotActiveBrokerInterval", {kSimulated, kLong, "5000"}},
    {"electMasterMaxRetryCount", {kDetail, kInt, "3"}},
    {"scanInactiveMasterInterval", {kDetail, kLong, "5000"}},
});

constexpr auto kSharedKeys = std::to_array<Row>({
    {"listenPort", {kNone, kInt}},
    {"bindAddress", {kNone, kText}},
    {"configStorePath", {kNone, kText}},
    {"configBlackList", {kNone, kText}},
    {"rocketmqHome", {kNone, kText}},
    {"serverChannelMaxIdleTimeSeconds", {kDetail, kInt, "120"}},
});

std::optional<ConfKey> Find(std::string_view name, std::span<const Row> own) {
  for (const std::span<const Row> rows : {own, std::span<const Row>(kSharedKeys)}) {
    const auto row = std::ranges::find(rows, name, &Row::name);
    if (row != rows.end()) return row->key;
  }
  // Every server reads Netty's settings, as a broker does.
  const bool is_nettys = name.starts_with("server") || name.starts_with("writeBuffer") ||
                         name == "useEpollNativeSelector";
  return is_nettys ? FindConfKey(name, Version::k5) : std::nullopt;
}

}  // namespace

std::optional<ConfKey> FindNameserverKey(std::string_view name, Version /*version*/) {
  return Find(name, kNameserverKeys);
}

std::optional<ConfKey> FindControllerKey(std::string_view name, Version /*version*/) {
  if (name.starts_with("metric")) return FindConfKey(name, Version::k5);
  return Find(name, kControllerKeys);
}

}  // namespace hotfire::broker
