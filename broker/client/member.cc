#include "hotfire/broker/client/member.h"

#include <algorithm>

#include "hotfire/broker/client/allocation.h"
#include "hotfire/broker/client/push_consumer.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration kRebalanceSpacing = 1s;
constexpr sim::Duration kFirstCommit = 10s;
constexpr sim::Duration kResetPause = 10s;

ConsumerOptions Checked(ConsumerOptions options, Member::Kind kind) {
  options.Check();
  if (kind == Member::Kind::kPull) options.orderly = false;
  return options;
}

Heartbeat::Consumer IdentityOf(const ConsumerOptions& options, Member::Kind kind,
                               sim::WallTime now) {
  Heartbeat::Consumer identity{.group = options.group,
                               .from_first = options.from == ConsumerOptions::From::kFirst,
                               .subscriptions = {options.subscription},
                               .broadcasting = options.broadcasting,
                               .pulls = kind == Member::Kind::kPull};
  const std::string retries = std::string(topic::kRetryPrefix) + options.group;
  if (!identity.pulls && !identity.broadcasting && options.subscription.topic != retries) {
    identity.subscriptions.push_back({.topic = retries});
  }
  for (Subscription& each : identity.subscriptions) each.version = sim::ToMillis(now);
  return identity;
}

}  // namespace

Member::Member(Client& client, ConsumerOptions options, Kind kind, MessageSink sink)
    : client_(client),
      host_(client.host()),
      options_(Checked(std::move(options), kind)),
      needs_locks_(options_.orderly && !options_.broadcasting),
      identity_(IdentityOf(options_, kind, host_.WallClock())),
      rebalance_wanted_(host_),
      offsets_(client, options_),
      locks_(client, options_.group),
      puller_(client, identity_, options_.orderly, std::move(sink)),
      tasks_(host_) {
  for (const Subscription& subscription : identity_.subscriptions) client.Watch(subscription.topic);
  client.Add(*this);
}

Member::~Member() { client_.Remove(*this); }

void Member::Start() {
  rebalance_wanted_.Set();
  tasks_.Spawn(KeepRebalancing());
  tasks_.Spawn(KeepCommitting());
  if (needs_locks_) tasks_.Spawn(KeepLocks());
}

sim::Task<> Member::Stop() {
  tasks_.Cancel();
  for (const AssignmentPtr& assignment : Assignments()) {
    assignment->Drop();
    Release(assignment);
  }
  co_await offsets_.Save();
  // Its replies also show that the one-way requests before it have left.
  co_await client_.Unregister(*this);
}

std::vector<AssignmentPtr> Member::Assignments() const {
  std::vector<AssignmentPtr> all;
  for (const auto& [queue, assignment] : assignments_) all.push_back(assignment);
  return all;
}

bool Member::Handle(const Frame& request, sim::Address /*broker*/) {
  // As in Apache, a change in any group has every consumer of the client look again.
  if (request.code() == request::kConsumersChanged) rebalance_wanted_.Set();
  if (request.code() != request::kResetClientOffsets || identity_.pulls) return false;
  const std::optional<ResetOffsetsHeader> header = request.Parse<ResetOffsetsHeader>();
  if (!header || header->group != options_.group) return false;
  std::string body(request.body());
  for (const auto& [queue, offset] :
       DecodeQueueOffsets(JsonReader(body)).value_or(QueueOffsets())) {
    const auto held = assignments_.find(queue);
    if (held == assignments_.end() || offset < 0) continue;
    host_.Probe<"client.offset-reset">();
    Move(held->second, offset, kResetPause);
  }
  return false;
}

sim::Task<> Member::KeepRebalancing() {
  const bool spaced = client_.settings().version.spaces_rebalances;
  while (true) {
    const sim::Instant latest = host_.DeadlineIn(PushConsumer::kRebalanceInterval);
    if (spaced) co_await host_.Sleep(kRebalanceSpacing);
    co_await rebalance_wanted_.Wait(latest);
    rebalance_wanted_.Reset();
    for (Subscription& subscription : identity_.subscriptions) {
      if (!co_await Rebalance(subscription) && spaced) rebalance_wanted_.Set();
    }
  }
}

sim::Task<std::optional<std::vector<QueueName>>> Member::FindShare(const std::string& topic) {
  const Client::Topic& known = client_.Watch(topic);
  if (known.readable.empty()) co_await client_.RefreshRoute(topic);
  // A topic with a route but no readable queue leaves nothing to hold.
  if (known.readable.empty() || options_.broadcasting) co_return known.readable;
  // Each broker has a list of its own, and they need not agree.
  const auto target = known.Locate(host_.random().Pick(known.readable).broker);
  if (!target) co_return std::nullopt;
  auto reply = co_await client_.caller().Call({target->address, request::kConsumerList},
                                              GroupHeader{options_.group});
  auto members = Succeeded(reply) ? DecodeConsumerList(reply->ReadBody()) : std::nullopt;
  if (!members) co_return std::nullopt;
  std::ranges::sort(*members);
  co_return ShareOf(client_.settings().allocate_message_queue_strategy, known.readable, *members,
                    client_.id());
}

sim::Task<bool> Member::Rebalance(Subscription& subscription) {
  const auto share = co_await FindShare(subscription.topic);
  if (!share) co_return true;
  co_await host_.FaultPoint<"client.rebalancing">();
  bool changed = false;
  for (const AssignmentPtr& held : Assignments()) {
    if (held->queue->topic != subscription.topic || held->dropped()) continue;
    if (std::ranges::binary_search(*share, *held->queue)) continue;
    GiveUp(held);
    changed = true;
  }
  bool complete = true;
  for (const QueueName& queue : *share) {
    if (assignments_.contains(queue)) continue;
    const bool taken = co_await Take(queue);
    changed |= taken;
    complete &= taken;
  }
  if (changed) host_.Log("rebalanced", "topic", subscription.topic, "share", share->size());
  if (changed && !identity_.pulls) {
    subscription.version = sim::ToMillis(host_.WallClock());
    co_await client_.SendHeartbeats();
  }
  co_return complete;
}

sim::Task<bool> Member::Take(QueueName queue) {
  const auto assignment = std::make_shared<Assignment>(host_, queue);
  // The lock comes first, so that the offset is the last owner's final one.
  if (needs_locks_ && !co_await locks_.Lock(std::vector(1, assignment))) co_return false;
  if (const sim::Status status = co_await offsets_.Position(*assignment); !status.ok()) {
    host_.Probe<"client.offset-unknown">();
    host_.Log("not-taken", "topic", queue.topic, "broker", queue.broker, "queue", queue.id, "why",
              sim::MessageOf(status));
    if (needs_locks_) locks_.Unlock(*assignment);
    co_return false;
  }
  host_.Log("took", "topic", queue.topic, "broker", queue.broker, "queue", queue.id, "at",
            assignment->next_offset);
  assignments_.emplace(std::move(queue), assignment);
  tasks_.Spawn(Pull(assignment));
  co_return true;
}

sim::Task<> Member::Pull(AssignmentPtr assignment) {
  const std::optional<int64_t> offset = co_await puller_.Pull(assignment);
  if (!offset) co_return;
  host_.Probe<"client.offset-moved">();
  Move(assignment, *offset, identity_.pulls ? 0s : client_.settings().version.offset_moved_delay);
}

void Member::Move(const AssignmentPtr& assignment, int64_t offset, sim::Duration delay) {
  const QueueName& queue = *assignment->queue;
  host_.Log("offset-moved", "topic", queue.topic, "broker", queue.broker, "queue", queue.id, "from",
            assignment->next_offset, "to", offset);
  if (!assignment->dropped()) tasks_.Spawn(ReleaseLater(assignment, delay));
  assignment->Drop();
  assignment->MoveTo(offset);
}

void Member::GiveUp(const AssignmentPtr& assignment) {
  assignment->Drop();
  if (!assignment->in_listener) return Release(assignment);
  host_.Probe<"client.release-awaits-listener">();
  offsets_.Commit(*assignment);
  tasks_.Spawn(ReleaseLater(assignment, 0s));
}

sim::Task<> Member::ReleaseLater(AssignmentPtr assignment, sim::Duration delay) {
  co_await host_.Sleep(delay);
  while (assignment->in_listener) co_await assignment->changed.Wait();
  Release(assignment);
  // Under 4.9 a push consumer leaves the queue idle until its next periodic rebalance.
  if (client_.settings().version.spaces_rebalances || identity_.pulls) rebalance_wanted_.Set();
}

void Member::Release(const AssignmentPtr& assignment) {
  offsets_.Commit(*assignment);
  if (needs_locks_) locks_.Unlock(*assignment);
  assignments_.erase(*assignment->queue);
}

sim::Task<> Member::KeepCommitting() {
  const ClientSettings& settings = client_.settings();
  const sim::Duration interval = identity_.pulls ? settings.auto_commit_interval_millis
                                                 : settings.persist_consumer_offset_interval;
  for (sim::Duration wait = kFirstCommit;; wait = interval) {
    co_await host_.Sleep(wait);
    co_await host_.FaultPoint<"client.committing">();
    for (const auto& [queue, assignment] : assignments_) {
      if (!assignment->dropped()) offsets_.Commit(*assignment);
    }
    co_await offsets_.Save();
  }
}

sim::Task<> Member::KeepLocks() {
  for (sim::Instant next = host_.DeadlineIn(HeldLocks::kRenewalInterval);;) {
    co_await host_.SleepUntil(next);
    next = host_.DeadlineIn(HeldLocks::kRenewalInterval);
    co_await locks_.Lock(Assignments());
  }
}

}  // namespace hotfire::broker
