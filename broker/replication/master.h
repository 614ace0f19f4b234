// The master's end of classic replication. A slave reports where its log ends, in 8 bytes, and the
// master streams offset:8, size:4 and raw log from there on.
#pragma once

#include <list>
#include <memory>

#include "hotfire/broker/replication/replicas.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/runtime/pooled_containers.h"

namespace hotfire::broker {

inline constexpr size_t kTransferHeaderSize = 12;

class ReplicationMaster final : public Replicas {
 public:
  ReplicationMaster(sim::Host& host, const BrokerSettings& settings, Store& store)
      : host_(host), settings_(settings), store_(store), tasks_(host) {}

  void Start(std::unique_ptr<sim::Listener> listener) { tasks_.Spawn(Accept(std::move(listener))); }

  bool too_few() const override { return false; }
  bool waits() const override { return slaves_needed() > 0; }
  sim::Task<int32_t> AwaitCopies(Store::Placement placement, sim::Instant deadline) override {
    return AwaitCopies(placement.log_end, deadline);
  }

  // How many slaves a send waits for.
  int64_t slaves_needed() const;

  // Waits until enough slaves hold the log up to `end`, and yields the send's response code.
  sim::Task<int32_t> AwaitCopies(uint64_t end, sim::Instant deadline);

 private:
  sim::Task<> Accept(std::unique_ptr<sim::Listener> listener);
  sim::Task<> Serve(std::unique_ptr<sim::Stream> stream);
  sim::Task<std::optional<uint64_t>> ReadReport(sim::Stream& stream);
  sim::Task<> Transfer(sim::Stream& stream, uint64_t offset);
  int64_t SlavesHolding(uint64_t end) const;

  sim::Host& host_;
  const BrokerSettings& settings_;
  Store& store_;
  std::list<uint64_t> slave_ends_;  // One for each connection.
  // The sends that wait, by the end of their records. A report wakes only those that it completes.
  sim::PooledMap<uint64_t, sim::Signal*> waiting_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
