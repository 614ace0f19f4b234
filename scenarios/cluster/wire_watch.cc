#include "hotfire/scenarios/cluster/wire_watch.h"

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cluster/rejection.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;
using model::kNone;
namespace request = broker::request;
namespace response = broker::response;

std::string_view UniqueKeyIn(std::string_view properties) {
  return broker::property::Find(properties, broker::property::kUniqueKey);
}

// All that is needed of a PullReply.
struct NextOffset {
  static void Fields(auto& self, auto visit) { visit("nextBeginOffset", self.offset); }

  int64_t offset = 0;
};

// Under 4.9 only the remark tells this from a pull that failed after it had committed.
bool LacksQueue(const SeenFrame& reply, std::string_view bytes) {
  return (reply.code() == response::kSystemError ||
          reply.code() == broker::VersionTraits().invalid_parameter_code) &&
         broker::Frame::Decode(bytes).value().envelope().remark.ends_with("no such queue");
}

}  // namespace

void WireWatch::Locate(Exchange& exchange, std::string_view group,
                       const broker::QueueHeader& queue) {
  exchange.group = catalog_.FindGroup(group, client_);
  exchange.queue = catalog_.QueueOf(recorder_.node(server_).group, queue.topic, queue.queue_id);
  exchange.tenure = recorder_.FindTenure(client_, exchange.group, exchange.queue);
}

void WireWatch::NoteHandBack(Exchange& exchange, std::string_view key) {
  exchange.message = catalog_.FindMessage(key);
  exchange.hands_back = true;
  ++OpenHandBacksOf(exchange.message);
}

int32_t& WireWatch::OpenHandBacksOf(model::MessageId message) {
  return message == kNone ? history_.open_nameless_hand_backs
                          : history_.sends[message].open_hand_backs;
}

void WireWatch::NoteSend(Exchange& exchange, const SeenFrame& frame, std::string_view bytes) {
  const broker::SendHeader send = frame.Parse<broker::SendHeader>().value();
  if (send.topic.starts_with(broker::topic::kRetryPrefix))
    return NoteHandBack(exchange, UniqueKeyIn(send.properties));
  if (catalog_.FindTopic(send.topic) == kNone) return;
  if (frame.code() == request::kSend) {
    exchange.message = catalog_.FindMessage(UniqueKeyIn(send.properties));
    exchange.messages = 1;
  } else {
    const Frame whole = Frame::Decode(bytes).value();
    for (std::string_view items = whole.body(); !items.empty(); ++exchange.messages) {
      const broker::BatchItem item = broker::TakeBatchItem(items).value();
      if (exchange.messages == 0)
        exchange.message = catalog_.FindMessage(UniqueKeyIn(item.properties));
    }
  }
  HOTFIRE_ASSERT(exchange.message != kNone);
  for (uint32_t index = 0; index < exchange.messages; ++index)
    ++history_.sends[exchange.message + index].attempts;
}

uint32_t WireWatch::BeginTenure(const Exchange& exchange, std::optional<int64_t> answer,
                                int64_t start) {
  return recorder_.BeginTenure({.group = exchange.group,
                                .queue = exchange.queue,
                                .member = client_,
                                .broker = server_,
                                .answered = exchange.answered,
                                .turn = exchange.turn,
                                .answer = answer,
                                .start = start});
}

void WireWatch::NotePull(Exchange& exchange, const broker::PullHeader& pull) {
  Locate(exchange, pull.group, pull.queue);
  const int64_t offset = exchange.asked = pull.queue_offset;
  const bool broadcasting = history_.groups[exchange.group].broadcasting;
  if (!broadcasting) {
    // A member that was told no offset has made one up, and is judged as if a broker had given it.
    if (exchange.tenure == kNone) {
      exchange.answered = recorder_.now();
      exchange.turn = recorder_.NextTurn();
      exchange.tenure =
          BeginTenure(exchange, std::max<int64_t>(offset, 0), std::max<int64_t>(offset, 0));
    }
    const bool commits = (pull.sys_flag & broker::PullHeader::kCommits) != 0;
    // A lite pull never commits, so it says nothing of what its member has finished.
    const bool lite = (pull.sys_flag & broker::PullHeader::kHasSubscription) != 0;
    // A deposed master takes commits too.
    const model::Shard& shard = history_.shards[history_.queues[exchange.queue].shard];
    // A member that takes the new master for a slave names its offset, but may not commit it.
    const bool may_lead =
        shard.has_controller ? commits || pull.commit_offset <= 0 : shard.master().node == server_;
    if (may_lead && !lite) NoteCommit(exchange, commits ? pull.commit_offset : -1);
  }
  const auto& ends = recorder_.EndsToldTo(client_);
  const auto end = broadcasting ? ends.find(exchange.queue) : ends.end();
  const bool from_end = end != ends.end() && end->second.offset == offset;
  const auto carries_on = [&](const model::Tenure& tenure) {
    // One that had saved no offset takes the queue afresh, and its end may be where it had been.
    if (from_end && end->second.at > tenure.last_pull && history_.groups[exchange.group].from_last)
      return false;
    return !tenure.moved_to &&
           offset == (tenure.fetches.empty() ? tenure.start : tenure.fetches.back().to);
  };
  if (broadcasting &&
      (exchange.tenure == kNone || !carries_on(history_.tenures[exchange.tenure]))) {
    exchange.answered = recorder_.now();
    exchange.turn = recorder_.NextTurn();
    exchange.tenure =
        BeginTenure(exchange, from_end ? std::nullopt : std::optional(offset), offset);
  }
  HOTFIRE_ASSERT(exchange.tenure != kNone);
  model::Tenure& tenure = history_.tenures[exchange.tenure];
  tenure.last_pull = recorder_.now();
  tenure.last_pulled_from = offset;
  // The member asks again for what came after its pull had timed out.
  if (!tenure.fetches.empty() && tenure.fetches.back().from == offset) tenure.fetches.pop_back();
}

void WireWatch::NoteCommit(Exchange& exchange, int64_t offset) {
  HOTFIRE_ASSERT(exchange.tenure != kNone);
  model::Tenure& tenure = history_.tenures[exchange.tenure];
  if (offset >= 0) exchange.commit = static_cast<uint32_t>(tenure.commits.size());
  tenure.commits.push_back({.sent = recorder_.now(),
                            .offset = offset,
                            .finishes = static_cast<uint32_t>(tenure.finishes.size()),
                            .broker = server_});
}

// A commit to another broker may have waited for its connection since the member's last hold.
uint32_t WireWatch::TenureBehind(uint32_t latest, int64_t commit) const {
  constexpr Duration kConnecting = std::chrono::seconds(3);
  HOTFIRE_ASSERT(latest != kNone);
  const model::Tenure& tenure = history_.tenures[latest];
  const int64_t end = tenure.fetches.empty() ? tenure.start : tenure.fetches.back().to;
  if (tenure.broker == server_ || recorder_.now() > tenure.answered + kConnecting ||
      (tenure.start <= commit && commit <= end) || commit == tenure.moved_to) {
    return latest;
  }
  for (uint32_t index = latest; index-- > 0;) {
    const model::Tenure& earlier = history_.tenures[index];
    if (earlier.member == client_ && earlier.group == tenure.group && earlier.queue == tenure.queue)
      return index;
  }
  return latest;
}

Exchange WireWatch::OnRequestSent(const SeenFrame& frame, std::string_view bytes) {
  Exchange exchange{.request = frame.code(), .sent = recorder_.now()};
  if (frame.code() == request::kSend || frame.code() == request::kSendBatch) {
    NoteSend(exchange, frame, bytes);
  } else if (frame.code() == request::kPull) {
    NotePull(exchange, frame.Parse<broker::PullHeader>().value());
  } else if (frame.code() == request::kUpdateOffset) {
    const auto update = frame.Parse<broker::UpdateOffsetHeader>().value();
    Locate(exchange, update.group, update.queue);
    exchange.tenure = TenureBehind(exchange.tenure, update.commit_offset);
    NoteCommit(exchange, update.commit_offset);
  } else if (frame.code() == request::kQueryOffset) {
    const auto query = frame.Parse<broker::QueryOffsetHeader>().value();
    Locate(exchange, query.group, query.queue);
  } else if (frame.code() == request::kMaxOffset) {
    Locate(exchange, "", frame.Parse<broker::QueueHeader>().value());
  } else if (frame.code() == request::kSendBack) {
    NoteHandBack(exchange, frame.Parse<broker::SendBackHeader>().value().origin_id);
  } else if (frame.code() == request::kEndTransaction) {
    const auto end = frame.Parse<broker::EndTransactionHeader>().value();
    exchange.message = catalog_.FindMessage(end.half.message_id);
    exchange.asked = end.outcome;
  } else if (frame.code() == request::kLockQueues || frame.code() == request::kUnlockQueues) {
    exchange.lock = locks_.OnRequestSent(bytes);
  } else {
    exchange.pop = pops_.OnRequestSent(frame);
  }
  return exchange;
}

void WireWatch::OnRequestRead(const Exchange& exchange) {
  last_read_event_ = recorder_.events();
  pops_.OnRequestRead(exchange.pop);
  if (exchange.request == request::kUnlockQueues) locks_.OnRead(exchange.lock);
  if (exchange.commit != kNone) {
    model::Commit& commit = history_.tenures[exchange.tenure].commits[exchange.commit];
    commit.read = recorder_.now();
    commit.turn = recorder_.NextTurn();
  } else if (exchange.request == request::kEndTransaction && exchange.message != kNone) {
    model::Send& send = history_.sends[exchange.message];
    send.commits_read += exchange.asked == broker::EndTransactionHeader::kCommit ? 1 : 0;
    send.rollback_read |= exchange.asked == broker::EndTransactionHeader::kRollback;
  }
}

void WireWatch::OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes) {
  exchange.response = frame.code();
  exchange.answered = recorder_.now();
  pops_.OnReplySent(exchange.pop, frame, bytes);
  if (IsRejectionCode(frame.code()) || (exchange.commit != kNone && LacksQueue(frame, bytes))) {
    for (uint32_t index = 0; index < exchange.messages; ++index)
      ++history_.sends[exchange.message + index].rejections;
    // A pull that is refused as it wakes had been let in, and had committed. After a pause, no
    // time need pass between the two.
    if (exchange.commit == kNone || last_read_event_ != recorder_.events()) return;
    history_.tenures[exchange.tenure].commits[exchange.commit].read = model::kForever;
  } else if (exchange.request == request::kPull) {
    exchange.offset = frame.Parse<NextOffset>().value_or(NextOffset()).offset;
  } else if (exchange.request == request::kLockQueues && frame.code() == response::kSuccess) {
    locks_.OnGranted(exchange.lock, bytes);
  } else if (exchange.queue != kNone) {
    exchange.offset = frame.Parse<broker::OffsetReply>().value_or(broker::OffsetReply()).offset;
    exchange.turn = recorder_.NextTurn();
  }
}

// The request names no group. It is for whichever has just been told that it has no offset.
void WireWatch::NoteEndOfQueue(const Exchange& reply) {
  recorder_.EndsToldTo(client_)[reply.queue] = {reply.offset, recorder_.now()};
  for (uint32_t group = 0; group < history_.groups.size(); ++group) {
    const uint32_t index = recorder_.FindTenure(client_, group, reply.queue);
    if (index == kNone || history_.groups[group].broadcasting || !history_.groups[group].from_last)
      continue;
    model::Tenure& tenure = history_.tenures[index];
    if (!tenure.answer && tenure.commits.empty() && tenure.fetches.empty())
      tenure.start = reply.offset;
  }
}

void WireWatch::OnReplyRead(const Exchange& reply) {
  const bool found = reply.response == response::kSuccess;
  if (reply.hands_back) {
    OpenHandBacksOf(reply.message) -= found ? 1 : 0;
  } else if (reply.request == request::kLockQueues) {
    locks_.OnRead(reply.lock);
  } else if (reply.request == request::kQueryOffset) {
    if (found) BeginTenure(reply, reply.offset, reply.offset);
    if (reply.response == response::kQueryNotFound) BeginTenure(reply, std::nullopt, 0);
  } else if (reply.request == request::kMaxOffset) {
    if (found) NoteEndOfQueue(reply);
  } else if (reply.request == request::kPull) {
    model::Tenure& tenure = history_.tenures[reply.tenure];
    if (reply.sent != tenure.last_pull) return;  // It had timed out, and nobody awaits it.
    if (reply.response == response::kOffsetMoved) {
      tenure.moved_to = reply.offset;
      tenure.moved_by = server_;
      tenure.moved_at = reply.answered;
    } else if (reply.offset > reply.asked) {
      tenure.fetches.push_back({reply.answered, server_, reply.asked, reply.offset});
    }
  }
}

}  // namespace hotfire::scenarios
