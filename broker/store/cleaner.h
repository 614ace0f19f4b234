// Retention: deletes the commit log's oldest files when their age or the disk's usage says so,
// whether or not they were consumed, and then the queue and index files that point into them.
#pragma once

#include "hotfire/broker/store/checkpointer.h"

namespace hotfire::broker {

class Cleaner {
 public:
  Cleaner(sim::Host& host, const BrokerSettings& settings, SegmentedLog& log, QueueTable& queues,
          KeyIndex& keys, const Indexer& indexer, Checkpointer& checkpointer);

  sim::Task<> KeepCleaning();
  // No pass runs while the permit is held.
  sim::Semaphore::Waiter Pause() { return cleaning_.Lock(); }
  void set_epoch_lacks_space(bool lacks) { epoch_lacks_space_ = lacks; }

 private:
  struct Pass {
    int64_t used = 0;  // Percent.
    int64_t expired = 0;
    int64_t forced = 0;
  };

  bool CanDropFirstFile(const Pass& pass) const;
  sim::Task<sim::Status> CleanLog(Pass& pass);
  sim::Task<sim::Status> DropFirstFile();
  sim::Task<sim::Status> CleanIndexes();

  sim::Host& host_;
  const BrokerSettings& settings_;
  SegmentedLog& log_;
  QueueTable& queues_;
  KeyIndex& keys_;
  const Indexer& indexer_;
  Checkpointer& checkpointer_;
  uint32_t hours_;  // Of deleteWhen, a bit for each.
  uint64_t indexes_cleaned_to_ = 0;
  bool epoch_lacks_space_ = false;
  sim::Mutex cleaning_;
};

}  // namespace hotfire::broker
