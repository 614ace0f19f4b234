#include "hotfire/broker/server/pull_processor.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

// Apache looks this often for held pulls whose time is up.
constexpr sim::Duration kHoldSweep = std::chrono::seconds(5);

// An offset that the log has reached is no overshoot, even if a full disk holds up its dispatch.
bool IsAtEnd(const ConsumeQueue& queue, int64_t offset) {
  return queue.max() <= offset && offset <= queue.next();
}

}  // namespace

ConsumeQueue* FindQueue(Store& store, const Metadata& metadata, Peer& peer, const Frame& request,
                        const QueueHeader& name) {
  const TopicConfig* topic = metadata.FindTopic(name.topic);
  if (topic == nullptr) {
    peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  } else if (name.queue_id < 0 || name.queue_id >= topic->read_queues) {
    peer.Refuse(request, response::kSystemError, "the topic has no such queue");
  } else {
    return &store.queue(name.topic, name.queue_id);
  }
  return nullptr;
}

bool PullProcessor::MayPull(Peer& peer, const Frame& request, const PullHeader& header) {
  const GroupConfig* group = metadata_.FindGroup(header.group);
  const int64_t permissions =
      options_.settings.broker_permission & metadata_.FindTopic(header.queue.topic)->permissions;
  if (group == nullptr) {
    peer.Refuse(request, response::kNoGroup, "this broker has no such group");
  } else if (!group->consume_enable) {
    peer.Refuse(request, response::kNoPermission, "the group's consumeEnable is off");
  } else if ((permissions & TopicConfig::kReadable) == 0) {
    peer.Refuse(request, response::kNoPermission, "the broker or the topic forbids reading");
  } else {
    return true;
  }
  return false;
}

SelectionPtr PullProcessor::SelectionOf(Peer& peer, const Frame& request,
                                        const PullHeader& header) const {
  SelectionPtr selection;
  if ((header.sys_flag & PullHeader::kHasSubscription) != 0) {
    selection =
        std::make_shared<Selection>(Subscription{.expression = std::string(header.subscription),
                                                 .version = header.subscription_version,
                                                 .type = ParseFilterType(header.expression_type)});
  } else {
    selection = groups_.FindSelection(header.group, header.queue.topic);
  }
  if (selection == nullptr) {
    peer.Refuse(request, response::kNoSubscription, "the group has not subscribed here");
  } else if (selection->version < header.subscription_version) {
    peer.Refuse(request, response::kSubscriptionNotLatest, "this subscription is newer than ours");
  } else if (!selection->takes_all && !selection->filter.ok()) {
    peer.Refuse(request, response::kBadSubscription, sim::MessageOf(selection->filter.status()));
  } else if (selection->type == FilterType::kSql92 && !options_.settings.enable_property_filter) {
    peer.Refuse(request, response::kSystemError, "enablePropertyFilter is off");
  } else {
    return selection;
  }
  return nullptr;
}

void PullProcessor::OnPull(const PeerPtr& peer, Frame request) {
  const BrokerSettings& settings = options_.settings;
  if (options_.is_slave() && settings.version.slave_refuses_pulls && !settings.slave_read_enable) {
    return peer->Refuse(request, response::kBusy, "slaveReadEnable is off");
  }
  const auto header = peer->ParseOrRefuse<PullHeader>(request);
  if (!header) return;
  if (header->max_messages < 1) return peer->RefuseAsMalformed(request);
  ConsumeQueue* queue = FindQueue(store_, metadata_, *peer, request, header->queue);
  if (queue == nullptr || !MayPull(*peer, request, *header)) return;
  SelectionPtr selection = SelectionOf(*peer, request, *header);
  if (selection == nullptr) return;
  if ((header->sys_flag & PullHeader::kCommits) != 0 && !options_.is_slave()) {
    metadata_.Commit(header->group, header->queue, header->commit_offset);
  }
  tasks_.Spawn(Answer({peer, std::move(request), *header, *queue, std::move(selection)}));
}

sim::Instant PullProcessor::EndOfHold(int64_t millis) const {
  const Millis asked(std::clamp<int64_t>(millis, 0, INT32_MAX));
  return NextRound(started_, kHoldSweep, host_.Now() + asked);
}

void PullProcessor::Reply(const Pull& pull, int32_t code, int64_t next, std::string_view records) {
  pull.peer->Reply(pull.request, code, PullReply{next, pull.queue.min(), pull.queue.max()}, records,
                   records.empty() ? "" : "FOUND");
}

bool PullProcessor::Redirect(const Pull& pull, int64_t offset) {
  if (const auto reset = metadata_.TakeReset(pull.header.group, pull.header.queue)) {
    Reply(pull, response::kOffsetMoved, *reset);
    return true;
  }
  const int64_t nearest =
      IsAtEnd(pull.queue, offset) ? offset : std::clamp(offset, pull.queue.min(), pull.queue.max());
  if (nearest == offset) return false;
  if (options_.is_slave()) {
    // It may only be behind, so it moves nobody's offset.
    Reply(pull, response::kPullAgain, offset);
    return true;
  }
  host_.Probe<"broker.offset-moved">();
  host_.Log("offset-moved", "group", pull.header.group, "topic", pull.header.queue.topic, "queue",
            pull.header.queue.queue_id, "from", offset, "to", nearest);
  Reply(pull, response::kOffsetMoved, nearest);
  return true;
}

sim::Task<> PullProcessor::Answer(Pull pull) {
  const PullHeader& header = pull.header;
  int64_t offset = header.queue_offset;
  const bool held = IsAtEnd(pull.queue, offset) && (header.sys_flag & PullHeader::kSuspends) != 0;
  const sim::Instant deadline = held ? EndOfHold(header.suspend_millis) : sim::Instant::min();
  sim::Buffer records;
  while (!Redirect(pull, offset)) {
    if (IsAtEnd(pull.queue, offset)) {
      if (host_.Now() >= deadline) {
        const bool skipped = offset > header.queue_offset;
        co_return Reply(pull, skipped ? response::kPullAgain : response::kPullNotFound, offset);
      }
      co_await pull.queue.grown().Wait(deadline);
      if ((header.sys_flag & PullHeader::kHasSubscription) != 0) continue;
      // The group's subscription may have changed meanwhile.
      pull.selection = SelectionOf(*pull.peer, pull.request, header);
      if (pull.selection == nullptr) co_return;
      continue;
    }
    const Filter* filter = pull.selection->takes_all ? nullptr : &*pull.selection->filter;
    records.Clear();
    const auto count =
        co_await store_.Get(pull.queue, offset, header.max_messages, records, filter);
    if (!count.ok()) {
      if (offset < pull.queue.min()) continue;  // Cleanup struck during the read.
      co_return pull.peer->Refuse(pull.request, response::kSystemError,
                                  sim::MessageOf(count.status()));
    }
    offset += *count;
    if (!records.empty()) {
      if (options_.is_slave()) host_.Probe<"broker.slave-served-pull">();
      co_return Reply(pull, response::kSuccess, offset, records.view());
    }
    host_.Probe<"broker.pull-filtered-out">();
    if (host_.Now() >= deadline) co_return Reply(pull, response::kPullAgain, offset);
  }
}

void PullProcessor::OnQueryOffset(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<QueryOffsetHeader>(request);
  const ConsumeQueue* queue =
      header ? FindQueue(store_, metadata_, peer, request, header->queue) : nullptr;
  if (queue == nullptr) return;
  std::optional<int64_t> offset = metadata_.FindOffset(header->group, header->queue);
  // A new group starts at zero for as long as the first message is there, wherever it asked to.
  const bool has_first = queue->max() > 0 || options_.settings.version.starts_empty_queue_at_zero;
  if (!offset && queue->min() == 0 && has_first) offset = 0;
  if (!offset) return peer.Reply(request, response::kQueryNotFound);
  peer.Reply(request, response::kSuccess, OffsetReply{*offset});
}

void PullProcessor::OnUpdateOffset(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<UpdateOffsetHeader>(request);
  if (!header || FindQueue(store_, metadata_, peer, request, header->queue) == nullptr) return;
  metadata_.Commit(header->group, header->queue, header->commit_offset);
  peer.Reply(request, response::kSuccess);
}

void PullProcessor::OnBoundRequest(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<QueueHeader>(request);
  const ConsumeQueue* queue =
      header ? FindQueue(store_, metadata_, peer, request, *header) : nullptr;
  if (queue == nullptr) return;
  const bool least = request.code() == request::kMinOffset;
  peer.Reply(request, response::kSuccess, OffsetReply{least ? queue->min() : queue->max()});
}

}  // namespace hotfire::broker
