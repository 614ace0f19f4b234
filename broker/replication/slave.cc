#include "hotfire/broker/replication/slave.h"

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/frame.h"
#include "hotfire/broker/replication/master.h"

namespace hotfire::broker {

void ReplicationSlave::Follow(sim::Address master) {
  master_ = master;
  if (tasks_.empty()) tasks_.Spawn(KeepConnecting());
}

sim::Task<> ReplicationSlave::KeepConnecting() {
  while (true) {
    const sim::Status ended = co_await Replicate();
    host_.Log("replication-ended", "why", sim::MessageOf(ended));
    co_await host_.Sleep(kReconnectDelay);
  }
}

void ReplicationSlave::Report(sim::Stream& stream) {
  std::array<char, 8> end{};
  StoreInteger<uint64_t>(end.data(), store_.log().end());
  stream.Send({end.data(), end.size()});
  reported_ = host_.Now();
}

// Waits for `count` bytes for as long as any keep coming, and sends heartbeats meanwhile.
sim::Task<sim::Status> ReplicationSlave::Receive(sim::Stream& stream, size_t count) {
  sim::Instant expiry = host_.DeadlineIn(settings_.ha_housekeeping_interval);
  while (true) {
    const size_t had = stream.received().size();
    const sim::Instant heartbeat = reported_ + settings_.ha_send_heartbeat_interval;
    sim::Status status = co_await stream.Receive(count, std::min(heartbeat, expiry));
    if (!absl::IsDeadlineExceeded(status)) co_return status;
    if (stream.received().size() > had) {
      expiry = host_.DeadlineIn(settings_.ha_housekeeping_interval);
    }
    if (host_.Now() >= expiry) co_return status;
    if (host_.Now() >= heartbeat) Report(stream);
  }
}

sim::Task<sim::Status> ReplicationSlave::Replicate() {
  const auto connected = co_await host_.network().Connect(master_, kReconnectDelay);
  HOTFIRE_CO_TRY(connected.status());
  sim::Stream& stream = **connected;
  sim::Buffer bytes;
  Report(stream);
  while (true) {
    HOTFIRE_CO_TRY(co_await Receive(stream, kTransferHeaderSize));
    ByteReader header(stream.received());
    const auto offset = header.Read<uint64_t>();
    const auto size = header.Read<uint32_t>();
    stream.Consume(kTransferHeaderSize);
    if (size == 0) continue;
    if (size > kMaxFrameSize) co_return absl::InvalidArgumentError("a transfer is over 16 MiB");
    HOTFIRE_CO_TRY(co_await Receive(stream, size));
    bytes.Clear();
    bytes.Append(stream.received().substr(0, size));
    stream.Consume(size);
    HOTFIRE_CO_TRY(co_await store_.Copy(offset, bytes.view()));
    co_await host_.FaultPoint<"broker.replicated">();
    Report(stream);
  }
}

}  // namespace hotfire::broker
