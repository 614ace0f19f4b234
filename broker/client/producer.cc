#include "hotfire/broker/client/producer.h"

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

bool MeansAppended(int32_t code) {
  return code == response::kSuccess || code == response::kFlushDiskTimeout ||
         code == response::kSlaveNotAvailable || code == response::kFlushSlaveTimeout;
}

bool IsWorthRetrying(int32_t code, const VersionTraits& version) {
  return code == response::kSystemError || code == response::kServiceNotAvailable ||
         code == response::kNoPermission || code == response::kNoTopic ||
         (code == response::kBusy && version.retries_busy_sends);
}

}  // namespace

Producer::Producer(Client& client, std::string group)
    : client_(client), group_(std::move(group)), turn_(client.host().random().Next() >> 32) {
  client_.identity().producer_groups.push_back(group_);
}

const QueueName& Producer::NextQueue(const Client::Topic& topic, std::string_view avoided_broker) {
  for (size_t tries = 1;; ++tries) {
    const QueueName& queue = topic.writable[turn_++ % topic.writable.size()];
    if (queue.broker != avoided_broker || tries > topic.writable.size()) return queue;
  }
}

// Fails with kAborted where another attempt would be pointless.
sim::Task<sim::StatusOr<SendResult>> Producer::Attempt(const Client::Topic& topic, QueueName queue,
                                                       Message message, sim::Duration timeout) {
  const ClientSettings& settings = client_.settings();
  if (message.body.empty() || std::cmp_greater(message.body.size(), settings.max_message_size)) {
    co_return absl::AbortedError("the body is empty or over maxMessageSize");
  }
  const std::optional<Client::Target> target = Client::Locate(topic, queue.broker);
  if (!target || !target->is_master) co_return absl::UnavailableError("the route has no master");
  sim::Buffer properties;
  property::Append(properties, {property::kUniqueKey, message.unique_key});
  property::Append(properties, {property::kWait, "true"});
  const SendHeader header{.producer_group = group_,
                          .topic = queue.topic,
                          .queue_id = queue.id,
                          .born_timestamp = sim::ToMillis(client_.host().WallClock()),
                          .properties = properties.view(),
                          .broker_name = queue.broker};
  const Caller::Request request{target->address, request::kSend, timeout};
  const auto reply = co_await client_.caller().Call(request, header, message.body);
  HOTFIRE_CO_TRY(reply.status());
  const auto stored = MeansAppended(reply->code()) ? reply->Parse<SendReply>() : std::nullopt;
  if (!stored) {
    const std::string why(reply->envelope().remark);
    co_return IsWorthRetrying(reply->code(), settings.version) ? absl::UnavailableError(why)
                                                               : absl::AbortedError(why);
  }
  co_return SendResult{reply->code(), std::move(queue.broker), stored->queue_id,
                       stored->queue_offset};
}

sim::Task<sim::StatusOr<SendResult>> Producer::Send(const std::string& topic, Message message) {
  sim::Host& host = client_.host();
  const ClientSettings& settings = client_.settings();
  // All attempts share it, so a timeout leaves room for no other.
  const sim::Instant deadline = host.DeadlineIn(settings.send_msg_timeout);
  const Client::Topic& known = client_.Watch(topic);
  if (known.writable.empty()) co_await client_.RefreshRoute(topic);

  std::optional<sim::StatusOr<SendResult>> result;
  std::string last_broker;
  for (int64_t attempt = 0; attempt <= settings.retry_times_when_send_failed; ++attempt) {
    if (known.writable.empty() || host.Now() >= deadline) break;
    if (attempt > 0) host.Probe<"client.send-retried">();
    const QueueName& queue = NextQueue(known, last_broker);
    last_broker = queue.broker;
    auto latest = co_await Attempt(known, queue, message, deadline - host.Now());
    const bool settled = latest.ok() ? latest->code == response::kSuccess ||
                                           !settings.retry_another_broker_when_not_store_ok
                                     : absl::IsAborted(latest.status());
    if (latest.ok() || !result || !result->ok()) result = std::move(latest);
    if (settled) break;
  }
  if (!result) co_return absl::NotFoundError("no route to a master of this topic");
  co_return *std::move(result);
}

sim::Task<sim::StatusOr<SendResult>> Producer::SendTo(QueueName queue, Message message) {
  const Client::Topic& known = client_.Watch(queue.topic);
  const std::optional<Client::Target> target = Client::Locate(known, queue.broker);
  if (!target || !target->is_master) co_await client_.RefreshRoute(queue.topic);
  co_return co_await Attempt(known, queue, message, client_.settings().send_msg_timeout);
}

}  // namespace hotfire::broker
