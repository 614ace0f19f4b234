// Why a group, or a broker group, ends a run unable to go on.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/model/evidence.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

// A pop waits for the slaves that a send does, perhaps until its invisible time is over, and is
// then answered. Only a master that refuses its checkpoint stops the group altogether.
bool PopsCrawl(const History& history, uint32_t group, uint32_t shard) {
  if (!history.groups[group].pops) return false;
  return history.shards[shard].master().contract.min_in_sync > 1 ||
         std::ranges::any_of(history.handouts, [&](const Handout& handout) {
           const Tenure& tenure = history.tenures[handout.tenure];
           return tenure.group == group && history.queues[tenure.queue].shard == shard &&
                  history.ended - tenure.answered < history.convergence;
         });
}

// The tenure's last call, if that failed and came shortly before the run's end. Otherwise null.
const Delivery* StillFails(const History& history, const Tenure& tenure) {
  if (tenure.finishes.empty()) return nullptr;
  const Finish& last = tenure.finishes.back();
  const bool is_recent = history.ended - last.at <= history.convergence;
  return last.failed && is_recent ? &tenure.deliveries[last.delivery] : nullptr;
}

}  // namespace

Reason Evidence::WhyUndrained(uint32_t group, QueueId queue) const {
  const Group& which = history.groups[group];
  const uint32_t shard = history.queues[queue].shard;
  if (!history.MasterOf(queue).contract.readable)
    return {std::nullopt, "brokerPermission forbids reading"};
  if (which.has_equal_ids) {
    return {Excuse::kEqualClientIds, "members of " + which.name + " have one client id"};
  }
  // A send that times out closes the connection that a member shares with its producer.
  const bool shares = std::ranges::any_of(history.probes, [&](const Probe& probe) {
    return std::ranges::count(which.members, probe.producer, &Member::node) > 0;
  });
  const bool crawls = PopsCrawl(history, group, shard);
  const Succession& owners = SuccessionOf(group, queue);
  for (const Tenure* tenure : owners) {
    // With a limit it moves on, once some broker group has taken the message back.
    const Delivery* failed = StillFails(history, *tenure);
    if (failed == nullptr || !which.orderly) continue;
    if (Reason flipped = WhyMiscounted(*tenure, *failed); flipped.excuse) return flipped;
    if (which.max_retries) continue;
    return {Excuse::kOrderlyPoison,
            fmt::format("{} still fails offset {}", history.nodes[tenure->member], failed->offset)};
  }
  // A hand-back holds one of the threads that the member's queues share.
  const bool hands_back = std::ranges::any_of(history.tenures, [&](const Tenure& tenure) {
    const Delivery* failed = tenure.group == group ? StillFails(history, tenure) : nullptr;
    return failed != nullptr && std::ranges::count(owners, tenure.member, &Tenure::member) > 0 &&
           (failed->message == kNone || history.sends[failed->message].open_hand_backs > 0);
  });
  // A lock lasts by the broker's wall clock.
  return FirstExcuse(
      [&] { return WhyShrunk(queue, history.ended); }, [&] { return WhyRoutesDiffer(queue); },
      [&] {
        return which.orderly ? WhyClockWrong(history.MasterOf(queue).node, history.ended)
                             : Reason();
      },
      [&] { return WhyOutOfService(shard); },
      [&] { return WhyOutOfSpace(history.MasterOf(queue)); },
      [&] { return WhyTopicMissing(queue); },
      [&] { return shares || crawls ? WhySendsStall(shard) : Reason(); },
      [&] {
        for (uint32_t any = 0; hands_back && any < history.shards.size(); ++any) {
          if (Reason stalled = WhySendsStall(any); stalled.excuse) return stalled;
        }
        return Reason();
      });
}

Reason Evidence::WhyOutOfService(uint32_t shard) const {
  const Replica& master = history.shards[shard].master();
  const SyncSet* set = LatestSetOf(history, shard);
  if (set != nullptr && !master.contract.elects_unclean && ElectableIn(history, *set).empty()) {
    return {Excuse::kNoElectableReplica,
            fmt::format("every member that {} has had in its SyncStateSet since {} lost its disk",
                        history.shards[shard].name, Time(set->at))};
  }
  // A member that had just gone down, or whose disk fails, can still seem alive to a controller.
  const auto is_healed = [&](NodeId node) { return history.shards[shard].On(node).healed; };
  if (set != nullptr && set->at >= history.healed &&
      std::ranges::none_of(ElectableIn(history, *set), is_healed)) {
    return {
        Excuse::kNoElectableReplica,
        fmt::format("since {} the SyncStateSet of {} has held only members that were left broken",
                    Time(set->at), history.shards[shard].name)};
  }
  // Nor does a controller replace a master for its disk.
  const auto lasts = [&](const Disturbance& span) {
    return span.node == master.node && span.to == kForever;
  };
  auto left = history.disturbances | std::views::filter(lasts);
  if (!master.healed && !timeline.ElectionsOf(shard).empty() &&
      timeline.ElectionsOf(shard).back()->at >= history.healed && !left.empty() &&
      std::ranges::all_of(
          left, [](const Disturbance& span) { return span.kind == Disturbance::Kind::kDisk; })) {
    return {Excuse::kNoElectableReplica,
            history.nodes[master.node] + " was elected with a disk that was left failing"};
  }
  // One controller that forgets is taught again by the rest, but a majority is not.
  const Duration decided = set == nullptr ? Duration(0) : set->at;
  const auto has_forgotten = [&](NodeId controller) {
    // A flip in its log takes effect only as it next goes down.
    return std::ranges::any_of(timeline.DamageTo(controller), [&](const Damage* damage) {
      const Disturbance* down = timeline.FirstDown(controller, damage->at, history.ended);
      return damage->kind == Damage::Kind::kWipe &&
             (damage->at >= decided ||
              (down != nullptr && down->from >= decided &&
               timeline.FirstAbsence(controller, damage->at, damage->at) == nullptr));
    });
  };
  const size_t wiped = std::ranges::count_if(history.controllers, has_forgotten);
  // One that was struck as the cluster began may never have had a vote.
  const size_t blank = std::ranges::count_if(history.controllers, [&](NodeId controller) {
    return !has_forgotten(controller) &&
           (timeline.FirstDown(controller, {}, std::chrono::seconds(1)) != nullptr ||
            !HasVote(history, controller, history.ended));
  });
  if (wiped > 0 && 2 * (wiped + blank) > history.controllers.size()) {
    return {Excuse::kNoElectableReplica,
            fmt::format("{} of {} controllers lost their logs, and with them who may be elected",
                        wiped, history.controllers.size())};
  }
  return WhyFull(master);
}

Reason Evidence::WhyFull(const Replica& replica) const {
  const Contract& contract = replica.contract;
  const bool refused =
      timeline.UsageIn(replica.node, {}, history.ended).most > contract.refuse_mark;
  // Each pass of cleanup frees only so much.
  const Duration recent =
      std::min(history.gave_up, history.ended) - contract.clean_interval - std::chrono::seconds(2);
  const bool is_cleaning = std::ranges::any_of(history.removals, [&](const Removal& file) {
    return file.node == replica.node && file.at >= recent;
  });
  const int32_t used =
      timeline.UsageIn(replica.node, is_cleaning ? recent : history.ended, history.ended).most;
  if (!refused || used <= contract.force_mark) return {};
  const std::string fact =
      fmt::format("the disk of {} is {}% full", history.nodes[replica.node], used);
  if (contract.forces_cleanup && !is_cleaning && ReadLog(replica).CountFiles() > 1) {
    return {std::nullopt, fact + ", and has files that cleanup should take"};
  }
  return {Excuse::kDiskFull, fact};
}

Reason Evidence::WhyOutOfSpace(const Replica& replica) const {
  const Duration recent = history.ended - std::chrono::seconds(2);
  if (timeline.UsageIn(replica.node, recent, history.ended).most <= 100) return {};
  return {Excuse::kDiskFull, "the disk of " + history.nodes[replica.node] + " is full"};
}

}  // namespace hotfire::model
