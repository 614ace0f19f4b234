// The part of a BrokerWatch that reads pulls, pops, and what consumers then tell the broker.
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/observe/broker_watch.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;
using observed::Kind;
namespace property = broker::property;

constexpr int64_t kFirstRetryLevel = 3;

bool IsSql(std::string_view type) {
  return broker::ParseFilterType(type) == broker::FilterType::kSql92;
}

observed::Event SubscriptionAt(const observed::Event& place, bool sql) {
  return {.topic = place.topic,
          .group = place.group,
          .client = place.client,
          .pop = place.pop,
          .sql = sql};
}

}  // namespace

void BrokerWatch::NotePull(const Frame& frame, Asked& asked) {
  const auto pull = frame.Parse<broker::PullHeader>();
  if (!pull) return;
  asked.place = PlaceOf(pull->group, pull->queue, pull->queue_offset);
  positions_.OnPull(asked.place);
  if ((pull->sys_flag & broker::PullHeader::kHasSubscription) != 0) {
    asked.filter = pull->subscription;
    asked.sql = IsSql(pull->expression_type);
  }
  if ((pull->sys_flag & broker::PullHeader::kCommits) != 0) {
    NoteCommit(PlaceOf(pull->group, pull->queue, pull->commit_offset), asked);
  }
}

void BrokerWatch::NoteCommit(const Event& place, Asked& asked) {
  if (place.topic == 0) return;
  if (const std::optional<size_t> position = positions_.OnCommit(place, server_)) {
    asked.first = *position;
    asked.count = 1;
  }
}

std::optional<observed::Event> BrokerWatch::DeliveryOf(const broker::Record& record,
                                                       const Event& place) {
  const std::string_view topic = notebook_.history.names[place.topic];
  const bool is_retry = topic.starts_with(broker::topic::kRetryPrefix);
  if (topic.starts_with('%') &&
      IsInternalTopic(property::Find(record.properties, property::kRetryTopic))) {
    return std::nullopt;
  }
  Event delivery = place;
  delivery.kind = Kind::kDeliver;
  delivery.body = HashOfBody(record.body);
  delivery.id = notebook_.IdOfStored(record.properties, delivery.body);
  delivery.offset = record.queue_offset;
  if (is_retry) delivery.retries = std::max(record.reconsume_times, 1);
  if (!place.pop) {
    notebook_.shown[{broker_, record.log_offset}] = {delivery.id, record.reconsume_times};
  }
  return delivery;
}

void BrokerWatch::NotePulled(const Frame& reply, std::string_view body, const Asked& asked) {
  const auto header = reply.Parse<broker::PullReply>();
  if (!header || header->next_offset > kLargestOffset) return;
  const Event& place = asked.place;
  if (asked.filter) {
    notebook_.Subscribe(SubscriptionAt(place, asked.sql), *asked.filter,
                        Notebook::Source::kRequest);
  }
  deliveries_.clear();
  while (const std::optional<broker::Record> record = broker::TakeRecord(body)) {
    std::optional<Event> delivery = DeliveryOf(*record, place);
    if (!delivery) continue;
    // Only damage puts it outside, and then it says nothing of where the client stands.
    if (delivery->offset < place.offset || delivery->offset >= header->next_offset) {
      delivery->offset = -1;
    }
    deliveries_.push_back(*delivery);
  }
  positions_.OnPulled(place, deliveries_, header->next_offset, pushing_.contains(place.group));
  if (notebook_.cluster.Leads(server_)) positions_.OnEnd(place, header->max_offset, server_);
}

void BrokerWatch::NoteSendBack(const Frame& frame, Asked& asked) {
  const auto header = frame.Parse<broker::SendBackHeader>();
  if (!header) return;
  Event event = EventOf(Kind::kSendBack);
  event.group = notebook_.NameOf(header->group);
  event.result = observed::Result::kUnknown;
  event.id = notebook_.FindId(header->origin_id);
  // The broker goes by the offset.
  const auto shown = notebook_.shown.find(std::pair(broker_, header->log_offset));
  if (shown != notebook_.shown.end()) {
    const int32_t times = std::clamp(shown->second.retries, 0, INT32_MAX - 1);
    const int32_t usual = broker::GroupConfig().retry_max_times;
    const int64_t level = header->delay_level > 0 ? header->delay_level : kFirstRetryLevel + times;
    event.id = shown->second.id;
    event.retries = times + 1;
    event.max_retries = std::max(header->max_reconsume_times.value_or(-1), -1);
    event.dead_letter =
        header->delay_level < 0 || times >= header->max_reconsume_times.value_or(usual);
    event.delay = notebook_.history.BrokerOf(broker_).contract.DelayOf(level);
  }
  asked.first = notebook_.Add(event);
  asked.count = 1;
}

void BrokerWatch::NotePop(const Frame& frame, Asked& asked) {
  const auto pop = frame.Parse<broker::PopHeader>();
  if (!pop) return;
  asked.place = PlaceOf(pop->group, pop->queue, 0);
  if (asked.place.topic == 0) return;
  asked.place.pop = true;
  asked.place.delay = broker::Millis(std::clamp<int64_t>(pop->invisible_time, 0, INT32_MAX));
  Event subscription = SubscriptionAt(asked.place, IsSql(pop->expression_type));
  subscription.orderly = pop->orderly;
  notebook_.Subscribe(subscription, pop->expression, Notebook::Source::kRequest);
}

void BrokerWatch::NotePopped(std::string_view body, const Asked& asked) {
  const Event& place = asked.place;
  while (const std::optional<broker::Record> record = broker::TakeRecord(body)) {
    std::optional<Event> delivery = DeliveryOf(*record, place);
    if (!delivery) continue;
    delivery->queue = std::max(record->queue_id, 0);
    Name topic = place.topic;
    // A retry bears the name of its first topic, and the offset that it has in another.
    if (record->reconsume_times > 0) {
      const observed::Names& names = notebook_.history.names;
      topic = notebook_.NameOf(broker::PopRetryTopicOf(names[place.group], names[place.topic]));
      delivery->retries = record->reconsume_times;
    }
    if (topic != place.topic || delivery->offset < 0 || delivery->offset > kLargestOffset) {
      delivery->offset = -1;
    }
    notebook_.popped[{place.group, broker_, topic, record->queue_id, record->queue_offset}] =
        delivery->id;
    notebook_.Add(*delivery);
  }
}

observed::Name BrokerWatch::FindPopped(std::string_view group, const broker::QueueHeader& queue,
                                       int64_t offset) const {
  const observed::Names& names = notebook_.history.names;
  const auto found = notebook_.popped.find(
      std::tuple(names.Find(group), broker_, names.Find(queue.topic), queue.queue_id, offset));
  return found == notebook_.popped.end() ? 0 : found->second;
}

void BrokerWatch::NoteAcks(const Frame& frame, std::string_view bytes, Asked& asked) {
  const auto add = [&](std::string_view group, const broker::QueueHeader& queue, int64_t offset) {
    const Name id = FindPopped(group, queue, offset);
    if (id != 0) asked.acks.emplace_back(notebook_.NameOf(group), id);
  };
  if (frame.code() == broker::request::kAck) {
    if (const auto ack = frame.Parse<broker::AckHeader>()) add(ack->group, ack->queue, ack->offset);
    return;
  }
  Frame whole = Frame::Decode(bytes).value();
  const auto batches = broker::DecodeBatchAck(whole.ReadBody());
  if (!batches) return;
  for (const broker::Popped& batch : *batches) {
    for (const int64_t offset : batch.offsets) {
      add(batch.group, {batch.topic, batch.queue_id}, offset);
    }
  }
}

void BrokerWatch::NoteAcked(const Asked& asked) {
  for (const auto& [group, id] : asked.acks) {
    Event ack = EventOf(Kind::kAck);
    ack.group = group;
    ack.id = id;
    notebook_.Add(ack);
  }
}

// It is how a consumer that pops asks for a retry.
void BrokerWatch::NoteNewInvisibleTime(const Frame& frame) {
  const auto change = frame.Parse<broker::ChangeInvisibleTimeHeader>();
  if (!change) return;
  Event event = EventOf(Kind::kSendBack);
  event.group = notebook_.NameOf(change->message.group);
  event.id = FindPopped(change->message.group, change->message.queue, change->message.offset);
  notebook_.Add(event);
}

}  // namespace hotfire::scenarios
