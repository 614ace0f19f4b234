#include "hotfire/broker/server/retries.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

constexpr int64_t kFirstRetryLevel = 3;

}  // namespace

std::string RetryTopicOf(std::string_view group) {
  const std::string name = std::string(topic::kRetryPrefix).append(group);
  return IsTopicName(name) ? name : "";
}

const GroupConfig* Retries::FindGroup(std::string_view group) {
  return RetryTopicOf(group).empty() ? nullptr : metadata_.FindGroup(group);
}

void Retries::DeadLetter(Draft& draft, std::string_view group, int32_t level) {
  host_.Probe<"broker.dead-lettered">();
  host_.Log("dead-letter", "group", group, "id", draft.Find(property::kUniqueKey));
  draft.MoveTo(std::string(topic::kDeadLetterPrefix).append(group), 0);
  draft.Set(property::kDelayLevel, level);
  metadata_.AddTopic(draft.record().topic);
}

bool Retries::Route(Draft& draft, std::optional<int32_t> max_reconsume_times) {
  const std::string group(draft.record().topic.substr(topic::kRetryPrefix.size()));
  const GroupConfig* config = FindGroup(group);
  if (config == nullptr) return false;
  const int32_t limit = max_reconsume_times.value_or(config->retry_max_times);
  host_.Probe<"broker.sent-to-retry-topic">();
  // Unlike a send-back, it comes with this failure already counted.
  const VersionTraits& version = options_.settings.version;
  const int32_t times = draft.record().reconsume_times;
  if (times > limit || (times == limit && version.dead_letters_at_limit) ||
      (version.dead_letters_while_locked && locks_.HoldsAny(group))) {
    DeadLetter(draft, group, -1);
  }
  return true;
}

void Retries::OnSendBack(const PeerPtr& peer, Frame request) {
  const auto header = peer->ParseOrRefuse<SendBackHeader>(request);
  if (!header) return;
  const GroupConfig* config = FindGroup(header->group);
  if (options_.is_slave()) {
    peer->Refuse(request, response::kSystemError, "a slave takes no messages");
  } else if (config == nullptr) {
    peer->Refuse(request, response::kNoGroup, "this broker has no such group");
  } else if ((options_.settings.broker_permission & TopicConfig::kWritable) == 0) {
    peer->Refuse(request, response::kNoPermission, "brokerPermission forbids writing");
  } else if (config->retry_queues <= 0) {
    peer->Reply(request, response::kSuccess);  // The group drops what fails.
  } else {
    const std::string topic = RetryTopicOf(header->group);
    metadata_.AddTopic(topic, config->retry_queues);
    if ((metadata_.FindTopic(topic)->permissions & TopicConfig::kWritable) == 0) {
      return peer->Refuse(request, response::kNoPermission, "the retry topic forbids writing");
    }
    tasks_.Spawn(SendBack(peer, std::move(request), *header, *config));
  }
}

sim::Task<> Retries::SendBack(PeerPtr peer, Frame request, SendBackHeader header,
                              GroupConfig group) {
  if (const sim::Status status = co_await Copy(header, std::move(group)); !status.ok()) {
    host_.Probe<"broker.send-back-failed">();
    co_return peer->Refuse(request, response::kSystemError, sim::MessageOf(status));
  }
  co_await host_.FaultPoint<"broker.sent-back">();
  peer->Reply(request, response::kSuccess);
}

sim::Task<sim::Status> Retries::Copy(SendBackHeader header, GroupConfig group) {
  auto bytes = co_await courier_.store().Look(header.log_offset);
  HOTFIRE_CO_TRY(bytes.status());
  const Fetched failed(*std::move(bytes));
  // After the log has lost its tail, the offset may name a half message or an op.
  if (!failed.record ||
      (IsSystemTopic(failed.record->topic) && failed.record->topic != topic::kAbandoned)) {
    co_return absl::NotFoundError("no message was delivered from this offset");
  }
  Draft copy(*failed.record);
  if (copy.Find(property::kRetryTopic).empty()) {
    copy.Set(property::kRetryTopic, failed.record->topic);
  }
  if (copy.Find(property::kOriginId).empty()) {
    copy.Set(property::kOriginId, OffsetId(failed.record->store_host, header.log_offset));
  }
  const int32_t times = std::clamp(failed.record->reconsume_times, 0, INT32_MAX - 1);
  copy.record().reconsume_times = times + 1;
  copy.record().prepared_offset = 0;
  if (options_.settings.version.stamps_messages) copy.Set(property::kWait, "false");
  if (times >= header.max_reconsume_times.value_or(group.retry_max_times) ||
      header.delay_level < 0) {
    DeadLetter(copy, header.group, 0);
  } else {
    host_.Probe<"broker.retry-scheduled">();
    const auto queue_id = group.retry_queues == 1 ? 0 : host_.random().Below(group.retry_queues);
    copy.MoveTo(RetryTopicOf(header.group), static_cast<int32_t>(queue_id));
    copy.Set(property::kDelayLevel,
             header.delay_level > 0 ? header.delay_level : kFirstRetryLevel + times);
  }
  co_await metadata_.EnsureTopic(copy.record().topic);
  HOTFIRE_CO_TRY(courier_.Schedule(copy));
  co_return (co_await courier_.Put(copy)).status();
}

}  // namespace hotfire::broker
