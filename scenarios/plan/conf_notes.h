// Words what Apache makes of a line of a conf file.
#pragma once

#include <string>

#include "hotfire/broker/config/conf_file.h"

namespace hotfire::scenarios {

// The line as it may be shown. What could be a password, a key or a token is replaced by kHidden,
// whether or not Apache knows the key.
inline constexpr std::string_view kHidden = "(hidden)";
broker::ConfLine Redacted(broker::ConfLine line);

// What would surprise the line's author, such as "is read by Apache as 'false': it ends in white
// space". Empty if nothing would, or if Apache has no such key.
std::string SurpriseOf(const broker::ConfLine& line);

}  // namespace hotfire::scenarios
