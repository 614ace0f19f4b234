// What an application says of a consumer of any kind.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::broker {

struct ConsumerOptions {
  enum class From { kLast, kFirst, kTimestamp };

  // Both throw std::logic_error, which names the group and the problem.
  void Check() const;
  void Require(bool holds, std::string_view problem) const;

  std::string group;
  Subscription subscription;
  From from = From::kLast;  // Where to start in a queue that has no stored offset.
  sim::WallTime timestamp;  // For kTimestamp.
  bool broadcasting = false;

  // These two are not for a pull consumer.
  bool orderly = false;
  // With none, the group's retryMaxTimes applies, and an orderly push consumer retries for ever.
  // A simple consumer then takes 16.
  std::optional<int32_t> max_retries;
};

}  // namespace hotfire::broker
