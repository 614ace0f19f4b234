#include "hotfire/broker/remoting/caller.h"

#include <fmt/core.h>

namespace hotfire::broker {

// A call that awaits its reply. It leaves the table even if its task is cancelled.
struct Caller::Pending {
  Pending(sim::Host& host, Link& on, int32_t key) : link(on), opaque(key), settled(host) {
    link.pending[opaque] = this;
  }
  ~Pending() { link.pending.erase(opaque); }

  Link& link;
  int32_t opaque;
  sim::Signal settled;
  std::optional<Frame> reply;
};

void Caller::Link::Send(std::string_view frame) {
  if (peer) return peer->Send(frame);
  unsent.Append(frame);
}

Envelope Caller::NextEnvelope(int32_t code, int32_t flag) {
  opaque_ = static_cast<int32_t>(static_cast<uint32_t>(opaque_) + 1);
  const bool binary = binary_ && code <= INT16_MAX;  // A binary header has no room for more.
  return {.code = code, .version = version_, .opaque = opaque_, .flag = flag, .binary = binary};
}

const Caller::LinkPtr& Caller::LinkTo(sim::Address address) {
  LinkPtr& link = links_[address];
  if (!link) {
    link = std::make_shared<Link>();
    link->address = address;
    tasks_.Spawn(Converse(link));
  }
  return link;
}

sim::Task<sim::StatusOr<Frame>> Caller::Exchange(Request request, int32_t opaque,
                                                 sim::Buffer frame) {
  const LinkPtr link = LinkTo(request.to);
  Pending pending(host_, *link, opaque);
  link->Send(std::exchange(frame, {}).view());  // Freed now, it is reused while still cached.
  const bool settled = co_await pending.settled.Wait(host_.Now() + request.timeout);
  if (pending.reply) co_return *std::move(pending.reply);
  if (settled) co_return absl::UnavailableError("the connection failed");
  host_.Probe<"remoting.call-timed-out">();
  if (request.closes_on_timeout) Close(*link);
  co_return absl::DeadlineExceededError("no reply in time");
}

sim::Task<> Caller::Converse(LinkPtr link) {
  auto stream = co_await host_.network().Connect(link->address, kUsualTimeout);
  if (stream.ok() && !link->closed) {
    link->peer.emplace(host_, *std::move(stream), version_);
    link->peer->Send(std::exchange(link->unsent, {}).view());
    if (handlers_.connected) handlers_.connected(link->address);
  }
  while (link->peer && !link->closed) {
    sim::StatusOr<Frame> frame = co_await link->peer->Receive();
    if (!frame.ok()) break;
    if (!frame->envelope().is_response()) {
      if (handlers_.request) handlers_.request(*frame, link->address);
    } else if (const auto found = link->pending.find(frame->envelope().opaque);
               found != link->pending.end()) {
      found->second->reply = *std::move(frame);
      found->second->settled.Notify();
    }
  }
  Close(*link);
}

void Caller::Close(Link& link) {
  if (std::exchange(link.closed, true)) return;
  if (link.peer) link.peer->Close();
  for (const auto& [opaque, pending] : link.pending) pending->settled.Notify();
  links_.erase(link.address);
}

sim::Status StatusOf(const sim::StatusOr<Frame>& reply) {
  if (!reply.ok() || reply->code() == 0) return reply.status();
  return absl::AbortedError(fmt::format("code {}: {}", reply->code(), reply->envelope().remark));
}

}  // namespace hotfire::broker
