// How a world behaves while no fault is injected. The defaults resemble one data centre.
#pragma once

#include <atomic>
#include <cstdint>

#include "hotfire/sim/runtime/log.h"
#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::sim {

struct NetworkOptions {
  Duration latency_min{100};  // One way.
  Duration latency_max{1'000};
  uint64_t bytes_per_second = 1'250'000'000;  // In each direction of each connection.
  size_t window = 256 << 10;                  // Unread bytes at which a writer waits.
  Chance split = Chance::OneIn(16);           // That one send arrives in pieces.
};

// What a power loss may do to unsynced changes. Switch off what your device or file system rules
// out.
struct PowerLossOptions {
  bool drops_sectors = true;
  bool reorders =
      true;           // A sector survives although one of its file that was dirty first does not.
  bool tears = true;  // A dropped sector keeps the front of what was written.
  bool drops_sizes = true;
  bool drops_names = true;
};

struct DiskOptions {
  uint64_t capacity = uint64_t{64} << 30;
  Duration sync_min{200};
  Duration sync_max{2'000};
  Duration writeback_min{5'000'000};  // How long unsynced changes stay only in the cache.
  Duration writeback_max{30'000'000};
  PowerLossOptions power_loss;
};

struct ClockOptions {
  WallTime start{Duration(1'798'761'600'000'000)};  // 2027-01-01 00:00 UTC.
  Duration skew_max{10'000};                        // Each wall clock is off by up to this.
  Chance tick = Chance::OneIn(8);  // That a read of the wall clock runs up to 1 ms ahead.
};

struct FaultPointOptions {
  Chance enabled = Chance::OneIn(4);  // That a fault point adds delays under this seed.
  Chance fires = Chance::OneIn(8);    // That such a point delays one passage.
  Duration delay_max{10'000};
};

// Those who watch a run. Nothing that they do may steer it.
struct Observers {
  TraceSink trace;
  LogSink log;
  std::atomic<uint64_t>* heartbeat = nullptr;  // Counts up for as long as events keep running.
};

struct WorldOptions {
  uint64_t seed = 1;
  NetworkOptions network;
  DiskOptions disk;
  ClockOptions clock;
  FaultPointOptions fault_points;
  Duration stop_grace{30'000'000};  // A process that takes longer to stop is killed.
  Observers observers;
};

}  // namespace hotfire::sim
