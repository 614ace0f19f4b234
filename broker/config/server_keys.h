// The keys that Apache's nameserver and controller read from their conf files.
#pragma once

#include "hotfire/broker/config/conf_keys.h"

namespace hotfire::broker {

std::optional<ConfKey> FindNameserverKey(std::string_view name, Version version);
std::optional<ConfKey> FindControllerKey(std::string_view name, Version version);

}  // namespace hotfire::broker
