#include "hotfire/broker/server/query_processor.h"

#include <fmt/format.h>

#include <algorithm>

#include "hotfire/broker/server/pull_processor.h"

namespace hotfire::broker {
namespace {

constexpr int32_t kMostWithUniqueKey = 32;  // Apache's defaultQueryMaxNum.

// mqadmin's clusterList fails without these, though this broker does not measure them.
constexpr auto kUnmeasured = std::to_array<std::string_view>(
    {"getTransferredTps", "msgGetTotalTodayMorning", "msgGetTotalTodayNow",
     "msgGetTotalYesterdayMorning", "msgPutTotalTodayMorning", "msgPutTotalTodayNow",
     "msgPutTotalYesterdayMorning", "pageCacheLockTimeMills",
     "pullThreadPoolQueueHeadWaitTimeMills", "pullThreadPoolQueueSize", "putTps",
     "sendThreadPoolQueueHeadWaitTimeMills", "sendThreadPoolQueueSize"});

sim::Buffer Reversed(std::string_view records) {
  sim::Buffer reversed;
  const std::span<char> out = reversed.Extend(records.size());
  for (std::string_view rest = records; TakeRecord(rest); records = rest) {
    std::ranges::copy(records.substr(0, records.size() - rest.size()), &out[rest.size()]);
  }
  return reversed;
}

// Apache numbers its releases in order, two to each patch level, with 4.0.0 as 213.
std::string ReleaseName(int32_t protocol_version) {
  const int32_t digits = 400 + (protocol_version - 213) / 2;
  return fmt::format("V{}_{}_{}", digits / 100, digits / 10 % 10, digits % 10);
}

}  // namespace

sim::Status Succeed(Peer& peer, const Frame& request, std::string_view body) {
  peer.Reply(request, response::kSuccess, NoFields{}, body);
  return absl::OkStatus();
}

sim::Status RefuseAsNoTopic(Peer& peer, const Frame& request) {
  peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  return absl::OkStatus();
}

sim::Status MalformedRequest() { return absl::InvalidArgumentError("the request is malformed"); }

Answered QueryProcessor::Dispatch(Peer& peer, const Frame& request) {
  switch (request.code()) {
    case request::kQueryByKey:
      co_return co_await QueryByKey(peer, request);
    case request::kViewById:
      co_return co_await ViewById(peer, request);
    case request::kSearchByTime:
      co_return co_await SearchByTime(peer, request);
    case request::kEarliestTime:
      co_return co_await EarliestTime(peer, request);
    case request::kTopicStats:
      co_return co_await TopicStats(peer, request);
    case request::kConsumeStats:
      co_return co_await ConsumeStats(peer, request);
    case request::kRuntimeInfo:
      co_return co_await RuntimeInfo(peer, request);
    case request::kGroupsOfTopic:
      co_return GroupsOfTopic(peer, request);
    case request::kTopicsOfGroup:
      co_return TopicsOfGroup(peer, request);
    case request::kSystemTopics:
      co_return Succeed(peer, request, EncodeTopicList(ReservedTopics(options_)).view());
    default:
      peer.RefuseAsUnsupported(request);
      co_return absl::OkStatus();
  }
}

Answered QueryProcessor::QueryByKey(Peer& peer, const Frame& request) {
  auto header = request.Parse<QueryByKeyHeader>();
  if (!header) co_return MalformedRequest();
  if (header->unique) header->most = kMostWithUniqueKey;
  sim::Buffer records;
  const auto reply = co_await store_.FindByKey(*header, records);
  HOTFIRE_CO_TRY(reply.status());
  if (records.empty()) {
    peer.Reply(request, response::kQueryNotFound, QueryByKeyReply{}, {},
               "no message has that key in that span of time");
  } else {  // The newest are chosen, and the oldest comes first.
    peer.Reply(request, response::kSuccess, *reply, Reversed(records.view()).view());
  }
  co_return absl::OkStatus();
}

Answered QueryProcessor::ViewById(Peer& peer, const Frame& request) {
  const auto header = request.Parse<ViewByIdHeader>();
  if (!header) co_return MalformedRequest();
  const auto record = co_await store_.Look(header->log_offset);
  HOTFIRE_CO_TRY(record.status());
  co_return Succeed(peer, request, record->view());
}

Answered QueryProcessor::SearchByTime(Peer& peer, const Frame& request) {
  const auto header = request.Parse<SearchByTimeHeader>();
  if (!header) co_return MalformedRequest();
  const bool upper = header->boundary == "UPPER" || header->boundary == "upper";
  const int64_t from = std::min(header->timestamp, INT64_MAX - 1) + (upper ? 1 : 0);
  OffsetReply reply;
  if (const ConsumeQueue* queue = PeekQueue(store_, metadata_, header->queue)) {
    const auto offset = co_await store_.SearchByTime(*queue, from);
    HOTFIRE_CO_TRY(offset.status());
    reply.offset = upper ? std::max(*offset - 1, queue->min()) : *offset;
  }
  peer.Reply(request, response::kSuccess, reply);
  co_return absl::OkStatus();
}

sim::Task<std::optional<int64_t>> QueryProcessor::StoreTime(const ConsumeQueue& queue,
                                                            int64_t offset) const {
  if (offset < queue.min() || offset >= queue.max()) co_return std::nullopt;
  const auto read = co_await courier_.Read(queue, offset);
  if (!read.ok() || !read->record) co_return std::nullopt;
  co_return read->record->store_timestamp;
}

Answered QueryProcessor::EarliestTime(Peer& peer, const Frame& request) {
  const auto header = request.Parse<QueueHeader>();
  if (!header) co_return MalformedRequest();
  std::optional<int64_t> time;
  if (const ConsumeQueue* queue = PeekQueue(store_, metadata_, *header)) {
    time = co_await StoreTime(*queue, queue->min());
  }
  peer.Reply(request, response::kSuccess, TimeReply{time.value_or(-1)});
  co_return absl::OkStatus();
}

Answered QueryProcessor::TopicStats(Peer& peer, const Frame& request) {
  const auto header = request.Parse<TopicHeader>();
  if (!header) co_return MalformedRequest();
  const TopicConfig* config = metadata_.FindTopic(header->topic);
  if (config == nullptr) co_return RefuseAsNoTopic(peer, request);
  const int32_t count = std::min(std::max(config->read_queues, config->write_queues), kMostQueues);
  std::vector<QueueStats> stats;
  for (int32_t id = 0; id < count; ++id) {
    const ConsumeQueue& queue = store_.queue(header->topic, id);
    const std::optional<int64_t> last = co_await StoreTime(queue, queue.max() - 1);
    stats.push_back({{std::string(header->topic), options_.name, id},
                     queue.min(),
                     queue.max(),
                     last.value_or(0)});
  }
  co_return Succeed(peer, request, EncodeTopicStats(stats).view());
}

Names QueryProcessor::TopicsToReport(const ConsumeStatsHeader& header) const {
  Names topics;
  for (std::string_view rest = header.topics; !rest.empty();) {
    const std::string_view topic = rest.substr(0, rest.find(';'));
    rest.remove_prefix(std::min(rest.size(), topic.size() + 1));
    topics.emplace(topic);
  }
  if (!topics.empty()) return topics;
  topics =
      header.topic.empty() ? metadata_.TopicsOf(header.group) : Names{std::string(header.topic)};
  // While the group is online, only what it still subscribes to, by heartbeat or in its pulls.
  if (const auto online = consumers_.Describe(header.group);
      online && !online->subscriptions.empty()) {
    absl::erase_if(topics, [&](const std::string& topic) {
      return consumers_.FindSelection(header.group, topic) == nullptr &&
             !metadata_.HasPulledAlone(header.group, topic);
    });
  }
  return topics;
}

Answered QueryProcessor::ConsumeStats(Peer& peer, const Frame& request) {
  const auto header = request.Parse<ConsumeStatsHeader>();
  if (!header) co_return MalformedRequest();
  std::vector<QueueProgress> stats;
  for (const std::string& topic : TopicsToReport(*header)) {
    const TopicConfig* config = metadata_.FindTopic(topic);
    const int32_t count = config == nullptr ? 0 : std::min(config->read_queues, kMostQueues);
    for (int32_t id = 0; id < count; ++id) {
      const ConsumeQueue& queue = store_.queue(topic, id);
      const int64_t committed =
          std::max<int64_t>(metadata_.FindOffset(header->group, {topic, id}).value_or(0), 0);
      const int64_t pulled = metadata_.FindPulled(header->group, {topic, id}).value_or(0);
      const std::optional<int64_t> last = co_await StoreTime(queue, committed - 1);
      stats.push_back({{topic, options_.name, id},
                       queue.max(),
                       committed,
                       std::max(committed, pulled),
                       last.value_or(0)});
    }
  }
  co_return Succeed(peer, request, EncodeConsumeStats(stats).view());
}

Answered QueryProcessor::RuntimeInfo(Peer& peer, const Frame& request) {
  const auto usage = co_await courier_.host().disk().Usage();
  HOTFIRE_CO_TRY(usage.status());
  auto bytes = co_await store_.Look(store_.log().begin());
  const Fetched first(bytes.ok() ? *std::move(bytes) : sim::Buffer());
  const int32_t version = options_.settings.version.protocol_version;
  const uint64_t percent = usage->used * 100 / std::max<uint64_t>(usage->capacity, 1);
  ByName<std::string> info{
      {"brokerActive", options_.is_slave() ? "false" : "true"},
      {"brokerVersion", fmt::to_string(version)},
      {"brokerVersionDesc", ReleaseName(version)},
      {"commitLogDiskRatio", fmt::format("{}.{:02}", percent / 100, percent % 100)},
      {"commitLogMaxOffset", fmt::to_string(store_.log().end())},
      {"commitLogMinOffset", fmt::to_string(store_.log().begin())}};
  if (first.record)
    info["earliestMessageTimeStamp"] = fmt::to_string(first.record->store_timestamp);
  for (const std::string_view name : kUnmeasured) info.emplace(name, "0");
  co_return Succeed(peer, request, EncodeValues(info).view());
}

sim::Status QueryProcessor::GroupsOfTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<TopicHeader>();
  if (!header) return MalformedRequest();
  Names groups = metadata_.GroupsOf(header->topic);
  groups.merge(consumers_.SubscribersOf(header->topic));
  return Succeed(peer, request, EncodeGroupList(groups).view());
}

sim::Status QueryProcessor::TopicsOfGroup(Peer& peer, const Frame& request) {
  const auto header = request.Parse<NamedGroupHeader>();
  if (!header) return MalformedRequest();
  const Names topics = metadata_.TopicsOf(header->group);
  return Succeed(peer, request, EncodeTopicList(topics, ToString(options_.advertised)).view());
}

}  // namespace hotfire::broker
