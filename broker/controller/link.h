// A broker's dealings with the controllers: it obtains its id, registers, sends heartbeats to all
// of them, and keeps asking their leader who its master is.
#pragma once

#include <functional>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/remoting/caller.h"
#include "hotfire/broker/server/broker.h"

namespace hotfire::broker {

// The controllers' latest word that named a master. Its epoch is 0 until there has been one.
struct Appointment {
  int64_t master_id = 0;
  sim::Address master;
  int32_t epoch = 0;
  SyncSet set;
};

class ControllerLink {
 public:
  // Fills in what a heartbeat says of the log.
  using Describe = std::function<void(BrokerHeartbeatHeader&)>;

  static constexpr sim::Duration kRetryDelay = std::chrono::seconds(1);

  ControllerLink(sim::Host& host, const BrokerOptions& options, Describe describe);

  // Fails if `brokerIdentity` cannot be read, or is another broker's.
  sim::Task<sim::Status> Start();

  int64_t id() const { return id_; }  // Zero until it has one.
  const Appointment& appointment() const { return appointment_; }
  sim::Signal& changed() { return changed_; }

  // Takes in a frame that has a MasterHeader and a SyncSet. False if it names no master.
  bool Learn(Frame& frame);
  // Yields the new set, or else has the appointment refreshed. Fails with kAlreadyExists if the
  // controller will not replace a set by an equal one, as Apache's will not.
  sim::Task<sim::StatusOr<SyncSet>> Alter(int32_t master_epoch, SyncSet wanted);

 private:
  BrokerGroupHeader group() const { return {options_.cluster, options_.name}; }
  std::string IdentityPrefix() const;

  template <typename Header>
  sim::Task<sim::StatusOr<Frame>> Call(int32_t code, Header header, std::string_view body = {});
  sim::Task<> KeepWatching(sim::Address controller);
  sim::Task<> KeepBeating();
  sim::Task<> KeepPolling();
  sim::Task<sim::Status> ObtainId();
  sim::Task<sim::Status> Register();
  sim::Task<sim::Status> Poll();

  sim::Host& host_;
  const BrokerOptions& options_;
  Describe describe_;
  std::string address_;
  int64_t id_ = 0;
  bool registered_ = false;
  int32_t newest_epoch_ = 0;  // With or without a master.
  Appointment appointment_;
  std::optional<sim::Address> leader_;
  Caller caller_;
  sim::Signal changed_;
  sim::Signal leader_wanted_;
  sim::Signal leader_found_;
  sim::Signal poll_wanted_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
