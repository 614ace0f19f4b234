#include "hotfire/broker/server/pull_processor.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

// Apache looks this often for held pulls whose time is up.
constexpr sim::Duration kHoldSweep = std::chrono::seconds(5);

}  // namespace

ConsumeQueue* PullProcessor::FindQueue(Peer& peer, const Frame& request, const QueueHeader& name) {
  const TopicConfig* topic = metadata_.FindTopic(name.topic);
  if (topic == nullptr) {
    peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  } else if (name.queue_id < 0 || name.queue_id >= topic->read_queues) {
    peer.Refuse(request, response::kSystemError, "the topic has no such queue");
  } else {
    return &store_.queue(name.topic, name.queue_id);
  }
  return nullptr;
}

bool PullProcessor::CheckSubscription(Peer& peer, const Frame& request,
                                      const PullHeader& header) const {
  if ((header.sys_flag & PullHeader::kHasSubscription) != 0) return true;
  const Subscription* known = groups_.FindSubscription(header.group, header.queue.topic);
  if (known == nullptr) {
    peer.Refuse(request, response::kNoSubscription, "the group has not subscribed here");
  } else if (known->version < header.subscription_version) {
    peer.Refuse(request, response::kSubscriptionNotLatest, "this subscription is newer than ours");
  } else {
    return true;
  }
  return false;
}

void PullProcessor::OnPull(const PeerPtr& peer, Frame request) {
  const BrokerSettings& settings = options_.settings;
  if (options_.is_slave() && settings.version.slave_refuses_pulls && !settings.slave_read_enable) {
    return peer->Refuse(request, response::kBusy, "slaveReadEnable is off");
  }
  const auto header = peer->ParseOrRefuse<PullHeader>(request);
  if (!header) return;
  if (header->max_messages < 1) return peer->RefuseAsMalformed(request);
  ConsumeQueue* queue = FindQueue(*peer, request, header->queue);
  if (queue == nullptr || !CheckSubscription(*peer, request, *header)) return;
  if ((header->sys_flag & PullHeader::kCommits) != 0 && !options_.is_slave()) {
    metadata_.Commit(header->group, header->queue, header->commit_offset);
  }
  tasks_.Spawn(Answer(peer, std::move(request), *header, *queue));
}

sim::Instant PullProcessor::EndOfHold(int64_t millis) const {
  const Millis asked(std::clamp<int64_t>(millis, 0, INT32_MAX));
  return started_ + ((host_.Now() - started_ + asked) / kHoldSweep + 1) * kHoldSweep;
}

sim::Task<> PullProcessor::Answer(PeerPtr peer, Frame request, PullHeader header,
                                  ConsumeQueue& queue) {
  const int64_t offset = header.queue_offset;
  if (offset == queue.max() && (header.sys_flag & PullHeader::kSuspends) != 0) {
    co_await queue.grown().Wait(EndOfHold(header.suspend_millis));
  }
  PullReply reply{.next_offset = offset, .min_offset = queue.min(), .max_offset = queue.max()};
  if (offset == queue.max()) {
    peer->Reply(request, response::kPullNotFound, reply);
    co_return;
  }
  if (offset < queue.min() || offset > queue.max()) {
    // A slave may only be behind, so it moves nobody's offset.
    if (options_.is_slave()) {
      peer->Reply(request, response::kPullAgain, reply);
      co_return;
    }
    host_.Probe<"broker.offset-moved">();
    reply.next_offset = std::clamp(offset, queue.min(), queue.max());
    peer->Reply(request, response::kOffsetMoved, reply);
    co_return;
  }
  sim::Buffer records;
  const auto count = co_await store_.Get(queue, offset, header.max_messages, records);
  if (!count.ok()) {
    peer->Refuse(request, response::kSystemError, sim::MessageOf(count.status()));
    co_return;
  }
  if (options_.is_slave()) host_.Probe<"broker.slave-served-pull">();
  reply.next_offset += *count;
  reply.max_offset = queue.max();
  peer->Reply(request, response::kSuccess, reply, records.view(), "FOUND");
}

void PullProcessor::OnQueryOffset(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<QueryOffsetHeader>(request);
  const ConsumeQueue* queue = header ? FindQueue(peer, request, header->queue) : nullptr;
  if (queue == nullptr) return;
  std::optional<int64_t> offset = metadata_.FindOffset(header->group, header->queue);
  // A new group starts at zero for as long as the first message is there, wherever it asked to.
  if (!offset && queue->min() == 0 && queue->max() > 0) offset = 0;
  if (!offset) return peer.Reply(request, response::kQueryNotFound);
  peer.Reply(request, response::kSuccess, OffsetReply{*offset});
}

void PullProcessor::OnUpdateOffset(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<UpdateOffsetHeader>(request);
  if (!header || FindQueue(peer, request, header->queue) == nullptr) return;
  metadata_.Commit(header->group, header->queue, header->commit_offset);
  peer.Reply(request, response::kSuccess);
}

void PullProcessor::OnBoundRequest(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<QueueHeader>(request);
  const ConsumeQueue* queue = header ? FindQueue(peer, request, *header) : nullptr;
  if (queue == nullptr) return;
  const bool least = request.code() == request::kMinOffset;
  peer.Reply(request, response::kSuccess, OffsetReply{least ? queue->min() : queue->max()});
}

}  // namespace hotfire::broker
