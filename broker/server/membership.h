// A broker's calls to the rest of its cluster: it registers with every nameserver and, if it is a
// classic slave, learns from them where its master is and copies that master's metadata.
#pragma once

#include "hotfire/broker/remoting/caller.h"
#include "hotfire/broker/replication/slave.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/broker/server/metadata.h"

namespace hotfire::broker {

class Membership {
 public:
  // Copies from a master the tables that Metadata does not hold.
  using CopyRest = std::function<sim::Task<>(Caller&, sim::Address)>;

  Membership(sim::Host& host, const BrokerOptions& options, Metadata& metadata,
             ReplicationSlave& replication, CopyRest copy_rest);

  void Join();
  sim::Task<> Leave();
  // Ends its tasks where they stand, as a kill would.
  void Cancel() { tasks_.Cancel(); }
  // Yields whether every table came.
  sim::Task<bool> CopyMetadata(sim::Address master);

 private:
  bool follows() const { return options_.is_slave() && !options_.settings.enable_controller_mode; }
  UnregisterBrokerHeader identity() const {
    return {options_.name, address_, options_.cluster, options_.id};
  }
  sim::Task<> KeepRegistering(sim::Address nameserver);
  sim::Task<sim::Status> Register(sim::Address nameserver, TopicTable table);
  sim::Task<> Unregister(sim::Address nameserver);
  sim::Task<> KeepCopyingMetadata();
  template <typename Table>
  sim::Task<std::optional<Table>> Fetch(sim::Address master, int32_t code,
                                        std::optional<Table> (*decode)(JsonReader));

  sim::Host& host_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  ReplicationSlave& replication_;
  CopyRest copy_rest_;
  std::string address_;
  std::optional<sim::Address> master_;
  size_t tried_ = 0;  // Nameservers.
  Caller caller_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
