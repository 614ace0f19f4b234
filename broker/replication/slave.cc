#include "hotfire/broker/replication/slave.h"

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/replication/master.h"
#include "hotfire/broker/replication/uplink.h"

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

sim::Task<sim::Status> ReplicationSlave::Replicate() {
  const auto connected = co_await host_.network().Connect(master_, kReconnectDelay);
  HOTFIRE_CO_TRY(connected.status());
  Uplink uplink(host_, settings_, store_, **connected, "");
  uplink.Report();
  while (true) {
    HOTFIRE_CO_TRY(co_await uplink.Take(kTransferHeaderSize));
    ByteReader header(uplink.taken());
    const auto offset = header.Read<uint64_t>();
    const auto size = header.Read<uint32_t>();
    if (size == 0) continue;
    HOTFIRE_CO_TRY(co_await uplink.Take(size));
    HOTFIRE_CO_TRY(co_await store_.Copy(offset, uplink.taken()));
    co_await host_.FaultPoint<"broker.replicated">();
    uplink.Report();
  }
}

}  // namespace hotfire::broker
