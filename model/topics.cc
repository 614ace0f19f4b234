// Why a topic, or one of its queues, is not where its consumers look for it.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/model/evidence.h"

namespace hotfire::model {
namespace {

// A request that has timed out, and was made again, can still arrive after the next resize.
bool CameLate(const History& history, const Queue& queue, const Resize& resize) {
  const auto holds_it_up = [&](const Disturbance& span) {
    return (span.kind == Disturbance::Kind::kNetwork || span.kind == Disturbance::Kind::kPaused) &&
           history.shards[queue.shard].Has(span.node) && span.from <= resize.at &&
           resize.at < span.to;
  };
  const auto ends_so = [&](const Sighting& route) {
    return route.topic == resize.topic && queue.shard < route.queues.size() &&
           route.queues[queue.shard] == resize.queues;
  };
  return std::ranges::any_of(history.disturbances, holds_it_up) &&
         std::ranges::any_of(history.sightings, ends_so);
}

std::string AddedTooLate(const Queue& queue, Duration at) {
  return fmt::format("{} got this queue at {}, too late for the next master to copy that",
                     queue.topic, Time(at));
}

// A member whose send-back fails sends the message itself. A master that lacks the retry topic
// then creates it as it would any other, with several queues. The next one gives it one.
Reason WhyRetryQueueForgotten(const Evidence& evidence, QueueId queue) {
  const Queue& which = evidence.history.queues[queue];
  const std::vector<const Copy*>& appends = evidence.copies.AppendsTo(queue);
  if (appends.empty() || evidence.history.groups[which.owner].pops) return {};
  for (const Copy* copy = appends.front(); copy != nullptr; copy = copy->same_message()) {
    if (copy->shard != which.shard || copy->group != which.owner ||
        !evidence.WhyNotHandedOver(which.shard, copy->at, evidence.history.ended, {}).excuse)
      continue;
    return {Excuse::kUnsyncedTopic, AddedTooLate(which, copy->at)};
  }
  return {};
}

// A master whose disk fails or is full goes on without having saved the topic that a send created.
// The first time that it then went down with that topic unsaved, or null.
const Disturbance* DownBeforeSaving(const Evidence& evidence, NodeId master, Duration created,
                                    Duration since) {
  const auto fails_then = [&](const Disturbance& span) {
    return span.kind == Disturbance::Kind::kDisk && span.node == master &&
           span.slowness.value_or(Duration(0)) == Duration(0) && span.from <= created &&
           created <= span.to;
  };
  if (std::ranges::none_of(evidence.history.disturbances, fails_then)) return nullptr;
  const Timeline& timeline = evidence.timeline;
  const Disturbance* down = timeline.FirstDown(master, since, evidence.history.ended);
  const bool is_unsaved =
      down != nullptr && timeline.LongestQuiet(master, created, down->from) == Duration(0);
  return is_unsaved ? down : nullptr;
}

// When a send last created the topic there: a wiped disk takes it too. Or kForever.
Duration LastCreation(const Evidence& evidence, uint32_t shard, uint32_t topic) {
  for (Duration created = evidence.FirstSendTo(shard, topic);;) {
    const NodeId master = evidence.timeline.MasterAt(shard, created);
    const Damage* wipe = evidence.timeline.FirstWipe(master, created, evidence.history.ended);
    const Disturbance* down = DownBeforeSaving(evidence, master, created, created);
    if (wipe == nullptr && down == nullptr) return created;
    const Duration lost = down != nullptr ? down->from : wipe->at;
    const Duration again = evidence.FirstSendTo(shard, topic, lost + Duration(1));
    if (again == kForever) return created;
    created = again;
  }
}

}  // namespace

Reason Evidence::WhyShrunk(QueueId queue, Duration at) const {
  const Queue& which = history.queues[queue];
  Reason reason;
  const Resize* shrink = nullptr;
  for (const Resize& resize : history.resizes) {
    if (which.role != Queue::Role::kPlain || resize.topic != which.owner || resize.at > at)
      continue;
    if (resize.queues <= which.number) {
      reason = {Excuse::kTopicShrunk, fmt::format("at {} {} was resized to {} queues",
                                                  Time(resize.at), which.topic, resize.queues)};
      shrink = &resize;
    } else if (shrink != nullptr && at - resize.at > history.handover &&
               !CameLate(history, which, *shrink)) {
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
  // A retry topic is meant to have one queue.
  if (which.role == Queue::Role::kRetry && which.number != 0) {
    return FirstExcuse([&] { return copies.WhyMiscopied(which.shard, history.ended); },
                       [&] { return WhyRetryQueueForgotten(*this, queue); });
  }
  if (which.role != Queue::Role::kPlain || std::ranges::none_of(history.sightings, leaves_it_out))
    return {};
  std::vector<Duration> added;
  for (const Resize& resize : history.resizes) {
    if (resize.topic == which.owner && resize.queues > which.number) added.push_back(resize.at);
  }
  const bool was_real =
      !added.empty() || std::ranges::count(history.sends, queue, &Send::queue) > 0;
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
    return {Excuse::kUnsyncedTopic, AddedTooLate(which, at)};
  }
  // Or a flipped bit has sent a record to a queue that never was.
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

Duration Evidence::FirstSendTo(uint32_t shard, uint32_t topic, Duration since) const {
  const auto first = std::ranges::find_if(copies.all(), [&](const Copy& copy) {
    return copy.shard == shard && copy.at >= since && copy.message != kNone &&
           copy.group == kNone && history.sends[copy.message].topic == topic;
  });
  return first == copies.all().end() ? kForever : first->at;
}

Reason Evidence::WhyAskedSlave(const Tenure& tenure) const {
  const uint32_t shard = history.queues[tenure.queue].shard;
  const std::string fact = history.nodes[tenure.broker] + " answered in its master's place";
  const auto lacks_master = [&](const Direction& said) {
    return said.at <= tenure.answered && said.masters[shard] != timeline.MasterAt(shard, said.at);
  };
  // No route of an auto-created topic is on record.
  if (std::ranges::any_of(history.directions, lacks_master) ||
      timeline.FailoverIn(shard, {}, tenure.answered) != nullptr ||
      (history.queues[tenure.queue].on_demand && timeline.IsUnsettled(tenure.answered)) ||
      timeline.WasShardDisturbed(history.shards[shard], {}, tenure.answered))
    return {Excuse::kUnsyncedOffsets, fact};
  return {std::nullopt, fact + ", although every route had named the master"};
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
  const Duration created = FirstSendTo(which.shard, topic);
  if (created == kForever) return {};
  Duration last_sent{0};
  for (const Copy& copy : copies.all()) {
    if (copy.shard == which.shard && copy.acked && copy.cut == nullptr &&
        history.sends[copy.message].topic == topic)
      last_sent = copy.at;
  }
  const NodeId master = history.shards[which.shard].master().node;
  for (const Duration at : {created, LastCreation(*this, which.shard, topic)}) {
    if (DownBeforeSaving(*this, master, at, std::max(at, last_sent)) == nullptr) continue;
    return {Excuse::kUnsyncedTopic,
            fmt::format("a send created {} at {}, and the disk failed until {} went down",
                        history.topics[topic], Time(at), history.nodes[master])};
  }
  if (timeline.FailoverIn(which.shard, last_sent, history.ended) == nullptr ||
      !WhyNotHandedOver(which.shard, created, history.ended, {}).excuse) {
    return {};
  }
  return {Excuse::kUnsyncedTopic,
          fmt::format("a send created {} at {}, too late for the next master to copy it",
                      history.topics[topic], Time(created))};
}

}  // namespace hotfire::model
