// The keys that Apache's nameserver and controller read from their conf files.
#pragma once

#include "hotfire/broker/config/conf_keys.h"

namespace hotfire::cli {

std::optional<broker::ConfKey> FindNameserverKey(std::string_view name, broker::Version version);
std::optional<broker::ConfKey> FindControllerKey(std::string_view name, broker::Version version);

}  // namespace hotfire::cli
