// Pulls the messages of a consumer's queues, and hands them to its listener on a pool of threads.
#pragma once

#include <functional>
#include <memory>

#include "hotfire/broker/client/assignment.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::broker {

// Its arguments last until its task ends, and then the message counts as consumed.
using Listener = std::function<sim::Task<>(const QueueName& queue, const Record& message)>;

using AssignmentPtr = std::shared_ptr<Assignment>;

class QueuePuller {
 public:
  // Calls `on_moved` once the broker has refused an assignment's offset, which drops it.
  QueuePuller(Client& client, size_t consumer_index, Listener listener,
              std::function<void(const Assignment&)> on_moved);

  // Until the assignment is dropped.
  void Start(const AssignmentPtr& assignment) { tasks_.Spawn(KeepPulling(assignment)); }
  // Abandons every pull, and the listener's work in progress.
  void Stop() { tasks_.Cancel(); }

 private:
  using FramePtr = std::shared_ptr<const Frame>;

  sim::Task<> KeepPulling(AssignmentPtr assignment);
  sim::Task<sim::StatusOr<Frame>> Request(const Assignment& assignment, Client::Target target);
  // False if the pull failed.
  bool Accept(const AssignmentPtr& assignment, Frame reply);
  bool Deliver(const AssignmentPtr& assignment, const FramePtr& reply, int64_t end);
  sim::Task<> Consume(AssignmentPtr assignment, FramePtr bytes, Record message);

  Client& client_;
  sim::Host& host_;
  size_t consumer_index_;  // In the client's identity.
  Listener listener_;
  std::function<void(const Assignment&)> on_moved_;
  sim::Semaphore threads_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
