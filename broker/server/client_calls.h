// The requests that a broker makes of a client, over the client's connection, and waits for.
#pragma once

#include <absl/container/btree_map.h>

#include "hotfire/broker/remoting/peer.h"
#include "hotfire/sim/runtime/signal.h"

namespace hotfire::broker {

// It must outlive its calls.
class ClientCalls {
 public:
  static constexpr sim::Duration kTimeout = std::chrono::seconds(10);

  // `version` is the protocol version that requests state.
  ClientCalls(sim::Host& host, int32_t version) : host_(host), version_(version) {}

  // Encodes the request at once, and sends it when awaited. Fails with kDeadlineExceeded, or with
  // kUnavailable if the connection ends.
  template <typename Header>
  sim::Task<sim::StatusOr<Frame>> Call(PeerPtr peer, int32_t code, const Header& header,
                                       std::string_view body = {}) {
    // Below zero, so that a late answer to a one-way request is never taken for one to these.
    opaque_ = opaque_ == INT32_MIN ? -1 : opaque_ - 1;
    sim::Buffer frame;
    EncodeFrame(frame, {.code = code, .version = version_, .opaque = opaque_}, header, body);
    return Exchange(std::move(peer), opaque_, std::move(frame));
  }

  void OnResponse(const Peer& peer, Frame response);
  void OnClose(const Peer& peer);

 private:
  struct Pending {
    const Peer* peer;
    sim::Event ended;
    sim::StatusOr<Frame> outcome;
  };

  sim::Task<sim::StatusOr<Frame>> Exchange(PeerPtr peer, int32_t opaque, sim::Buffer frame);

  sim::Host& host_;
  int32_t version_;
  int32_t opaque_ = 0;
  absl::btree_map<int32_t, Pending*> pending_;  // By opaque.
};

}  // namespace hotfire::broker
