#include "hotfire/model/leases.h"

#include <algorithm>

namespace hotfire::model {
namespace {

// An undisturbed master has written a checkpoint within this time of its pop.
constexpr Duration kLatency = std::chrono::seconds(1);

template <typename Lists>
const Leases::List& ListIn(const Lists& lists, std::pair<uint32_t, uint32_t> key) {
  static const Leases::List kNothing;
  const auto found = lists.find(key);
  return found == lists.end() ? kNothing : found->second;
}

}  // namespace

Leases::Leases(const History& history, const Timeline& timeline, const Copies& copies)
    : history_(history), timeline_(timeline), copies_(copies) {
  for (const AckRequest& request : history.ack_requests) {
    if (request.invisible) renewals_.insert({{request.claim.queue, request.offset}, &request});
  }
  for (const Handout& handout : history.handouts) AddHandout(handout);
  for (const ReviveNote& note : history.revive_notes) {
    for (const int64_t offset : note.offsets) {
      if (note.invisible) {
        AddCheckpoint(note, offset);
      } else if (Lease* lease = Find(note.claim, offset)) {
        lease->acks.push_back(&copies.all()[note.append]);
      }
    }
  }
  for (const AckRequest& request : history.ack_requests) {
    Lease* lease = Find(request.claim, request.offset);
    if (lease == nullptr) continue;
    lease->ack_read = std::min(lease->ack_read, request.read);
    if (request.granted) lease->acked = std::min(lease->acked, request.answered);
  }
  std::vector<std::pair<Duration, size_t>> order;
  order.reserve(all_.size());
  for (const Lease& lease : all_) order.emplace_back(lease.seen, order.size());
  std::ranges::sort(order);
  for (const auto& [seen, index] : order) {
    const Lease& lease = all_[index];
    if (!lease.renews) by_queue_[{lease.claim.group, lease.claim.queue}].push_back(&lease);
    if (lease.copy == nullptr || lease.copy->message == kNone) continue;
    by_message_[{lease.claim.group, lease.copy->message}].push_back(&lease);
  }
}

const Leases::List& Leases::Of(uint32_t group, MessageId message) const {
  return ListIn(by_message_, {group, message});
}

const Leases::List& Leases::In(uint32_t group, QueueId queue) const {
  return ListIn(by_queue_, {group, queue});
}

Lease* Leases::Find(const Claim& claim, int64_t offset) {
  const auto found = by_claim_.find({claim, offset});
  return found == by_claim_.end() ? nullptr : found->second;
}

Lease& Leases::Add(const Claim& claim, int64_t offset, NodeId broker, Duration seen) {
  Lease& lease = all_.emplace_back(Lease{claim, offset, nullptr, broker, seen});
  return *(by_claim_[{claim, offset}] = &lease);
}

void Leases::AddHandout(const Handout& handout) {
  const Tenure& tenure = history_.tenures[handout.tenure];
  for (const auto& [offset, message] : handout.messages) {
    Lease& lease = Add(handout.claim, offset, tenure.broker, tenure.answered);
    lease.copy = copies_.Find(message, tenure.queue, offset, tenure.answered);
    lease.member = tenure.member;
    lease.began = handout.asked;
    lease.invisible = handout.invisible;
  }
  for (const Finish& finish : tenure.finishes) {
    Lease* lease = Find(handout.claim, tenure.deliveries[finish.delivery].offset);
    if (lease != nullptr) lease->consumed |= !finish.failed;
  }
}

void Leases::AddCheckpoint(const ReviveNote& note, int64_t offset) {
  const Copy& record = copies_.all()[note.append];
  Lease* lease = Find(note.claim, offset);
  if (lease == nullptr) {
    lease = &Add(note.claim, offset, record.node, record.at);
    lease->invisible = *note.invisible;
    if (note.offsets.size() == 1 && offset == note.claim.start) FindOrigin(*lease);
  }
  lease->checkpoints.push_back(&record);
  if (lease->checkpoints.size() > 1) return;
  if (const Copy* copy = CopyBefore(record, note.claim.queue, offset)) lease->copy = copy;
  // A pop may have been held for long. A checkpoint that comes after the reply was refused at
  // first.
  const Duration recently = record.at - kLatency;
  if (lease->began > Duration(0) && record.at <= lease->seen &&
      timeline_.LongestQuiet(record.node, recently, record.at) == kLatency) {
    lease->began = std::max(lease->began, recently);
  }
  lease->seen = std::min(lease->seen, record.at);
}

void Leases::FindOrigin(Lease& lease) {
  const auto [begin, end] = renewals_.equal_range({lease.claim.queue, lease.offset});
  const auto found = std::find_if(begin, end, [&](const auto& entry) {
    const AckRequest& request = *entry.second;
    return request.claim.group == lease.claim.group && request.broker == lease.broker &&
           request.invisible == lease.invisible && request.read <= lease.seen &&
           lease.seen <= request.answered &&
           timeline_.FirstDown(lease.broker, request.read, lease.seen - Duration(1)) == nullptr;
  });
  if (found == end) return;
  lease.renews = true;
  lease.began = found->second->read;
  lease.origin = Find(found->second->claim, lease.offset);
  renewals_.erase(found);
  if (lease.origin == nullptr) return;
  lease.has_rival = std::exchange(lease.origin->has_rival, true);
  lease.consumed = lease.origin->consumed;
}

const Copy* Leases::CopyBefore(const Copy& later, QueueId queue, int64_t offset) const {
  const Copy* copy = copies_.At(queue, offset);
  if (copy == nullptr || copy->same_offset() == nullptr) return copy;
  for (const Copy* earlier = later.previous(); earlier != nullptr; earlier = earlier->previous()) {
    if (earlier->queue == queue && earlier->offset <= offset) {
      return earlier->offset == offset ? earlier : nullptr;
    }
  }
  return nullptr;
}

}  // namespace hotfire::model
