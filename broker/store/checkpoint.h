// The two files that tell recovery what it can trust: `checkpoint` and `abort`.
#pragma once

#include <cstdint>
#include <optional>

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {

// Up to `offset` the log is durable, and so are the queue entries of its records.
struct Checkpoint {
  uint64_t offset = 0;
  int64_t store_time = 0;  // Of a record near there, which is all that Apache reads.
};

// None if there is no file, or it is torn, or Apache wrote it.
sim::Task<sim::StatusOr<std::optional<uint64_t>>> LoadCheckpointOffset(sim::Disk& disk);
sim::Task<sim::Status> SaveCheckpoint(sim::Disk& disk, Checkpoint checkpoint);

// `abort` exists from a start until the next clean stop. Yields whether it was absent.
sim::Task<sim::StatusOr<bool>> MarkRunning(sim::Disk& disk);
sim::Task<sim::Status> MarkStopped(sim::Disk& disk);

}  // namespace hotfire::broker
