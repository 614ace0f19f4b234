#include "hotfire/scenarios/cluster/pop_watch.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;
using broker::Millis;
using model::kNone;

}  // namespace

model::Claim ClaimOf(Recorder& recorder, uint32_t group, const broker::Receipt& receipt) {
  const model::History& history = recorder.history();
  const std::string& topic = history.topics[history.groups[group].topic];
  Catalog& catalog = recorder.catalog();
  const QueueId queue = catalog.QueueOf(
      catalog.FindShard(receipt.broker),
      receipt.retried ? broker::PopRetryTopicOf(history.groups[group].name, topic) : topic,
      receipt.queue_id);
  return {group, queue, receipt.start_offset, receipt.lease.pop_time};
}

uint32_t PopWatch::NoteAck(const broker::AckHeader& ack, std::optional<Duration> invisible) {
  const uint32_t group = recorder_.catalog().FindGroup(ack.group, client_);
  std::vector<model::AckRequest>& requests = recorder_.history().ack_requests;
  requests.push_back(
      {.claim = ClaimOf(recorder_, group, broker::Receipt::Parse(ack.receipt).value()),
       .offset = ack.offset,
       .invisible = invisible,
       .broker = server_});
  return static_cast<uint32_t>(requests.size() - 1);
}

PopWatch::Exchange PopWatch::OnRequestSent(const SeenFrame& frame) {
  if (frame.code() == broker::request::kPop) {
    const auto pop = frame.Parse<broker::PopHeader>().value();
    return {recorder_.catalog().FindGroup(pop.group, client_), recorder_.now(),
            Millis(pop.invisible_time)};
  }
  if (frame.code() == broker::request::kAck) {
    return {.ack = NoteAck(frame.Parse<broker::AckHeader>().value(), std::nullopt)};
  }
  if (frame.code() == broker::request::kChangeInvisibleTime) {
    const auto change = frame.Parse<broker::ChangeInvisibleTimeHeader>().value();
    return {.ack = NoteAck(change.message, Millis(change.invisible_time))};
  }
  return {};
}

void PopWatch::OnRequestRead(const Exchange& exchange) {
  if (exchange.ack != kNone) recorder_.history().ack_requests[exchange.ack].read = recorder_.now();
}

void PopWatch::OnReplySent(const Exchange& exchange, const SeenFrame& frame,
                           std::string_view bytes) {
  const bool succeeded = frame.code() == broker::response::kSuccess;
  if (exchange.ack != kNone) {
    model::AckRequest& request = recorder_.history().ack_requests[exchange.ack];
    request.answered = recorder_.now();
    request.granted = succeeded;
  } else if (exchange.group != kNone && succeeded) {
    NoteHandouts(exchange, Frame::Decode(bytes).value());
  } else if (exchange.group != kNone && frame.code() == broker::response::kPollingTimeout) {
    recorder_.history().empty_pops[{exchange.group, server_}] = recorder_.now();
  }
}

void PopWatch::NoteHandouts(const Exchange& pop, const Frame& reply) {
  model::History& history = recorder_.history();
  const auto header = reply.Parse<broker::PopReply>().value();
  const std::string& broker = history.shards[recorder_.node(server_).group].name;
  const size_t known = history.handouts.size();
  std::string_view records = reply.body();
  while (const std::optional<broker::Record> record = broker::TakeRecord(records)) {
    const std::optional<broker::Receipt> receipt = broker::ReceiptOf(*record, header, broker);
    if (!receipt) continue;
    const model::Claim claim = ClaimOf(recorder_, pop.group, *receipt);
    if (history.handouts.size() == known || history.handouts.back().claim != claim) {
      history.handouts.push_back(
          {claim, static_cast<uint32_t>(history.tenures.size()), pop.sent, pop.invisible});
      history.tenures.push_back({.group = pop.group,
                                 .queue = claim.queue,
                                 .member = client_,
                                 .broker = server_,
                                 .answered = recorder_.now(),
                                 .turn = recorder_.NextTurn(),
                                 .answer = claim.start,
                                 .start = claim.start,
                                 .fetches = {{recorder_.now(), server_, claim.start}}});
    }
    history.tenures.back().fetches.back().to = receipt->offset + 1;
    const auto key = broker::property::Find(record->properties, broker::property::kUniqueKey);
    history.handouts.back().messages.emplace_back(receipt->offset,
                                                  recorder_.catalog().FindMessage(key));
  }
}

void NoteReviveRecord(Recorder& recorder, uint32_t shard, const model::RecordLabel& label,
                      std::string_view bytes) {
  std::optional<model::ReviveLabel> read = model::ReadReviveLabel(label, bytes);
  if (!read) return;
  model::History& history = recorder.history();
  Catalog& catalog = recorder.catalog();
  const auto group = std::ranges::find(history.groups, read->group, &model::Group::name);
  // A flipped bit may have garbled either name.
  if (group == history.groups.end() ||
      (catalog.FindTopic(read->topic) == kNone && catalog.FindRetrier(read->topic) == kNone)) {
    return;
  }
  const model::Claim claim{static_cast<uint32_t>(group - history.groups.begin()),
                           catalog.QueueOf(shard, read->topic, read->queue_number), read->start,
                           read->pop_time};
  history.revive_notes.push_back({static_cast<uint32_t>(history.appends.size()), claim,
                                  read->invisible, std::move(read->offsets)});
}

}  // namespace hotfire::scenarios
