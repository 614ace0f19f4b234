#include "hotfire/scenarios/observe/broker_watch.h"

#include <fmt/core.h>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/codes.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;
using observed::Kind;
namespace request = broker::request;
namespace response = broker::response;

constexpr size_t kMostUnanswered = 100'000;
constexpr int32_t kDeleteGroup = 207;
constexpr int32_t kCloneOffsets = 314;

// `frame` has been decoded.
std::string_view BodyOf(std::string_view frame) {
  return frame.substr(8 + (broker::LoadInteger<uint32_t>(&frame[4]) & 0xffffff));
}

std::string_view FieldOf(const Frame& frame, std::string_view key) {
  const auto found = std::ranges::find(frame.fields(), key, &Frame::Field::key);
  return found == frame.fields().end() ? "" : found->value;
}

}  // namespace

BrokerWatch::BrokerWatch(Notebook& notebook, Positions& positions, NodeId server, uint64_t number)
    : notebook_(notebook),
      positions_(positions),
      server_(server),
      number_(number),
      broker_(notebook.NameOf(notebook.cluster.planned()[server].group_name)) {}

void BrokerWatch::OnFrame(sim::Direction direction, std::string_view bytes, bool dropped) {
  if (notebook_.IsFull()) return;
  const sim::StatusOr<Frame> frame = Frame::Decode(bytes, Frame::Keep::kHeader);
  if (!frame.ok()) return;
  const bool is_reply = frame->envelope().is_response();
  if (direction == sim::Direction::kToServer) {
    if (!is_reply) OnRequest(*frame, bytes, dropped);
  } else if (is_reply) {
    OnReply(*frame, BodyOf(bytes), dropped);
  } else if (frame->code() == request::kCheckTransaction && !dropped) {
    NoteCheck(*frame, BodyOf(bytes));
  }
}

void BrokerWatch::OnRequest(const Frame& frame, std::string_view bytes, bool dropped) {
  Asked asked{.code = frame.code()};
  if (IsSend(frame.code())) {
    NoteSend(frame, BodyOf(bytes), asked, dropped);
  } else if (frame.code() == request::kSendBack) {
    NoteSendBack(frame, asked);
  } else if (frame.code() == request::kHeartbeat) {
    NoteHeartbeat(bytes);
  } else if (!dropped) {
    Read(frame, bytes, asked);
  }
  if (dropped) return;
  if (frame.envelope().is_one_way()) return NoteAcked(asked);
  if (asked_.size() >= kMostUnanswered) return;
  const auto [entry, added] = asked_.try_emplace(frame.envelope().opaque, std::move(asked));
  if (!added) entry->second = {.rivals = entry->second.rivals + 1};
}

void BrokerWatch::Read(const Frame& frame, std::string_view bytes, Asked& asked) {
  switch (frame.code()) {
    case request::kPull:
    case kLitePull:
      return NotePull(frame, asked);
    case request::kUpdateOffset:
      if (const auto update = frame.Parse<broker::UpdateOffsetHeader>()) {
        // A negative offset undoes the last commit, as zero does.
        NoteCommit(
            PlaceOf(update->group, update->queue, std::max<int64_t>(update->commit_offset, 0)),
            asked);
      }
      return;
    case request::kQueryOffset:
      if (const auto query = frame.Parse<broker::QueryOffsetHeader>()) {
        asked.place = PlaceOf(query->group, query->queue, 0);
      }
      return;
    case request::kEndTransaction:
      return NoteEnd(frame);
    case request::kLockQueues:
      return NoteLocks(bytes);
    case request::kPop:
      return NotePop(frame, asked);
    case request::kAck:
    case request::kBatchAck:
      return NoteAcks(frame, bytes, asked);
    case request::kChangeInvisibleTime:
      return NoteNewInvisibleTime(frame);
    default:
      return NoteAdministration(frame);
  }
}

void BrokerWatch::OnReply(const Frame& frame, std::string_view body, bool dropped) {
  const auto entry = asked_.find(frame.envelope().opaque);
  if (entry == asked_.end()) return;
  if (entry->second.rivals > 0) {
    --entry->second.rivals;
    return;
  }
  const Asked asked = std::move(asked_.extract(entry).mapped());
  const int32_t code = frame.code();
  const bool is_pull = asked.code == request::kPull || asked.code == kLitePull;
  const bool served = code == response::kSuccess || (is_pull && code >= response::kPullNotFound &&
                                                     code <= response::kOffsetMoved);
  if (!served && asked.count > 0 && (is_pull || asked.code == request::kUpdateOffset)) {
    positions_.OnCommitRefused(asked.first);
  }
  if (dropped) return;
  if (IsSend(asked.code) || asked.code == request::kSendBack) return NoteSent(frame, asked);
  if (!served) return;
  NoteAcked(asked);
  if (asked.place.topic == 0) return;
  if (is_pull) NotePulled(frame, body, asked);
  if (asked.code == request::kPop) NotePopped(body, asked);
  if (asked.code != request::kQueryOffset) return;
  Event answer = asked.place;
  answer.offset = frame.Parse<broker::OffsetReply>().value_or(broker::OffsetReply{-1}).offset;
  if (answer.offset >= 0) positions_.OnAnswer(answer, server_);
}

void BrokerWatch::NoteHeartbeat(std::string_view bytes) {
  Frame whole = Frame::Decode(bytes).value();
  const std::optional<broker::Heartbeat> heartbeat = broker::DecodeHeartbeat(whole.ReadBody());
  if (!heartbeat) return;
  client_ = notebook_.NameOf(heartbeat->client_id);
  for (const broker::Heartbeat::Consumer& consumer : heartbeat->consumers) {
    const Name group = notebook_.NameOf(consumer.group);
    if (consumer.broadcasting) notebook_.broadcasting.insert(group);
    if (!consumer.pulls) pushing_.insert(group);
    for (const broker::Subscription& each : consumer.subscriptions) {
      if (each.topic.starts_with(broker::topic::kRetryPrefix)) continue;
      notebook_.Subscribe(
          {.topic = notebook_.NameOf(each.topic),
           .group = group,
           .client = EventOf(Kind::kSubscribe).client,
           .sql = each.type == broker::FilterType::kSql92},
          each.expression,
          consumer.pulls ? Notebook::Source::kPullHeartbeat : Notebook::Source::kPushHeartbeat);
    }
  }
}

void BrokerWatch::NoteLocks(std::string_view bytes) {
  Frame whole = Frame::Decode(bytes).value();
  const std::optional<broker::LockRequest> locks = broker::DecodeLockRequest(whole.ReadBody());
  if (!locks) return;
  for (const broker::QueueName& queue : locks->queues) {
    const Name group = notebook_.NameOf(locks->group);
    notebook_.NoteOrderly(group, client_, notebook_.NameOf(queue.topic));
  }
}

void BrokerWatch::NoteAdministration(const Frame& frame) {
  const auto reset = [&](std::string_view key) {
    notebook_.Add({.group = notebook_.NameOf(FieldOf(frame, key)), .kind = Kind::kReset});
  };
  if (frame.code() == request::kResetOffsets) reset("group");
  if (frame.code() == kDeleteGroup) reset("groupName");
  if (frame.code() == kCloneOffsets) reset("destGroup");
  if (frame.code() == request::kDeleteTopic) {
    notebook_.Add({.topic = notebook_.NameOf(FieldOf(frame, "topic")), .kind = Kind::kDeleteTopic});
  }
}

observed::Event BrokerWatch::EventOf(Kind kind) {
  if (client_ == 0) client_ = notebook_.NameOf(fmt::format("connection-{}", number_));
  return {.broker = broker_, .client = client_, .kind = kind};
}

observed::Event BrokerWatch::PlaceOf(std::string_view group, const broker::QueueHeader& queue,
                                     int64_t offset) {
  if (IsInternalTopic(queue.topic) || offset < 0 || offset > kLargestOffset) return {};
  Event place = EventOf(Kind::kSeek);
  place.group = notebook_.NameOf(group);
  place.topic = notebook_.NameOf(queue.topic);
  place.queue = queue.queue_id;
  place.offset = offset;
  return place;
}

}  // namespace hotfire::scenarios
