#include "hotfire/broker/client/admin.h"

#include <algorithm>
#include <limits>

#include "hotfire/broker/client/offset_store.h"
#include "hotfire/broker/client/packing.h"

namespace hotfire::broker {
namespace {

constexpr int32_t kMostFound = 64;

sim::Status Unreadable() { return absl::DataLossError("the reply holds an unreadable record"); }

}  // namespace

sim::Task<sim::Status> Admin::CreateTopic(sim::Address broker, std::string topic,
                                          TopicConfig config) {
  const std::string attributes = config.type == MessageType::kUnspecified
                                     ? ""
                                     : "+message.type=" + std::string(NameOf(config.type));
  const CreateTopicHeader header{.topic = topic,
                                 .read_queues = config.read_queues,
                                 .write_queues = config.write_queues,
                                 .permissions = config.permissions,
                                 .attributes = attributes};
  co_return StatusOf(co_await client_.caller().Call({broker, request::kCreateTopic}, header));
}

sim::Task<sim::Status> Admin::DeleteTopic(std::string topic) {
  const sim::StatusOr<Route> route = co_await client_.FetchRoute(topic);
  HOTFIRE_CO_TRY(route.status());
  std::vector<Caller::Request> requests;
  for (const auto& [name, group] : route->brokers) {
    const auto master = group.members.find(kMasterId);
    if (master == group.members.end()) co_return absl::UnavailableError(name + " has no master");
    requests.push_back({master->second, request::kDeleteTopic});
  }
  const size_t masters = requests.size();
  for (const sim::Address nameserver : client_.nameservers()) {
    requests.push_back({nameserver, request::kDeleteRoute});
  }
  // If a master fails the route stays, so that another call can find that master.
  sim::Status status;
  for (size_t at = 0; at < requests.size() && (at != masters || status.ok()); ++at) {
    status.Update(StatusOf(co_await client_.caller().Call(requests[at], TopicHeader{topic})));
  }
  co_return status;
}

sim::Task<sim::Status> Admin::SetGroup(sim::Address broker, GroupConfig config) {
  const sim::Buffer body = EncodeGroupConfig(config);
  co_return StatusOf(
      co_await client_.caller().Call({broker, request::kSetGroup}, NoFields{}, body.view()));
}

sim::Task<sim::Status> Admin::ResetOffsets(sim::Address broker, std::string group,
                                           std::string topic, sim::WallTime to) {
  const ResetOffsetsHeader header{.topic = topic, .group = group, .timestamp = sim::ToMillis(to)};
  const auto reply = co_await client_.caller().Call({broker, request::kResetOffsets}, header);
  if (!reply.ok() || reply->code() != response::kConsumerNotOnline) co_return StatusOf(reply);
  co_return co_await ResetStoredOffsets(broker, std::move(group), std::move(topic), to);
}

sim::Task<sim::Status> Admin::ResetStoredOffsets(sim::Address broker, std::string group,
                                                 std::string topic, sim::WallTime to) {
  const Client::Topic& known = client_.Watch(topic);
  co_await client_.RefreshRoute(topic);
  std::vector<QueueName> queues = known.readable;
  std::erase_if(queues, [&](const auto& queue) { return known.MasterOf(queue.broker) != broker; });
  if (queues.empty()) co_return absl::NotFoundError("the route has no queue on this master");
  for (const QueueName& queue : queues) {
    const sim::StatusOr<int64_t> offset = co_await SearchByTime(broker, queue, to);
    HOTFIRE_CO_TRY(offset.status());
    const UpdateOffsetHeader header{group, queue.header(), *offset};
    const auto reply = co_await client_.caller().Call({broker, request::kUpdateOffset}, header);
    HOTFIRE_CO_TRY(StatusOf(reply));
  }
  co_return absl::OkStatus();
}

sim::Task<sim::StatusOr<std::vector<MessageView>>> Admin::FindByKey(sim::Address broker,
                                                                    std::string topic,
                                                                    std::string key) {
  const QueryByKeyHeader header{
      .topic = topic, .key = key, .most = kMostFound, .end = std::numeric_limits<int64_t>::max()};
  const auto reply = co_await client_.caller().Call({broker, request::kQueryByKey}, header);
  std::vector<MessageView> found;
  if (reply.ok() && reply->code() == response::kQueryNotFound) co_return found;
  HOTFIRE_CO_TRY(StatusOf(reply));
  for (std::string_view records = reply->body(); !records.empty();) {
    std::optional<MessageView> message = UnpackCopy(records, client_.BrokerNameOf(broker));
    if (!message) co_return Unreadable();
    // The index holds only hashes.
    if (message->record().topic == topic &&
        (message->id() == key || std::ranges::count(message->keys(), key) > 0)) {
      found.push_back(*std::move(message));
    }
  }
  co_return found;
}

sim::Task<sim::StatusOr<MessageView>> Admin::ViewById(sim::Address broker, int64_t log_offset) {
  const auto reply =
      co_await client_.caller().Call({broker, request::kViewById}, ViewByIdHeader{log_offset});
  if (reply.ok() && reply->code() == response::kSystemError) {
    co_return absl::NotFoundError(std::string(reply->envelope().remark));
  }
  HOTFIRE_CO_TRY(StatusOf(reply));
  std::string_view record = reply->body();
  std::optional<MessageView> message = UnpackCopy(record, client_.BrokerNameOf(broker));
  if (!message) co_return Unreadable();
  co_return *std::move(message);
}

sim::Task<sim::StatusOr<int64_t>> Admin::SearchByTime(sim::Address broker, QueueName queue,
                                                      sim::WallTime time) {
  const SearchByTimeHeader header{queue.header(), sim::ToMillis(time)};
  co_return OffsetIn(co_await client_.caller().Call({broker, request::kSearchByTime}, header));
}

sim::Task<sim::StatusOr<Route>> Admin::RouteFrom(sim::Address nameserver, std::string topic) {
  return client_.FetchRouteFrom(nameserver, std::move(topic));
}

}  // namespace hotfire::broker
