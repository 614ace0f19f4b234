// Makes requests of servers, over one connection to each, which it opens when needed.
#pragma once

#include <absl/container/btree_map.h>

#include <functional>
#include <memory>

#include "hotfire/broker/remoting/peer.h"
#include "hotfire/sim/runtime/pooled_containers.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::broker {

// It must outlive its calls.
class Caller {
 public:
  static constexpr sim::Duration kUsualTimeout = std::chrono::seconds(3);

  struct Request {
    sim::Address to;
    int32_t code = 0;
    sim::Duration timeout = kUsualTimeout;
    // As in Apache, a timeout closes the connection, unless the call is a long poll.
    bool closes_on_timeout = true;
  };

  struct Handlers {
    // One that a server makes of its client.
    std::function<void(const Frame&, sim::Address)> request;
    std::function<void(sim::Address)> connected;
  };

  Caller(sim::Host& host, int32_t version, bool binary, Handlers handlers = {})
      : host_(host),
        version_(version),
        binary_(binary),
        handlers_(std::move(handlers)),
        tasks_(host) {}

  // Encodes the request at once, and sends it when awaited. Fails with kDeadlineExceeded, or with
  // kUnavailable if the connection cannot be made or ends.
  template <typename Header = NoFields>
  sim::Task<sim::StatusOr<Frame>> Call(Request request, const Header& header = {},
                                       std::string_view body = {}) {
    sim::Buffer frame;
    EncodeFrame(frame, NextEnvelope(request.code, 0), header, body);
    return Exchange(request, opaque_, std::move(frame));
  }

  // A one-way request.
  template <typename Header>
  void Tell(sim::Address to, int32_t code, const Header& header, std::string_view body = {}) {
    sim::Buffer frame;
    EncodeFrame(frame, NextEnvelope(code, Envelope::kOneWay), header, body);
    LinkTo(to)->Send(frame.view());
  }

 private:
  struct Pending;

  struct Link {
    void Send(std::string_view frame);

    sim::Address address;
    std::optional<Peer> peer;  // Once connected.
    sim::Buffer unsent;        // Until then.
    bool closed = false;
    sim::PooledMap<int32_t, Pending*> pending;  // By opaque.
  };
  using LinkPtr = std::shared_ptr<Link>;

  Envelope NextEnvelope(int32_t code, int32_t flag);
  const LinkPtr& LinkTo(sim::Address address);
  sim::Task<sim::StatusOr<Frame>> Exchange(Request request, int32_t opaque, sim::Buffer frame);
  sim::Task<> Converse(LinkPtr link);
  void Close(Link& link);

  sim::Host& host_;
  int32_t version_;
  bool binary_;
  Handlers handlers_;
  int32_t opaque_ = 0;
  absl::btree_map<sim::Address, LinkPtr> links_;
  sim::TaskGroup tasks_;
};

// Whether the call was answered, and with code 0.
inline bool Succeeded(const sim::StatusOr<Frame>& reply) {
  return reply.ok() && reply->code() == 0;
}

// The call's failure, or kAborted with the server's code and remark unless that code is 0.
sim::Status StatusOf(const sim::StatusOr<Frame>& reply);

}  // namespace hotfire::broker
