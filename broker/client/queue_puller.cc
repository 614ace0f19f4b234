#include "hotfire/broker/client/queue_puller.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr Millis kHold = 15s;
constexpr sim::Duration kPullTimeout = 30s;
constexpr sim::Duration kFlowControlPause = 50ms;

}  // namespace

QueuePuller::QueuePuller(Client& client, size_t consumer_index, Listener listener,
                         std::function<void(const Assignment&)> on_moved)
    : client_(client),
      host_(client.host()),
      consumer_index_(consumer_index),
      listener_(std::move(listener)),
      on_moved_(std::move(on_moved)),
      threads_(host_, client.settings().consume_thread_min),
      tasks_(host_) {}

sim::Task<> QueuePuller::KeepPulling(AssignmentPtr assignment) {
  const ClientSettings& settings = client_.settings();
  const QueueName& queue = assignment->queue;
  const Client::Topic& topic = client_.Watch(queue.topic);
  co_await host_.Sleep(settings.version.first_pull_delay);
  while (!assignment->dropped) {
    if (assignment->IsFull(settings)) {
      host_.Probe<"client.flow-controlled">();
      co_await host_.Sleep(kFlowControlPause);
      continue;
    }
    if (const std::optional<Client::Target> target = Client::Locate(topic, queue.broker)) {
      auto reply = co_await Request(*assignment, *target);
      if (assignment->dropped) break;
      if (reply.ok() && Accept(assignment, *std::move(reply))) continue;
    } else {
      co_await client_.RefreshRoute(queue.topic);
    }
    co_await host_.Sleep(settings.pull_time_delay_mills_when_exception);
  }
}

sim::Task<sim::StatusOr<Frame>> QueuePuller::Request(const Assignment& assignment,
                                                     Client::Target target) {
  const Heartbeat::Consumer& consumer = client_.identity().consumers[consumer_index_];
  const int64_t commit = assignment.committable().value_or(0);
  const bool commits = commit > 0 && target.is_master;
  const PullHeader header{.group = consumer.group,
                          .queue = assignment.queue.header(),
                          .commit_offset = commit,
                          .queue_offset = assignment.next_offset,
                          .max_messages = static_cast<int32_t>(client_.settings().pull_batch_size),
                          .sys_flag = PullHeader::kSuspends | (commits ? PullHeader::kCommits : 0),
                          .suspend_millis = kHold.count(),
                          .subscription_version = consumer.subscriptions.front().version,
                          .expression_type = "TAG"};
  return client_.caller().Call({target.address, request::kPull, kPullTimeout, false}, header);
}

bool QueuePuller::Accept(const AssignmentPtr& assignment, Frame reply) {
  const std::optional<PullReply> header = reply.Parse<PullReply>();
  if (!header) return false;
  switch (reply.code()) {
    case response::kSuccess:
      return Deliver(assignment,
                     std::allocate_shared<Frame>(sim::PoolAllocator<Frame>(), std::move(reply)),
                     header->next_offset);
    case response::kPullNotFound:
    case response::kPullAgain:
      assignment->next_offset = header->next_offset;
      assignment->SkipToNextOffset();
      return true;
    case response::kOffsetMoved:
      assignment->MoveTo(header->next_offset);
      on_moved_(*assignment);
      return true;
    default:
      return false;
  }
}

// As in Apache, a record that cannot be read takes the rest of its batch with it.
bool QueuePuller::Deliver(const AssignmentPtr& assignment, const FramePtr& reply, int64_t end) {
  std::string_view records = reply->body();
  int64_t least = assignment->next_offset;
  if (end <= least) return false;
  while (!records.empty()) {
    const std::optional<Record> message = TakeRecord(records);
    if (!message || message->queue_offset < least || message->queue_offset >= end) {
      host_.Probe<"client.unreadable-record">();
      break;
    }
    least = message->queue_offset + 1;
    assignment->Begin(message->queue_offset, message->body.size());
    tasks_.Spawn(Consume(assignment, reply, *message));
  }
  assignment->next_offset = end;
  return true;
}

sim::Task<> QueuePuller::Consume(AssignmentPtr assignment, FramePtr /*bytes*/, Record message) {
  const sim::Permit thread = co_await threads_.Acquire();
  co_await host_.FaultPoint<"client.consuming">();
  if (assignment->dropped) co_return;
  co_await listener_(assignment->queue, message);
  if (!assignment->dropped) assignment->Finish(message.queue_offset);
}

}  // namespace hotfire::broker
