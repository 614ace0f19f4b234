#include "hotfire/broker/server/pull_processor.h"

#include <algorithm>

#include "hotfire/broker/protocol/admin_headers.h"

namespace hotfire::broker {
namespace {

// Apache looks this often for held pulls whose time is up.
constexpr sim::Duration kHoldSweep = std::chrono::seconds(5);

// An offset that the log has reached is no overshoot, even if a full disk holds up its dispatch.
bool IsAtEnd(const ConsumeQueue& queue, int64_t offset) {
  return queue.max() <= offset && offset <= queue.next();
}

void Forbid(Peer& peer, const Frame& request, int32_t type, std::string_view why) {
  peer.Reply(request, response::kNoPermission, ForbiddenReply{type}, {}, why);
}

}  // namespace

ConsumeQueue* FindQueue(Store& store, const Metadata& metadata, Peer& peer, const Frame& request,
                        const QueueHeader& name) {
  const TopicConfig* topic = metadata.FindTopic(name.topic);
  if (topic == nullptr) {
    peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  } else if (name.queue_id < 0 || name.queue_id >= topic->read_queues) {
    peer.Refuse(request, metadata.options().settings.version.invalid_parameter_code,
                "the topic has no such queue");
  } else {
    return &store.queue(name.topic, name.queue_id);
  }
  return nullptr;
}

const ConsumeQueue* PeekQueue(Store& store, const Metadata& metadata, const QueueHeader& name) {
  if (name.queue_id < 0 || name.queue_id >= kMostQueues) return nullptr;
  if (metadata.FindTopic(name.topic) == nullptr) return nullptr;
  return &store.queue(name.topic, name.queue_id);
}

std::optional<PullProcessor::Admission> PullProcessor::Admit(Peer& peer, const Frame& request,
                                                             const PullHeader& header) {
  const bool own_subscription = (header.sys_flag & PullHeader::kHasSubscription) != 0;
  if ((options_.settings.broker_permission & TopicConfig::kReadable) == 0) {
    Forbid(peer, request, ForbiddenReply::kBroker, "brokerPermission forbids reading");
  } else if (const GroupConfig* group = metadata_.FindGroup(header.group); group == nullptr) {
    peer.Refuse(request, response::kNoGroup, "this broker has no such group");
  } else if (!group->consume_enable) {
    Forbid(peer, request, ForbiddenReply::kGroup, "the group's consumeEnable is off");
  } else if (const TopicConfig* topic = metadata_.FindTopic(header.queue.topic);
             topic != nullptr && (topic->permissions & TopicConfig::kReadable) == 0) {
    Forbid(peer, request, ForbiddenReply::kTopic, "the topic forbids reading");
  } else if (ConsumeQueue* queue = FindQueue(store_, metadata_, peer, request, header.queue);
             queue == nullptr) {
    return std::nullopt;
  } else if (!group->broadcast_enable && !own_subscription &&
             groups_.IsBroadcasting(header.group)) {
    Forbid(peer, request, ForbiddenReply::kBroadcasting, "consumeBroadcastEnable is off");
  } else {
    HOTFIRE_ASSERT(topic != nullptr);
    return Admission{*queue, topic->sys_flag, group->sys_flag};
  }
  return std::nullopt;
}

SelectionPtr PullProcessor::SelectionOf(Peer& peer, const Frame& request,
                                        const PullHeader& header) const {
  const bool its_own = (header.sys_flag & PullHeader::kHasSubscription) != 0;
  SelectionPtr selection;
  if (its_own) {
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
  } else if (!selection->filter.ok()) {
    const bool registered_sql = !its_own && selection->type == FilterType::kSql92;
    peer.Refuse(request, registered_sql ? response::kNoFilter : response::kBadSubscription,
                sim::MessageOf(selection->filter.status()));
  } else if (selection->type == FilterType::kSql92 && !options_.settings.enable_property_filter) {
    peer.Refuse(request, response::kSystemError, "SQL92 needs enablePropertyFilter=true");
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
  auto header = peer->ParseOrRefuse<PullHeader>(request);
  if (!header) return;
  header->max_messages = std::max(header->max_messages, 1);
  const std::optional<Admission> admitted = Admit(*peer, request, *header);
  if (!admitted) return;
  SelectionPtr selection = SelectionOf(*peer, request, *header);
  if (selection == nullptr) return;
  if ((header->sys_flag & PullHeader::kHasSubscription) != 0) {
    metadata_.NotePulledAlone(header->group, header->queue.topic);
  }
  // Apache 5 asks no role here, which matters to a master that has yet to hear that it is one.
  if ((header->sys_flag & PullHeader::kCommits) != 0 &&
      (!options_.is_slave() || settings.enable_controller_mode)) {
    metadata_.Commit(header->group, header->queue, header->commit_offset);
  }
  tasks_.Spawn(Answer({peer, std::move(request), *header, admitted->queue, std::move(selection),
                       admitted->topic_sys_flag, admitted->group_sys_flag}));
}

sim::Instant PullProcessor::EndOfHold(int64_t millis) const {
  const Millis asked(std::clamp<int64_t>(millis, 0, INT32_MAX));
  return NextRound(started_, kHoldSweep, host_.Now() + asked);
}

void PullProcessor::Reply(const Pull& pull, int32_t code, int64_t next, std::string_view records) {
  metadata_.NotePulled(pull.header.group, pull.header.queue, next);
  const PullReply reply{next,      pull.queue.min(),    pull.queue.max(),
                        kMasterId, pull.topic_sys_flag, pull.group_sys_flag};
  pull.peer->Reply(pull.request, code, reply, records, records.empty() ? "" : "FOUND");
}

bool PullProcessor::Redirect(const Pull& pull, int64_t offset) {
  if (const auto reset = metadata_.TakeReset(pull.header.group, pull.header.queue)) {
    Reply(pull, response::kOffsetMoved, *reset);
    return true;
  }
  // A master that has just restarted may have dispatched far less than the group has consumed.
  const int64_t end = std::max(pull.queue.max(), pull.queue.next());
  const int64_t nearest = std::clamp(offset, pull.queue.min(), end);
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
  uint64_t cuts = store_.cuts();
  while (!Redirect(pull, offset)) {
    if (IsAtEnd(pull.queue, offset)) {
      if (host_.Now() >= deadline) {
        const bool skipped = offset > header.queue_offset;
        co_return Reply(pull, skipped ? response::kPullAgain : response::kPullNotFound, offset);
      }
      co_await pull.queue.grown().Wait(deadline);
      // What the filter has refused may have been cut, and other messages have its offsets.
      if (store_.cuts() != cuts) offset = header.queue_offset;
      cuts = store_.cuts();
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
  const auto header = peer.ParseOrRefuse<FullQueryOffsetHeader>(request);
  if (!header) return;
  int64_t offset = metadata_.FindOffset(header->group, header->queue).value_or(-1);
  if (offset < 0 && header->zero_if_not_found) {
    // A new group starts at zero for as long as the first message is there, wherever it asked to.
    const ConsumeQueue* queue = PeekQueue(store_, metadata_, header->queue);
    const bool unused = queue == nullptr || queue->max() == 0;
    if (unused ? options_.settings.version.starts_empty_queue_at_zero : queue->min() == 0)
      offset = 0;
  }
  if (offset < 0) return peer.Reply(request, response::kQueryNotFound);
  peer.Reply(request, response::kSuccess, OffsetReply{offset});
}

void PullProcessor::OnUpdateOffset(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<UpdateOffsetHeader>(request);
  if (!header) return;
  if (options_.settings.version.checks_commits) {
    if (!metadata_.groups()->contains(header->group)) {
      return peer.Refuse(request, response::kNoGroup, "this broker has no such group");
    }
    if (metadata_.FindTopic(header->queue.topic) == nullptr) {
      return peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
    }
  }
  metadata_.Commit(header->group, header->queue, header->commit_offset);
  peer.Reply(request, response::kSuccess);
}

void PullProcessor::OnBoundRequest(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<QueueHeader>(request);
  if (!header) return;
  OffsetReply reply;
  if (const ConsumeQueue* queue = PeekQueue(store_, metadata_, *header)) {
    reply.offset = request.code() == request::kMinOffset ? queue->min() : queue->max();
  }
  peer.Reply(request, response::kSuccess, reply);
}

}  // namespace hotfire::broker
