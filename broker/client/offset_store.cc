#include "hotfire/broker/client/offset_store.h"

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {
namespace {

constexpr sim::Duration kQueryTimeout = std::chrono::seconds(5);

sim::Status NoneStored() { return absl::NotFoundError("no offset is stored"); }

}  // namespace

sim::StatusOr<int64_t> OffsetIn(const sim::StatusOr<Frame>& reply) {
  if (!Succeeded(reply)) return StatusOf(reply);
  const std::optional<OffsetReply> header = reply->Parse<OffsetReply>();
  if (!header || header->offset < 0) return absl::DataLossError("the reply names no offset");
  return header->offset;
}

OffsetStore::OffsetStore(Client& client, const ConsumerOptions& options)
    : client_(client),
      options_(options),
      path_("offsets/" + options.group + "/" + options.subscription.topic + ".json") {}

sim::Task<sim::Status> OffsetStore::Position(Assignment& assignment) {
  const QueueName& queue = *assignment.queue;
  const std::optional<Client::Target> target = client_.Watch(queue.topic).Locate(queue.broker);
  if (!target) co_return absl::UnavailableError("the route has no such broker");
  auto read = options_.broadcasting ? ReadFromFile(queue) : ReadFromBroker(queue, target->address);
  sim::StatusOr<int64_t> start = co_await read;
  const bool stored = start.ok();
  if (absl::IsNotFound(start.status())) start = co_await FindFirstPosition(queue, target->address);
  if (start.ok()) assignment.StartAt(*start, stored);
  co_return start.status();
}

sim::Task<sim::StatusOr<int64_t>> OffsetStore::ReadFromFile(const QueueName& queue) {
  if (!local_) {
    sim::StatusOr<std::string> text = co_await sim::ReadFile(client_.host().disk(), path_);
    if (!text.ok() && !absl::IsNotFound(text.status())) co_return text.status();
    local_ = text.ok() ? DecodeQueueOffsets(JsonReader(*text)) : QueueOffsets();
    if (!local_) co_return absl::DataLossError(path_ + " is malformed: mend or remove it");
    saved_ = *local_;
  }
  const auto found = local_->find(queue);
  if (found == local_->end()) co_return NoneStored();
  co_return found->second;
}

sim::Task<sim::StatusOr<int64_t>> OffsetStore::ReadFromBroker(const QueueName& queue,
                                                              sim::Address broker) {
  const auto reply =
      co_await client_.caller().Call({broker, request::kQueryOffset, kQueryTimeout},
                                     QueryOffsetHeader{options_.group, queue.header()});
  if (reply.ok() && reply->code() == response::kQueryNotFound) co_return NoneStored();
  co_return OffsetIn(reply);
}

sim::Task<sim::StatusOr<int64_t>> OffsetStore::FindFirstPosition(const QueueName& queue,
                                                                 sim::Address broker) {
  using From = ConsumerOptions::From;
  From from = options_.from;
  if (queue.topic != options_.subscription.topic) {  // The retry topic.
    from = from == From::kTimestamp ? From::kLast : From::kFirst;
  }
  if (from == From::kFirst) co_return 0;
  Caller& caller = client_.caller();
  if (from == From::kLast) {
    co_return OffsetIn(co_await caller.Call({broker, request::kMaxOffset}, queue.header()));
  }
  const SearchByTimeHeader search{queue.header(), sim::ToMillis(options_.timestamp)};
  co_return OffsetIn(co_await caller.Call({broker, request::kSearchByTime}, search));
}

void OffsetStore::Commit(const Assignment& assignment) {
  const QueueName& queue = *assignment.queue;
  const std::optional<int64_t> offset = assignment.committable();
  if (!offset) return;
  if (options_.broadcasting) {
    (*local_)[queue] = *offset;
  } else if (const auto target = client_.Watch(queue.topic).Locate(queue.broker)) {
    client_.caller().Tell(target->address, request::kUpdateOffset,
                          UpdateOffsetHeader{options_.group, queue.header(), *offset});
  }
}

sim::Task<> OffsetStore::Save() {
  if (!local_ || *local_ == saved_) co_return;
  QueueOffsets saving = *local_;
  const sim::Status status = co_await sim::ReplaceFile(
      client_.host().disk(), path_, std::string(EncodeQueueOffsets(saving).view()));
  if (status.ok()) {
    saved_ = std::move(saving);
  } else {
    client_.host().Log("offsets-not-saved", "why", sim::MessageOf(status));
  }
}

}  // namespace hotfire::broker
