#include "hotfire/broker/replication/master.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/remoting/server.h"

namespace hotfire::broker {

int64_t ReplicationMaster::slaves_needed() const {
  if (settings_.broker_role != BrokerRole::kSyncMaster) return 0;
  return settings_.version.always_waits_for_slave ? 1 : settings_.in_sync_replicas - 1;
}

int64_t ReplicationMaster::SlavesHolding(uint64_t end) const {
  return std::ranges::count_if(slave_ends_, [&](uint64_t held) { return held >= end; });
}

sim::Task<int32_t> ReplicationMaster::AwaitCopies(uint64_t end, sim::Instant deadline) {
  const uint64_t near = end - std::min<uint64_t>(end, settings_.ha_max_gap_not_in_sync - 1);
  if (settings_.version.always_waits_for_slave && SlavesHolding(near) == 0) {
    host_.Probe<"replication.slave-not-available">();
    co_return response::kSlaveNotAvailable;
  }
  if (SlavesHolding(end) >= slaves_needed()) co_return response::kSuccess;
  sim::Signal copied(host_);
  waiting_[end] = &copied;
  const absl::Cleanup leave = [this, end] { waiting_.erase(end); };
  if (co_await copied.Wait(deadline)) co_return response::kSuccess;
  host_.Probe<"replication.slave-timed-out">();
  co_return response::kFlushSlaveTimeout;
}

sim::Task<> ReplicationMaster::Accept(std::unique_ptr<sim::Listener> listener) {
  while (true) tasks_.Spawn(Serve(co_await AcceptPatiently(host_, *listener)));
}

sim::Task<std::optional<uint64_t>> ReplicationMaster::ReadReport(sim::Stream& stream) {
  const sim::Instant deadline = host_.DeadlineIn(settings_.ha_housekeeping_interval);
  if (!(co_await stream.Receive(8, deadline)).ok()) co_return std::nullopt;
  const auto end = ByteReader(stream.received()).Read<uint64_t>();
  stream.Consume(8);
  // It would count as a copy of records that we have yet to write.
  if (end > store_.log().end()) {
    host_.Probe<"replication.slave-ahead">();
    co_return std::nullopt;
  }
  co_return end;
}

sim::Task<> ReplicationMaster::Serve(std::unique_ptr<sim::Stream> stream) {
  std::optional<uint64_t> end = co_await ReadReport(*stream);
  const SegmentedLog& log = store_.log();
  if (!end || (*end > 0 && *end < log.begin())) co_return;
  host_.Log("slave-connected", "from", stream->peer(), "end", *end);
  sim::TaskGroup transfer(host_);
  transfer.Spawn(Transfer(*stream, *end == 0 ? log.SegmentOf(log.end()) : *end));
  const auto slave = slave_ends_.insert(slave_ends_.end(), 0);
  for (; end; end = co_await ReadReport(*stream)) {
    *slave = *end;
    for (const auto& [needed, copied] : waiting_) {
      if (SlavesHolding(needed) < slaves_needed()) break;
      copied->Notify();
    }
  }
  slave_ends_.erase(slave);
}

sim::Task<> ReplicationMaster::Transfer(sim::Stream& stream, uint64_t offset) {
  const SegmentedLog& log = store_.log();
  sim::Buffer frame;
  while (true) {
    // With nothing to send, an empty transfer is the heartbeat.
    const sim::Instant heartbeat = host_.DeadlineIn(settings_.ha_send_heartbeat_interval);
    while (offset == log.end()) {
      if (!co_await store_.log_grown().Wait(heartbeat)) break;
    }
    const uint64_t size = std::min({log.end() - offset, log.LeftInSegment(offset),
                                    static_cast<uint64_t>(settings_.ha_transfer_batch_size)});
    frame.Clear();
    AppendInteger<uint64_t>(frame, offset);
    AppendInteger<uint32_t>(frame, size);
    if (size > 0 && !(co_await log.Read(offset, frame.Extend(size))).ok()) break;
    if (!(co_await stream.Write(frame.view())).ok()) break;
    offset += size;
  }
  stream.Close();
}

}  // namespace hotfire::broker
