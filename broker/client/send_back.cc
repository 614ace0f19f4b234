#include "hotfire/broker/client/send_back.h"

#include <algorithm>
#include <array>

namespace hotfire::broker {
namespace {

constexpr sim::Duration kReturnTimeout = std::chrono::seconds(5);

// They describe the message's last journey, and would divert or mislabel its copy.
constexpr std::array kStaleProperties = {property::kTransactional,
                                         property::kDelayLevel,
                                         property::kTimerDelaySeconds,
                                         property::kTimerDelayMillis,
                                         property::kTimerDeliverAt,
                                         property::kTimerDue,
                                         property::kRealTopic,
                                         property::kRealQueue,
                                         property::kRetryTopic,
                                         property::kCluster,
                                         property::kWait};

sim::Buffer PropertiesOfCopy(const MessageView& message) {
  sim::Buffer out;
  for (std::string_view rest = message.record().properties; !rest.empty();) {
    const property::Pair pair = property::Take(rest);
    if (std::ranges::count(kStaleProperties, pair.name) == 0) property::Append(out, pair);
  }
  if (message.property(property::kOriginId).empty()) {
    property::Append(out, {property::kOriginId, message.id()});
  }
  property::Append(out, {property::kRetryTopic, message.topic()});
  const int64_t level = int64_t{SendBack::kFirstRetryLevel} + message.record().reconsume_times;
  property::Append(out, {property::kDelayLevel, std::to_string(level)});
  return out;
}

}  // namespace

SendBack::SendBack(Client& client, const ConsumerOptions& options)
    : client_(client),
      options_(options),
      packer_(client.host(), client.settings()),
      sender_(client, "CLIENT_INNER_PRODUCER") {}

sim::Task<bool> SendBack::Return(const MessageView& message, int32_t delay_level) {
  const QueueName& queue = message.queue();
  if (const auto master = client_.Watch(queue.topic).MasterOf(queue.broker)) {
    const SendBackHeader header{.log_offset = message.record().log_offset,
                                .group = options_.group,
                                .delay_level = delay_level,
                                .origin_id = message.id(),
                                .origin_topic = message.topic(),
                                .max_reconsume_times = options_.max_retries,
                                .broker_name = queue.broker};
    const Caller::Request request{*master, request::kSendBack, kReturnTimeout};
    if (Succeeded(co_await client_.caller().Call(request, header))) co_return true;
  }
  client_.host().Probe<"client.send-back-failed">();
  co_return co_await Resend(message);
}

sim::Task<bool> SendBack::Resend(const MessageView& message) {
  Outgoing copy{.topic = std::string(topic::kRetryPrefix) + options_.group,
                .id = std::string(message.id()),
                .body = std::string(message.body()),
                .properties = PropertiesOfCopy(message),
                .flag = message.record().flag,
                .reconsume_times = message.record().reconsume_times + 1,
                .max_reconsume_times = options_.max_retries};
  packer_.Compress(copy);
  const auto sent = co_await sender_.Send(std::move(copy), Sender::Mode::kSync);
  if (!sent.ok()) {
    client_.host().Log("not-sent-back", "id", message.id(), "why", sim::MessageOf(sent.status()));
  }
  co_return sent.ok();
}

}  // namespace hotfire::broker
