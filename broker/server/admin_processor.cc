#include "hotfire/broker/server/admin_processor.h"

#include <algorithm>

#include "hotfire/broker/server/pull_processor.h"

namespace hotfire::broker {
namespace {

constexpr int32_t kMostQueues = 65'536;

sim::Status Malformed() { return absl::InvalidArgumentError("the request is malformed"); }

sim::Status RefuseAsNoTopic(Peer& peer, const Frame& request) {
  peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  return absl::OkStatus();
}

sim::Status Succeed(Peer& peer, const Frame& request, std::string_view body = {}) {
  peer.Reply(request, response::kSuccess, NoFields{}, body);
  return absl::OkStatus();
}

sim::Status CheckChangeable(std::string_view topic) {
  if (!IsTopicName(topic)) {
    return absl::InvalidArgumentError("a topic's name is up to 127 letters, digits and %_-|");
  }
  return IsSystemTopic(topic) ? absl::InvalidArgumentError("that is a system topic")
                              : absl::OkStatus();
}

// Applies "+message.type=FIFO,-other".
MessageType TypeAfter(std::string_view attributes, MessageType type) {
  constexpr std::string_view kSets = "+message.type=";
  while (!attributes.empty()) {
    const std::string_view change = attributes.substr(0, attributes.find(','));
    attributes.remove_prefix(std::min(attributes.size(), change.size() + 1));
    if (change.starts_with(kSets)) type = ParseMessageType(change.substr(kSets.size()));
    if (change == "-message.type") type = MessageType::kUnspecified;
  }
  return type;
}

}  // namespace

sim::Task<> AdminProcessor::Answer(PeerPtr peer, Frame request) {
  const sim::Status status = co_await Dispatch(*peer, request);
  if (!status.ok()) peer->Refuse(request, response::kSystemError, sim::MessageOf(status));
}

AdminProcessor::Answered AdminProcessor::Dispatch(Peer& peer, Frame& request) {
  switch (request.code()) {
    case request::kCreateTopic:
      co_return co_await CreateTopic(peer, request);
    case request::kDeleteTopic:
      co_return co_await DeleteTopic(peer, request);
    case request::kTopicConfig:
      co_return co_await DescribeTopic(peer, request);
    case request::kSetGroup:
      co_return co_await SetGroup(peer, request);
    case request::kResetOffsets:
      co_return co_await ResetOffsets(peer, request);
    case request::kQueryByKey:
      co_return co_await QueryByKey(peer, request);
    case request::kViewById:
      co_return co_await ViewById(peer, request);
    case request::kSearchByTime:
      co_return co_await SearchByTime(peer, request);
    case request::kAllTopics:
      co_return Succeed(peer, request, metadata_.topics().text().view());
    case request::kAllGroups:
      co_return Succeed(peer, request, metadata_.groups().text().view());
    case request::kAllOffsets:
      co_return Succeed(peer, request, metadata_.offsets().text().view());
    case request::kAllDelayOffsets:
      co_return Succeed(peer, request, metadata_.delay_offsets().text().view());
    default:
      peer.RefuseAsUnsupported(request);
      co_return absl::OkStatus();
  }
}

AdminProcessor::Answered AdminProcessor::CreateTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<CreateTopicHeader>();
  if (!header) co_return Malformed();
  HOTFIRE_CO_TRY(CheckChangeable(header->topic));
  if (std::min(header->read_queues, header->write_queues) < 0 ||
      std::max(header->read_queues, header->write_queues) > kMostQueues) {
    co_return absl::InvalidArgumentError("a topic has from 0 to 65,536 queues");
  }
  const TopicConfig* known = metadata_.FindTopic(header->topic);
  const MessageType type = known == nullptr ? MessageType::kUnspecified : known->type;
  metadata_.SetTopic(header->topic, {header->read_queues, header->write_queues, header->permissions,
                                     TypeAfter(header->attributes, type)});
  HOTFIRE_CO_TRY(co_await metadata_.topics().Save());
  co_return Succeed(peer, request);
}

AdminProcessor::Answered AdminProcessor::DeleteTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<TopicHeader>();
  if (!header) co_return Malformed();
  HOTFIRE_CO_TRY(CheckChangeable(header->topic));
  metadata_.DeleteTopic(header->topic);
  HOTFIRE_CO_TRY(co_await store_.DeleteTopic(std::string(header->topic)));
  HOTFIRE_CO_TRY(co_await metadata_.topics().Save());
  HOTFIRE_CO_TRY(co_await metadata_.offsets().Save());
  co_return Succeed(peer, request);
}

AdminProcessor::Answered AdminProcessor::DescribeTopic(Peer& peer, const Frame& request) {
  const auto header = request.Parse<TopicHeader>();
  if (!header) co_return Malformed();
  const TopicConfig* config = metadata_.FindTopic(header->topic);
  if (config == nullptr) co_return RefuseAsNoTopic(peer, request);
  co_return Succeed(peer, request, EncodeTopicConfig(header->topic, *config).view());
}

AdminProcessor::Answered AdminProcessor::SetGroup(Peer& peer, Frame& request) {
  const std::optional<GroupConfig> config = DecodeGroupConfig(request.ReadBody());
  if (!config || config->name.empty()) co_return Malformed();
  metadata_.groups().Change()[config->name] = *config;
  HOTFIRE_CO_TRY(co_await metadata_.groups().Save());
  co_return Succeed(peer, request);
}

AdminProcessor::Answered AdminProcessor::ResetOffsets(Peer& peer, const Frame& request) {
  const auto header = request.Parse<ResetOffsetsHeader>();
  if (!header) co_return Malformed();
  const BrokerSettings& settings = options_.settings;
  const bool here = settings.version.resets_offsets_itself && settings.use_server_side_reset_offset;
  if (here && options_.is_slave()) co_return absl::UnavailableError("a slave resets no offsets");
  const TopicConfig* topic = metadata_.FindTopic(header->topic);
  if (topic == nullptr) co_return RefuseAsNoTopic(peer, request);
  auto offsets = co_await OffsetsAt(*header, here ? topic->read_queues : topic->write_queues);
  HOTFIRE_CO_TRY(offsets.status());
  const int32_t code = here ? ResetHere(*header, *offsets) : ResetInConsumers(*header, *offsets);
  if (code != response::kSuccess) {
    const bool offline = code == response::kConsumerNotOnline;
    peer.Refuse(request, code, offline ? "no member is online" : "the group has not consumed here");
    co_return absl::OkStatus();
  }
  host_.Probe<"broker.offsets-reset">();
  host_.Log("offsets-reset", "group", header->group, "topic", header->topic);
  co_return Succeed(peer, request, EncodeQueueOffsets(*offsets).view());
}

sim::Task<sim::StatusOr<QueueOffsets>> AdminProcessor::OffsetsAt(ResetOffsetsHeader header,
                                                                 int32_t queues) {
  QueueOffsets offsets;
  for (int32_t id = 0; id < queues; ++id) {
    const ConsumeQueue& queue = store_.queue(header.topic, id);
    sim::StatusOr<int64_t> offset = queue.max();
    if (header.timestamp >= 0) offset = co_await store_.SearchByTime(queue, header.timestamp);
    HOTFIRE_CO_TRY(offset.status());
    offsets[{std::string(header.topic), options_.name, id}] = *offset;
  }
  co_return offsets;
}

int32_t AdminProcessor::ResetHere(const ResetOffsetsHeader& header, const QueueOffsets& offsets) {
  if (!metadata_.groups()->contains(header.group)) return response::kNoGroup;
  for (const auto& [queue, offset] : offsets) metadata_.Reset(header.group, queue.header(), offset);
  return response::kSuccess;
}

int32_t AdminProcessor::ResetInConsumers(const ResetOffsetsHeader& header, QueueOffsets& offsets) {
  for (auto& [queue, offset] : offsets) {
    const std::optional<int64_t> committed = metadata_.FindOffset(header.group, queue.header());
    if (!committed) return response::kSystemError;
    if (!header.force) offset = std::min(offset, *committed);
  }
  const std::vector<Peer*> members = consumers_.MembersOf(header.group);
  const sim::Buffer body = EncodeQueueOffsets(offsets);
  for (Peer* member : members) member->Tell(request::kResetClientOffsets, header, body.view());
  return members.empty() ? response::kConsumerNotOnline : response::kSuccess;
}

AdminProcessor::Answered AdminProcessor::QueryByKey(Peer& peer, const Frame& request) {
  const auto header = request.Parse<QueryByKeyHeader>();
  if (!header) co_return Malformed();
  sim::Buffer records;
  const auto reply = co_await store_.FindByKey(*header, records);
  HOTFIRE_CO_TRY(reply.status());
  peer.Reply(request, records.empty() ? response::kQueryNotFound : response::kSuccess, *reply,
             records.view());
  co_return absl::OkStatus();
}

AdminProcessor::Answered AdminProcessor::ViewById(Peer& peer, const Frame& request) {
  const auto header = request.Parse<ViewByIdHeader>();
  if (!header) co_return Malformed();
  const auto record = co_await store_.Look(header->log_offset);
  HOTFIRE_CO_TRY(record.status());
  co_return Succeed(peer, request, record->view());
}

AdminProcessor::Answered AdminProcessor::SearchByTime(Peer& peer, const Frame& request) {
  const auto header = request.Parse<SearchByTimeHeader>();
  if (!header) co_return Malformed();
  const ConsumeQueue* queue = FindQueue(store_, metadata_, peer, request, header->queue);
  if (queue == nullptr) co_return absl::OkStatus();
  const auto offset = co_await store_.SearchByTime(*queue, header->timestamp);
  HOTFIRE_CO_TRY(offset.status());
  peer.Reply(request, response::kSuccess, OffsetReply{*offset});
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
