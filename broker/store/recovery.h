// Brings a store's files back to one consistent state after a stop, a kill or a power loss.
#pragma once

#include "hotfire/broker/store/indexer.h"
#include "hotfire/sim/runtime/host.h"

namespace hotfire::broker {

// The log ends at its first record that is not sound, and the queues then list exactly its records.
// On a full disk some entries are left waiting in the indexer. Queues and keys are not durable
// until the caller has flushed them and saved a checkpoint. If it `awaits_confirmation`, the
// entries past the checkpoint wait too: no other replica is known to hold their records.
sim::Task<sim::Status> Recover(sim::Host& host, SegmentedLog& log, QueueTable& queues,
                               KeyIndex& keys, Indexer& indexer, bool awaits_confirmation);

}  // namespace hotfire::broker
