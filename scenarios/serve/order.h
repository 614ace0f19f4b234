// What `hotfire ctl` and the HTTP API can ask for, read from the text that a user typed: words
// ("kill broker-a-0 --for 5s"), or a step as a scenario file has it, in YAML or JSON.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>

#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::serve {

// An order that is not a step of scenarios.
struct OwnOrder {
  std::string_view name;
  std::string_view keys;  // Further ones, separated by spaces.
  std::string_view meaning;
};

inline constexpr auto kOwnOrders = std::to_array<OwnOrder>({
    {"advance", "patience", "fires the delays, retries and checks of a span of time"},
    {"redeliver", "group topic", "consumers get again what they have had"},
    {"status", "", "shows the nodes, topics and groups"},
});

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
