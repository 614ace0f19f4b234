#include "hotfire/broker/pop/ack_processor.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

bool IsOrderly(const Popped& popped) { return popped.lease.revive_queue == Lease::kOrderly; }

bool Holds(const ConsumeQueue& queue, int64_t offset) {
  return offset >= queue.min() && offset < queue.next();
}

}  // namespace

void AckProcessor::OnRequest(const PeerPtr& peer, Frame request) {
  if (request.code() == request::kBatchAck) return OnBatchAck(peer, std::move(request));
  if (request.code() == request::kChangeInvisibleTime) return OnChange(peer, std::move(request));
  const auto header = peer->ParseOrRefuse<AckHeader>(request);
  std::optional<Popped> ack = header ? Identify(*peer, request, *header) : std::nullopt;
  if (ack) tasks_.Spawn(Ack(peer, std::move(request), {*std::move(ack)}));
}

const ConsumeQueue* AckProcessor::QueueOf(const Popped& popped) {
  const TopicConfig* topic = metadata_.FindTopic(popped.topic);
  const int32_t revive_queue = popped.lease.revive_queue;
  const bool revives = revive_queue >= 0 && revive_queue < options_.settings.revive_queue_num;
  if (topic == nullptr || popped.queue_id < 0 || popped.queue_id >= topic->read_queues ||
      (!revives && !IsOrderly(popped))) {
    return nullptr;
  }
  return &log_.courier().store().queue(popped.topic, popped.queue_id);
}

Lane& AckProcessor::LaneOf(const Popped& popped) {
  const std::string retry_prefix = PopRetryTopicOf(popped.group, "");
  std::string_view topic = popped.topic;
  const bool is_retry = topic.starts_with(retry_prefix) && !IsOrderly(popped);
  if (is_retry) topic.remove_prefix(retry_prefix.size());
  return lanes_.LaneOf(lanes_.AudienceOf(popped.group, topic),
                       is_retry ? Lane::kRetry : popped.queue_id);
}

std::optional<Popped> AckProcessor::Identify(Peer& peer, const Frame& request,
                                             const AckHeader& header) {
  std::optional<Receipt> receipt = Receipt::Parse(header.receipt);
  if (!receipt) {
    peer.RefuseAsMalformed(request);
    return std::nullopt;
  }
  Popped popped{std::string(header.group),
                std::string(header.queue.topic),
                std::move(receipt->broker),
                header.queue.queue_id,
                receipt->start_offset,
                receipt->lease,
                {header.offset}};
  if (metadata_.FindTopic(popped.topic) == nullptr) {
    peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  } else if (const ConsumeQueue* queue = QueueOf(popped); queue == nullptr) {
    peer.Refuse(request, response::kMessageIllegal, "there is no such queue or revive queue");
  } else if (!Holds(*queue, header.offset)) {
    peer.Refuse(request, response::kNoSuchMessage, "the queue has no such offset");
  } else {
    return popped;
  }
  return std::nullopt;
}

void AckProcessor::OnBatchAck(const PeerPtr& peer, Frame request) {
  std::optional<std::vector<Popped>> acks = DecodeBatchAck(request.ReadBody());
  if (!acks) return peer->RefuseAsMalformed(request);
  if (acks->empty()) return peer->Refuse(request, response::kNoSuchMessage, "the batch is empty");
  // As in Apache, a batch passes over what it names in vain.
  for (Popped& ack : *acks) {
    const ConsumeQueue* queue = QueueOf(ack);
    std::erase_if(ack.offsets,
                  [&](int64_t offset) { return queue == nullptr || !Holds(*queue, offset); });
  }
  std::erase_if(*acks, [](const Popped& ack) { return ack.offsets.empty(); });
  tasks_.Spawn(Ack(peer, std::move(request), *std::move(acks)));
}

sim::Task<> AckProcessor::Ack(PeerPtr peer, Frame request, std::vector<Popped> acks) {
  std::optional<Store::Placement> last;
  for (const Popped& ack : acks) {
    if (IsOrderly(ack)) {
      for (const int64_t offset : ack.offsets) {
        if (LaneOf(ack).AckInOrder(ack.lease.pop_time, offset)) continue;
        co_return peer->Refuse(request, response::kMessageIllegal, "that offset is not out");
      }
      continue;
    }
    const sim::Permit lock = co_await log_.Lock();
    const auto stored = co_await log_.PutAck(ack);
    if (!stored.ok()) {
      host_.Probe<"broker.ack-not-stored">();
      co_return peer->Refuse(request, response::kSystemError, sim::MessageOf(stored.status()));
    }
    last = *stored;
    if (options_.settings.enable_pop_message_threshold) LaneOf(ack).Land(ack);
  }
  if (last) co_await log_.AwaitPolicies(*last);
  co_await host_.FaultPoint<"broker.pop-acked">();
  peer->Reply(request, response::kSuccess);
}

void AckProcessor::OnChange(const PeerPtr& peer, Frame request) {
  const auto header = peer->ParseOrRefuse<ChangeInvisibleTimeHeader>(request);
  std::optional<Popped> old = header ? Identify(*peer, request, header->message) : std::nullopt;
  if (!old) return;
  if (!log_.CanWait(header->invisible_time)) {
    return peer->Refuse(request, response::kBadPopParameter,
                        "invisibleTime is negative, or not below timerMaxDelaySec");
  }
  if (!IsOrderly(*old)) {
    return tasks_.Spawn(Change(peer, std::move(request), *std::move(old), header->invisible_time));
  }
  // The pop time names the batch, so it stays.
  Lease lease = old->lease;
  lease.invisible_time = log_.courier().NowMillis() + header->invisible_time - lease.pop_time;
  LaneOf(*old).Postpone(lease.pop_time, old->offsets.front(), lease.end());
  peer->Reply(request, response::kSuccess, lease);
}

// A new checkpoint for this message alone, and then an ack for the old one.
sim::Task<> AckProcessor::Change(PeerPtr peer, Frame request, Popped old, int64_t invisible_time) {
  Popped renewed = old;
  renewed.start_offset = old.offsets.front();
  renewed.lease = {log_.courier().NowMillis(), invisible_time, old.lease.revive_queue};
  // With one pop time the two checkpoints could not be told apart, and the ack would close both.
  Lane& lane = LaneOf(old);
  int64_t& pop_time = renewed.lease.pop_time;
  const int64_t now = pop_time;
  if (old.lease.pop_time < now + 1'000) pop_time = std::max(now, old.lease.pop_time + 1);
  while (!lane.Name(pop_time, renewed.start_offset)) ++pop_time;
  if (pop_time > now) host_.Probe<"broker.lease-renewed-at-once">();
  sim::Permit lock = co_await log_.Lock();
  auto stored = co_await log_.PutCheckpoint(renewed);
  if (stored.ok()) {
    co_await host_.FaultPoint<"broker.pop-renewing">();
    stored = co_await log_.PutAck(old);
  }
  lock.Release();
  if (!stored.ok()) {
    host_.Probe<"broker.ack-not-stored">();
    co_return peer->Refuse(request, response::kSystemError, sim::MessageOf(stored.status()));
  }
  if (options_.settings.enable_pop_message_threshold) {
    lane.Land(old);
    lane.TakeOff(renewed);
  }
  co_await log_.AwaitPolicies(*stored);
  peer->Reply(request, response::kSuccess, renewed.lease);
}

}  // namespace hotfire::broker
