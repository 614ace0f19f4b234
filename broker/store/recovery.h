// Brings a store's files back to one consistent state after a stop, a kill or a power loss.
#pragma once

#include "hotfire/broker/store/indexer.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::broker {

// The log ends at its first record that is not sound, and the queues then list exactly its records.
// Nothing of that is durable until the caller has flushed both and saved a checkpoint.
sim::Task<sim::Status> Recover(sim::Host& host, SegmentedLog& log, QueueTable& queues,
                               Indexer& indexer);

}  // namespace hotfire::broker
