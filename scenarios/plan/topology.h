// The nodes that a Plan implies, and the settings that they run with.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::scenarios {

enum class NodeKind { kNameserver, kBroker, kController, kProducer, kConsumer };

// One member of a producer or consumer group.
struct Resident {
  NodeKind kind;
  int group;
  int member;
};

struct PlannedNode {
  std::string name;
  NodeKind kind;
  int group;   // Which broker, producer or consumer group of the Plan.
  int member;  // Within it. Member 0 of a broker group is its first master.
  std::string group_name;
  // Of a client node: its own member, then those of the groups that share its client.
  std::vector<Resident> residents;
};

struct BrokerGroup {
  std::string name;
  int replicas;
};

// From the cluster's `brokers` if it has any, and else from `groups` and `replicas`.
std::vector<BrokerGroup> BrokerGroupsOf(const ClusterPlan& cluster);

// The producer or consumer group of that name, or null.
const ClientGroupPlan* FindGroup(const Plan& plan, std::string_view name);

// Zero unless the cluster is in controller mode.
int ControllersOf(const ClusterPlan& cluster);

// Nameservers, then brokers, controllers, producers and consumers.
std::vector<PlannedNode> NodesOf(const Plan& plan);

// "broker-a.master", "broker-a.slave", "controller.leader" or "controller.follower". Empty for any
// other node.
std::string RoleOf(const PlannedNode& node, bool leads);

// The indexes in `nodes` that a node's name or a role can stand for. Empty if it names nothing.
// Without `leads`, member 0 of each group does.
std::vector<size_t> Candidates(const std::vector<PlannedNode>& nodes, std::string_view target,
                               const std::function<bool(size_t)>& leads = {});

// Every key and value in the Plan must be valid.
broker::BrokerSettings BrokerSettingsOf(const Plan& plan, const PlannedNode& broker);
broker::BrokerSettings ControllerSettingsOf(const Plan& plan);
broker::ClientSettings ClientSettingsOf(const Plan& plan, const ClientGroupPlan& group);

// Whether its members may give a message to the broker, for a retry or as a dead letter.
bool HandsBack(const Plan& plan, const ConsumerPlan& consumer);

// What lose-request and lose-reply can name.
struct RequestKind {
  std::string_view name;
  int code;
  bool answered;  // One-way requests have no reply to lose.
};

inline constexpr auto kRequestKinds = std::to_array<RequestKind>({
    {"send", 310, true},
    {"pull", 11, true},
    {"query-offset", 14, true},
    {"update-offset", 15, false},
    {"max-offset", 30, true},
    {"heartbeat", 34, true},
    {"unregister", 35, true},
    {"consumer-list", 38, true},
    {"consumers-changed", 40, false},
    {"register-broker", 103, true},
    {"route", 105, true},
    {"send-back", 36, true},
    {"end-transaction", 37, false},
    {"check-transaction", 39, false},
    {"lock", 41, true},
    {"unlock", 42, true},
    {"pop", 200'050, true},
    {"ack", 200'051, true},
    {"change-invisible-time", 200'053, true},
    {"controller-heartbeat", 904, false},
    {"alter-sync-set", 1001, true},
    {"elect-master", 1002, true},
    {"replica-info", 1004, true},
    {"role-changed", 1008, false},
});

// The kinds that the Plan's own nodes have cause to send.
std::vector<RequestKind> RequestsOf(const Plan& plan);

}  // namespace hotfire::scenarios
