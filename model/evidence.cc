#include "hotfire/model/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

// A send-back and its fall-back have both timed out by then.
constexpr Duration kSendBack = std::chrono::seconds(10);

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
  if (at - newer.answered <= history.handover || timeline.IsUnsettled(at)) {
    return {Excuse::kStaleOwner, fact};
  }
  return {std::nullopt, fact + ", long after any handover or fault"};
}

Reason Evidence::WhySkipped(const Tenure& tenure, int64_t offset) const {
  const Fetch* fetch = FetchOf(tenure, offset);
  if (fetch == nullptr) return {};
  // A record that cannot be read takes the rest of its batch with it.
  for (int64_t earlier = fetch->from; earlier <= offset && !history.damages.empty(); ++earlier) {
    const Copy* copy = copies.At(tenure.queue, earlier);
    const MessageId message = copy != nullptr ? copy->message : kNone;
    if (Reason garbled =
            copies.WhyMisfiled(message, tenure.queue, earlier, {fetch->broker, fetch->served});
        garbled.excuse) {
      return garbled;
    }
  }
  if (!tenure.moved_to || *tenure.moved_to <= offset) return {};
  if (const Copy* last = copies.At(tenure.queue, *tenure.moved_to - 1); last && last->cleaned) {
    return WhyRemoved(*last->cleaned);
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
                       (!history.removals.empty() && history.removals.front().at <= done);
    if (!fits && !upset) continue;
    return {Excuse::kReset, fmt::format("at {} the group's offsets were reset to {}",
                                        Time(reset.at), Time(reset.to))};
  }
  return {};
}

Reason Evidence::WhyNotTakenBack(MessageId message, Duration at) const {
  if (message != kNone && history.sends[message].open_hand_backs > 0) {
    return {Excuse::kFailedSendBack, "a request to take it back failed or had no answer"};
  }
  if (timeline.IsUnsettled(at) || timeline.IsUnsettled(at + kSendBack))
    return {Excuse::kFailedSendBack, "faults may have left it no broker to ask"};
  return {};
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
  const Copy* next = copies.At(tenure.queue, *tenure.moved_to);
  if (history.shards[shard].has_controller && tenure.moved_by != kNone && next != nullptr) {
    if (const Reason lost = copies.WhyLostBy(*next, tenure.moved_by, tenure.last_pull); lost.excuse)
      return {Excuse::kOffsetBeyondLog, "the broker moved the group's offset, since " + lost.text};
  }
  if (tenure.fetches.empty() || tenure.fetches.back().broker == master) return {};
  return {Excuse::kUnsyncedOffsets, "a slave had served what its master had yet to dispatch"};
}

Reason Evidence::WhyShrunk(QueueId queue, Duration at) const {
  const Queue& which = history.queues[queue];
  Reason reason;
  for (const Resize& resize : history.resizes) {
    if (which.role != Queue::Role::kPlain || resize.topic != which.owner || resize.at > at)
      continue;
    if (resize.queues <= which.number) {
      reason = {Excuse::kTopicShrunk, fmt::format("at {} {} was resized to {} queues",
                                                  Time(resize.at), which.topic, resize.queues)};
    } else if (at - resize.at > history.handover) {
      reason = {};
    }
  }
  return reason.excuse ? reason : WhyQueueForgotten(queue);
}

// A resize, or the send that creates a topic, tells only the master how many queues it has.
Reason Evidence::WhyQueueForgotten(QueueId queue) const {
  const Queue& which = history.queues[queue];
  const auto leaves_it_out = [&](const Sighting& route) {
    return route.topic == which.owner && which.shard < route.queues.size() &&
           route.queues[which.shard] > 0 && route.queues[which.shard] <= which.number;
  };
  // A retry topic has one queue, and only a flipped bit sends a record to another.
  if (which.role == Queue::Role::kRetry && which.number != 0)
    return copies.WhyMiscopied(which.shard, history.ended);
  if (which.role != Queue::Role::kPlain || std::ranges::none_of(history.sightings, leaves_it_out))
    return {};
  std::vector<Duration> added;
  for (const Resize& resize : history.resizes) {
    if (resize.topic == which.owner && resize.queues > which.number) added.push_back(resize.at);
  }
  const std::vector<const Copy*>& appends = copies.AppendsTo(queue);
  if (which.on_demand && !appends.empty()) {
    // A message that waits was given its queue when it was sent.
    const Copy* first = appends.front();
    added.push_back(first->at);
    while (first->same_message() != nullptr) first = first->same_message();
    added.push_back(first->at);
  }
  for (const Duration at : added) {
    if (!WhyNotHandedOver(which.shard, at, history.ended, {}).excuse) continue;
    return {Excuse::kUnsyncedTopic,
            fmt::format("{} got this queue at {}, too late for the next master to copy that",
                        which.topic, Time(at))};
  }
  // Or a flipped bit has sent a record to a queue that never was.
  const bool was_real = !added.empty() || std::ranges::any_of(appends, &Copy::acked);
  return !was_real ? copies.WhyMiscopied(which.shard, history.ended) : Reason();
}

// A nameserver keeps a topic that a wiped master has lost, and one that has restarted does not.
Reason Evidence::WhyRoutesDiffer(QueueId queue) const {
  const Queue& which = history.queues[queue];
  for (uint32_t shard = 0; shard < history.shards.size() && which.role == Queue::Role::kPlain;
       ++shard) {
    bool named = false;
    bool omitted = false;
    for (const Sighting& sighting : history.sightings) {
      if (!sighting.on_demand || sighting.topic != which.owner) continue;
      (std::ranges::count(sighting.shards, shard) > 0 ? named : omitted) = true;
    }
    const Damage* wipe = timeline.FirstWipe(history.shards[shard].master().node, {}, history.ended);
    if (!named || !omitted || wipe == nullptr) continue;
    return {Excuse::kWipedDisk,
            fmt::format(
                "{} lost the topic with its disk at {}, and only some nameservers still list it",
                history.shards[shard].name, Time(wipe->at))};
  }
  return {};
}

// The next send that a master takes creates the topic again.
Reason Evidence::WhyTopicMissing(QueueId queue) const {
  const Queue& which = history.queues[queue];
  // A pop names the topic, and so cannot reach its retries without it.
  const bool is_popped = which.role == Queue::Role::kRetry && history.groups[which.owner].pops;
  const uint32_t topic = is_popped ? history.groups[which.owner].topic : which.owner;
  const auto is_its_own = [&](const Queue& each) {
    return each.role == Queue::Role::kPlain && each.owner == topic && each.on_demand;
  };
  if (is_popped ? std::ranges::none_of(history.queues, is_its_own) : !is_its_own(which)) return {};
  Duration created = kForever;
  Duration last_sent{0};
  for (const Copy& copy : copies.all()) {
    if (copy.shard != which.shard || copy.message == kNone) continue;
    const Send& send = history.sends[copy.message];
    if (send.topic != topic) continue;
    created = std::min(created, copy.at);
    if (copy.acked && copy.cut == nullptr) last_sent = copy.at;
  }
  if (created == kForever) return {};
  // A master whose disk fails goes on without having saved the topic.
  const NodeId master = history.shards[which.shard].master().node;
  const auto fails_then = [&](const Disturbance& span) {
    return span.kind == Disturbance::Kind::kDisk && span.node == master && !span.slowness &&
           span.from <= created && created <= span.to;
  };
  if (std::ranges::any_of(history.disturbances, fails_then)) {
    const Disturbance* down =
        timeline.FirstDown(master, std::max(created, last_sent), history.ended);
    if (down != nullptr && timeline.LongestQuiet(master, created, down->from) == Duration(0)) {
      return {Excuse::kUnsyncedTopic,
              fmt::format("a send created {} at {}, and the disk failed until {} went down",
                          history.topics[topic], Time(created), history.nodes[master])};
    }
  }
  if (timeline.FailoverIn(which.shard, last_sent, history.ended) == nullptr ||
      !WhyNotHandedOver(which.shard, created, history.ended, {}).excuse) {
    return {};
  }
  return {Excuse::kUnsyncedTopic,
          fmt::format("a send created {} at {}, too late for the next master to copy it",
                      history.topics[topic], Time(created))};
}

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
  bool hands_back = false;
  for (const Tenure* tenure : SuccessionOf(group, queue)) {
    if (tenure->finishes.empty()) continue;
    const Finish& last = tenure->finishes.back();
    if (!last.failed || history.ended - last.at > history.convergence) continue;
    // With a limit it moves on, once some broker group has taken the message back.
    const MessageId message = tenure->deliveries[last.delivery].message;
    hands_back |= message == kNone || history.sends[message].open_hand_backs > 0;
    if (which.max_retries || !which.orderly) break;
    return {Excuse::kOrderlyPoison,
            fmt::format("{} still fails offset {}", history.nodes[tenure->member],
                        tenure->deliveries[last.delivery].offset)};
  }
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
      [&] { return shares || PopsCrawl(history, group, shard) ? WhySendsStall(shard) : Reason(); },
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
  const size_t wiped = std::ranges::count_if(history.controllers, [&](NodeId controller) {
    return timeline.FirstWipe(controller, decided, history.ended) != nullptr;
  });
  // One that was struck as the cluster began may never have had a log.
  const size_t blank = std::ranges::count_if(history.controllers, [&](NodeId controller) {
    return timeline.FirstWipe(controller, decided, history.ended) == nullptr &&
           timeline.FirstDown(controller, {}, std::chrono::seconds(1)) != nullptr;
  });
  if (wiped > 0 && 2 * (wiped + blank) > history.controllers.size()) {
    return {Excuse::kNoElectableReplica,
            fmt::format("{} of {} controllers lost their disks, and with them who may be elected",
                        wiped, history.controllers.size())};
  }
  return WhyFull(master);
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

Reason Evidence::WhyFull(const Replica& replica) const {
  const Contract& contract = replica.contract;
  const bool refused =
      timeline.UsageIn(replica.node, {}, history.ended).most > contract.refuse_mark;
  // Each pass of cleanup frees only so much.
  const Duration recent = history.ended - contract.clean_interval - std::chrono::seconds(2);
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
