// Records the locks that one client is granted by one broker, and gives back to it.
#pragma once

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/scenarios/cluster/seen_frame.h"

namespace hotfire::scenarios {

class LockWatch {
 public:
  // What is known of a request, and then of its reply.
  struct Exchange {
    uint32_t group = model::kNone;
    // What the latest of the two added to the history's `locks`.
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  LockWatch(Recorder& recorder, NodeId client, NodeId server)
      : recorder_(recorder), client_(client), server_(server) {}

  // For a lock or an unlock.
  Exchange OnRequestSent(std::string_view bytes);
  void OnGranted(Exchange& exchange, std::string_view bytes);
  void OnRead(const Exchange& exchange);

 private:
  void Note(Exchange& exchange, bool grants, const std::vector<broker::QueueName>& queues);

  Recorder& recorder_;
  NodeId client_;
  NodeId server_;
};

}  // namespace hotfire::scenarios
