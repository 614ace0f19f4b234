// A slave's connection to its master, in either mode: bytes come down, and reports of where its log
// ends go up.
#pragma once

#include "hotfire/broker/store/store.h"
#include "hotfire/sim/runtime/network.h"

namespace hotfire::broker {

class Uplink {
 public:
  // Each report starts with `prefix`.
  Uplink(sim::Host& host, const BrokerSettings& settings, const Store& store, sim::Stream& stream,
         std::string_view prefix)
      : host_(host), settings_(settings), store_(store), stream_(stream), report_(prefix) {
    report_.Extend(sizeof(uint64_t));
  }

  // After the first, it also reports as a heartbeat while Take waits.
  void Report();
  // Waits for `count` bytes, for as long as any keep coming. Fails if that is over 16 MiB.
  sim::Task<sim::Status> Take(size_t count);
  std::string_view taken() const { return taken_.view(); }

 private:
  sim::Host& host_;
  const BrokerSettings& settings_;
  const Store& store_;
  sim::Stream& stream_;
  sim::Buffer report_;
  sim::Buffer taken_;
  sim::Instant heartbeat_ = sim::kNever;
};

}  // namespace hotfire::broker
