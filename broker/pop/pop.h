// A broker's side of pop consumption. Until somebody pops, it has no task, file or topic.
#pragma once

#include <memory>

#include "hotfire/broker/pop/assignments.h"
#include "hotfire/broker/pop/reviver.h"

namespace hotfire::broker {

// It lasts through changes of role.
class Pop {
 public:
  Pop(const Courier& courier, const BrokerOptions& options, Metadata& metadata, Replicas& replicas,
      Assignments::ClientIds client_ids);
  ~Pop();

  // Once, before the first request.
  sim::Task<sim::Status> Load();

  // For a master, with its whole log dispatched. The timers start after this.
  sim::Task<sim::Status> Start(Reviver::HasFired has_fired);
  // Refuses the pops that it holds. Does nothing unless it has started.
  sim::Task<sim::Status> Stop();

  // For a slave.
  sim::Task<> CopyModes(Caller& caller, sim::Address master);

  // Whether OnRequest knows this code.
  bool Takes(int32_t code) const;
  void OnRequest(const PeerPtr& peer, Frame request);
  void OnClose(const Peer& peer);

 private:
  class Master;

  const Courier& courier_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  Replicas& replicas_;
  Assignments assignments_;
  std::unique_ptr<Master> master_;
};

}  // namespace hotfire::broker
