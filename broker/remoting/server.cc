#include "hotfire/broker/remoting/server.h"

namespace hotfire::broker {
namespace {

sim::Task<> Converse(PeerPtr peer, Service& service) {
  while (true) {
    sim::StatusOr<Frame> frame = co_await peer->Receive();
    if (!frame.ok()) break;
    if (!frame->envelope().is_response()) service.OnRequest(peer, *std::move(frame));
  }
  service.OnClose(*peer);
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
  sim::TaskGroup conversations(host);
  while (true) {
    std::unique_ptr<sim::Stream> stream = co_await AcceptPatiently(host, *listener);
    conversations.Spawn(
        Converse(std::make_shared<Peer>(host, std::move(stream), version), service));
  }
}

}  // namespace hotfire::broker
