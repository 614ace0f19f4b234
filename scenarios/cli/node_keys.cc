#include "hotfire/scenarios/cli/node_keys.h"

#include <algorithm>
#include <array>
#include <span>

namespace hotfire::cli {
namespace {

using enum broker::Bearing;
using enum broker::ConfType;

struct Row {
  std::string_view name;
  broker::ConfKey key;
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
});

constexpr auto kControllerKeys = std::to_array<Row>({
    {"controllerType", {kFeature, kText, "DLedger"}},
    {"controllerDLegerGroup", {kNone, kText}},
    {"controllerDLegerPeers", {kNone, kText}},
    {"controllerDLegerSelfId", {kNone, kText}},
    {"controllerStorePath", {kNone, kText}},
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
    {"serverChannelMaxIdleTimeSeconds", {kDetail, kInt, "120"}},
});

std::optional<broker::ConfKey> Find(std::string_view name, std::span<const Row> own) {
  for (const std::span<const Row> rows : {own, std::span<const Row>(kSharedKeys)}) {
    const auto row = std::ranges::find(rows, name, &Row::name);
    if (row != rows.end()) return row->key;
  }
  return std::nullopt;
}

}  // namespace

std::optional<broker::ConfKey> FindNameserverKey(std::string_view name,
                                                 broker::Version /*version*/) {
  return Find(name, kNameserverKeys);
}

std::optional<broker::ConfKey> FindControllerKey(std::string_view name,
                                                 broker::Version /*version*/) {
  return Find(name, kControllerKeys);
}

}  // namespace hotfire::cli
