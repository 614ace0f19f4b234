#include "hotfire/scenarios/cluster/frame_tap.h"

#include <deque>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;
using model::kNone;
namespace request = broker::request;
namespace response = broker::response;

// The broker answers with these before it has stored or committed anything.
bool IsRejection(int32_t code) {
  return code == response::kBusy || code == response::kMessageIllegal ||
         code == response::kServiceNotAvailable || code == response::kNoPermission ||
         code == response::kNoTopic || code == response::kNoSubscription ||
         code == response::kSubscriptionNotLatest;
}

bool TakeOne(absl::btree_map<int32_t, uint64_t>& counts, int32_t code) {
  const auto found = counts.find(code);
  if (found == counts.end()) return false;
  if (--found->second == 0) counts.erase(found);
  return true;
}

class FrameTap final : public sim::StreamTap {
 public:
  FrameTap(Recorder& recorder, FrameLosses& losses, NodeId client, NodeId server)
      : recorder_(recorder),
        history_(recorder.history()),
        losses_(losses),
        client_(client),
        server_(server) {}

  // Each send is whole frames, and each is consumed whole.
  std::string_view OnSend(sim::Direction direction, std::string_view bytes) override {
    bool dropped_any = false;
    for (size_t at = 0, size = 0; at < bytes.size(); at += size) {
      size = Frame::SizeOf(bytes.substr(at));
      const auto frame = Frame::Decode(bytes.substr(at, size), Frame::Keep::kHeader);
      HOTFIRE_ASSERT(frame.ok());
      const Exchange seen = frame->envelope().is_response() ? OnReply(*frame) : OnRequest(*frame);
      if (!seen.dropped) {
        unread_[static_cast<size_t>(direction)].push_back(seen);
        if (dropped_any) kept_.append(bytes.substr(at, size));
      } else {
        recorder_.NoteMishap(client_);
        if (!std::exchange(dropped_any, true)) kept_ = bytes.substr(0, at);
      }
    }
    return dropped_any ? kept_ : bytes;
  }

  void OnConsume(sim::Direction direction, size_t /*count*/) override {
    std::deque<Exchange>& unread = unread_[static_cast<size_t>(direction)];
    const Exchange exchange = unread.front();
    unread.pop_front();
    if (direction == sim::Direction::kToClient) return OnReplyRead(exchange);
    if (exchange.commit == kNone) return;
    model::Commit& commit = history_.tenures[exchange.tenure].commits[exchange.commit];
    commit.read = recorder_.now();
    commit.turn = recorder_.NextTurn();
  }

 private:
  // What is known of a request, and then of its reply.
  struct Exchange {
    int32_t request = 0;
    bool dropped = false;
    bool loses_reply = false;
    MessageId message = kNone;
    QueueId queue = kNone;
    uint32_t tenure = kNone;
    uint32_t commit = kNone;
    int64_t pulled_from = 0;

    int32_t response = 0;
    int64_t offset = 0;  // The one that the reply names.
    Duration answered{0};
    uint64_t turn = 0;
  };

  void Locate(Exchange& exchange, const broker::QueueHeader& queue) const {
    exchange.queue =
        recorder_.FindQueue(recorder_.node(server_).group, queue.topic, queue.queue_id);
    exchange.tenure = recorder_.FindTenure(client_, exchange.queue);
  }

  void NoteCommit(Exchange& exchange, int64_t offset) {
    HOTFIRE_ASSERT(exchange.tenure != kNone);
    model::Tenure& tenure = history_.tenures[exchange.tenure];
    if (offset >= 0) exchange.commit = static_cast<uint32_t>(tenure.commits.size());
    tenure.commits.push_back({.sent = recorder_.now(),
                              .offset = offset,
                              .finishes = static_cast<uint32_t>(tenure.finishes.size()),
                              .broker = server_});
  }

  void NoteRequest(Exchange& exchange, const Frame& frame) {
    if (frame.code() == request::kSend) {
      const std::string_view properties = frame.Parse<broker::SendHeader>().value().properties;
      const std::string_view key = broker::property::Find(properties, broker::property::kUniqueKey);
      exchange.message = recorder_.FindMessage(key);
      if (exchange.message != kNone) ++history_.sends[exchange.message].attempts;
    } else if (frame.code() == request::kPull) {
      const broker::PullHeader pull = frame.Parse<broker::PullHeader>().value();
      Locate(exchange, pull.queue);
      exchange.pulled_from = pull.queue_offset;
      const bool commits = (pull.sys_flag & broker::PullHeader::kCommits) != 0;
      if (recorder_.node(server_).member == 0)
        NoteCommit(exchange, commits ? pull.commit_offset : -1);
    } else if (frame.code() == request::kUpdateOffset) {
      const auto update = frame.Parse<broker::UpdateOffsetHeader>().value();
      Locate(exchange, update.queue);
      NoteCommit(exchange, update.commit_offset);
    } else if (frame.code() == request::kQueryOffset || frame.code() == request::kMaxOffset) {
      Locate(exchange, frame.Parse<broker::QueueHeader>().value());
    }
  }

  Exchange OnRequest(const Frame& frame) {
    Exchange exchange{.request = frame.code(), .dropped = TakeOne(losses_.requests, frame.code())};
    NoteRequest(exchange, frame);
    if (!exchange.dropped && !frame.envelope().is_one_way()) {
      exchange.loses_reply = TakeOne(losses_.replies, frame.code());
      unanswered_[frame.envelope().opaque] = exchange;
    }
    return exchange;
  }

  Exchange OnReply(const Frame& frame) {
    const auto asked = unanswered_.extract(frame.envelope().opaque);
    HOTFIRE_ASSERT(!asked.empty());
    Exchange exchange = asked.mapped();
    exchange.dropped = exchange.loses_reply && recorder_.now() < history_.healed;
    exchange.response = frame.code();
    exchange.answered = recorder_.now();
    if (IsRejection(frame.code())) {
      if (exchange.message != kNone) ++history_.sends[exchange.message].rejections;
      if (exchange.commit != kNone) {
        history_.tenures[exchange.tenure].commits[exchange.commit].read = model::kForever;
      }
    } else if (exchange.request == request::kPull) {
      exchange.offset = frame.Parse<broker::PullReply>().value_or(broker::PullReply()).next_offset;
    } else if (exchange.queue != kNone) {
      exchange.offset = frame.Parse<broker::OffsetReply>().value_or(broker::OffsetReply()).offset;
      exchange.turn = recorder_.NextTurn();
    }
    return exchange;
  }

  void OnReplyRead(const Exchange& reply) {
    const bool found = reply.response == response::kSuccess;
    if (reply.request == request::kQueryOffset) {
      if (!found && reply.response != response::kQueryNotFound) return;
      recorder_.BeginTenure({.group = static_cast<uint32_t>(recorder_.node(client_).group),
                             .queue = reply.queue,
                             .member = client_,
                             .broker = server_,
                             .answered = reply.answered,
                             .turn = reply.turn,
                             .answer = found ? std::optional(reply.offset) : std::nullopt,
                             .start = reply.offset});
    } else if (reply.tenure != kNone) {
      model::Tenure& tenure = history_.tenures[reply.tenure];
      if (reply.request == request::kMaxOffset && found) {
        tenure.start = reply.offset;
      } else if (found) {
        tenure.fetches.push_back({reply.answered, server_, reply.pulled_from, reply.offset});
      } else if (reply.response == response::kOffsetMoved) {
        tenure.moved_to = reply.offset;
      }
    }
  }

  Recorder& recorder_;
  model::History& history_;
  FrameLosses& losses_;
  NodeId client_;
  NodeId server_;
  absl::flat_hash_map<int32_t, Exchange> unanswered_;  // By opaque.
  std::array<std::deque<Exchange>, 2> unread_;         // By direction.
  std::string kept_;
};

}  // namespace

sim::TapFactory TapFrames(Recorder& recorder, FrameLosses& losses) {
  return
      [&](sim::Node& client, sim::Node& server, uint16_t port) -> std::unique_ptr<sim::StreamTap> {
        if (port == broker::kReplicationPort) return nullptr;
        return std::make_unique<FrameTap>(recorder, losses, client.id() - 1, server.id() - 1);
      };
}

}  // namespace hotfire::scenarios
