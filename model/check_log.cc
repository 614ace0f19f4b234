// The invariants on what a master's log and queues hold, and on what is delivered from them.
#include <fmt/core.h>

#include "hotfire/model/checks.h"
#include "hotfire/model/store_format.h"

namespace hotfire::model {
namespace {

bool WasSeen(const Copy& copy) { return copy.acked || copy.delivered; }

void CheckSequence(const Evidence& evidence, QueueId queue, Findings& findings) {
  const auto& [history, timeline, copies] = evidence;
  QueueReader disk(history, history.shards[history.queues[queue].shard].master(), queue);
  for (const Copy* copy : copies.AppendsTo(queue)) {
    if (copy->offset != copy->expected_offset) {
      const int64_t disputed = std::min(copy->offset, copy->expected_offset);
      findings.Add(Invariant::kDenseOffsets, copies.WhyMisfiled(kNone, queue, disputed), [&] {
        return fmt::format("at {} {} went to offset {}, where {} was next", Time(copy->at),
                           NameOfQueue(history, queue), copy->offset, copy->expected_offset);
      });
    } else if (copy->cut == nullptr && !disk.Lists(*copy)) {
      findings.Add(Invariant::kDenseOffsets, copies.WhyMisfiled(kNone, queue, copy->offset), [&] {
        return fmt::format("offset {} of {} does not point to its record at log offset {}",
                           copy->offset, NameOfQueue(history, queue), copy->log_offset);
      });
    }
  }
}

// What is wrong with a delivery, if anything.
const char* FaultOf(const History& history, const Tenure& tenure, const Delivery& delivery) {
  if (delivery.message == kNone) return "";
  const Send& send = history.sends[delivery.message];
  if (send.topic != history.groups[tenure.group].topic) return ", which was sent to another topic";
  if (send.body_hash != delivery.body_hash) return ", with another body than was sent";
  return send.rejections == send.attempts ? ", although no broker accepted it" : nullptr;
}

}  // namespace

void CheckStableOffsets(const Evidence& evidence, Findings& findings) {
  const auto& [history, timeline, copies] = evidence;
  for (const Copy& copy : copies.all()) {
    const Copy* earlier = WasSeen(copy) ? copy.same_offset : nullptr;
    while (earlier != nullptr && !WasSeen(*earlier)) earlier = earlier->same_offset;
    if (earlier == nullptr || earlier->message == copy.message) continue;
    findings.Add(Invariant::kStableOffsets, copies.WhyLost(*earlier), [&] {
      return fmt::format("offset {} of {} named {}, and from {} {}", copy.offset,
                         NameOfQueue(history, copy.queue), NameOfMessage(history, earlier->message),
                         Time(copy.at), NameOfMessage(history, copy.message));
    });
  }
}

void CheckDeliveredStays(const Evidence& evidence, Findings& findings) {
  const auto& [history, timeline, copies] = evidence;
  for (const Copy& copy : copies.all()) {
    if (!copy.delivered || !copy.is_lost()) continue;
    findings.Add(Invariant::kDeliveredStays, copies.WhyLost(copy), [&] {
      return fmt::format("{} was delivered from offset {} of {}, and the log no longer holds it",
                         NameOfMessage(history, copy.message), copy.offset,
                         NameOfQueue(history, copy.queue));
    });
  }
}

void CheckDenseOffsets(const Evidence& evidence, Findings& findings) {
  const auto& [history, timeline, copies] = evidence;
  for (QueueId queue = 0; queue < history.queues.size(); ++queue) {
    if (!copies.AppendsTo(queue).empty()) CheckSequence(evidence, queue, findings);
  }
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    if (send.queue == kNone || copies.Find(message, send.queue, send.offset, send.acked)) continue;
    findings.Add(Invariant::kDenseOffsets, {}, [&] {
      return fmt::format("{} was acknowledged at offset {} of {}, where it was never written",
                         NameOfMessage(history, message), send.offset,
                         NameOfQueue(history, send.queue));
    });
  }
  for (const Tenure& tenure : history.tenures) {
    for (const Delivery& delivery : tenure.deliveries) {
      if (FaultOf(history, tenure, delivery) != nullptr ||
          copies.Find(delivery.message, tenure.queue, delivery.offset, delivery.at) != nullptr) {
        continue;
      }
      const Reason reason = copies.WhyMisfiled(delivery.message, tenure.queue, delivery.offset);
      findings.Add(Invariant::kDenseOffsets, reason, [&] {
        return fmt::format("{} was delivered from offset {} of {}, where it was never written",
                           NameOfMessage(history, delivery.message), delivery.offset,
                           NameOfQueue(history, tenure.queue));
      });
    }
  }
}

void CheckNoPhantoms(const Evidence& evidence, Findings& findings) {
  const auto& [history, timeline, copies] = evidence;
  for (const Tenure& tenure : history.tenures) {
    for (const Delivery& delivery : tenure.deliveries) {
      const char* fault = FaultOf(history, tenure, delivery);
      if (fault == nullptr) continue;
      const Reason reason = copies.WhyMisfiled(delivery.message, tenure.queue, delivery.offset);
      findings.Add(Invariant::kNoPhantoms, reason, [&] {
        return fmt::format("at {} offset {} of {} gave {} {}{}", Time(delivery.at), delivery.offset,
                           NameOfQueue(history, tenure.queue), history.nodes[tenure.member],
                           NameOfMessage(history, delivery.message), fault);
      });
    }
  }
}

}  // namespace hotfire::model
