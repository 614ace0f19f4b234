// replicas-agree, among controllers: Raft's promises, and one master for each epoch. A controller
// that has lost its log is not held to what it said before.
#include <fmt/format.h>

#include <algorithm>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using Kind = Pledge::Kind;

bool HasAnyForgotten(const Evidence& evidence, Duration by) {
  return std::ranges::any_of(evidence.history.controllers, [&](NodeId controller) {
    return evidence.timeline.FirstWipe(controller, {}, by) != nullptr;
  });
}

class Pledges {
 public:
  Pledges(const Evidence& evidence, Findings& findings)
      : evidence_(evidence), findings_(findings), held_(evidence.history.nodes.size()) {}

  void Check(const Pledge& pledge) {
    if (pledge.kind == Kind::kMayVote) return;
    if (pledge.kind == Kind::kKeeps) return CheckHold(pledge);
    if (pledge.kind == Kind::kLeads) return CheckLead(pledge);
    CheckCandidate(pledge);
    if (pledge.kind == Kind::kVotes) CheckVote(pledge);
  }

 private:
  const std::string& Name(NodeId node) const { return evidence_.history.nodes[node]; }

  bool Remembers(const Pledge& earlier, const Pledge& later) const {
    return evidence_.timeline.FirstWipe(later.node, earlier.decided, later.at) == nullptr;
  }

  void Report(const Pledge& pledge, std::string_view deed) {
    findings_.Add(Invariant::kReplicasAgree, {.at = pledge.at}, {}, [&] {
      return fmt::format("at {} {} {}", Time(pledge.at), Name(pledge.node), deed);
    });
  }

  void CheckHold(const Pledge& pledge) {
    held_[pledge.node].push_back(&pledge);
    const Pledge& first = *committed_.try_emplace(pledge.entry.index, &pledge).first->second;
    if (first.entry == pledge.entry || HasAnyForgotten(evidence_, pledge.at)) return;
    Report(pledge, fmt::format("held another committed entry {} than {} had", pledge.entry.index,
                               Name(first.node)));
  }

  void CheckLead(const Pledge& pledge) {
    const NodeId first = leaders_.try_emplace(pledge.term, pledge.node).first->second;
    if (first == pledge.node || HasAnyForgotten(evidence_, pledge.at)) return;
    Report(pledge, fmt::format("led term {}, as {} had", pledge.term, Name(first)));
  }

  void CheckCandidate(const Pledge& pledge) {
    const std::vector<const Pledge*>& held = held_[pledge.node];
    const auto later = std::ranges::lower_bound(held, pledge.decided, {}, &Pledge::at);
    if (later == held.begin()) return;
    const Pledge& hold = *later[-1];
    if (pledge.entry >= hold.entry || !Remembers(hold, pledge)) return;
    Report(pledge, fmt::format("backed {}, which lacked committed entry {}", Name(pledge.to),
                               hold.entry.index));
  }

  void CheckVote(const Pledge& pledge) {
    const Pledge* earlier = std::exchange(votes_[{pledge.node, pledge.term}], &pledge);
    if (earlier == nullptr || earlier->to == pledge.to || !Remembers(*earlier, pledge)) return;
    Report(pledge, fmt::format("voted for {} in term {}, as it had for {}", Name(pledge.to),
                               pledge.term, Name(earlier->to)));
  }

  const Evidence& evidence_;
  Findings& findings_;
  std::vector<std::vector<const Pledge*>> held_;        // By node.
  absl::btree_map<uint64_t, const Pledge*> committed_;  // By index.
  absl::btree_map<uint64_t, NodeId> leaders_;           // By term.
  absl::btree_map<std::pair<NodeId, uint64_t>, const Pledge*> votes_;
};

void CheckEpochs(const Evidence& evidence, uint32_t shard, Findings& findings) {
  const Election* before = nullptr;
  for (const Election* election : evidence.timeline.ElectionsOf(shard)) {
    const Election* rival = std::exchange(before, election);
    if (rival == nullptr || rival->epoch != election->epoch ||
        HasAnyForgotten(evidence, election->at))
      continue;
    findings.Add(Invariant::kReplicasAgree, {.at = election->at}, {}, [&] {
      return fmt::format("at {} a controller named {} master of epoch {}, which was {}'s",
                         Time(election->at), evidence.history.nodes[election->node],
                         election->epoch, evidence.history.nodes[rival->node]);
    });
  }
}

}  // namespace

void CheckControllersAgree(const Evidence& evidence, Findings& findings) {
  Pledges pledges(evidence, findings);
  for (const Pledge& pledge : evidence.history.pledges) pledges.Check(pledge);
  for (uint32_t shard = 0; shard < evidence.history.shards.size(); ++shard)
    CheckEpochs(evidence, shard, findings);
}

}  // namespace hotfire::model
