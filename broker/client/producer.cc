#include "hotfire/broker/client/producer.h"

#include <algorithm>
#include <stdexcept>

#include "hotfire/broker/client/sender.h"

namespace hotfire::broker {
namespace {

bool IsGroupName(std::string_view name) {
  return !name.empty() && name.size() <= 255 &&
         std::ranges::all_of(name, [](char letter) { return IsTopicName({&letter, 1}); });
}

int32_t OutcomeOf(TransactionResolution resolution) {
  if (resolution == TransactionResolution::kUnknown) return EndTransactionHeader::kUnknown;
  return resolution == TransactionResolution::kCommit ? EndTransactionHeader::kCommit
                                                      : EndTransactionHeader::kRollback;
}

}  // namespace

struct Producer::Parts final : Client::Party {
  Parts(Client& owner, std::string group, TransactionChecker check)
      : client(owner),
        host(owner.host()),
        packer(host, owner.settings()),
        sender(owner, std::move(group)),
        checker(std::move(check)),
        check_threads(host, owner.settings().check_thread_pool_min_size),
        checks(host) {
    client.Add(*this);
    // As in Apache, this route lets it greet brokers, and so be asked, before it has sent anything.
    if (checker) client.Watch(std::string(topic::kAutoCreate));
  }
  ~Parts() override { client.Remove(*this); }

  void Describe(Heartbeat& heartbeat) const override {
    heartbeat.producer_groups.push_back(sender.group());
  }

  bool Handle(const Frame& request, sim::Address broker) override {
    if (request.code() != request::kCheckTransaction || !checker) return false;
    const std::optional<HalfHeader> header = request.Parse<HalfHeader>();
    std::string_view body = request.body();
    std::optional<MessageView> half = header ? UnpackCopy(body, header->broker_name) : std::nullopt;
    if (!half || half->property(property::kProducerGroup) != sender.group()) return false;
    const ClientSettings& settings = client.settings();
    if (checks_held >= settings.check_thread_pool_min_size + settings.check_request_hold_max) {
      host.Probe<"client.check-dropped">();
      host.Log("check-dropped", "id", half->id());
      return true;
    }
    ++checks_held;
    SendReceipt where{.message_id = std::string(half->id()),
                      .broker = half->queue().broker,
                      .queue_offset = header->queue_offset,
                      .log_offset = header->log_offset};
    checks.Spawn(Answer(broker, std::move(where), *std::move(half)));
    return true;
  }

  sim::Task<> Answer(sim::Address broker, SendReceipt where, MessageView half) {
    const sim::Permit thread = co_await check_threads.Acquire();
    TransactionResolution resolution = TransactionResolution::kUnknown;
    try {
      resolution = co_await checker(half);
    } catch (...) {
      host.Probe<"client.checker-threw">();
    }
    --checks_held;
    End(broker, where, resolution, true);
  }

  void End(sim::Address broker, const SendReceipt& half, TransactionResolution resolution,
           bool from_check) {
    client.caller().Tell(broker, request::kEndTransaction,
                         EndTransactionHeader{.producer_group = sender.group(),
                                              .outcome = OutcomeOf(resolution),
                                              .from_check = from_check,
                                              .half = {.queue_offset = half.queue_offset,
                                                       .log_offset = half.log_offset,
                                                       .message_id = half.message_id,
                                                       .transaction_id = half.message_id,
                                                       .broker_name = half.broker}});
  }

  Client& client;
  sim::Host& host;
  Packer packer;
  Sender sender;
  TransactionChecker checker;
  sim::Semaphore check_threads;
  int64_t checks_held = 0;  // Running or waiting.
  sim::TaskGroup checks;
};

void Transaction::End(TransactionResolution resolution) {
  if (end_) std::exchange(end_, nullptr)(resolution);
}

Producer::Producer(Client& client, std::string group, TransactionChecker checker) {
  if (!IsGroupName(group)) {
    throw std::logic_error("group \"" + group + "\" is not 1 to 255 letters, digits and %_-|");
  }
  parts_ = std::make_unique<Parts>(client, std::move(group), std::move(checker));
}

Producer::~Producer() = default;

sim::Task<sim::StatusOr<SendReceipt>> Producer::Send(Message message) {
  return parts_->sender.Send(parts_->packer.Pack(std::move(message)), Sender::Mode::kSync);
}

sim::Task<sim::StatusOr<SendReceipt>> Producer::Send(Message message, Transaction& transaction) {
  transaction.end_ = nullptr;
  Parts& parts = *parts_;
  const std::string name = message.topic;
  auto half = co_await parts.sender.Send(
      parts.packer.Pack(std::move(message), parts.sender.group()), Sender::Mode::kSync);
  if (!half.ok()) co_return half;
  transaction.end_ = [&parts, &topic = parts.client.Watch(name),
                      receipt = *half](TransactionResolution resolution) {
    const std::optional<sim::Address> master = topic.MasterOf(receipt.broker);
    if (master) parts.End(*master, receipt, resolution, false);
  };
  if (half->code != response::kSuccess) {
    parts.host.Probe<"client.half-rolled-back">();
    transaction.Rollback();
  }
  co_return half;
}

sim::Task<sim::StatusOr<SendReceipt>> Producer::Send(std::vector<Message> batch) {
  return parts_->sender.Send(parts_->packer.Pack(std::move(batch)), Sender::Mode::kSync);
}

sim::Task<sim::StatusOr<SendReceipt>> Producer::SendAsync(Message message) {
  return parts_->sender.Send(parts_->packer.Pack(std::move(message)), Sender::Mode::kAsync);
}

sim::Task<sim::StatusOr<SendReceipt>> Producer::SendAsync(std::vector<Message> batch) {
  return parts_->sender.Send(parts_->packer.Pack(std::move(batch)), Sender::Mode::kAsync);
}

sim::Task<sim::Status> Producer::SendOneway(Message message) {
  const auto sent =
      co_await parts_->sender.Send(parts_->packer.Pack(std::move(message)), Sender::Mode::kOneWay);
  co_return sent.status();
}

sim::Task<sim::StatusOr<SendReceipt>> Producer::SendTo(QueueName queue, Message message) {
  if (message.topic.empty()) message.topic = queue.topic;
  if (message.topic != queue.topic) {
    co_return absl::InvalidArgumentError("the message's topic is not the queue's");
  }
  co_return co_await parts_->sender.Send(parts_->packer.Pack(std::move(message)),
                                         Sender::Mode::kSync, std::move(queue));
}

}  // namespace hotfire::broker
