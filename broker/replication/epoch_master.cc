#include <algorithm>

#include "hotfire/broker/replication/epoch_stream.h"

namespace hotfire::broker {
namespace {

// A slave hears what is confirmed only with a transfer, so one follows the last record this soon.
constexpr Millis kConfirmDelay(500);

}  // namespace

sim::Task<std::optional<ByteReader>> EpochMaster::Expect(sim::Stream& stream, uint32_t state,
                                                         size_t size) {
  const sim::Instant deadline = host_.DeadlineIn(settings_.ha_housekeeping_interval);
  if (!(co_await stream.Receive(size, deadline)).ok()) co_return std::nullopt;
  ByteReader in(stream.received());
  co_return in.Read<uint32_t>() == state ? std::optional(in) : std::nullopt;
}

sim::Task<std::optional<uint64_t>> EpochMaster::ReadReport(sim::Stream& stream) {
  auto report = co_await Expect(stream, epoch_stream::kTransfer, epoch_stream::kReportSize);
  if (!report) co_return std::nullopt;
  const auto end = report->Read<uint64_t>();
  stream.Consume(epoch_stream::kReportSize);
  // It would count as a copy of records that we have yet to write.
  co_return end <= store_.log().end() ? std::optional(end) : std::nullopt;
}

void EpochMaster::SendEpochs(sim::Stream& stream) const {
  const Epochs& epochs = epochs_.all();
  sim::Buffer out;
  AppendInteger<uint32_t>(out, epoch_stream::kHandshake);
  AppendInteger<uint32_t>(out, epochs.size() * epoch_stream::kEpochSize);
  AppendInteger<uint64_t>(out, store_.log().end());
  AppendInteger<int32_t>(out, epochs.back().epoch);
  for (const auto [epoch, offset] : epochs) {
    AppendInteger<int32_t>(out, epoch);
    AppendInteger<uint64_t>(out, offset);
  }
  stream.Send(out.view());
}

sim::Task<> EpochMaster::Serve(std::unique_ptr<sim::Stream> stream) {
  auto hello = co_await Expect(*stream, epoch_stream::kHandshake, epoch_stream::kHelloSize);
  if (!hello) co_return;
  const bool from_last_file = hello->Read<uint16_t>() == 1;
  const bool learner = hello->Read<uint16_t>() == 1;
  const auto id = hello->Read<int64_t>();
  stream->Consume(epoch_stream::kHelloSize);
  SendEpochs(*stream);
  std::optional<uint64_t> end = co_await ReadReport(*stream);
  if (!end) co_return;

  host_.Log("slave-connected", "id", id, "end", *end);
  const SegmentedLog& log = store_.log();
  const uint64_t first = *end == 0 && from_last_file ? log.SegmentOf(log.end()) : log.begin();
  sim::TaskGroup transfer(host_);
  transfer.Spawn(Transfer(*stream, std::max(*end, first)));
  const uint64_t connection = in_sync_.OnConnected(id, learner);
  // Nobody lacks anything of a log that has no record left, and sends may wait for this slave.
  const uint64_t least = log.begin() == log.end() ? log.end() : 0;
  while (end && in_sync_.OnAck(id, connection, std::max(*end, least))) {
    end = co_await ReadReport(*stream);
  }
  host_.Log("slave-disconnected", "id", id);
  in_sync_.OnDisconnected(id, connection);
}

sim::Task<> EpochMaster::Transfer(sim::Stream& stream, uint64_t offset) {
  const SegmentedLog& log = store_.log();
  const Epochs& epochs = epochs_.all();
  sim::Buffer frame;
  while (true) {
    const auto next = EpochAfter(epochs, offset);
    const uint64_t stop = next == epochs.end() ? log.end() : next->offset;
    const uint64_t size = std::min({stop - offset, log.LeftInSegment(offset),
                                    static_cast<uint64_t>(settings_.ha_transfer_batch_size)});
    const EpochStart epoch = EpochAt(epochs, offset);
    const uint64_t confirmed = store_.visible_end();
    frame.Clear();
    AppendInteger<uint32_t>(frame, epoch_stream::kTransfer);
    AppendInteger<uint32_t>(frame, size);
    AppendInteger<uint64_t>(frame, offset);
    AppendInteger<int32_t>(frame, epoch.epoch);
    AppendInteger<uint64_t>(frame, epoch.offset);
    AppendInteger<uint64_t>(frame, confirmed);
    if (size > 0 && !(co_await log.Read(offset, frame.Extend(size))).ok()) break;
    if (!(co_await stream.Write(frame.view())).ok()) break;
    offset += size;
    // With nothing to send, an empty transfer is the heartbeat.
    const Millis idle = settings_.ha_send_heartbeat_interval;
    const sim::Instant heartbeat =
        host_.DeadlineIn(confirmed < offset ? std::min(idle, kConfirmDelay) : idle);
    while (offset == log.end()) {
      if (!co_await store_.log_grown().Wait(heartbeat)) break;
    }
  }
  stream.Close();
}

}  // namespace hotfire::broker
