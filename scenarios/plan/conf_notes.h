// Words what Apache makes of a line of a conf file.
#pragma once

#include <string>

#include "hotfire/broker/config/conf_file.h"

namespace hotfire::scenarios {

// What would surprise the line's author, such as "is read by Apache as 'false': it ends in white
// space". Empty if nothing would, or if Apache has no such key.
std::string SurpriseOf(const broker::ConfLine& line);

}  // namespace hotfire::scenarios
