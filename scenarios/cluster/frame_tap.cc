#include "hotfire/scenarios/cluster/frame_tap.h"

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cluster/raft_watch.h"
#include "hotfire/scenarios/cluster/route_watch.h"
#include "hotfire/scenarios/cluster/wire_watch.h"
#include "hotfire/sim/runtime/pooled_containers.h"

namespace hotfire::scenarios {
namespace {

using broker::Frame;

template <typename Watch>
class FrameTap final : public sim::StreamTap {
 public:
  using Exchange = typename Watch::Exchange;

  FrameTap(Recorder& recorder, FrameLosses& losses, NodeId client, Watch watch)
      : recorder_(recorder), losses_(losses), client_(client), watch_(watch) {}

  // Sends and reads are both of whole frames.
  std::string_view OnSend(sim::Direction direction, std::string_view bytes) override {
    bool dropped_any = false;
    for (size_t at = 0, size = 0; at < bytes.size(); at += size) {
      size = Frame::SizeOf(bytes.substr(at));
      if (const std::optional<Exchange> passed = Inspect(bytes.substr(at, size))) {
        unread_[static_cast<size_t>(direction)].emplace_back(*passed, size);
        if (dropped_any) kept_.append(bytes.substr(at, size));
      } else {
        recorder_.NoteMishap(client_);
        if (!std::exchange(dropped_any, true)) kept_ = bytes.substr(0, at);
      }
    }
    return dropped_any ? kept_ : bytes;
  }

  // A refusal shows that a request had no effect, even if nobody can hear it.
  void OnSendTooLate(sim::Direction direction, std::string_view bytes) override {
    if (direction == sim::Direction::kToClient) OnSend(direction, bytes);
  }

  void OnConsume(sim::Direction direction, size_t count) override {
    for (auto& unread = unread_[static_cast<size_t>(direction)]; count > 0; unread.pop_front()) {
      const auto& [exchange, size] = unread.front();
      HOTFIRE_ASSERT(size <= count);
      count -= size;
      if (direction == sim::Direction::kToServer) {
        watch_.OnRequestRead(exchange);
      } else {
        watch_.OnReplyRead(exchange);
      }
    }
  }

 private:
  struct Unanswered {
    Exchange exchange;
    bool loses_reply;
  };

  // None if the frame is to be lost.
  std::optional<Exchange> Inspect(std::string_view bytes) {
    const SeenFrame frame(bytes);
    const broker::Envelope& envelope = frame.envelope();
    if (!envelope.is_response()) {
      Exchange exchange = watch_.OnRequestSent(frame, bytes);
      const int32_t kind =
          envelope.code == broker::request::kSendBatch ? broker::request::kSend : envelope.code;
      if (FrameLosses::Take(losses_.requests, kind)) return std::nullopt;
      if (!envelope.is_one_way()) {
        unanswered_[envelope.opaque] = {exchange, FrameLosses::Take(losses_.replies, kind)};
      }
      return exchange;
    }
    const auto asked = unanswered_.extract(envelope.opaque);
    HOTFIRE_ASSERT(!asked.empty());
    auto [exchange, lost] = asked.mapped();
    watch_.OnReplySent(exchange, frame, bytes);
    return lost && recorder_.now() < recorder_.history().healed ? std::nullopt
                                                                : std::optional(exchange);
  }

  Recorder& recorder_;
  FrameLosses& losses_;
  NodeId client_;
  Watch watch_;
  absl::flat_hash_map<int32_t, Unanswered> unanswered_;                  // By opaque.
  std::array<sim::PooledDeque<std::pair<Exchange, size_t>>, 2> unread_;  // By direction.
  std::string kept_;
};

}  // namespace

bool FrameLosses::Take(Counts& counts, int32_t code, uint64_t count) {
  const auto found = counts.find(code);
  if (found == counts.end() || found->second < count) return false;
  found->second -= count;
  if (found->second == 0) counts.erase(found);
  return true;
}

sim::TapFactory TapFrames(Recorder& recorder, Government& government, FrameLosses& losses,
                          sim::TapFactory others) {
  return [&, others = std::move(others)](sim::Node& client, sim::Node& server,
                                         uint16_t port) -> std::unique_ptr<sim::StreamTap> {
    const NodeId from = client.id() - 1;
    const NodeId to = server.id() - 1;
    const auto is = [&](NodeId node, NodeKind kind) {
      return node < recorder.history().nodes.size() && recorder.node(node).kind == kind;
    };
    const bool asks = is(from, NodeKind::kBroker) && is(to, NodeKind::kController);
    if (asks || (is(from, NodeKind::kController) && is(to, NodeKind::kBroker))) {
      const ControlWatch watch(recorder, government, asks ? from : to, asks ? to : from);
      return std::make_unique<FrameTap<ControlWatch>>(recorder, losses, from, watch);
    }
    if (port == broker::kRaftPort) return WatchRaft(recorder, from, to);
    if (others) return others(client, server, port);
    const bool is_operator = from >= recorder.history().nodes.size();
    if (port == broker::kReplicationPort || is_operator) return nullptr;
    if (is(to, NodeKind::kNameserver))
      return std::make_unique<FrameTap<RouteWatch>>(recorder, losses, from,
                                                    RouteWatch(recorder, from, to));
    return std::make_unique<FrameTap<WireWatch>>(recorder, losses, from,
                                                 WireWatch(recorder, from, to));
  };
}

}  // namespace hotfire::scenarios
