// What an application says of a consumer, push or pull.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::broker {

struct ConsumerOptions {
  enum class From { kLast, kFirst, kTimestamp };

  std::string group;
  Subscription subscription;
  From from = From::kLast;  // Where to start in a queue that has no stored offset.
  sim::WallTime timestamp;  // For kTimestamp.
  bool broadcasting = false;

  // These two are for a push consumer.
  bool orderly = false;
  // With none, the group's retryMaxTimes applies, and an orderly consumer retries for ever.
  std::optional<int32_t> max_retries;
};

}  // namespace hotfire::broker
