// The controllers' replicated state: each broker group's members, master and SyncStateSet.
#pragma once

#include <string>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/protocol/bodies.h"

namespace hotfire::broker {

struct ReplicaGroup {
  struct Member {
    bool operator==(const Member&) const = default;

    std::string address;
    std::string check_code;
  };

  bool operator==(const ReplicaGroup&) const = default;

  // Its views show this group.
  MasterHeader header() const;

  std::string cluster;
  absl::btree_map<int64_t, Member> members;
  int64_t master = 0;  // Zero while there is none.
  int32_t epoch = 0;
  SyncSet set;
};

// A command is the new state of one group, and a snapshot is a command for each.
void AppendGroup(sim::Buffer& out, std::string_view name, const ReplicaGroup& group);
void ApplyGroups(std::string_view commands, ByName<ReplicaGroup>& groups);

}  // namespace hotfire::broker
