// Takes back a message that waits for a timer. A second message, set for the same slot, names the
// first, and then neither is delivered.
#pragma once

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/remoting/peer.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

// What a producer needs in order to recall the message. Empty if it cannot be recalled.
std::string RecallHandleOf(Draft& stored, std::string_view broker_name);

class Recalls {
 public:
  Recalls(const Courier& courier, const Metadata& metadata)
      : courier_(courier), metadata_(metadata), tasks_(courier.host()) {}

  void OnRecall(const PeerPtr& peer, Frame request) {
    tasks_.Spawn(Recall(peer, std::move(request)));
  }

 private:
  sim::Task<> Recall(PeerPtr peer, Frame request);

  const Courier& courier_;
  const Metadata& metadata_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
