#include "hotfire/broker/client/simple_consumer.h"

#include <algorithm>
#include <deque>

#include "hotfire/broker/client/packing.h"

namespace hotfire::broker {
namespace {

// On top of the wait, as in the Java client.
constexpr sim::Duration kPopTimeout = std::chrono::seconds(10);

// What the views of one reply keep alive.
struct Parcel {
  Frame reply;
  std::string topic;
  std::deque<QueueName> queues;
};

int64_t MillisOf(sim::Duration span) { return std::chrono::ceil<Millis>(span).count(); }

ConsumerOptions Checked(ConsumerOptions options) {
  options.Check();
  options.Require(!options.broadcasting, "a simple consumer cannot broadcast");
  options.Require(options.from != ConsumerOptions::From::kTimestamp,
                  "a simple consumer starts from the first offset or the last");
  options.Require(IsTopicName(PopRetryTopicOf(options.group, options.subscription.topic)),
                  "the group and the topic are over 119 letters together");
  return options;
}

}  // namespace

SimpleConsumer::SimpleConsumer(Client& client, ConsumerOptions options)
    : client_(client),
      options_(Checked(std::move(options))),
      retry_topic_(PopRetryTopicOf(options_.group, options_.subscription.topic)),
      topic_(client.Watch(options_.subscription.topic)),
      turn_(client.host().random().Next() >> 32),
      tasks_(client.host()) {}

template <typename Header>
sim::Task<sim::StatusOr<Frame>> SimpleConsumer::Call(std::string broker, Caller::Request request,
                                                     Header header) {
  if (!topic_.MasterOf(broker)) co_await client_.RefreshRoute(options_.subscription.topic);
  const std::optional<sim::Address> master = topic_.MasterOf(broker);
  if (!master) co_return absl::UnavailableError("no route to the master of " + broker);
  request.to = *master;
  co_return co_await client_.caller().Call(request, header);
}

sim::Task<sim::StatusOr<std::string>> SimpleConsumer::NextBroker() {
  for (const bool refreshed : {false, true}) {
    if (refreshed) co_await client_.RefreshRoute(options_.subscription.topic);
    std::vector<std::string_view> brokers;
    for (const QueueName& queue : topic_.readable) {
      if (queue.id == 0 && topic_.MasterOf(queue.broker)) brokers.push_back(queue.broker);
    }
    if (!brokers.empty()) co_return std::string(brokers[turn_++ % brokers.size()]);
  }
  co_return absl::NotFoundError("no route to a master of " + options_.subscription.topic);
}

sim::Task<sim::StatusOr<std::vector<ReceivedMessage>>> SimpleConsumer::Receive(
    int32_t most, sim::Duration invisible, sim::Duration wait) {
  if (!client_.settings().version.has_timers) {
    co_return absl::UnimplementedError("a simple consumer needs RocketMQ 5");
  }
  if (most < 1 || most > PopHeader::kMostMessages || invisible <= sim::Duration(0)) {
    co_return absl::InvalidArgumentError("it takes 1 to 32 messages, for a time above zero");
  }
  wait = std::clamp<sim::Duration>(wait, sim::Duration(0), Millis(INT32_MAX));
  const sim::StatusOr<std::string> broker = co_await NextBroker();
  HOTFIRE_CO_TRY(broker.status());
  const Subscription& subscription = options_.subscription;
  const bool from_first = options_.from == ConsumerOptions::From::kFirst;
  const PopHeader header{.group = options_.group,
                         .queue = {subscription.topic, PopHeader::kAnyQueue, *broker},
                         .max_messages = most,
                         .invisible_time = MillisOf(invisible),
                         .poll_time = MillisOf(wait),
                         .init_mode = from_first ? PopHeader::kFromFirst : PopHeader::kFromLast,
                         .expression_type = NameOf(subscription.type),
                         .expression = subscription.expression,
                         .orderly = options_.orderly};
  auto reply = co_await Call(*broker, {{}, request::kPop, wait + kPopTimeout, false}, header);
  if (reply.ok() && reply->code() == response::kPollingTimeout) {
    co_return std::vector<ReceivedMessage>();
  }
  HOTFIRE_CO_TRY(StatusOf(reply));
  co_return Accept(*std::move(reply), *broker);
}

// What cannot be read gets no ack, and so comes again.
std::vector<ReceivedMessage> SimpleConsumer::Accept(Frame reply, const std::string& broker) {
  const Subscription& subscription = options_.subscription;
  const auto parcel = std::make_shared<Parcel>(Parcel{std::move(reply), subscription.topic});
  const PopReply header = parcel->reply.Parse<PopReply>().value_or(PopReply{});
  std::vector<std::string_view> tags;
  if (subscription.type == FilterType::kTag) tags = SplitTags(subscription.expression);
  std::vector<ReceivedMessage> messages;
  std::string_view records = parcel->reply.body();
  while (std::optional<Record> record = TakeRecord(records)) {
    std::optional<Receipt> receipt = ReceiptOf(*record, header, broker);
    if (!receipt) continue;
    const std::string key = OrderCountKey(record->queue_id, record->queue_offset);
    if (const auto repeats = ParseInteger(FindInfo(header.order_counts, false, key))) {
      record->reconsume_times = static_cast<int32_t>(*repeats);
    }
    record->topic = parcel->topic;
    parcel->queues.push_back(
        {receipt->retried ? retry_topic_ : subscription.topic, broker, record->queue_id});
    const std::string_view tag = property::Find(record->properties, property::kTags);
    if (!tags.empty() && std::ranges::count(tags, tag) == 0) {
      client_.host().Probe<"client.tag-mismatch">();  // The broker compares only hashes.
      tasks_.Spawn(Discard(*std::move(receipt)));
    } else if (record->reconsume_times > options_.max_retries.value_or(kDefaultRetries)) {
      tasks_.Spawn(DeadLetter(*std::move(receipt), record->log_offset));
    } else if (auto message = Unpack(parcel, parcel->queues.back(), *record)) {
      messages.push_back({*std::move(message), *std::move(receipt)});
    } else {
      client_.host().Probe<"client.unreadable-record">();
    }
  }
  return messages;
}

AckHeader SimpleConsumer::HeaderOf(const Receipt& receipt, std::string_view text) const {
  const std::string& topic = receipt.retried ? retry_topic_ : options_.subscription.topic;
  return {options_.group, {topic, receipt.queue_id, receipt.broker}, text, receipt.offset};
}

sim::Task<sim::Status> SimpleConsumer::Acknowledge(ReceivedMessage message) {
  return Ack(std::move(message.receipt));
}

sim::Task<sim::Status> SimpleConsumer::Ack(Receipt receipt) {
  co_await client_.host().FaultPoint<"client.pop-acknowledging">();
  const std::string text = receipt.ToString();
  co_return StatusOf(
      co_await Call(receipt.broker, {.code = request::kAck}, HeaderOf(receipt, text)));
}

sim::Task<sim::Status> SimpleConsumer::ChangeInvisibleTime(ReceivedMessage& message,
                                                           sim::Duration invisible) {
  Receipt receipt = message.receipt;
  const std::string text = receipt.ToString();
  const ChangeInvisibleTimeHeader header{HeaderOf(receipt, text), MillisOf(invisible)};
  const auto reply = co_await Call(receipt.broker, {.code = request::kChangeInvisibleTime}, header);
  HOTFIRE_CO_TRY(StatusOf(reply));
  const std::optional<Lease> lease = reply->Parse<Lease>();
  if (!lease) co_return absl::DataLossError("the broker's reply is malformed");
  receipt.start_offset = receipt.offset;  // It now has a checkpoint of its own.
  receipt.lease = *lease;
  message.receipt = std::move(receipt);
  co_return absl::OkStatus();
}

sim::Task<> SimpleConsumer::Discard(Receipt receipt) {
  (co_await Ack(std::move(receipt))).IgnoreError();  // It would come again, and end here again.
}

sim::Task<> SimpleConsumer::DeadLetter(Receipt receipt, int64_t log_offset) {
  client_.host().Probe<"client.retries-used-up">();
  const SendBackHeader header{.log_offset = log_offset,
                              .group = options_.group,
                              .delay_level = -1,
                              .max_reconsume_times = 0,
                              .broker_name = receipt.broker};
  const auto reply = co_await Call(receipt.broker, {.code = request::kSendBack}, header);
  if (Succeeded(reply)) co_await Discard(receipt);
}

}  // namespace hotfire::broker
