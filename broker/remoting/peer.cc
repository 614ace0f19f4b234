#include "hotfire/broker/remoting/peer.h"

#include <fmt/core.h>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {

sim::Task<sim::StatusOr<Frame>> Peer::Receive() {
  size_t size = 4;
  while (true) {
    // What had arrived before another task closed it is not acted on.
    if (closed_) co_return absl::UnavailableError("the connection is closed");
    const std::string_view received = stream_->received();
    if (received.size() >= 4) size = Frame::SizeOf(received);
    if (size > kMaxFrameSize) {
      Close();
      co_return absl::InvalidArgumentError("a frame is over 16 MiB");
    }
    if (received.size() >= size) break;
    sim::Status status = co_await stream_->Receive(size, last_active_ + kIdleLimit);
    const bool sent_since =
        absl::IsDeadlineExceeded(status) && host_.Now() < last_active_ + kIdleLimit;
    if (!status.ok() && !sent_since) {
      Close();
      co_return status;
    }
  }
  sim::StatusOr<Frame> frame = Frame::Decode(stream_->received().substr(0, size));
  stream_->Consume(size);
  last_active_ = host_.Now();
  if (!frame.ok()) Close();
  co_return frame;
}

void Peer::Send(std::string_view frames) {
  last_active_ = host_.Now();
  backlog_ = CaughtUp().await_ready() ? 0 : backlog_ + frames.size();
  if (backlog_ <= kMostBacklog) return stream_->Send(frames);
  host_.Log("send-failed", "to", address(), "why", "it does not read its replies");
  Close();
}

void Peer::Refuse(const Frame& request, int32_t code, std::string_view why) {
  host_.Log("refused", "request", request.code(), "code", code, "why", why);
  Reply(request, code, NoFields{}, {}, why);
}

void Peer::RefuseAsMalformed(const Frame& request) {
  Refuse(request, response::kSystemError, "the request is malformed");
}

void Peer::RefuseAsUnsupported(const Frame& request) {
  Refuse(request, response::kUnsupported,
         fmt::format("request {} is not supported", request.code()));
}

}  // namespace hotfire::broker
