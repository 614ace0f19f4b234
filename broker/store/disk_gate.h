// Decides whether the disk is too full for puts. It has a task of its own, so that a slow cleanup
// cannot leave the answer stale.
#pragma once

#include "hotfire/broker/config/settings.h"
#include "hotfire/sim/runtime/disk.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::broker {

// Rounded up, as Apache does.
int64_t PercentUsed(sim::DiskUsage usage);

class DiskGate {
 public:
  DiskGate(sim::Host& host, const BrokerSettings& settings) : host_(host), settings_(settings) {}

  bool closed() const { return closed_; }
  sim::Task<> Refresh();
  sim::Task<> KeepWatching();

 private:
  sim::Host& host_;
  const BrokerSettings& settings_;
  bool closed_ = false;
};

}  // namespace hotfire::broker
