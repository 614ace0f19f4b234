// The two files that tell recovery what it can trust: `checkpoint` and `abort`.
#pragma once

#include <cstdint>
#include <optional>

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {

// The keys of the log's records up to `offset` are durable. They end at this count in this file.
struct IndexMark {
  bool operator==(const IndexMark&) const = default;

  uint64_t offset = 0;
  int64_t file = 0;  // Its name, or 0 if there is none.
  uint32_t count = 0;
};

// Up to `offset` the log is durable, and so are the queue entries of its records.
struct Checkpoint {
  bool operator==(const Checkpoint&) const = default;

  uint64_t offset = 0;
  int64_t store_time = 0;  // Of a record near there, which is all that Apache reads.
  IndexMark index;
};

// None if there is no file, or it is torn, or Apache wrote it.
sim::Task<sim::StatusOr<std::optional<Checkpoint>>> LoadCheckpoint(sim::Disk& disk);
sim::Task<sim::Status> SaveCheckpoint(sim::Disk& disk, Checkpoint checkpoint);

// `abort` exists from a start until the next clean stop. Yields whether it was absent.
sim::Task<sim::StatusOr<bool>> MarkRunning(sim::Disk& disk);
sim::Task<sim::Status> MarkStopped(sim::Disk& disk);

}  // namespace hotfire::broker
