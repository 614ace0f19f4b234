// The syntax of a Java properties file, as Properties.load reads it from bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

struct Property {
  int line;  // Where it begins, from 1.
  std::string key;
  std::string written;  // The value with its escapes as they stand.
  std::string value;
  // What the lines that a backslash joined to this one would have said on their own.
  std::vector<Property> joined;
};

// In the file's order, with any repeats. Fails with kInvalidArgument and "LINE: cause" where Java
// throws.
sim::StatusOr<std::vector<Property>> ReadProperties(std::string_view text);

}  // namespace hotfire::broker
