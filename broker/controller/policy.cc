#include "hotfire/broker/controller/policy.h"

#include <tuple>

namespace hotfire::broker {
namespace {

constexpr Decision kUnregistered{response::kMustRegister, "this member has no id here"};

}  // namespace

Decision Policy::Decide(const ApplyIdHeader& request, ReplicaGroup& group) const {
  if (request.id < 1 || request.id == INT64_MAX || (group.members.empty() && request.id != 1)) {
    return {response::kBrokerIdInvalid, "a group's ids start at 1"};
  }
  if (group.members.empty()) group.cluster = request.group.cluster;
  const std::string code(request.check_code);
  const ReplicaGroup::Member member{code.substr(0, code.find(';')), code};
  if (group.members.try_emplace(request.id, member).first->second.check_code == code) return {};
  host_.Probe<"controller.id-taken">();
  return {response::kBrokerIdInvalid, "another broker has that id"};
}

Decision Policy::Decide(const RegisterMemberHeader& request, ReplicaGroup& group) const {
  if (!group.members.contains(request.id)) return kUnregistered;
  group.members[request.id].address = request.address;
  if (group.master == request.id) {
    // It has restarted, perhaps with less than its slaves hold. Only a new epoch shows them that.
    host_.Probe<"controller.master-returned">();
    ++group.epoch;
  }
  return {};
}

int64_t Policy::Choose(const ElectHeader& request, const MemberIds& among) const {
  const auto merit = [](const Liveness::Pulse* pulse) {
    return std::tuple(pulse->epoch, pulse->log_end, -int64_t{pulse->priority});
  };
  int64_t chosen = 0;
  const Liveness::Pulse* best = nullptr;
  for (const int64_t id : among) {
    const Liveness::Pulse* pulse = liveness_.Find(request.group.name, id);
    if (pulse == nullptr || (request.designated && id != request.id)) continue;
    if (best != nullptr && merit(pulse) <= merit(best)) continue;
    chosen = id;
    best = pulse;
  }
  return chosen;
}

Decision Policy::Decide(const ElectHeader& request, ReplicaGroup& group) const {
  if (group.members.empty()) return kUnregistered;
  if (group.master != 0 && !liveness_.IsDead(request.group.name, group.master) &&
      (!request.designated || request.id == group.master)) {
    return {response::kMasterStillExists, "the master is alive"};
  }
  const bool first = group.epoch == 0 && group.members.contains(request.id);
  int64_t chosen = first ? request.id : Choose(request, group.set.members);
  if (chosen == 0 && unclean_) {
    MemberIds all;
    for (const auto& [id, member] : group.members) all.insert(id);
    chosen = Choose(request, all);
    if (chosen != 0) host_.Probe<"controller.unclean-election">();
  }
  if (chosen != 0) {
    group.master = chosen;
    ++group.epoch;
    group.set = {{chosen}, group.set.epoch + 1};
    return {};
  }
  if (request.id != -1) return {response::kElectionFailed, "no member in sync is alive"};
  if (group.master != 0) {
    host_.Probe<"controller.no-candidate">();
    group.master = 0;
    ++group.epoch;
  }
  return {response::kMasterNotAvailable, "no member in sync is alive"};
}

Decision Policy::Decide(const AlterHeader& request, const SyncSet& wanted,
                        ReplicaGroup& group) const {
  if (group.members.empty()) return {response::kAlterFailed, "there is no such group"};
  if (group.master == 0 || request.master_id != group.master) {
    host_.Probe<"controller.deposed-master-fenced">();
    return {response::kInvalidMaster, "that member is not the master"};
  }
  if (request.master_epoch != group.epoch) {
    return {response::kFencedMasterEpoch, "the master's epoch is not the current one"};
  }
  if (wanted.epoch != group.set.epoch) {
    host_.Probe<"controller.stale-set-fenced">();
    return {response::kFencedSyncSetEpoch, "the set's epoch is not the current one"};
  }
  for (const int64_t id : wanted.members) {
    if (!group.members.contains(id)) return {response::kInvalidReplicas, "no member has that id"};
    // One that only stays need not be heard, or it could keep a dead one from being dropped.
    if (!group.set.members.contains(id) && liveness_.Find(request.name, id) == nullptr) {
      return {response::kBrokerNotAlive, "a new member is not alive"};
    }
  }
  if (!wanted.members.contains(group.master)) {
    return {response::kAlterFailed, "the set must hold the master"};
  }
  group.set = {wanted.members, group.set.epoch + 1};
  return {};
}

}  // namespace hotfire::broker
