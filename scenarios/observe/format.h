// The lines of a history file: each type's keys, and the fields of an Event that they stand for.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "hotfire/model/observed/history.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

namespace observed = model::observed;

inline constexpr int kHistoryFormat = 1;
// Far enough for milliseconds since 1970, and near enough that no sum of times overflows.
inline constexpr sim::Duration kLatestTime = std::chrono::milliseconds(100'000'000'000'000);
inline constexpr int64_t kLargestOffset = int64_t{1} << 62;

struct HistoryKey {
  using Event = observed::Event;

  // Whether the event has something other than the default here.
  bool IsSetIn(const Event& event) const;

  std::string_view name;
  std::variant<observed::Name Event::*, int32_t Event::*, int64_t Event::*, uint64_t Event::*,
               sim::Duration Event::*, bool Event::*, observed::Result Event::*>
      field;
};

struct LineType {
  std::string_view name;
  std::vector<HistoryKey> keys;  // In the order written. Those that are required come first.
  size_t required = 0;
  std::vector<observed::Result> results;
};

// In the order of observed::Kind.
std::span<const LineType> LineTypes();

// In the order of observed::Result.
inline constexpr auto kResultNames = std::to_array<std::string_view>(
    {"ok", "stored", "unknown", "rejected", "failed", "commit", "rollback"});

// What a fault's `kind` may be.
std::span<const std::string_view> FaultKinds();

// Whether a reader would take the event's line.
bool IsWritable(const observed::Event& event);

// Derives what the broker's `config` promises. Fails as BrokerSettings::Set does.
sim::Status DeriveContract(observed::Broker& broker);

}  // namespace hotfire::scenarios
