#include "hotfire/scenarios/cluster/frame_tap.h"

#include <deque>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cluster/wire_watch.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;

bool TakeOne(absl::btree_map<int32_t, uint64_t>& counts, int32_t code) {
  const auto found =
      counts.find(code == broker::request::kSendBatch ? broker::request::kSend : code);
  if (found == counts.end()) return false;
  if (--found->second == 0) counts.erase(found);
  return true;
}

class FrameTap final : public sim::StreamTap {
 public:
  FrameTap(Recorder& recorder, FrameLosses& losses, NodeId client, NodeId server)
      : recorder_(recorder), losses_(losses), client_(client), watch_(recorder, client, server) {}

  // Each send is whole frames, and each is consumed whole.
  std::string_view OnSend(sim::Direction direction, std::string_view bytes) override {
    bool dropped_any = false;
    for (size_t at = 0, size = 0; at < bytes.size(); at += size) {
      size = Frame::SizeOf(bytes.substr(at));
      if (const std::optional<Exchange> passed = Inspect(bytes.substr(at, size))) {
        unread_[static_cast<size_t>(direction)].push_back(*passed);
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
    if (direction == sim::Direction::kToServer) {
      watch_.OnRequestRead(unread.front());
    } else {
      watch_.OnReplyRead(unread.front());
    }
    unread.pop_front();
  }

 private:
  struct Unanswered {
    Exchange exchange;
    bool loses_reply;
  };

  // None if the frame is to be lost.
  std::optional<Exchange> Inspect(std::string_view bytes) {
    const auto frame = Frame::Decode(bytes, Frame::Keep::kHeader);
    HOTFIRE_ASSERT(frame.ok());
    const broker::Envelope& envelope = frame->envelope();
    if (!envelope.is_response()) {
      const Exchange exchange = watch_.OnRequestSent(*frame, bytes);
      if (TakeOne(losses_.requests, envelope.code)) return std::nullopt;
      if (!envelope.is_one_way()) {
        unanswered_[envelope.opaque] = {exchange, TakeOne(losses_.replies, envelope.code)};
      }
      return exchange;
    }
    const auto asked = unanswered_.extract(envelope.opaque);
    HOTFIRE_ASSERT(!asked.empty());
    auto [exchange, lost] = asked.mapped();
    watch_.OnReplySent(exchange, *frame);
    return lost && recorder_.now() < recorder_.history().healed ? std::nullopt
                                                                : std::optional(exchange);
  }

  Recorder& recorder_;
  FrameLosses& losses_;
  NodeId client_;
  WireWatch watch_;
  absl::flat_hash_map<int32_t, Unanswered> unanswered_;  // By opaque.
  std::array<std::deque<Exchange>, 2> unread_;           // By direction.
  std::string kept_;
};

}  // namespace

sim::TapFactory TapFrames(Recorder& recorder, FrameLosses& losses) {
  return
      [&](sim::Node& client, sim::Node& server, uint16_t port) -> std::unique_ptr<sim::StreamTap> {
        const bool is_operator = client.id() > recorder.history().nodes.size();
        if (port == broker::kReplicationPort || is_operator) return nullptr;
        return std::make_unique<FrameTap>(recorder, losses, client.id() - 1, server.id() - 1);
      };
}

}  // namespace hotfire::scenarios
