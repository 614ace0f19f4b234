// The invariants on what a master's log and queues hold, and on what is delivered from them.
#include <fmt/core.h>

#include <ranges>

#include "hotfire/model/checks.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

// A record that is appended as a run ends need not have reached its queue.
constexpr Duration kDispatch = std::chrono::seconds(1);

bool WasSeen(const Copy& copy) { return copy.acked || copy.delivered; }

void CheckSequence(const Evidence& evidence, QueueId queue, uint64_t dispatched,
                   Findings& findings) {
  const History& history = evidence.history;
  const Copies& copies = evidence.copies;
  QueueReader disk(history, history.MasterOf(queue), queue);
  for (const Copy* copy : copies.AppendsTo(queue)) {
    const Subject subject{copy->message, queue};
    if (copy->offset != copy->expected_offset()) {
      const int64_t disputed = std::min(copy->offset, copy->expected_offset());
      findings.Add(
          Invariant::kDenseOffsets, subject, copies.WhyMisfiled(kNone, queue, disputed), [&] {
            return fmt::format("at {} {} went to offset {}, where {} was next", Time(copy->at),
                               NameOfQueue(history, queue), copy->offset, copy->expected_offset());
          });
    } else if (copy->is_retained() && copy->at < history.ended - kDispatch &&
               copy->log_end() <= dispatched && !disk.Lists(*copy)) {
      const Reason reason =
          FirstExcuse([&] { return copies.WhyMisfiled(kNone, queue, copy->offset); },
                      [&] { return evidence.WhyOutOfSpace(history.MasterOf(queue)); },
                      [&] {
                        // With no master, nothing is confirmed for it to dispatch.
                        Reason idle = evidence.WhyOutOfService(copy->shard);
                        return idle.excuse == Excuse::kNoElectableReplica ? idle : Reason();
                      });
      findings.Add(Invariant::kDenseOffsets, subject, reason, [&] {
        return fmt::format("offset {} of {} does not point to its record at log offset {}",
                           copy->offset, NameOfQueue(history, queue), copy->log_offset);
      });
    }
  }
}

// What is wrong with a delivered message, if anything.
const char* FaultOf(const History& history, const Tenure& tenure, const Delivery& delivery) {
  if (delivery.message == kNone) return "";
  const Send& send = history.sends[delivery.message];
  if (send.topic != history.groups[tenure.group].topic) return ", which was sent to another topic";
  if (delivery.garbled) return ", with another body than was sent";
  return send.rejections == send.attempts ? ", although no broker accepted it" : nullptr;
}

// Recovery checks each body that a power loss can have torn.
Reason WhyUnsound(const Evidence& evidence, const Tenure& tenure, const Delivery& delivery) {
  const History& history = evidence.history;
  Reason reason = evidence.copies.WhyMisfiled(delivery.message, tenure.queue, delivery.offset,
                                              SightOf(tenure, delivery));
  // With both its id and its offset damaged, it can be any record of the batch.
  if (const Fetch* fetch = FetchOf(tenure, delivery.offset); fetch && delivery.message == kNone) {
    for (int64_t offset = fetch->from; offset < fetch->to && !reason.excuse; ++offset) {
      reason = evidence.copies.WhyMisfiled(kNone, tenure.queue, offset, SightOf(tenure, delivery));
    }
  }
  const Copy* copy = evidence.copies.Delivered(tenure, delivery);
  if (reason.excuse == Excuse::kTornRecord && copy != nullptr && !copy->compressed &&
      delivery.garbled && history.MasterOf(tenure.queue).contract.checks_crc) {
    // What was torn may be another copy of the message.
    Reason own = evidence.copies.WhyGarbled(*copy, SightOf(tenure, delivery));
    if (own.excuse == Excuse::kBitFlip) return own;
    return {std::nullopt, reason.text + ", but a torn body fails its checksum"};
  }
  return reason;
}

// A broker that holds another member's tags compares only their hashes. A member that has tags of
// its own compares those again, and one with SQL92 does not.
bool PassesAnothersHash(const History& history, const Tenure& tenure, MessageId message) {
  const bool is_retry = history.queues[tenure.queue].role == Queue::Role::kRetry;
  const auto passes = [&](const Member& member) {
    return member.at_broker && member.at_broker(message);
  };
  const std::vector<Member>& members = history.groups[tenure.group].members;
  return std::ranges::any_of(members, passes) &&
         std::ranges::any_of(members, [&](const Member& member) {
           return (is_retry || member.node == tenure.member) && !passes(member);
         });
}

// A retry goes to any member, whoever's filter took it at first.
bool IsUnwanted(const Evidence& evidence, const Tenure& tenure, MessageId message) {
  if (evidence.history.queues[tenure.queue].role == Queue::Role::kRetry) {
    return evidence.CountTakers(tenure.group, message) == 0;
  }
  return evidence.Refuses(tenure.group, tenure.member, message);
}

}  // namespace

// A member that cannot hand a garbled message back sends a copy of it to any broker group.
Reason WhyResentGarbled(const Evidence& evidence, const Tenure& tenure, const Delivery& delivery) {
  if (evidence.history.queues[tenure.queue].role != Queue::Role::kRetry) return {};
  for (const Succession* succession : evidence.SuccessionsOf(tenure.group)) {
    for (const Tenure* other : *succession) {
      const uint32_t shard = evidence.history.queues[other->queue].shard;
      for (const Finish& finish : other->finishes) {
        const Delivery& failed = other->deliveries[finish.delivery];
        if (!finish.failed || finish.at > delivery.at || failed.message != delivery.message ||
            failed.garbled != delivery.garbled)
          continue;
        Reason reason = FirstExcuse(
            [&] { return WhyUnsound(evidence, *other, failed); },
            [&] { return evidence.copies.WhyMiscopied(shard, failed.at); },
            [&] {
              const bool is_sound_retry =
                  evidence.history.queues[other->queue].role == Queue::Role::kRetry &&
                  !failed.garbled;
              return is_sound_retry ? evidence.copies.WhyMistaken(shard, failed.message, failed.at)
                                    : Reason();
            });
        if (reason.excuse) return reason;
      }
    }
  }
  return {};
}

uint64_t Evidence::DispatchedBy(const Replica& replica) const {
  if (history.expects_progress) return UINT64_MAX;
  // One that is down, or whose disk is unwell, has yet to recover its queues or to catch up.
  if (!timeline.EndsQuietFor(replica.node, kDispatch)) return 0;
  const Shard& shard = ShardOf(replica.node);
  if (!shard.has_controller) return UINT64_MAX;
  // It dispatches in the log's order, as far as is confirmed, and a fault may be holding that back.
  for (const Copy* copy : copies.LogOf(&shard - history.shards.data()) | std::views::reverse) {
    if (copy->queue != kNone && QueueReader(history, replica, copy->queue).Lists(*copy))
      return copy->log_end();
  }
  return 0;
}

void CheckStableOffsets(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Copy& copy : evidence.copies.all()) {
    const Copy* earlier = WasSeen(copy) ? copy.same_offset() : nullptr;
    while (earlier != nullptr && !WasSeen(*earlier)) earlier = earlier->same_offset();
    if (earlier == nullptr || earlier->message == copy.message) continue;
    const Subject subject{earlier->message, copy.queue, kNone, copy.at};
    findings.Add(
        Invariant::kStableOffsets, subject,
        evidence.copies.WhyLost(earlier->cut == nullptr && copy.cut != nullptr ? copy : *earlier),
        [&] {
          return fmt::format("offset {} of {} named {}, and from {} {}", copy.offset,
                             NameOfQueue(history, copy.queue),
                             NameOfMessage(history, earlier->message), Time(copy.at),
                             NameOfMessage(history, copy.message));
        });
  }
}

void CheckDeliveredStays(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Copy& copy : evidence.copies.all()) {
    if (!copy.delivered || !copy.is_lost()) continue;
    findings.Add(
        Invariant::kDeliveredStays, {copy.message, copy.queue}, evidence.copies.WhyLost(copy), [&] {
          return fmt::format(
              "{} was delivered from offset {} of {}, and the log no longer holds it",
              NameOfMessage(history, copy.message), copy.offset, NameOfQueue(history, copy.queue));
        });
  }
}

void CheckDenseOffsets(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  const Copies& copies = evidence.copies;
  std::vector<uint64_t> dispatched;
  dispatched.reserve(history.shards.size());
  for (const Shard& shard : history.shards)
    dispatched.push_back(evidence.DispatchedBy(shard.master()));
  for (QueueId queue = 0; queue < history.queues.size(); ++queue) {
    if (copies.AppendsTo(queue).empty() || history.queues[queue].deleted) continue;
    CheckSequence(evidence, queue, dispatched[history.queues[queue].shard], findings);
  }
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    if (send.queue == kNone || copies.Acked(message) != nullptr) continue;
    findings.Add(Invariant::kDenseOffsets, {message, send.queue}, {}, [&] {
      return fmt::format("{} was acknowledged at offset {} of {}, where it was never written",
                         NameOfMessage(history, message), send.offset,
                         NameOfQueue(history, send.queue));
    });
  }
  for (const Tenure& tenure : history.tenures) {
    for (const Delivery& delivery : tenure.deliveries) {
      if (copies.Delivered(tenure, delivery) || FaultOf(history, tenure, delivery)) continue;
      const Subject subject{delivery.message, tenure.queue, tenure.group, delivery.at};
      const Reason reason = copies.WhyMisfiled(delivery.message, tenure.queue, delivery.offset,
                                               SightOf(tenure, delivery));
      findings.Add(Invariant::kDenseOffsets, subject, reason, [&] {
        return fmt::format("{} was delivered from offset {} of {}, where it was never written",
                           NameOfMessage(history, delivery.message), delivery.offset,
                           NameOfQueue(history, tenure.queue));
      });
    }
  }
}

void CheckNoPhantoms(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  const Copies& copies = evidence.copies;
  for (const Tenure& tenure : history.tenures) {
    for (const Delivery& delivery : tenure.deliveries) {
      const MessageId message = delivery.message;
      const char* fault = FaultOf(history, tenure, delivery);
      if (fault == nullptr && !IsUnwanted(evidence, tenure, message)) continue;
      const Queue& queue = history.queues[tenure.queue];
      Reason reason = FirstExcuse(
          [&] { return WhyUnsound(evidence, tenure, delivery); },
          [&] { return copies.WhyMiscopied(queue.shard, delivery.at); },
          [&] {
            return fault != nullptr ? WhyResentGarbled(evidence, tenure, delivery) : Reason();
          },
          [&] {
            const bool is_sound_retry = queue.role == Queue::Role::kRetry && !delivery.garbled;
            return is_sound_retry ? copies.WhyMistaken(queue.shard, message, delivery.at)
                                  : Reason();
          });
      if (fault == nullptr && (evidence.CountTakers(tenure.group, message) > 0 ||
                               PassesAnothersHash(history, tenure, message) ||
                               !history.groups[tenure.group].rivals.empty())) {
        reason = {Excuse::kMixedSubscriptions, "another member's filter takes it"};
      }
      findings.Add(
          Invariant::kNoPhantoms, {message, tenure.queue, tenure.group, delivery.at}, reason, [&] {
            return fmt::format("at {} offset {} of {} gave {} {}{}", Time(delivery.at),
                               delivery.offset, NameOfQueue(history, tenure.queue),
                               history.nodes[tenure.member], NameOfMessage(history, message),
                               fault != nullptr ? fault : ", which its filter does not take");
          });
    }
  }
}

}  // namespace hotfire::model
