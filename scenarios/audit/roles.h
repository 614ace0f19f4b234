// Tells from its keys, and failing that from its name, which server a conf file is for.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hotfire/scenarios/plan/conf_groups.h"

namespace hotfire::audit {

enum class Role : uint8_t { kBroker, kNameserver, kController, kEmpty, kStranger };

Role RoleOf(const scenarios::Conf& conf);

// The keys of a nameserver and of a controller, which may share a process and so a file.
std::optional<broker::ConfKey> FindServerKey(std::string_view name, broker::Version version);

}  // namespace hotfire::audit
