// Makes the consume queues and the key index durable, and says in the checkpoint how far they are.
#pragma once

#include "hotfire/broker/store/indexer.h"

namespace hotfire::broker {

class Checkpointer {
 public:
  Checkpointer(sim::Host& host, const SegmentedLog& log, QueueTable& queues, KeyIndex& keys,
               const Indexer& indexer)
      : host_(host), log_(log), queues_(queues), keys_(keys), indexer_(indexer), flushing_(host) {}

  // Skips the queues that have fewer dirty pages than this. With zero it saves a checkpoint.
  sim::Task<sim::Status> Flush(uint64_t least_pages);
  // No Flush runs while the permit is held.
  sim::Semaphore::Waiter Pause() { return flushing_.Lock(); }

 private:
  sim::Host& host_;
  const SegmentedLog& log_;
  QueueTable& queues_;
  KeyIndex& keys_;
  const Indexer& indexer_;
  std::optional<Checkpoint> saved_;
  sim::Mutex flushing_;
};

}  // namespace hotfire::broker
