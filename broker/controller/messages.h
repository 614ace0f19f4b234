// What brokers and controllers say to each other, in Apache's codes, fields and bodies.
//
// A member has a lasting id in its group, from 1 up, which a controller gives it. Only nameservers
// and clients know the master as id 0.
#pragma once

#include <absl/container/btree_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hotfire/broker/protocol/frame.h"
#include "hotfire/sim/runtime/address.h"

namespace hotfire::broker {

inline constexpr uint16_t kControllerPort = 9878;
inline constexpr uint16_t kRaftPort = 9879;  // Between controllers. It carries no remoting frames.

// In brackets: the request's fields and body, then the reply's.
namespace request {
inline constexpr int32_t kBrokerHeartbeat = 904;  // [BrokerHeartbeatHeader], one-way.
inline constexpr int32_t kReplicationInfo = 906;  // Of a broker. [] [ReplicationInfoReply]
inline constexpr int32_t kAlterSyncSet = 1001;    // [AlterHeader, SyncSet] [AlterReply, SyncSet]
inline constexpr int32_t kElectMaster = 1002;     // [ElectHeader] [MasterHeader, SyncSet]
inline constexpr int32_t kRegisterMember = 1003;  // [RegisterMemberHeader] [MasterHeader, SyncSet]
inline constexpr int32_t kReplicaInfo = 1004;     // [ReplicaInfoHeader] [MasterHeader, SyncSet]
inline constexpr int32_t kFindLeader = 1005;      // [] [LeaderReply]
inline constexpr int32_t kSyncStateData = 1006;   // [a JSON list of groups] [a table of them]
inline constexpr int32_t kBrokerEpochs = 1007;    // Of a broker. [] [its epochs]
inline constexpr int32_t kRoleChanged = 1008;     // To a broker. [MasterHeader, SyncSet], one-way.
inline constexpr int32_t kNextBrokerId = 1012;    // [BrokerGroupHeader] [NextIdReply]
inline constexpr int32_t kApplyBrokerId = 1013;   // [ApplyIdHeader] [BrokerGroupHeader]
// Ours alone, since Apache's request 60 describes a wheel that we do not keep on disk.
inline constexpr int32_t kTimerProgress = 9060;  // Of a broker. [] [its timerProgress.json]
}  // namespace request

namespace response {
inline constexpr int32_t kFencedMasterEpoch = 2000;
inline constexpr int32_t kFencedSyncSetEpoch = 2001;
inline constexpr int32_t kInvalidMaster = 2002;
inline constexpr int32_t kInvalidReplicas = 2003;
inline constexpr int32_t kMasterNotAvailable = 2004;
inline constexpr int32_t kBrokerNotAlive = 2006;
inline constexpr int32_t kNotLeader = 2007;
inline constexpr int32_t kNoBrokerMetadata = 2008;
inline constexpr int32_t kMustRegister = 2010;
inline constexpr int32_t kMasterStillExists = 2011;  // It has the fields and body of a success.
inline constexpr int32_t kElectionFailed = 2012;
inline constexpr int32_t kAlterFailed = 2013;
inline constexpr int32_t kBrokerIdInvalid = 2014;
}  // namespace response

struct BrokerGroupHeader {
  static void Fields(auto& self, auto visit) {
    visit("clusterName", self.cluster, kMayLack);
    visit("brokerName", self.name);
  }

  std::string_view cluster;
  std::string_view name;
};

struct NextIdReply {
  static void Fields(auto& self, auto visit) {
    BrokerGroupHeader::Fields(self.group, visit);
    visit("nextBrokerId", self.id);
  }

  BrokerGroupHeader group;
  int64_t id = 0;
};

struct ApplyIdHeader {
  static void Fields(auto& self, auto visit) {
    BrokerGroupHeader::Fields(self.group, visit);
    visit("appliedBrokerId", self.id);
    visit("registerCheckCode", self.check_code);
  }

  BrokerGroupHeader group;
  int64_t id = 0;
  std::string_view check_code;  // "address;time". It tells a repeat from a rival.
};

struct RegisterMemberHeader {
  static void Fields(auto& self, auto visit) {
    BrokerGroupHeader::Fields(self.group, visit);
    visit("brokerId", self.id);
    visit("brokerAddress", self.address);
  }

  BrokerGroupHeader group;
  int64_t id = 0;
  std::string_view address;
};

struct ElectHeader {
  static void Fields(auto& self, auto visit) {
    BrokerGroupHeader::Fields(self.group, visit);
    visit("brokerId", self.id);
    visit("designateElect", self.designated);
  }

  BrokerGroupHeader group;
  int64_t id = -1;  // Who asks or, if `designated`, whom an operator wants.
  bool designated = false;
};

struct ReplicaInfoHeader {
  static void Fields(auto& self, auto visit) { visit("brokerName", self.name); }

  std::string_view name;
};

// While a group has no master, the id is 0 and the address is empty.
struct MasterHeader {
  static void Fields(auto& self, auto visit) {
    visit("masterBrokerId", self.id, kMayLack);
    visit("masterAddress", self.address, kMayLack);
    visit("masterEpoch", self.epoch, kMayLack);
    visit("syncStateSetEpoch", self.set_epoch, kMayLack);
  }

  int64_t id = 0;
  std::string_view address;
  int32_t epoch = 0;
  int32_t set_epoch = 0;
};

struct AlterHeader {
  static void Fields(auto& self, auto visit) {
    visit("brokerName", self.name);
    visit("masterBrokerId", self.master_id);
    visit("masterEpoch", self.master_epoch);
  }

  std::string_view name;
  int64_t master_id = 0;
  int32_t master_epoch = 0;
};

struct AlterReply {
  static void Fields(auto& self, auto visit) { visit("newSyncStateSetEpoch", self.set_epoch); }

  int32_t set_epoch = 0;
};

struct BrokerHeartbeatHeader {
  static void Fields(auto& self, auto visit) {
    BrokerGroupHeader::Fields(self.group, visit);
    visit("brokerAddr", self.address);
    visit("brokerId", self.id);
    visit("epoch", self.epoch, kMayLack);
    visit("maxOffset", self.log_end, kMayLack);
    visit("confirmOffset", self.confirmed, kMayLack);
    visit("heartbeatTimeoutMills", self.timeout_millis, kMayLack);
    visit("electionPriority", self.priority, kMayLack);
  }

  BrokerGroupHeader group;
  std::string_view address;
  int64_t id = 0;
  int32_t epoch = 0;  // The last in its log.
  int64_t log_end = 0;
  int64_t confirmed = 0;
  int64_t timeout_millis = 0;
  std::optional<int32_t> priority;
};

struct LeaderReply {
  static void Fields(auto& self, auto visit) {
    visit("group", self.group, kMayLack);
    visit("controllerLeaderId", self.leader_id, kMayLack);
    visit("controllerLeaderAddress", self.leader_address, kMayLack);
    visit("isLeader", self.is_leader);
    visit("peers", self.peers, kMayLack);
  }

  std::string_view group;
  std::string_view leader_id;
  std::string_view leader_address;  // Empty if it knows of no leader.
  bool is_leader = false;
  std::string_view peers;
};

// Only a master fills it in.
struct ReplicationInfoReply {
  static void Fields(auto& self, auto visit) {
    visit("masterAddress", self.address, kMayLack);
    visit("masterHaAddress", self.replication_address, kMayLack);
  }

  std::string_view address;
  std::string_view replication_address;
};

using MemberIds = absl::btree_set<int64_t>;

// The SyncStateSet: the members that may be elected. In a request to alter it, the members are
// those wanted and the epoch is that of the set to be replaced.
struct SyncSet {
  bool operator==(const SyncSet&) const = default;

  MemberIds members;
  int32_t epoch = 0;  // Zero in the reply to kElectMaster, whose header has it.
};

// "1,2@3"
std::string ToString(const SyncSet& set);
sim::Buffer EncodeSyncSet(const SyncSet& set);
std::optional<SyncSet> DecodeSyncSet(JsonReader json);

}  // namespace hotfire::broker
