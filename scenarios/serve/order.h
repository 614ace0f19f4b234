// What `hotfire ctl` and the HTTP API can ask for, read from the text that a user typed: words
// ("kill broker-a-0 --for 5s"), or a step as a scenario file has it, in YAML or JSON.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::serve {

struct AdvanceOrder {
  sim::Duration span{0};
  sim::Duration patience = std::chrono::seconds(5);
};

// An empty name means any.
struct RedeliverOrder {
  std::string group;
  std::string topic;
};

struct StatusOrder {};

using Order = std::variant<scenarios::Step, AdvanceOrder, RedeliverOrder, StatusOrder>;

// A step in the result is valid for `plan`, which is a Setup's. Fails with kInvalidArgument.
sim::StatusOr<Order> ReadOrder(std::string_view text, const scenarios::Plan& plan);

}  // namespace hotfire::serve
