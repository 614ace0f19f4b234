#include "hotfire/broker/client/push_consumer.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration kRebalanceSpacing = 1s;
constexpr sim::Duration kOffsetQueryTimeout = 5s;

std::optional<int64_t> OffsetIn(const sim::StatusOr<Frame>& reply) {
  const auto header = Succeeded(reply) ? reply->Parse<OffsetReply>() : std::nullopt;
  return header && header->offset >= 0 ? std::optional(header->offset) : std::nullopt;
}

}  // namespace

PushConsumer::PushConsumer(Client& client, ConsumerOptions options, Listener listener)
    : client_(client),
      host_(client.host()),
      options_(std::move(options)),
      topic_(client.Watch(options_.topic)),
      index_(client.identity().consumers.size()),
      rebalance_wanted_(host_),
      puller_(client, index_, std::move(listener),
              [this](const Assignment& moved) {
                Commit(moved);
                assignments_.erase(moved.queue);
                rebalance_wanted_.Set();
              }),
      tasks_(host_) {
  const Subscription subscription{.topic = options_.topic,
                                  .version = sim::ToMillis(host_.WallClock())};
  client.identity().consumers.push_back({options_.group, options_.from_first, {subscription}});
  client.OnConsumersChanged([this] { rebalance_wanted_.Set(); });
}

void PushConsumer::Start() {
  rebalance_wanted_.Set();
  tasks_.Spawn(KeepRebalancing());
  tasks_.Spawn(KeepCommitting());
}

void PushConsumer::Stop() {
  tasks_.Cancel();
  puller_.Stop();
  for (const auto& [queue, assignment] : assignments_) Commit(*assignment);
  assignments_.clear();
}

sim::Task<> PushConsumer::KeepRebalancing() {
  const bool spaced = client_.settings().version.spaces_rebalances;
  while (true) {
    const sim::Instant latest = host_.DeadlineIn(kRebalanceInterval);
    if (spaced) co_await host_.Sleep(kRebalanceSpacing);
    co_await rebalance_wanted_.Wait(latest);
    rebalance_wanted_.Reset();
    if (!co_await Rebalance() && spaced) rebalance_wanted_.Set();
  }
}

sim::Task<std::optional<std::vector<QueueName>>> PushConsumer::FindShare() {
  if (topic_.readable.empty()) co_await client_.RefreshRoute(options_.topic);
  if (topic_.readable.empty()) co_return std::nullopt;
  // Each broker has a list of its own, and they need not agree.
  const auto target = Client::Locate(topic_, host_.random().Pick(topic_.readable).broker);
  if (!target) co_return std::nullopt;
  auto reply = co_await client_.caller().Call({target->address, request::kConsumerList},
                                              GroupHeader{options_.group});
  auto members = Succeeded(reply) ? DecodeConsumerList(reply->ReadBody()) : std::nullopt;
  if (!members) co_return std::nullopt;
  std::ranges::sort(*members);
  const auto self = std::ranges::find(*members, client_.identity().client_id);
  if (self == members->end()) co_return std::vector<QueueName>();
  const auto share = ShareOf(topic_.readable, self - members->begin(), members->size());
  co_return std::vector<QueueName>(share.begin(), share.end());
}

sim::Task<bool> PushConsumer::Rebalance() {
  const auto share = co_await FindShare();
  if (!share) co_return true;
  co_await host_.FaultPoint<"client.rebalancing">();
  bool changed = 0 < absl::erase_if(assignments_, [&](const auto& held) {
                   if (std::ranges::binary_search(*share, held.first)) return false;
                   held.second->dropped = true;
                   Commit(*held.second);
                   return true;
                 });
  for (const QueueName& queue : *share) {
    if (assignments_.contains(queue)) continue;
    if (const AssignmentPtr taken = co_await Take(queue)) {
      assignments_.emplace(queue, taken);
      puller_.Start(taken);
      changed = true;
    }
  }
  const bool complete = assignments_.size() == share->size();
  if (changed) {
    host_.Log("rebalanced", "queues", assignments_.size());
    client_.identity().consumers[index_].subscriptions.front().version =
        sim::ToMillis(host_.WallClock());
    co_await client_.SendHeartbeats();
  }
  co_return complete;
}

// Yields null unless it learns where to start: a guess would repeat or skip messages.
sim::Task<AssignmentPtr> PushConsumer::Take(QueueName queue) {
  const auto target = Client::Locate(topic_, queue.broker);
  if (!target) co_return nullptr;
  Caller& caller = client_.caller();
  const Caller::Request query{target->address, request::kQueryOffset, kOffsetQueryTimeout};
  const auto reply = co_await caller.Call(query, QueryOffsetHeader{options_.group, queue.header()});
  const std::optional<int64_t> stored = OffsetIn(reply);
  std::optional<int64_t> start = stored;
  if (reply.ok() && reply->code() == response::kQueryNotFound) {
    start = 0;
    if (!options_.from_first) {
      start =
          OffsetIn(co_await caller.Call({target->address, request::kMaxOffset}, queue.header()));
    }
  }
  if (!start) co_return nullptr;
  host_.Log("took", "broker", queue.broker, "queue", queue.id, "at", *start);
  co_return std::make_shared<Assignment>(std::move(queue), *start, stored);
}

sim::Task<> PushConsumer::KeepCommitting() {
  for (sim::Duration wait = kFirstCommit;;
       wait = client_.settings().persist_consumer_offset_interval) {
    co_await host_.Sleep(wait);
    co_await host_.FaultPoint<"client.committing">();
    for (const auto& [queue, assignment] : assignments_) Commit(*assignment);
  }
}

void PushConsumer::Commit(const Assignment& assignment) {
  const auto target = Client::Locate(topic_, assignment.queue.broker);
  if (!target || !assignment.committable()) return;
  client_.caller().Tell(
      target->address, request::kUpdateOffset,
      UpdateOffsetHeader{options_.group, assignment.queue.header(), *assignment.committable()});
}

}  // namespace hotfire::broker
