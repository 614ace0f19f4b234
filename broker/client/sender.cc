#include "hotfire/broker/client/sender.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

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

// An offset id ends in the log offset. A batch's reply joins its ids with commas.
std::optional<int64_t> LogOffsetIn(std::string_view ids) {
  constexpr size_t kDigits = 16;
  const std::string_view id = ids.substr(0, ids.find(','));
  if (id.size() < kDigits) return std::nullopt;
  int64_t offset = 0;
  const char* end = id.data() + id.size();
  const auto [stop, error] = std::from_chars(end - kDigits, end, offset, 16);
  return stop == end && error == std::errc() ? std::optional(offset) : std::nullopt;
}

sim::Status CheckType(const Outgoing& message, const Client::Topic& topic) {
  const MessageType taken = topic.type.value_or(MessageType::kUnspecified);
  if (!message.type || taken == MessageType::kUnspecified || taken == message.type) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(fmt::format("topic {} takes {} messages, and this one is {}",
                                                message.topic, NameOf(taken),
                                                NameOf(*message.type)));
}

const QueueName& QueueOfKey(const Client::Topic& topic, std::string_view key) {
  return topic.writable[std::abs(JavaHash(key) % std::ssize(topic.writable))];
}

}  // namespace

Sender::Sender(Client& client, std::string group)
    : client_(client), group_(std::move(group)), turn_(client.host().random().Next() >> 32) {}

int64_t Sender::RetriesOf(Mode mode, bool fixed_queue) const {
  const ClientSettings& settings = client_.settings();
  if (mode == Mode::kAsync) return settings.retry_times_when_send_async_failed;
  return mode == Mode::kSync && !fixed_queue ? settings.retry_times_when_send_failed : 0;
}

const QueueName& Sender::NextQueue(const Client::Topic& topic, std::string_view avoided_broker) {
  for (size_t tries = 1;; ++tries) {
    const QueueName& queue = topic.writable[turn_++ % topic.writable.size()];
    if (queue.broker != avoided_broker || tries > topic.writable.size()) return queue;
  }
}

sim::Task<sim::StatusOr<SendReceipt>> Sender::Send(sim::StatusOr<Outgoing> message, Mode mode,
                                                   std::optional<QueueName> queue) {
  if (!message.ok()) co_return message.status();
  sim::Host& host = client_.host();
  // All attempts share it, so a timeout leaves room for no other.
  sim::Instant deadline = host.DeadlineIn(client_.settings().send_msg_timeout);
  const Client::Topic& topic = client_.Watch(message->topic);
  if (queue ? !topic.MasterOf(queue->broker) : topic.writable.empty()) {
    co_await client_.FindSendRoute(message->topic);
  }
  if (message->type && !topic.type_asked && !topic.writable.empty()) {
    const sim::Duration left = deadline - host.Now();
    co_await client_.LearnType(message->topic);
    deadline = host.DeadlineIn(left);  // Java asks no such thing, so it is not charged.
  }
  HOTFIRE_CO_TRY(CheckType(*message, topic));
  if (!queue && !message->key.empty() && !topic.writable.empty()) {
    queue = QueueOfKey(topic, message->key);
  }

  const bool fixed = queue.has_value();
  std::optional<sim::StatusOr<SendReceipt>> result;
  for (int64_t attempt = 0; attempt <= RetriesOf(mode, fixed); ++attempt) {
    if (!fixed && topic.writable.empty()) break;
    if (!fixed) queue = NextQueue(topic, queue ? std::string_view(queue->broker) : "");
    const std::optional<sim::Address> master = topic.MasterOf(queue->broker);
    if (!master) break;
    const sim::Duration left = deadline - host.Now();
    if (left <= sim::Duration(0)) {
      if (!result) result = absl::DeadlineExceededError("finding the route took all the time");
      break;
    }
    if (attempt > 0) host.Probe<"client.send-retried">();
    const int32_t code = message->batch ? request::kSendBatch : request::kSend;
    Outcome latest = co_await Attempt(*message, mode, *queue, {*master, code, left});
    if (latest.receipt.ok() || !result || !result->ok()) result = std::move(latest.receipt);
    if (!latest.worth_retrying) break;
  }
  if (!result) co_return absl::NotFoundError("no route to a master of " + message->topic);
  co_return *std::move(result);
}

sim::Task<Sender::Outcome> Sender::Attempt(const Outgoing& message, Mode mode,
                                           const QueueName& queue, Caller::Request request) {
  const ClientSettings& settings = client_.settings();
  const SendHeader header{
      .producer_group = group_,
      .topic = queue.topic,
      .default_topic_queues = static_cast<int32_t>(settings.default_topic_queue_nums),
      .queue_id = queue.id,
      .sys_flag = message.sys_flag,
      .born_timestamp = sim::ToMillis(client_.host().WallClock()),
      .flag = message.flag,
      .properties = message.properties.view(),
      .reconsume_times = message.reconsume_times,
      .max_reconsume_times = message.max_reconsume_times,
      .batch = message.batch,
      .broker_name = queue.broker};
  SendReceipt receipt{.message_id = message.id, .broker = queue.broker, .queue_id = queue.id};
  if (mode == Mode::kOneWay) {
    client_.caller().Tell(request.to, request.code, header, message.body);
    co_return Outcome{std::move(receipt)};
  }
  const auto reply = co_await client_.caller().Call(request, header, message.body);
  if (!reply.ok()) co_return Outcome{reply.status(), true};
  const bool sync = mode == Mode::kSync;
  if (!MeansAppended(reply->code())) {
    co_return Outcome{StatusOf(reply), sync && IsWorthRetrying(reply->code(), settings.version)};
  }
  const std::optional<SendReply> stored = reply->Parse<SendReply>();
  const std::optional<int64_t> log_offset = stored ? LogOffsetIn(stored->offset_id) : std::nullopt;
  if (!log_offset) co_return Outcome{absl::DataLossError("the broker's reply is malformed")};
  receipt.code = reply->code();
  receipt.queue_id = stored->queue_id;
  receipt.queue_offset = stored->queue_offset;
  receipt.log_offset = *log_offset;
  co_return Outcome{std::move(receipt),
                    sync && !Succeeded(reply) && settings.retry_another_broker_when_not_store_ok};
}

}  // namespace hotfire::broker
