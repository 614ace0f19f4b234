#include "hotfire/broker/server/admin_processor.h"

#include <algorithm>

#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/server/pull_processor.h"
#include "hotfire/broker/server/topic_attributes.h"

namespace hotfire::broker {
namespace {

// A new topic is answered for once it has a route, unless a nameserver takes longer than this.
constexpr sim::Duration kRouteWait = std::chrono::seconds(1);

sim::Status RefuseAsNoGroup(Peer& peer, const Frame& request) {
  peer.Refuse(request, response::kNoGroup, "this broker has no such group");
  return absl::OkStatus();
}

}  // namespace

sim::Task<> AdminProcessor::Answer(PeerPtr peer, Frame request) {
  const sim::Status status = co_await Dispatch(*peer, request);
  if (!status.ok()) peer->Refuse(request, response::kSystemError, sim::MessageOf(status));
}

Answered AdminProcessor::Dispatch(Peer& peer, Frame& request) {
  switch (request.code()) {
    case request::kCreateTopic:
      co_return co_await CreateTopic(peer, request);
    case request::kDeleteTopic:
      co_return co_await DeleteTopic(peer, request);
    case request::kTopicConfig:
      co_return DescribeTopic(peer, request);
    case request::kSetGroup:
      co_return co_await SetGroup(peer, request);
    case request::kDeleteGroup:
      co_return co_await DeleteGroup(peer, request);
    case request::kGroupConfig:
      co_return DescribeGroup(peer, request);
    case request::kResetOffsets:
      co_return co_await ResetOffsets(peer, request);
    case request::kAllTopics:
      co_return Succeed(peer, request, metadata_.topics().text().view());
    case request::kAllGroups:
      co_return Succeed(peer, request, metadata_.groups().text().view());
    case request::kAllOffsets:
      co_return Succeed(peer, request, metadata_.offsets().text().view());
    case request::kAllDelayOffsets:
      co_return Succeed(peer, request, metadata_.delay_offsets().text().view());
    default:
      co_return co_await queries_.Dispatch(peer, request);
  }
}

bool AdminProcessor::IsReserved(std::string_view topic) const {
  // A topic that the broker was started with is its owner's, whatever its name.
  return IsSystemTopic(topic) ||
         (ReservedTopics(options_).contains(topic) && !options_.topics.contains(topic));
}

sim::Status AdminProcessor::RefuseAsInvalid(Peer& peer, const Frame& request,
                                            std::string_view why) const {
  peer.Refuse(request, options_.settings.version.invalid_parameter_code, why);
  return absl::OkStatus();
}

Answered AdminProcessor::CreateTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<CreateTopicHeader>();
  if (!header || (header->filter_type != "SINGLE_TAG" && header->filter_type != "MULTI_TAG")) {
    co_return MalformedRequest();
  }
  if (!IsTopicName(header->topic)) {
    co_return RefuseAsInvalid(peer, request,
                              "a topic's name is up to 127 letters, digits and %_-|");
  }
  if (IsReserved(header->topic)) co_return RefuseAsInvalid(peer, request, "that is a system topic");
  if (std::min(header->read_queues, header->write_queues) < 0 ||
      std::max(header->read_queues, header->write_queues) > kMostQueues) {
    co_return absl::InvalidArgumentError("a topic has from 0 to 65,536 queues");
  }
  const TopicConfig* known = metadata_.FindTopic(header->topic);
  TopicConfig config = known == nullptr ? TopicConfig() : *known;
  const sim::Status changed = ChangeAttributes(config, header->attributes, known == nullptr);
  if (absl::IsUnimplemented(changed)) {
    co_return RefuseAsInvalid(peer, request, sim::MessageOf(changed));
  }
  HOTFIRE_CO_TRY(changed);
  config.read_queues = header->read_queues;
  config.write_queues = header->write_queues;
  config.permissions = header->permissions;
  config.sys_flag = header->sys_flag;
  config.order = header->order;
  config.multi_tag = header->filter_type == "MULTI_TAG";
  metadata_.SetTopic(header->topic, std::move(config));
  HOTFIRE_CO_TRY(co_await metadata_.topics().Save());
  co_await metadata_.AwaitRegistered(host_.DeadlineIn(kRouteWait));
  co_return Succeed(peer, request);
}

Answered AdminProcessor::DeleteTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<TopicHeader>();
  if (!header) co_return MalformedRequest();
  if (header->topic.empty()) co_return RefuseAsInvalid(peer, request, "no topic is named");
  if (IsReserved(header->topic)) co_return RefuseAsInvalid(peer, request, "that is a system topic");
  if (!IsTopicName(header->topic)) co_return Succeed(peer, request);  // No such topic can exist.
  std::vector<std::string> topics{std::string(header->topic)};
  for (const std::string& group : metadata_.GroupsOf(header->topic)) {
    std::string retries = PopRetryTopicOf(group, header->topic);
    if (metadata_.FindTopic(retries) != nullptr) topics.push_back(std::move(retries));
  }
  for (const std::string& topic : topics) {
    metadata_.DeleteTopic(topic);
    HOTFIRE_CO_TRY(co_await store_.DeleteTopic(topic));
  }
  HOTFIRE_CO_TRY(co_await metadata_.topics().Save());
  HOTFIRE_CO_TRY(co_await metadata_.offsets().Save());
  co_return Succeed(peer, request);
}

sim::Status AdminProcessor::DescribeTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<TopicHeader>();
  if (!header) return MalformedRequest();
  const TopicConfig* config = metadata_.FindTopic(header->topic);
  if (config == nullptr) return RefuseAsNoTopic(peer, request);
  return Succeed(peer, request, EncodeTopicConfig(header->topic, *config).view());
}

Answered AdminProcessor::SetGroup(Peer& peer, Frame& request) {
  const std::optional<GroupConfig> config = DecodeGroupConfig(request.ReadBody());
  if (!config || config->name.empty()) co_return MalformedRequest();
  if (config->retry_queues < 0 || config->retry_queues > kMostQueues) {
    co_return absl::InvalidArgumentError("a group has from 0 to 65,536 retry queues");
  }
  metadata_.groups().Change()[config->name] = *config;
  HOTFIRE_CO_TRY(co_await metadata_.groups().Save());
  co_return Succeed(peer, request);
}

Answered AdminProcessor::DeleteGroup(Peer& peer, const Frame& request) {
  const auto header = request.Parse<DeleteGroupHeader>();
  if (!header) co_return MalformedRequest();
  metadata_.groups().Change().erase(header->group);
  if (header->with_offsets) metadata_.DeleteOffsetsOf(header->group);
  HOTFIRE_CO_TRY(co_await metadata_.groups().Save());
  co_return Succeed(peer, request);
}

sim::Status AdminProcessor::DescribeGroup(Peer& peer, const Frame& request) {
  const auto header = request.Parse<NamedGroupHeader>();
  if (!header) return MalformedRequest();
  const GroupConfig* config = metadata_.FindGroup(header->group);
  if (config == nullptr) return RefuseAsNoGroup(peer, request);
  return Succeed(peer, request, EncodeGroupConfig(*config).view());
}

Answered AdminProcessor::ResetOffsets(Peer& peer, const Frame& request) {
  auto header = request.Parse<ResetOffsetsHeader>();
  if (!header) co_return MalformedRequest();
  const BrokerSettings& settings = options_.settings;
  const bool here = settings.version.resets_offsets_itself && settings.use_server_side_reset_offset;
  if (here && options_.is_slave()) co_return absl::UnavailableError("a slave resets no offsets");
  const TopicConfig* topic = metadata_.FindTopic(header->topic);
  if (topic == nullptr) co_return RefuseAsNoTopic(peer, request);
  if (here && !metadata_.groups()->contains(header->group))
    co_return RefuseAsNoGroup(peer, request);
  const bool one = here && header->queue_id >= 0;
  if (!one) header->offset = {};
  const int32_t first = one ? header->queue_id.value_or(0) : 0;
  const int32_t all = std::min(here ? topic->read_queues : topic->write_queues, kMostQueues);
  QueueOffsets offsets;
  for (int32_t index = 0; index < (one ? 1 : all); ++index) {
    const auto target = co_await TargetOf(*header, first + index);
    HOTFIRE_CO_TRY(target.status());
    offsets[{std::string(header->topic), options_.name, first + index}] = *target;
  }
  if (offsets.empty()) co_return absl::NotFoundError("the topic has no queues");
  if (here) {
    for (const auto& [queue, to] : offsets) metadata_.Reset(header->group, queue.header(), to);
  } else if (const int32_t code = ResetInConsumers(*header, offsets); code != response::kSuccess) {
    const bool offline = code == response::kConsumerNotOnline;
    peer.Refuse(request, code, offline ? "no member is online" : "the group has not consumed here");
    co_return absl::OkStatus();
  }
  host_.Probe<"broker.offsets-reset">();
  host_.Log("offsets-reset", "group", header->group, "topic", header->topic);
  co_return Succeed(peer, request, EncodeQueueOffsets(offsets).view());
}

sim::Task<sim::StatusOr<int64_t>> AdminProcessor::TargetOf(ResetOffsetsHeader header,
                                                           int32_t queue_id) {
  const ConsumeQueue* queue = PeekQueue(store_, metadata_, {header.topic, queue_id});
  if (queue == nullptr) co_return absl::NotFoundError("there is no such queue");
  if (const int64_t named = ParseInteger(header.offset).value_or(-1); named != -1) {
    // Apache allows one past the end.
    if (named >= queue->min() && named <= queue->max() + 1) co_return named;
    co_return absl::OutOfRangeError("the queue has no such offset");
  }
  if (header.timestamp < 0) co_return queue->max();
  co_return co_await store_.SearchByTime(*queue, header.timestamp);
}

int32_t AdminProcessor::ResetInConsumers(const ResetOffsetsHeader& header, QueueOffsets& offsets) {
  for (auto& [queue, offset] : offsets) {
    const std::optional<int64_t> committed = metadata_.FindOffset(header.group, queue.header());
    if (!committed) return response::kSystemError;
    if (!header.force) offset = std::min(offset, *committed);
  }
  const auto members = consumers_.MembersOf(header.group);
  const sim::Buffer body = EncodeQueueOffsets(offsets);
  for (const ConnectedClient& member : members) {
    member.peer->Tell(request::kResetClientOffsets, header, body.view());
  }
  return members.empty() ? response::kConsumerNotOnline : response::kSuccess;
}

}  // namespace hotfire::broker
