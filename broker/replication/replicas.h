// What a send asks of its master's replication, in either mode.
#pragma once

#include "hotfire/broker/store/store.h"

namespace hotfire::broker {

class Replicas {
 public:
  virtual ~Replicas() = default;

  // Whether a send that would wait must be refused, by minInSyncReplicas.
  virtual bool too_few() const = 0;
  // Whether a send must call AwaitCopies.
  virtual bool waits() const = 0;
  // Waits until enough slaves hold these records, and yields the send's response code.
  virtual sim::Task<int32_t> AwaitCopies(Store::Placement placement, sim::Instant deadline) = 0;
};

}  // namespace hotfire::broker
