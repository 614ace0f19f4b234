// The periodic scan of the half topic, which asks producers about each half message that has no op.
// It appends such a message again, so that its cursor can move on.
#pragma once

#include <absl/container/btree_set.h>

#include <deque>
#include <functional>

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/protocol/config_file.h"
#include "hotfire/broker/remoting/peer.h"

namespace hotfire::broker {

class TransactionScan {
 public:
  // The cursors are this consumer group's offsets.
  static constexpr std::string_view kGroup = "CID_RMQ_SYS_TRANS";

  struct Hooks {
    std::function<Peer*(std::string_view group)> next_producer;  // Null if there is none.
    std::function<sim::Task<>(std::string_view topic)> ensure_topic;
  };

  TransactionScan(const Courier& courier, ConfigFile<OffsetTable>& offsets, std::string broker_name,
                  Hooks hooks);

  // To be awaited before the broker takes any message.
  sim::Task<sim::Status> Start();
  // Afterwards the cursors account for every copy.
  sim::Task<> Stop();

 private:
  struct Cursor {
    ConsumeQueue& queue;
    std::string key;  // In the table of offsets.
  };

  // What one pass has read of the op topic.
  struct Ops {
    int64_t next = 0;
    absl::btree_set<int64_t> decided;
    std::deque<int64_t>
        last_halves;  // The highest that each op names, up to the one before `next`.
  };

  int64_t Saved(const Cursor& cursor) const;
  int64_t Position(const Cursor& cursor) const;
  void Move(const Cursor& cursor, int64_t offset);

  sim::Task<> KeepScanning();
  sim::Task<sim::Status> Pass();
  sim::Task<sim::Status> ReadOps(Ops& ops);
  // Yields false if it is too young to be passed.
  sim::Task<sim::StatusOr<bool>> Handle(int64_t offset, Ops& ops);
  sim::Task<sim::Status> GiveUp(Draft& half);
  sim::Task<sim::Status> Check(Draft& half, int64_t count);

  sim::Host& host_;
  const Courier& courier_;
  ConfigFile<OffsetTable>& offsets_;
  std::string broker_name_;
  Hooks hooks_;
  Cursor halves_;
  Cursor ops_;
  sim::Mutex handling_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
