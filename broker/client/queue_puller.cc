#include "hotfire/broker/client/queue_puller.h"

#include <algorithm>

#include "hotfire/broker/client/packing.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr Millis kHold = 15s;
constexpr sim::Duration kPullTimeout = 30s;
// A slave that lacks the offset says to ask again. Apache's client does so at once, without end.
constexpr sim::Duration kRebuffPause = 500ms;

// What the views of one reply keep alive.
struct Parcel {
  Frame reply;
  std::shared_ptr<const QueueName> queue;
};

}  // namespace

QueuePuller::QueuePuller(Client& client, const Heartbeat::Consumer& consumer, bool orderly,
                         MessageSink sink)
    : client_(client),
      host_(client.host()),
      consumer_(consumer),
      orderly_(orderly),
      sink_(std::move(sink)) {
  const Subscription& subscription = consumer.subscriptions.front();
  if (subscription.type == FilterType::kTag) tags_ = SplitTags(subscription.expression);
}

const Subscription& QueuePuller::SubscriptionOf(const Assignment& assignment) const {
  return *std::ranges::find(consumer_.subscriptions, assignment.queue->topic, &Subscription::topic);
}

sim::Task<std::optional<int64_t>> QueuePuller::Pull(AssignmentPtr assignment) {
  const ClientSettings& settings = client_.settings();
  const QueueName& queue = *assignment->queue;
  const Client::Topic& topic = client_.Watch(queue.topic);
  co_await host_.Sleep(settings.version.first_pull_delay);
  while (!assignment->dropped()) {
    if (assignment->lock_refused || assignment->IsFull(settings, orderly_)) {
      if (!assignment->lock_refused) host_.Probe<"client.flow-controlled">();
      co_await assignment->changed.Wait();
      continue;
    }
    if (const auto target = topic.Locate(queue.broker, assignment->source)) {
      if (!target->is_master) host_.Probe<"client.pulled-from-slave">();
      auto reply = co_await Request(*assignment, *target);
      if (assignment->dropped()) break;
      const auto header = reply.ok() ? reply->Parse<PullReply>() : std::nullopt;
      if (header && reply->code() == response::kOffsetMoved) co_return header->next_offset;
      const bool is_rebuffed = header && reply->code() == response::kPullAgain &&
                               header->next_offset == assignment->next_offset;
      if (header && Accept(assignment, *std::move(reply), *header)) {
        if (is_rebuffed) co_await host_.Sleep(kRebuffPause);
        continue;
      }
    } else {
      co_await client_.RefreshRoute(queue.topic);
    }
    co_await host_.Sleep(settings.pull_time_delay_mills_when_exception);
  }
  co_return std::nullopt;
}

// As in Apache, a lite pull states its own filter, and commits nothing.
sim::Task<sim::StatusOr<Frame>> QueuePuller::Request(const Assignment& assignment,
                                                     Client::Target target) {
  const Subscription& subscription = SubscriptionOf(assignment);
  const bool lite = consumer_.pulls;
  const int64_t commit = lite || consumer_.broadcasting ? 0 : assignment.committable().value_or(0);
  const PullHeader header{.group = consumer_.group,
                          .queue = assignment.queue->header(),
                          .commit_offset = commit,
                          .queue_offset = assignment.next_offset,
                          .max_messages = static_cast<int32_t>(client_.settings().pull_batch_size),
                          .sys_flag = PullHeader::kSuspends |
                                      (commit > 0 && target.is_master ? PullHeader::kCommits : 0) |
                                      (lite ? PullHeader::kHasSubscription : 0),
                          .suspend_millis = kHold.count(),
                          .subscription_version = subscription.version,
                          .expression_type = NameOf(subscription.type),
                          .subscription = lite ? std::string_view(subscription.expression) : ""};
  return client_.caller().Call({target.address, request::kPull, kPullTimeout, false}, header);
}

bool QueuePuller::Accept(const AssignmentPtr& assignment, Frame reply, const PullReply& header) {
  const int32_t code = reply.code();
  const bool found = code == response::kSuccess && header.next_offset > assignment->next_offset;
  if (!found && code != response::kPullNotFound && code != response::kPullAgain) return false;
  if (found) Deliver(assignment, std::move(reply), header.next_offset);
  assignment->source = header.suggested_broker;
  assignment->next_offset = header.next_offset;
  if (!found) assignment->SkipToNextOffset();
  return true;
}

// As in Apache, a record that cannot be read takes the rest of its batch with it.
void QueuePuller::Deliver(const AssignmentPtr& assignment, Frame reply, int64_t end) {
  const auto parcel = std::allocate_shared<Parcel>(sim::PoolAllocator<Parcel>(),
                                                   Parcel{std::move(reply), assignment->queue});
  // The broker compares only the hashes of tags.
  const bool checks_tags =
      !tags_.empty() && &SubscriptionOf(*assignment) == &consumer_.subscriptions.front();
  int64_t least = assignment->next_offset;
  for (std::string_view records = parcel->reply.body(); !records.empty();) {
    const std::optional<Record> record = TakeRecord(records);
    const auto message = record ? Unpack(parcel, *parcel->queue, *record) : std::nullopt;
    if (!message || message->queue_offset() < least || message->queue_offset() >= end) {
      host_.Probe<"client.unreadable-record">();
      host_.Log("unreadable-record", "topic", parcel->queue->topic, "queue", parcel->queue->id,
                "from", least, "to", end);
      if (message) continue;  // Only its offset is wrong.
      return;
    }
    least = message->queue_offset() + 1;
    if (checks_tags && std::ranges::count(tags_, message->tag()) == 0) {
      host_.Probe<"client.tag-mismatch">();
    } else if (assignment->Find(message->queue_offset()) == nullptr) {
      assignment->Begin(*message);
      sink_(assignment, *message);
    }
  }
}

}  // namespace hotfire::broker
