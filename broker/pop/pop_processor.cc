#include "hotfire/broker/pop/pop_processor.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

// These are Apache's.
constexpr int64_t kMostLateness = 500;  // In milliseconds after the poll time, by our clock.
constexpr int64_t kReplyMargin = 50;    // In milliseconds before it.
constexpr int64_t kMostHeld = 1'024;
constexpr sim::Chance kRetriesFirst = sim::Chance::Percent(20);

// Beyond this many, pops wait for the store to take checkpoints again.
constexpr size_t kMostUnstored = 200'000;

}  // namespace

void PopProcessor::OnPop(const PeerPtr& peer, Frame request) {
  const auto header = peer->ParseOrRefuse<PopHeader>(request);
  if (!header) return;
  const int64_t now = log_.courier().NowMillis();
  const int64_t born = header->born_time > 0 ? header->born_time : now;
  const int64_t left = std::clamp<int64_t>(header->poll_time, 0, INT32_MAX) +
                       std::min<int64_t>(born - now, INT32_MAX);
  const bool filters = !header->expression.empty();
  auto filter = Filter::Parse(filters ? ParseFilterType(header->expression_type) : FilterType::kTag,
                              filters ? header->expression : "*");
  if (left < -kMostLateness) {
    host_.Probe<"broker.pop-too-late">();
    peer->Refuse(request, response::kPollingTimeout, "bornTime + pollTime has passed");
  } else if (header->max_messages < 1 || header->max_messages > PopHeader::kMostMessages) {
    peer->Refuse(request, response::kBadPopParameter, "maxMsgNums is not from 1 to 32");
  } else if (!log_.CanWait(header->invisible_time)) {
    peer->Refuse(request, response::kBadPopParameter,
                 "invisibleTime is negative, or not below timerMaxDelaySec");
  } else if (!filter.ok()) {
    peer->Refuse(request, response::kBadSubscription, sim::MessageOf(filter.status()));
  } else {
    const Millis hold(header->poll_time > 0 ? std::max<int64_t>(left - kReplyMargin, 0) : 0);
    open_.push_back(
        {peer, std::move(request), *header, *std::move(filter), host_.DeadlineIn(hold)});
    tasks_.Spawn(Serve(std::prev(open_.end())));
  }
}

std::optional<int32_t> PopProcessor::Admit(const Request& request) {
  const auto refuse = [&](int32_t code, std::string_view why) {
    request.peer->Refuse(request.frame, code, why);
    return std::nullopt;
  };
  const std::string_view name = request.header.queue.topic;
  const TopicConfig* topic = metadata_.FindTopic(name);
  if (topic == nullptr) return refuse(response::kNoTopic, "this broker has no such topic");
  if ((options_.settings.broker_permission & topic->permissions & TopicConfig::kReadable) == 0) {
    return refuse(response::kNoPermission, "the broker or the topic forbids reading");
  }
  if (name.starts_with(topic::kRetryPrefix)) {
    return refuse(response::kNoPermission, "a retry topic is popped along with its own topic");
  }
  if (request.header.queue.queue_id >= topic->read_queues) {
    return refuse(response::kBadPopParameter, "the topic has no such queue");
  }
  if (!IsTopicName(PopRetryTopicOf(request.header.group, name))) {
    return refuse(response::kBadPopParameter,
                  "%RETRY%GROUP_TOPIC is not 1 to 127 letters, digits and %_-|");
  }
  const GroupConfig* group = metadata_.FindGroup(request.header.group);
  if (group == nullptr) return refuse(response::kNoGroup, "this broker has no such group");
  if (!group->consume_enable) {
    return refuse(response::kNoPermission, "the group's consumeEnable is off");
  }
  if (unstored_.size() > kMostUnstored) {
    return refuse(response::kServiceNotAvailable, "the store takes no checkpoints");
  }
  return topic->read_queues;
}

sim::Task<> PopProcessor::Serve(Requests::iterator request) {
  co_await Answer(*request);
  if (request->woken_in != nullptr) request->woken_in->PassOn();
  open_.erase(request);
}

sim::Task<> PopProcessor::Answer(Request& request) {
  const PopHeader& header = request.header;
  while (!request.abandoned) {
    const std::optional<int32_t> queues = Admit(request);
    if (!queues) co_return;
    Audience& audience = lanes_.AudienceOf(header.group, header.queue.topic);
    const uint64_t changes = audience.changes;
    const auto revive_queue = static_cast<int32_t>(turn_++ % options_.settings.revive_queue_num);
    Haul haul(log_.courier(), options_.name, header, request.filter,
              {log_.courier().NowMillis(), header.invisible_time,
               header.orderly ? Lease::kOrderly : revive_queue});
    co_await Gather(haul, header, audience, *queues);
    request.woken_in = nullptr;
    audience.PassOn();
    const auto reply = [&](int32_t code, std::string_view remark) {
      request.peer->Reply(request.frame, code, haul.reply(), haul.records(), remark);
    };
    if (!haul.empty()) {
      co_await Checkpoint(request, std::move(haul.claims()));
      co_await host_.FaultPoint<"broker.pop-answering">();
      co_return reply(response::kSuccess, "FOUND");
    }
    if (!haul.failure().ok())
      co_return reply(response::kSystemError, sim::MessageOf(haul.failure()));
    if (host_.Now() >= request.deadline) {
      co_return reply(response::kPollingTimeout, "NO_MESSAGE_IN_QUEUE");
    }
    if (audience.held > kMostHeld) co_return reply(response::kPollingFull, "NO_MESSAGE_IN_QUEUE");
    sim::Instant wake = request.deadline;
    if (const std::optional<int64_t> free = haul.unblocked_at()) {
      const int64_t left = std::max<int64_t>(*free - log_.courier().NowMillis(), 1);
      wake = std::min(wake, host_.DeadlineIn(NapFor(left)));
    }
    if (audience.changes != changes) continue;
    Audience::Sleeper sleeper(host_, changes);
    audience.sleepers.PushBack(sleeper);
    ++audience.held;
    if (co_await sleeper.woken.Wait(wake)) request.woken_in = &audience;
    --audience.held;
  }
  host_.Probe<"broker.pop-abandoned">();
}

sim::Task<> PopProcessor::Gather(Haul& haul, const PopHeader& header, Audience& audience,
                                 int32_t queues) {
  // It is read even if the topic table lacks it, as a new master's may.
  Lane* retries = header.orderly ? nullptr : &lanes_.LaneOf(audience, Lane::kRetry);
  if (retries != nullptr && retries->queue().next() > 0) metadata_.AddTopic(retries->name().topic);
  if (retries != nullptr && host_.random().Happens(kRetriesFirst)) {
    co_await haul.TakeFrom(*std::exchange(retries, nullptr), audience);
  }
  const bool any = header.queue.queue_id < 0;
  const auto first =
      any ? static_cast<int64_t>(host_.random().Below(std::max(queues, 0))) : header.queue.queue_id;
  for (int64_t turn = 0; turn < (any ? queues : 1); ++turn) {
    const auto id = static_cast<int32_t>(first + turn - (first + turn < queues ? 0 : queues));
    Lane& lane = lanes_.LaneOf(audience, id);
    if (!lane.is_drained()) co_await haul.TakeFrom(lane, audience);
  }
  if (retries != nullptr) co_await haul.TakeFrom(*retries, audience);
}

sim::Task<> PopProcessor::Checkpoint(Request& request, std::vector<Haul::Claim> claims) {
  std::optional<Store::Placement> last;
  sim::Permit lock = co_await log_.Lock();
  for (Haul::Claim& claim : claims) {
    if (const auto stored = co_await log_.PutCheckpoint(claim.popped); stored.ok()) {
      last = *stored;
      request.stored.push_back(std::move(claim));
      continue;
    }
    host_.Probe<"broker.checkpoint-not-stored">();
    if (unstored_.empty()) tasks_.Spawn(KeepStoring());
    unstored_.push_back(std::move(claim));
  }
  lock.Release();
  if (last) co_await log_.AwaitPolicies(*last);
  for (const Haul::Claim& claim : request.stored) claim.lane->Confirm(claim.step);
}

sim::Task<> PopProcessor::KeepStoring() {
  while (!unstored_.empty()) {
    sim::Permit lock = co_await log_.Lock();
    const auto stored = co_await log_.PutCheckpoint(unstored_.front().popped);
    lock.Release();
    if (!stored.ok()) {
      co_await host_.Sleep(Courier::kRetryDelay);
      continue;
    }
    first_is_stored_ = true;
    co_await log_.AwaitPolicies(*stored);
    first_is_stored_ = false;
    unstored_.front().lane->Confirm(unstored_.front().step);
    unstored_.pop_front();
  }
}

void PopProcessor::OnClose(const Peer& peer) {
  for (Request& request : open_) request.abandoned |= request.peer.get() == &peer;
}

void PopProcessor::Stop() {
  tasks_.Cancel();
  if (first_is_stored_) unstored_.front().lane->Confirm(unstored_.front().step);
  for (const Request& request : open_) {
    for (const Haul::Claim& claim : request.stored) claim.lane->Confirm(claim.step);
    request.peer->Refuse(request.frame, response::kServiceNotAvailable, "it is master no longer");
  }
  open_.clear();
}

}  // namespace hotfire::broker
