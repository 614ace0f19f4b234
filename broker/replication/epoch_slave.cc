#include <algorithm>

#include "hotfire/broker/replication/epoch_stream.h"

namespace hotfire::broker {
namespace {

constexpr sim::Duration kConnectTimeout = std::chrono::seconds(3);

sim::Status Malformed() { return absl::InvalidArgumentError("the master's stream is malformed"); }

}  // namespace

sim::Task<sim::Status> EpochSlave::Reconcile(Uplink& uplink, int32_t epoch) {
  HOTFIRE_CO_TRY(co_await uplink.Take(epoch_stream::kEpochsHeaderSize));
  ByteReader header(uplink.taken());
  if (header.Read<uint32_t>() != epoch_stream::kHandshake) co_return Malformed();
  const auto size = header.Read<uint32_t>();
  const auto their_end = header.Read<uint64_t>();
  if (header.Read<int32_t>() != epoch) {
    co_return absl::FailedPreconditionError("the master is in another epoch");
  }
  HOTFIRE_CO_TRY(co_await uplink.Take(size));
  Epochs theirs;
  ByteReader in(uplink.taken());
  while (!in.empty()) theirs.push_back({in.Read<int32_t>(), in.Read<uint64_t>()});
  if (!in.ok() || !AreOrdered(theirs)) co_return Malformed();

  const sim::Permit lock = co_await changing_.Lock();
  const uint64_t whole = store_.whole_end();
  const uint64_t common = CommonEnd(epochs_.UpTo(whole), whole, theirs, their_end);
  if (common < whole) host_.Probe<"replication.log-truncated">();
  co_await store_.Truncate(common);
  co_await host_.FaultPoint<"broker.truncated">();
  co_return store_.NoteEpochSave(co_await epochs_.Save(std::move(theirs)));
}

sim::Task<sim::Status> EpochSlave::Append(uint64_t offset, std::string_view bytes) {
  const sim::Permit lock = co_await changing_.Lock();
  const SegmentedLog& log = store_.log();
  if (offset > log.end() && log.end() > 0 && offset == log.SegmentOf(offset)) {
    // What we lack has expired there, and a log has no holes.
    host_.Probe<"replication.slave-started-afresh">();
    co_await store_.Truncate(0);
  }
  co_return co_await store_.Copy(offset, bytes);
}

sim::Task<sim::Status> EpochSlave::Replicate(sim::Address master, int32_t epoch, int64_t self) {
  const auto connected = co_await host_.network().Connect(master, kConnectTimeout);
  HOTFIRE_CO_TRY(connected.status());
  sim::Buffer out;
  AppendInteger<uint32_t>(out, epoch_stream::kHandshake);
  AppendInteger<uint32_t>(out, 0);
  AppendInteger<int64_t>(out, self);
  (*connected)->Send(out.view());
  out.Clear();
  AppendInteger<uint32_t>(out, epoch_stream::kTransfer);
  Uplink uplink(host_, settings_, store_, **connected, out.view());
  HOTFIRE_CO_TRY(co_await Reconcile(uplink, epoch));
  uplink.Report();
  while (true) {
    HOTFIRE_CO_TRY(co_await uplink.Take(epoch_stream::kTransferHeaderSize));
    ByteReader header(uplink.taken());
    if (header.Read<uint32_t>() != epoch_stream::kTransfer) co_return Malformed();
    const auto size = header.Read<uint32_t>();
    const auto offset = header.Read<uint64_t>();
    if (header.Read<int32_t>() > epoch) {
      co_return absl::FailedPreconditionError("the master has begun another epoch");
    }
    header.Read<uint64_t>();  // The handshake said where each epoch starts.
    const auto confirmed = header.Read<uint64_t>();
    if (size > 0) {
      HOTFIRE_CO_TRY(co_await uplink.Take(size));
      HOTFIRE_CO_TRY(co_await Append(offset, uplink.taken()));
      co_await host_.FaultPoint<"broker.replicated">();
      uplink.Report();
    }
    // Its queues can go on once it has copied what is left afresh.
    if (store_.whole_end() < store_.log().begin()) {
      co_return absl::DataLossError("cleanup has passed a damaged record");
    }
    store_.Confirm(std::max(store_.confirmed(), std::min(confirmed, store_.log().end())));
  }
}

}  // namespace hotfire::broker
