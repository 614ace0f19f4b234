#include "hotfire/broker/remoting/server.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {
namespace {

// The memory that the unanswered requests of one connection may take, and those of a port's
// connections, open or closed. Further ones are refused as busy.
constexpr size_t kMostHeld = 64 << 20;
constexpr size_t kMostHeldByAll = 512 << 20;
// A connection that holds no more than this is served until all hold twice as much.
constexpr size_t kModestlyHeld = 1 << 20;
constexpr size_t kRequestOverhead = 2 << 10;  // About what a waiting task takes.
// After this many requests in a row their tasks get a turn, so that the replies show up as a
// backlog before more are asked for.
constexpr int kLongestBurst = 16;

struct Conversation {
  Peer peer;
  std::shared_ptr<size_t> held_by_all;
  size_t held = 0;
};

// Counts a request against its connection, for as long as the service keeps the PeerPtr that came
// with it.
class Claim {
 public:
  Claim(std::shared_ptr<Conversation> conversation, size_t size)
      : conversation_(std::move(conversation)), size_(size) {
    conversation_->held += size_;
    *conversation_->held_by_all += size_;
  }
  Claim(const Claim&) = delete;
  ~Claim() {
    conversation_->held -= size_;
    *conversation_->held_by_all -= size_;
  }

 private:
  std::shared_ptr<Conversation> conversation_;
  size_t size_;
};

void Hand(const std::shared_ptr<Conversation>& conversation, Frame request, Service& service) {
  Peer& peer = conversation->peer;
  if (conversation->held > kMostHeld) {
    return peer.Refuse(request, response::kBusy, "too many of this connection's requests wait");
  }
  const size_t size = request.size() + kRequestOverhead;
  const bool is_modest = conversation->held + size <= kModestlyHeld;
  if (*conversation->held_by_all > (is_modest ? 2 * kMostHeldByAll : kMostHeldByAll)) {
    return peer.Refuse(request, response::kBusy, "too many requests wait");
  }
  auto claim = std::allocate_shared<Claim>(sim::PoolAllocator<Claim>(), conversation, size);
  service.OnRequest(PeerPtr(std::move(claim), &peer), std::move(request));
}

sim::Task<> Converse(sim::Host& host, std::shared_ptr<Conversation> conversation,
                     Service& service) {
  Peer& peer = conversation->peer;
  for (int burst = 0;;) {
    sim::StatusOr<Frame> frame = co_await peer.Receive();
    if (!frame.ok()) break;
    if (frame->envelope().is_response()) {
      service.OnResponse(peer, *std::move(frame));
    } else {
      Hand(conversation, *std::move(frame), service);
    }
    burst = peer.has_unread_bytes() ? burst + 1 : 0;
    if (burst > 0 && burst % kLongestBurst == 0) co_await host.Yield();
    // As in Apache, nothing more is read from a peer that does not take its replies.
    if (absl::IsDeadlineExceeded(co_await peer.CaughtUp())) break;
  }
  peer.Close();
  service.OnClose(peer);
}

}  // namespace

sim::Task<std::unique_ptr<sim::Stream>> AcceptPatiently(sim::Host& host, sim::Listener& listener) {
  while (true) {
    auto stream = co_await listener.Accept();
    if (stream.ok()) co_return *std::move(stream);
    co_await host.Sleep(std::chrono::seconds(1));
  }
}

sim::Task<> Serve(sim::Host& host, std::unique_ptr<sim::Listener> listener, Service& service,
                  int32_t version) {
  const auto held_by_all = std::make_shared<size_t>(0);
  sim::TaskGroup conversations(host);
  while (true) {
    std::unique_ptr<sim::Stream> stream = co_await AcceptPatiently(host, *listener);
    auto conversation =
        std::make_shared<Conversation>(Peer(host, std::move(stream), version), held_by_all);
    conversations.Spawn(Converse(host, std::move(conversation), service));
  }
}

}  // namespace hotfire::broker
