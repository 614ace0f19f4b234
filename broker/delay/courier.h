// Carries messages into the store, and from one of its topics to another. One that asks for a delay
// is held in a system topic on the way.
#pragma once

#include <optional>
#include <span>

#include "hotfire/broker/protocol/config_file.h"
#include "hotfire/broker/protocol/draft.h"
#include "hotfire/broker/store/store.h"

namespace hotfire::broker {

// One record, read back from the log.
struct Fetched {
  explicit Fetched(sim::Buffer read);

  sim::Buffer bytes;
  std::optional<Record> record;  // None if it is damaged.
};

class Courier {
 public:
  // How long to wait after a read or a put has failed.
  static constexpr sim::Duration kRetryDelay = std::chrono::milliseconds(500);

  Courier(sim::Host& host, const BrokerSettings& settings, sim::Address address, Store& store)
      : host_(host), settings_(settings), address_(address), store_(store) {}

  sim::Host& host() const { return host_; }
  const BrokerSettings& settings() const { return settings_; }
  Store& store() const { return store_; }
  int64_t NowMillis() const { return sim::ToMillis(host_.WallClock()); }

  // Diverts the message if it asks for a delay. Fails with kInvalidArgument if that is malformed or
  // too long, and with kUnimplemented if timers are switched off.
  sim::Status Schedule(Draft& draft) const;
  // Fails with kInvalidArgument unless the log will also take the message's later, larger copies.
  sim::Status Divert(Draft& draft, std::string_view topic, int32_t queue_id) const;

  // These wait for neither the disk nor a slave, and fail as the store does.
  sim::Task<sim::StatusOr<Store::Placement>> Put(Draft& draft) const;
  sim::Task<sim::StatusOr<Store::Placement>> PutBatch(std::span<Draft> drafts) const;
  // Copies a held message to its real topic, or drops it if no later attempt could succeed.
  sim::Task<sim::Status> Release(const Fetched& held) const;

  // `offset` is below the queue's max(). Fails with kOutOfRange if cleanup has taken it.
  sim::Task<sim::StatusOr<Fetched>> Read(const ConsumeQueue& queue, int64_t offset) const;

  // Saves positions that may have been cut back to their queues' ends, before any further put.
  template <typename Table>
  sim::Task<sim::Status> SaveCut(ConfigFile<Table>& positions) const {
    return store_.SaveBeforePuts([&positions] { return positions.Save(); });
  }

  // The record as the log is to hold it.
  Record Seal(Draft& draft) const;

 private:
  sim::Status ScheduleTimer(Draft& draft) const;

  sim::Host& host_;
  const BrokerSettings& settings_;
  sim::Address address_;
  Store& store_;
};

// The response code for a put that failed.
int32_t CodeOfFailedPut(const sim::Status& failure);

// How long to sleep towards a time on the wall clock, so as to notice soon if the clock steps.
inline sim::Duration NapFor(int64_t millis_left) {
  return Millis(std::min<int64_t>(millis_left, 1'000));
}

}  // namespace hotfire::broker
