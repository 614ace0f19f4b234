// A broker in controller mode: it takes each role that the controllers give it, and in that role
// leads or follows replication.
#pragma once

#include "hotfire/broker/controller/link.h"
#include "hotfire/broker/delay/timer_progress.h"
#include "hotfire/broker/replication/epoch_stream.h"
#include "hotfire/broker/server/membership.h"

namespace hotfire::broker {

// What only a master does, besides answering requests. Each may be started again once stopped.
class Duties {
 public:
  virtual ~Duties() = default;

  virtual sim::Task<sim::Status> StartDuties() = 0;
  virtual sim::Task<sim::Status> StopDuties() = 0;
  // Writes what they would drop if the store refused it.
  virtual sim::Task<> FlushDuties() = 0;
};

class Failover {
 public:
  // It keeps the role and the id in `options` current.
  Failover(sim::Host& host, BrokerOptions& options, Store& store, Metadata& metadata,
           ConfigFile<TimerProgress>& timers, Membership& membership, Duties& duties);

  // Fails if it cannot read its files or listen.
  sim::Task<sim::Status> Start();
  // Afterwards the role stays as it is.
  sim::Task<> Stop();
  // Ends its tasks where they stand, as a kill would.
  void Cancel() {
    tasks_.Cancel();
    role_tasks_.Cancel();
  }

  Replicas& replicas() { return in_sync_; }
  // Yields whether the request was one of its own.
  bool OnRequest(Peer& peer, Frame& request);

 private:
  sim::Task<> KeepInRole();
  sim::Task<> StepDown(bool keeps_duties);
  sim::Task<sim::Status> Lead(Appointment appointment);
  void Announce(BrokerRole role, int32_t epoch);

  sim::Task<> Accept(std::unique_ptr<sim::Listener> listener);
  sim::Task<> KeepAltering(int32_t epoch);
  sim::Task<> KeepFollowing(Appointment appointment);
  sim::Task<> KeepCopying(sim::Address master);
  sim::Task<sim::StatusOr<sim::Address>> CopyFrom(sim::Address master);
  sim::Buffer DescribeEpochs() const;

  sim::Host& host_;
  BrokerOptions& options_;
  Store& store_;
  Metadata& metadata_;
  ConfigFile<TimerProgress>& timers_;
  Membership& membership_;
  Duties& duties_;
  int32_t epoch_ = 0;    // Of the role that it has taken.
  bool joined_ = false;  // The nameservers.
  bool on_duty_ = false;
  sim::Mutex changing_;  // Held by whatever must not be cancelled halfway.
  EpochFile epochs_;
  InSync in_sync_;
  EpochMaster master_;
  EpochSlave slave_;
  ControllerLink link_;
  Caller caller_;
  sim::TaskGroup role_tasks_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
