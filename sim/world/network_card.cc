#include "hotfire/sim/world/network_card.h"

#include <algorithm>
#include <list>

#include "hotfire/sim/world/node.h"
#include "hotfire/sim/world/virtual_network.h"
#include "hotfire/sim/world/virtual_stream.h"

namespace hotfire::sim {

using namespace std::chrono_literals;

class VirtualListener final : public Listener, public ListNode, public Pooled {
 public:
  VirtualListener(Host& host, Address address) : address_(address), arrived_(host) {}
  ~VirtualListener() override {
    for (const auto& stream : backlog_) stream->Detach(Pipe::Ending::kReset);
  }

  Address address() const override { return address_; }

  Task<StatusOr<std::unique_ptr<Stream>>> Accept() override {
    while (backlog_.empty()) co_await arrived_.Wait();
    std::unique_ptr<Stream> stream = std::move(backlog_.front());
    backlog_.pop_front();
    co_return stream;
  }

  void Enqueue(std::unique_ptr<VirtualStream> stream) {
    backlog_.push_back(std::move(stream));
    arrived_.Notify();
  }

 private:
  Address address_;
  Signal arrived_;
  std::list<std::unique_ptr<VirtualStream>, PoolAllocator<std::unique_ptr<VirtualStream>>> backlog_;
};

NetworkCard::NetworkCard(Node& node, VirtualNetwork& network) : node_(node), network_(network) {}
NetworkCard::~NetworkCard() = default;

uint32_t NetworkCard::ip() const { return node_.ip(); }

VirtualListener* NetworkCard::FindListener(uint16_t port) {
  VirtualListener* found = nullptr;
  listeners_.ForEach([&](VirtualListener& listener) {
    if (listener.address().port == port) found = &listener;
  });
  return found;
}

uint16_t NetworkCard::PickFreePort() {
  while (true) {
    const auto port = static_cast<uint16_t>(ports_picked_++ | 0x8000);
    if (FindListener(port) == nullptr) return port;
  }
}

StatusOr<std::unique_ptr<Listener>> NetworkCard::Listen(uint16_t port) {
  if (port == 0) port = PickFreePort();
  if (FindListener(port) != nullptr) return absl::AlreadyExistsError("port in use");
  auto listener = std::make_unique<VirtualListener>(node_.host(), node_.address(port));
  listeners_.PushBack(*listener);
  return listener;
}

Task<StatusOr<std::unique_ptr<Stream>>> NetworkCard::Connect(Address to, Duration timeout) {
  Host& host = node_.host();
  const Instant deadline = host.DeadlineIn(timeout);
  to = network_.Resolve(to);
  Node* const server = to.ip == kLoopback ? &node_ : network_.Find(to.ip);
  if (server == nullptr) {
    co_await host.SleepUntil(deadline);
    co_return absl::DeadlineExceededError("connect timed out");
  }
  const uint64_t attempt = ++attempts_[server->id()];
  Random random = network_.random_.Fork(node_.name()).Fork(server->name()).Fork(attempt);
  Link out = network_.LinkBetween(node_, *server);
  Link back = network_.LinkBetween(*server, node_);
  Wires& wires = network_.wires_;

  // The handshake's first packet is sent again after 1 s, 2 s, 4 s and so on.
  Instant next_try = host.Now() + out.DrawLatency(wires.options, random);
  for (Duration backoff = 1s;; backoff = std::min<Duration>(backoff * 2, 64s)) {
    co_await host.SleepUntil(std::min(next_try, deadline));
    if (next_try > deadline) co_return absl::DeadlineExceededError("connect timed out");
    out = network_.LinkBetween(node_, *server);
    back = network_.LinkBetween(*server, node_);
    if (out.open && back.open) break;
    next_try += backoff;
  }

  wires.scheduler.Record(node_.id(), EventKind::kConnect, server->id() << 16 | to.port);
  std::unique_ptr<Stream> stream;
  if (VirtualListener* listener = server->card_.FindListener(to.port)) {
    auto tap = network_.tap_factory_ ? network_.tap_factory_(node_, *server, to.port) : nullptr;
    const Address from = node_.address(PickFreePort());
    Connection::Ends ends = Connection::Open(wires, out, back, from, to, random, std::move(tap));
    listener->Enqueue(std::move(ends.server));
    stream = std::move(ends.client);
  }
  const Instant answered = host.Now() + back.DrawLatency(wires.options, random);
  co_await host.SleepUntil(std::min(answered, deadline));
  if (answered > deadline) co_return absl::DeadlineExceededError("connect timed out");
  if (!stream) co_return absl::UnavailableError("connection refused");
  co_return stream;
}

}  // namespace hotfire::sim
