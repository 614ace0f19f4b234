// Every key that Apache RocketMQ reads from broker.conf, and what it means for a simulation.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hotfire/broker/config/version.h"

namespace hotfire::broker {

enum class Bearing : uint8_t {
  kIdentity,   // Places the broker in the cluster.
  kSimulated,  // BrokerSettings has it.
  kFeature,    // Any value but the default makes it another kind of broker.
  kDetail,     // Bears on delivery, and is simulated only at its default.
  kNone,
};

enum class ConfType : uint8_t { kInt, kLong, kFlag, kChoice, kText };

struct ConfKey {
  Bearing bearing;
  ConfType type;
  std::string_view fallback;  // Apache's default. Empty for a key of no bearing.
};

std::optional<ConfKey> FindConfKey(std::string_view name, Version version);
std::vector<std::string_view> ConfKeyNames(Version version);

}  // namespace hotfire::broker
