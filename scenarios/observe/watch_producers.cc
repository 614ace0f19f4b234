// The part of a BrokerWatch that reads sends and transactions.
#include <charconv>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cluster/rejection.h"
#include "hotfire/scenarios/observe/broker_watch.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;
using observed::Kind;
using observed::Result;
namespace property = broker::property;
namespace request = broker::request;
namespace response = broker::response;

// Of request-reply. A broker may store such a message, but does not say where.
constexpr int32_t kReplyV1 = 324;
constexpr int32_t kReply = 325;

Result ResultOf(int32_t code) {
  if (code == response::kSuccess) return Result::kOk;
  if (code >= response::kFlushDiskTimeout && code <= response::kFlushSlaveTimeout) {
    return Result::kStored;
  }
  return IsRejectionCode(code) ? Result::kRejected : Result::kUnknown;
}

// The last eight bytes of the id that says where a record is stored.
int64_t LogOffsetIn(std::string_view offset_id) {
  int64_t offset = -1;
  if (offset_id.size() >= 16) std::from_chars(offset_id.end() - 16, offset_id.end(), offset, 16);
  return offset;
}

}  // namespace

bool BrokerWatch::IsSend(int32_t code) {
  return code == request::kSend || code == request::kSendV1 || code == request::kSendBatch ||
         code == kReplyV1 || code == kReply;
}

void BrokerWatch::NoteSend(const Frame& frame, std::string_view body, Asked& asked, bool dropped) {
  std::optional<broker::SendHeader> header = frame.Parse<broker::SendHeader>();
  if (!header) header = frame.Parse<broker::SendV1Header>();
  if (!header || IsInternalTopic(header->topic) || NoteSentToRetry(*header, asked)) return;
  Event send = EventOf(Kind::kSend);
  send.topic = notebook_.NameOf(header->topic);
  send.result = dropped ? Result::kRejected : Result::kUnknown;
  send.wait = property::Find(header->properties, property::kWait) != "false";
  asked.first = notebook_.history.events.size();
  const auto add = [&](std::string_view content, std::string_view properties) {
    send.body = HashOfBody(content);
    send.id = notebook_.IdOf(properties, send.body);
    send.label = notebook_.NameOf(property::Find(properties, property::kTags));
    send.key = notebook_.NameOf(property::Find(properties, property::kShardingKey));
    notebook_.Add(send);
    ++asked.count;
  };
  if (!header->batch && frame.code() != request::kSendBatch) {
    NoteStaging(header->properties, send);
    return add(body, header->properties);
  }
  while (const auto item = broker::TakeBatchItem(body)) add(item->body, item->properties);
}

void BrokerWatch::NoteStaging(std::string_view properties, Event& send) {
  const auto number = [&](std::string_view name) {
    return broker::ParseInteger(property::Find(properties, name));
  };
  send.transaction = property::Find(properties, property::kTransactional) == "true";
  send.delay_level = static_cast<int32_t>(
      std::clamp<int64_t>(number(property::kDelayLevel).value_or(0), 0, INT32_MAX));
  if (send.delay_level > 0 || properties.find("TIMER_") == properties.npos) return;
  if (!broker::VersionTraits::Of(notebook_.plan.cluster.rocketmq).has_timers) return;
  // It may wait, whatever else is true.
  send.delay = Duration(0);
  if (!property::Find(properties, property::kTimerDue).empty()) return;
  const auto millis = [](int64_t count, int64_t unit) {
    const int64_t most = std::chrono::floor<broker::Millis>(kLatestTime).count() / unit;
    return broker::Millis(std::clamp<int64_t>(count, 0, most) * unit);
  };
  if (const auto seconds = number(property::kTimerDelaySeconds)) {
    send.delay = millis(*seconds, 1'000);
  } else if (const auto delay = number(property::kTimerDelayMillis)) {
    send.delay = millis(*delay, 1);
  } else if (const auto time = number(property::kTimerDeliverAt)) {
    const Duration now = notebook_.cluster.node(server_).clock().PeekWall().time_since_epoch();
    send.delay = std::max<Duration>(millis(*time, 1) - now, Duration(0));
  }
}

// A client that cannot send a message back, or is orderly, sends it to the retry topic itself.
bool BrokerWatch::NoteSentToRetry(const broker::SendHeader& header, Asked& asked) {
  const bool is_dead = header.topic.starts_with(broker::topic::kDeadLetterPrefix);
  if (!is_dead && !header.topic.starts_with(broker::topic::kRetryPrefix)) return false;
  Event event = EventOf(Kind::kSendBack);
  event.id = notebook_.FindId(property::Find(header.properties, property::kUniqueKey));
  if (event.id == 0) return false;
  event.group = notebook_.NameOf(header.topic.substr(header.topic.find('%', 1) + 1));
  event.result = Result::kUnknown;
  event.retries = std::max(header.reconsume_times, 1);
  event.delay = Duration(0);
  const auto version = broker::VersionTraits::Of(notebook_.plan.cluster.rocketmq);
  const int32_t limit = header.max_reconsume_times.value_or(broker::GroupConfig().retry_max_times);
  event.dead_letter =
      is_dead || event.retries > limit ||
      (event.retries == limit && version.dead_letters_at_limit) ||
      (version.dead_letters_while_locked && notebook_.orderly.contains(event.group));
  asked.first = notebook_.Add(event);
  asked.count = 1;
  return true;
}

void BrokerWatch::NoteSent(const Frame& reply, const Asked& asked) {
  const Result result = ResultOf(reply.code());
  const bool tells_place = (result == Result::kOk || result == Result::kStored) &&
                           asked.code != kReply && asked.code != kReplyV1;
  const auto placed = tells_place ? reply.Parse<broker::SendReply>() : std::nullopt;
  for (size_t index = 0; index < asked.count; ++index) {
    Event& event = notebook_.history.events[asked.first + index];
    if (event.kind == Kind::kSendBack) {
      if (result == Result::kOk) event.result = result;
      continue;
    }
    event.result = result;
    event.until = notebook_.cluster.world().now();
    if (!placed || placed->queue_id < 0) continue;
    if (event.transaction) {
      notebook_.shown[{broker_, LogOffsetIn(placed->offset_id)}] = {event.id};
    } else if (event.delay_level == 0 && event.delay == observed::kNoTime &&
               placed->queue_offset >= 0 && placed->queue_offset < kLargestOffset / 2) {
      event.queue = placed->queue_id;
      event.offset = placed->queue_offset + static_cast<int64_t>(index);
      if (result == Result::kOk) positions_.OnAcknowledged(event, server_);
    }
  }
}

void BrokerWatch::NoteCheck(const Frame& frame, std::string_view body) {
  const auto half = frame.Parse<broker::HalfHeader>();
  const std::optional<broker::Record> record = broker::TakeRecord(body);
  if (!half || !record) return;
  Event check = EventOf(Kind::kCheck);
  check.id = notebook_.IdOfStored(record->properties, HashOfBody(record->body));
  notebook_.shown[{broker_, half->log_offset}] = {check.id};
  notebook_.Add(check);
}

void BrokerWatch::NoteEnd(const Frame& frame) {
  using Header = broker::EndTransactionHeader;
  const auto header = frame.Parse<Header>();
  if (!header) return;
  Event end = EventOf(Kind::kEndTransaction);
  end.result = header->outcome == Header::kRollback ? Result::kRollback : Result::kUnknown;
  if (header->outcome == Header::kCommit) end.result = Result::kCommit;
  // The broker goes by the offset.
  const auto half = notebook_.shown.find(std::pair(broker_, header->half.log_offset));
  end.id =
      half != notebook_.shown.end() ? half->second.id : notebook_.FindId(header->half.message_id);
  notebook_.Add(end);
}

}  // namespace hotfire::scenarios
