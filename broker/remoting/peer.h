// One connection that carries remoting frames, from either end.
#pragma once

#include <memory>
#include <string_view>

#include "hotfire/broker/protocol/frame.h"
#include "hotfire/sim/runtime/network.h"

namespace hotfire::broker {

class Peer {
 public:
  // A connection that carries nothing either way for this long is closed.
  static constexpr sim::Duration kIdleLimit = std::chrono::seconds(120);
  // So is one that falls this many bytes behind with what it is sent.
  static constexpr size_t kMostBacklog = 128 << 20;

  // `version` is the protocol version that replies state.
  Peer(sim::Host& host, std::unique_ptr<sim::Stream> stream, int32_t version)
      : host_(host), stream_(std::move(stream)), version_(version), last_active_(host.Now()) {}

  sim::Address address() const { return stream_->peer(); }

  // One task at a time. After a failure the connection is closed.
  sim::Task<sim::StatusOr<Frame>> Receive();

  bool has_unread_bytes() const { return !stream_->received().empty(); }

  // Waits while the other end is behind with what it was sent, for no longer than it may be idle.
  sim::Stream::Writer CaughtUp() { return {*stream_, last_active_ + kIdleLimit}; }

  // `frames` are whole.
  void Send(std::string_view frames);

  template <typename Header>
  void Send(const Envelope& envelope, const Header& header, std::string_view body = {}) {
    outgoing_.Clear();
    EncodeFrame(outgoing_, envelope, header, body);
    Send(outgoing_.view());
    if (outgoing_.capacity() > kKeptCapacity) outgoing_ = {};
  }

  // A one-way request, such as a server makes of its client.
  template <typename Header>
  void Tell(int32_t code, const Header& header, std::string_view body = {}) {
    opaque_ = opaque_ == INT32_MAX ? 0 : opaque_ + 1;
    Send({.code = code, .version = version_, .opaque = opaque_, .flag = Envelope::kOneWay}, header,
         body);
  }

  // Answers in the request's own serialisation. A one-way request gets no answer.
  template <typename Header = NoFields>
  void Reply(const Frame& request, int32_t code, const Header& header = {},
             std::string_view body = {}, std::string_view remark = {}) {
    const Envelope& asked = request.envelope();
    if (asked.is_one_way()) return;
    Send({.code = code,
          .version = version_,
          .opaque = asked.opaque,
          .flag = Envelope::kResponse,
          .binary = asked.binary,
          .remark = remark},
         header, body);
  }

  [[gnu::cold]] void Refuse(const Frame& request, int32_t code, std::string_view why);

  // The request's fields. If they are malformed, refuses it and yields none.
  template <typename Header>
  std::optional<Header> ParseOrRefuse(const Frame& request) {
    std::optional<Header> header = request.Parse<Header>();
    if (!header) RefuseAsMalformed(request);
    return header;
  }
  [[gnu::cold]] void RefuseAsMalformed(const Frame& request);
  [[gnu::cold]] void RefuseAsUnsupported(const Frame& request);

  void Close() {
    closed_ = true;
    stream_->Close();
  }

 private:
  static constexpr size_t kKeptCapacity = 1 << 20;

  sim::Host& host_;
  std::unique_ptr<sim::Stream> stream_;
  int32_t version_;
  bool closed_ = false;
  int32_t opaque_ = 0;
  sim::Instant last_active_;
  size_t backlog_ = 0;  // Bytes sent since the other end last kept up.
  sim::Buffer outgoing_;
};

// Whoever owes a peer a reply keeps it alive, open or not.
using PeerPtr = std::shared_ptr<Peer>;

}  // namespace hotfire::broker
