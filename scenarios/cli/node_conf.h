// The settings of `hotfire node`: its conf file as Apache reads it, with --set on top.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/broker/config/conf_file.h"
#include "hotfire/broker/config/settings.h"
#include "hotfire/scenarios/cli/commands.h"

namespace hotfire::cli {

enum class Role : uint8_t { kNameserver, kBroker, kController };

struct NodeConf {
  // The value in effect. Empty if the key is not set, or if Apache would keep its default.
  std::string operator[](std::string_view key) const;

  broker::ConfFile file;
  broker::BrokerSettings settings;
  std::vector<std::string> notes;  // What would surprise the file's author.
};

// Whether a setting, with the value that is in effect, asks for what no server here has.
bool AsksForProtection(std::string_view key, std::string_view value);
inline constexpr std::string_view kNoProtection = "there is no access control and no TLS";

// Fails with kInvalidArgument, also for a mode that this server does not have.
sim::StatusOr<NodeConf> ReadNodeConf(const Arguments& arguments, Role role);

}  // namespace hotfire::cli
