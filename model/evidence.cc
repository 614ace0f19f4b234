#include "hotfire/model/evidence.h"

#include <fmt/core.h>

#include <algorithm>

namespace hotfire::model {
namespace {

// A send-back and its fall-back have both timed out by then.
constexpr Duration kSendBack = std::chrono::seconds(10);

}  // namespace

Completions::Completions(const Group& group, const Tenure& tenure)
    : start_(tenure.start),
      finishes_(
          tenure.fetches.empty() ? 0 : std::max<int64_t>(tenure.fetches.back().to - start_, 0),
          kNone) {
  for (uint32_t index = tenure.finishes.size(); index-- > 0;) {
    const Finish& finish = tenure.finishes[index];
    const int64_t offset = tenure.deliveries[finish.delivery].offset;
    if ((!finish.failed || (group.broadcasting && !group.orderly)) && offset >= start_ &&
        offset < received_end()) {
      finishes_[offset - start_] = index;
    }
  }
}

Evidence::Evidence(const History& facts)
    : history(facts), timeline(facts), copies(facts, timeline), leases(facts, timeline, copies) {
  for (const Tenure& tenure : history.tenures) {
    successions[{tenure.group, tenure.queue}].push_back(&tenure);
  }
}

const Succession& Evidence::SuccessionOf(uint32_t group, QueueId queue) const {
  static const Succession kNobody;
  const auto found = successions.find({group, queue});
  return found == successions.end() ? kNobody : found->second;
}

std::vector<const Succession*> Evidence::SuccessionsOf(uint32_t group) const {
  std::vector<const Succession*> found;
  const auto end = successions.lower_bound({group + 1, 0});
  for (auto at = successions.lower_bound({group, 0}); at != end; ++at) found.push_back(&at->second);
  return found;
}

const Shard& Evidence::ShardOf(NodeId broker) const {
  return *std::ranges::find_if(history.shards,
                               [&](const Shard& shard) { return shard.Has(broker); });
}

size_t Evidence::CountTakers(uint32_t group, MessageId message) const {
  return std::ranges::count_if(history.groups[group].members, [&](const Member& member) {
    return !member.filter || member.filter(message);
  });
}

bool Evidence::Refuses(uint32_t group, NodeId node, MessageId message) const {
  const std::vector<Member>& members = history.groups[group].members;
  const auto member = std::ranges::find(members, node, &Member::node);
  return member != members.end() && member->filter && !member->filter(message);
}

bool Evidence::MayBeFilteredOut(uint32_t group, MessageId message) const {
  const auto refuses = [&](const Member& member) {
    return member.filter && !member.filter(message);
  };
  return std::ranges::any_of(history.groups[group].members, refuses) ||
         std::ranges::any_of(history.groups[group].rivals, refuses);
}

bool Evidence::WasHindered(const Replica& broker, Duration from, Duration to) const {
  const Contract& contract = broker.contract;
  const int32_t used =
      timeline.UsageIn(broker.node, from - contract.clean_interval - kSkew, to).most;
  // Under allAckInSyncStateSet a master does not read what a slave has yet to copy.
  if (contract.all_ack && timeline.WasShardDisturbed(ShardOf(broker.node), from, to)) {
    return true;
  }
  return timeline.LongestQuiet(broker.node, from, to) < to - from ||
         used > std::min(contract.force_mark, contract.refuse_mark);
}

Reason Evidence::WhyBothHeld(const Tenure& older, const Tenure& newer, Duration at) const {
  const std::string fact = fmt::format("{} took the queue at {}, and {} held it until at least {}",
                                       history.nodes[newer.member], Time(newer.answered),
                                       history.nodes[older.member], Time(at));
  if (history.groups[newer.group].has_equal_ids && older.member != newer.member) {
    return {Excuse::kEqualClientIds, fact};
  }
  // The newer may itself be the one that had to give the queue back.
  Duration left = std::max(newer.answered, newer.last_pull);
  if (!newer.commits.empty()) left = std::max(left, newer.commits.back().sent);
  if (!newer.deliveries.empty()) left = std::max(left, newer.deliveries.back().at);
  const Duration shared = std::min(at, left);
  if (shared - newer.answered <= history.handover || timeline.IsUnsettled(shared) ||
      timeline.IsUnsettled(at)) {
    return {Excuse::kStaleOwner, fact};
  }
  return {std::nullopt, fact + ", long after any handover or fault"};
}

Reason Evidence::WhySkipped(const Tenure& tenure, int64_t offset) const {
  const Fetch* fetch = FetchOf(tenure, offset);
  if (fetch == nullptr) return {};
  // A record that cannot be read takes the rest of its batch with it.
  const bool may_be_misfiled = !history.damages.empty() || !history.removals.empty();
  for (int64_t earlier = fetch->from; earlier <= offset && may_be_misfiled; ++earlier) {
    const Copy* copy = copies.At(tenure.queue, earlier);
    const MessageId message = copy != nullptr ? copy->message : kNone;
    if (Reason garbled =
            copies.WhyMisfiled(message, tenure.queue, earlier, {fetch->broker, fetch->served});
        garbled.excuse) {
      return garbled;
    }
    // Or its master had copied it from a damaged one.
    if (copy == nullptr || message != kNone) continue;
    if (Reason miscopied = copies.WhyMiscopied(copy->shard, copy->at); miscopied.excuse)
      return miscopied;
  }
  if (!tenure.moved_to || *tenure.moved_to <= offset) return {};
  for (const Copy* last = copies.At(tenure.queue, *tenure.moved_to - 1); last;
       last = last->same_offset()) {
    if (last->cleaned != nullptr) return WhyRemoved(*last->cleaned);
  }
  return WhyMovedBack(tenure);
}

Reason Evidence::WhyReset(uint32_t group, QueueId queue, int64_t offset, Duration at) const {
  const std::vector<const Copy*>& appends = copies.AppendsTo(queue);
  const auto offset_at = [&](Duration time) {
    const auto after = std::ranges::lower_bound(appends, time, {}, &Copy::at);
    return after == appends.begin() ? 0 : after[-1]->offset + 1;
  };
  for (const Reset& reset : history.resets) {
    if (reset.group != group || reset.at > at) continue;
    // Store times and offsets keep to the world's time only while nothing upsets them.
    const NodeId master = timeline.MasterAt(history.queues[queue].shard, reset.at);
    const Duration done = std::min(at, reset.at + history.convergence);
    // A queue ends at what is dispatched, which a slave can hold back.
    const Shard& shard = history.shards[history.queues[queue].shard];
    const bool lags = shard.master().contract.all_ack &&
                      timeline.WasShardDisturbed(shard, reset.at - history.handover, done);
    const bool fits = (lags || offset >= offset_at(std::min(reset.to, reset.at) - kSkew) - 1) &&
                      offset <= offset_at(reset.to + kSkew);
    const bool upset = timeline.LongestQuiet(master, {}, done) < done ||
                       timeline.FailoverIn(history.queues[queue].shard, {}, at) != nullptr ||
                       (!history.removals.empty() && history.removals.front().at <= done) ||
                       (!fits && !history.damages.empty() &&
                        std::ranges::any_of(
                            appends,
                            [&](const Copy* copy) {
                              return copies.WhyGarbled(*copy, {.by = done}).excuse.has_value();
                            }));
    if (!fits && !upset) continue;
    return {Excuse::kReset, fmt::format("at {} the group's offsets were reset to {}",
                                        Time(reset.at), Time(reset.to))};
  }
  return {};
}

Reason Evidence::WhyNotTakenBack(MessageId message, Duration at) const {
  if ((message == kNone ? history.open_nameless_hand_backs
                        : history.sends[message].open_hand_backs) > 0) {
    return {Excuse::kFailedSendBack, "a request to take it back failed or had no answer"};
  }
  if (timeline.IsUnsettled(at) || timeline.IsUnsettled(at + kSendBack))
    return {Excuse::kFailedSendBack, "faults may have left it no broker to ask"};
  return {};
}

Reason Evidence::WhyMiscounted(const Tenure& tenure, const Delivery& delivery) const {
  const Copy* copy = copies.Delivered(tenure, delivery);
  return copy == nullptr ? Reason() : copies.WhyCountFlipped(*copy);
}

Reason Evidence::WhyMovedBack(const Tenure& tenure) const {
  if (const Reason lost = copies.WhyLostAt(tenure.queue, *tenure.moved_to); lost.excuse) {
    return {Excuse::kOffsetBeyondLog, "the broker moved the group's offset, since " + lost.text};
  }
  const uint32_t shard = history.queues[tenure.queue].shard;
  const NodeId master = timeline.MasterAt(shard, tenure.last_pull);
  if (history.shards[shard].has_controller && tenure.moved_by != kNone &&
      tenure.moved_by != master &&
      (tenure.fetches.empty() ? tenure.broker : tenure.fetches.back().broker) != tenure.moved_by) {
    return {Excuse::kUnsyncedOffsets,
            history.nodes[tenure.moved_by] +
                " had been deposed, and lacked what its successor had served"};
  }
  // A later master may have brought back what this one had lost.
  for (const Copy* next = copies.At(tenure.queue, *tenure.moved_to);
       history.shards[shard].has_controller && tenure.moved_by != kNone && next != nullptr;
       next = next->same_offset()) {
    if (const Reason lost = copies.WhyLostBy(*next, tenure.moved_by, tenure.moved_at); lost.excuse)
      return {Excuse::kOffsetBeyondLog, "the broker moved the group's offset, since " + lost.text};
  }
  if (tenure.fetches.empty() || tenure.fetches.back().broker == master) return {};
  return {Excuse::kUnsyncedOffsets, "a slave had served what its master had yet to dispatch"};
}

Reason Evidence::WhyNotHandedOver(uint32_t shard, Duration since, Duration by,
                                  Duration saved) const {
  const Election* failover = timeline.FailoverIn(shard, since, by);
  if (failover == nullptr) return {};
  const std::string fact =
      fmt::format("{} was elected at {}", history.nodes[failover->node], Time(failover->at));
  const Duration due = since + saved + history.shards[shard].master().contract.copy_offsets;
  if (due < failover->at && !timeline.IsUnsettled(due) &&
      timeline.FirstDown(timeline.MasterAt(shard, by), due, by) == nullptr) {
    return {std::nullopt, fact + ", by when it was due to have copied the old master's progress"};
  }
  return {Excuse::kUnsyncedOffsets, fact + ", before it had copied the old master's progress"};
}

Reason Evidence::WhyClockWrong(NodeId node, Duration by) const {
  const Disturbance* fault = timeline.FirstClockFault(node, by);
  if (fault == nullptr) return {};
  return {Excuse::kClockStep, fmt::format("the clock of {} stepped or drifted at {}",
                                          history.nodes[node], Time(fault->from))};
}

Duration Evidence::SkewAt(const Copy& copy) const {
  return timeline.FailoverIn(copy.shard, {}, copy.at) != nullptr ? kSkew : Duration(0);
}

Reason Evidence::WhyMastersClockWrong(uint32_t shard, Duration by) const {
  for (const Election* election : timeline.ElectionsOf(shard)) {
    Reason reason = election->at <= by ? WhyClockWrong(election->node, by) : Reason();
    if (reason.excuse) return reason;
  }
  return WhyClockWrong(timeline.MasterAt(shard, by), by);
}

}  // namespace hotfire::model
