// Reads a record of the commit log without knowing its size.
#pragma once

#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/store/segmented_log.h"

namespace hotfire::broker {

// The record points into `bytes`, which then hold it alone. Fails with kNotFound unless the bytes
// at `offset` look like a record that belongs there. A message's body can be made to.
sim::Task<sim::StatusOr<Record>> ReadRecord(const SegmentedLog& log, uint64_t offset,
                                            sim::Buffer& bytes);

}  // namespace hotfire::broker
