// Both ends of replication in controller mode, in the bytes of Apache's auto-switch stream:
//
//   slave   hello     state:4 fromLastFile:2 learner:2 id:8
//   master  epochs    state:4 size:4 logEnd:8 epoch:4, then (epoch:4 start:8) for each
//   slave   report    state:4 logEnd:8, once it has cut its log to what the two have in common
//   master  transfer  state:4 size:4 offset:8 epoch:4 epochStart:8 confirmed:8, then raw log
#pragma once

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/replication/in_sync.h"
#include "hotfire/broker/replication/uplink.h"

namespace hotfire::broker {

namespace epoch_stream {
inline constexpr uint32_t kHandshake = 1;
inline constexpr uint32_t kTransfer = 2;
inline constexpr size_t kHelloSize = 16;
inline constexpr size_t kEpochsHeaderSize = 20;
inline constexpr size_t kEpochSize = 12;
inline constexpr size_t kReportSize = 12;
inline constexpr size_t kTransferHeaderSize = 36;
}  // namespace epoch_stream

class EpochMaster {
 public:
  EpochMaster(sim::Host& host, const BrokerSettings& settings, Store& store,
              const EpochFile& epochs, InSync& in_sync)
      : host_(host), settings_(settings), store_(store), epochs_(epochs), in_sync_(in_sync) {}

  // Feeds one slave. It must be cancelled before the master's epoch ends.
  sim::Task<> Serve(std::unique_ptr<sim::Stream> stream);

 private:
  // Yields what follows the state.
  sim::Task<std::optional<ByteReader>> Expect(sim::Stream& stream, uint32_t state, size_t size);
  sim::Task<std::optional<uint64_t>> ReadReport(sim::Stream& stream);
  void SendEpochs(sim::Stream& stream) const;
  sim::Task<> Transfer(sim::Stream& stream, uint64_t offset);

  sim::Host& host_;
  const BrokerSettings& settings_;
  Store& store_;
  const EpochFile& epochs_;
  InSync& in_sync_;
};

class EpochSlave {
 public:
  // It changes the store and the epochs only while it holds `changing`.
  EpochSlave(sim::Host& host, const BrokerSettings& settings, Store& store, EpochFile& epochs,
             sim::Mutex& changing)
      : host_(host), settings_(settings), store_(store), epochs_(epochs), changing_(changing) {}

  // Follows the master of this epoch over one connection, and yields why that ended. It may be
  // cancelled by a task that holds `changing`.
  sim::Task<sim::Status> Replicate(sim::Address master, int32_t epoch, int64_t self);

 private:
  sim::Task<sim::Status> Reconcile(Uplink& uplink, int32_t epoch);
  sim::Task<sim::Status> Append(uint64_t offset, std::string_view bytes);

  sim::Host& host_;
  const BrokerSettings& settings_;
  Store& store_;
  EpochFile& epochs_;
  sim::Mutex& changing_;
};

}  // namespace hotfire::broker
