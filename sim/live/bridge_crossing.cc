#include "hotfire/sim/live/bridge_crossing.h"

#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::sim {
namespace {

// About when Linux gives up on a handshake.
constexpr Duration kConnectTimeout = std::chrono::minutes(2);
constexpr size_t kWindow = 256 << 10;

}  // namespace

Task<> Crossing::Run(Address server) {
  auto stream = co_await host_.network().Connect(server, kConnectTimeout);
  if (!stream.ok()) co_return;
  stream_ = *std::move(stream);
  TaskGroup pumps(host_);
  pumps.Spawn(ReadClient());
  pumps.Spawn(ReadServer());
  pumps.Spawn(WriteClient());
  co_await ended_.Wait();
}

std::optional<size_t> Crossing::FromClient(std::string_view bytes) {
  ToServer(bytes);
  return bytes.size();
}

std::optional<size_t> Crossing::FromServer(std::string_view bytes) {
  ToClient(bytes);
  return bytes.size();
}

void Crossing::ToServer(std::string_view bytes) {
  if (stream_) stream_->Send(bytes);
}

void Crossing::ToClient(std::string_view bytes) {
  to_client_.Append(bytes);
  queued_.Notify();
}

bool Crossing::is_backed_up() const { return to_client_.size() > kWindow; }

Task<> Crossing::ReadClient() {
  while (const std::optional<size_t> used = FromClient(socket_->received())) {
    socket_->Consume(*used);
    // ReadServer learns of a failure too, and first passes on what came before it.
    if (!(co_await stream_->Write({})).ok()) co_return;
    // A client that takes no answers gets to ask no more.
    while (is_backed_up()) co_await room_.Wait();
    if (!co_await socket_->ReceiveMore(host_, kNever)) break;
  }
  ended_.Set();
}

Task<> Crossing::ReadServer() {
  Status status;
  while (status.ok()) {
    const std::optional<size_t> used = FromServer(stream_->received());
    if (!used) break;
    stream_->Consume(*used);
    const size_t seen = stream_->received().size();
    while (is_backed_up()) co_await room_.Wait();
    status = co_await stream_->Receive(seen + 1);
  }
  server_closed_ = absl::IsOutOfRange(status);
  if (!server_closed_) ended_.Set();
  queued_.Notify();
}

Task<> Crossing::WriteClient() {
  while (!to_client_.empty() || !server_closed_) {
    if (to_client_.empty()) {
      co_await queued_.Wait();
      continue;
    }
    const Buffer bytes = std::move(to_client_);
    room_.Notify();
    if (!co_await socket_->Write(host_, bytes.view())) break;
  }
  socket_->Close();
  ended_.Set();
}

}  // namespace hotfire::sim
