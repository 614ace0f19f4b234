// How the leading controller decides each request. A decision changes a copy of the group, which
// counts only once Raft has committed it.
#pragma once

#include "hotfire/broker/controller/groups.h"
#include "hotfire/broker/controller/liveness.h"

namespace hotfire::broker {

struct Decision {
  int32_t code = 0;
  std::string_view remark;
};

class Policy {
 public:
  Policy(sim::Host& host, const Liveness& liveness, bool unclean)
      : host_(host), liveness_(liveness), unclean_(unclean) {}

  // For each, `group` has no members if the controller does not know it.
  Decision Decide(const ApplyIdHeader& request, ReplicaGroup& group) const;
  Decision Decide(const RegisterMemberHeader& request, ReplicaGroup& group) const;
  Decision Decide(const ElectHeader& request, ReplicaGroup& group) const;
  Decision Decide(const AlterHeader& request, const SyncSet& wanted, ReplicaGroup& group) const;

 private:
  // Zero if none of them is alive.
  int64_t Choose(const ElectHeader& request, const MemberIds& among) const;

  sim::Host& host_;
  const Liveness& liveness_;
  bool unclean_;
};

}  // namespace hotfire::broker
