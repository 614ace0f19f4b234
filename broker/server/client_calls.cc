#include "hotfire/broker/server/client_calls.h"

#include <absl/cleanup/cleanup.h>

namespace hotfire::broker {

sim::Task<sim::StatusOr<Frame>> ClientCalls::Exchange(PeerPtr peer, int32_t opaque,
                                                      sim::Buffer frame) {
  Pending pending{peer.get(), sim::Event(host_),
                  absl::DeadlineExceededError("the client did not answer")};
  pending_[opaque] = &pending;
  const absl::Cleanup forget = [this, opaque] { pending_.erase(opaque); };
  peer->Send(frame.view());
  co_await pending.ended.Wait(host_.DeadlineIn(kTimeout));
  co_return std::move(pending.outcome);
}

void ClientCalls::OnResponse(const Peer& peer, Frame response) {
  const auto found = pending_.find(response.envelope().opaque);
  if (found == pending_.end() || found->second->peer != &peer) return;
  found->second->outcome = std::move(response);
  found->second->ended.Set();
}

void ClientCalls::OnClose(const Peer& peer) {
  for (const auto& [opaque, pending] : pending_) {
    if (pending->peer != &peer || pending->ended.is_set()) continue;
    pending->outcome = absl::UnavailableError("the client has gone");
    pending->ended.Set();
  }
}

}  // namespace hotfire::broker
